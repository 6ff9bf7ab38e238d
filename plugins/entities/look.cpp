#include "classes.hpp"
#include "program.hpp"

#include <vtb/scene/drawing.hpp>

#include <fmt/core.h>

namespace vtb::entities {
namespace {

class Look final : public Node, public scene::Drawing {
public:
    static void describe(Class<Look>& c) {
        c.help(
            "Shows every entity that has these components in a 3D view. Its place and size are formulas, in metres.");
        c.observer();
        c.parameter("reads", &Look::reads_, "Components").fixed().required();
        c.parameter("form", &Look::form_, "The shape")
            .choices({"box", "sphere", "cylinder", "cone", "capsule", "plane"});
        c.parameter("colour", &Look::colour_, "Such as #ff8000 or orange");
        c.parameter("x", &Look::x_, "Such as Position.x").fixed();
        c.parameter("y", &Look::y_, "Such as Position.y").fixed();
        c.parameter("z", &Look::z_, "Such as Position.z").fixed();
        c.parameter("size", &Look::size_, "The edge of the cube that the form fills").fixed();
        c.parameter("most", &Look::most_, "It shows no more entities than these").atLeast(0);
    }

    void prepare() override {
        World& world = World::around(*this);
        const ComponentSet set = world.setOf(*reads_);
        auto program = std::make_unique<Program>(
            fmt::format("x max= {}; y max= {}; z max= {}; size max= {}", *x_, *y_, *z_, *size_));
        if (!program->inputs().empty())
            throw Error(fmt::format("'{}' is not a column, such as Position.x", program->inputs()[0].name));
        if (program->restructures()) throw Error("its place and size are one formula each");
        program->bind(world, {set, "'reads'"}, {0, "a system's 'writes'"});
        set_ = set;
        program_ = std::move(program);
    }
    void validate() override { scene::parseColour(*colour_); }

    void draw(std::vector<scene::Item>& items, std::vector<scene::Scale>& /*scales*/) const override {
        if (!program_) return;  // an editor also draws a model that has errors
        World& world = World::around(*this);
        const Time now = world.isRunning() ? world.now() : Time();
        const std::vector<Program::Scalar>& found = program_->outputs();
        scene::Item item{.subject = id(), .form = *form_, .colour = scene::parseColour(*colour_)};
        std::int64_t left = *most_;
        for (const Rows& rows : world.rowsWith(set_)) {
            for (std::size_t row = 0; row < rows.size() && left > 0; ++row, --left) {
                program_->begin(now, 0);
                program_->run(rows.part(row, 1));
                item.position = {found[0].value, found[1].value, found[2].value};
                item.size = {found[3].value, found[3].value, found[3].value};
                if (std::isfinite(item.position.x + item.position.y + item.position.z + item.size.x))
                    items.push_back(item);
            }
        }
    }

private:
    Parameter<std::string> reads_;
    Parameter<scene::Form> form_;
    Parameter<std::string> colour_{"white"};
    Parameter<std::string> x_{"0"};
    Parameter<std::string> y_{"0"};
    Parameter<std::string> z_{"0"};
    Parameter<std::string> size_{"1"};
    Parameter<std::int64_t> most_{20'000};
    ComponentSet set_ = 0;
    std::unique_ptr<Program> program_;
};

}  // namespace

void addLook(Plugin& plugin) {
    plugin.add<Look>("Look");
}

}  // namespace vtb::entities
