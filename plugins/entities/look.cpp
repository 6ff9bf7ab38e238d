#include "classes.hpp"
#include "program.hpp"

#include <vtb/files.hpp>
#include <vtb/scene/drawing.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::entities {
namespace {

constexpr std::size_t mostClips = 256;

class Look final : public Node, public scene::Drawing {
public:
    static void describe(Class<Look>& c) {
        c.help("Shows every entity that has these components in a 3D view, facing the way that it moves.");
        c.observer();
        c.parameter("reads", &Look::reads_, "Components").fixed().required();
        c.parameter("form", &Look::form_, "The shape")
            .choices({"box", "sphere", "cylinder", "cone", "capsule", "plane"});
        c.parameter("file", &Look::file_, "A .gltf or .glb file that faces +x, drawn instead of the form").inputFile();
        c.parameter("colour", &Look::colour_, "Such as #ff8000 or orange");
        c.parameter("x", &Look::x_, "A formula in metres, such as Position.x").fixed();
        c.parameter("y", &Look::y_, "Likewise").fixed();
        c.parameter("z", &Look::z_, "Likewise").fixed();
        c.parameter("size", &Look::size_, "A formula for the edge of the cube that the form fills, or the file's scale")
            .fixed();
        c.parameter("upright", &Look::upright_, "They turn only about z; otherwise they also climb and dive");
        c.parameter("clips", &Look::clips_, "Animations of the file, for the states 0, 1, 2, ...");
        c.parameter("state", &Look::state_, "A formula that chooses among them").fixed();
        c.parameter("partner", &Look::partner_, "A formula for the id of the one that it acts with, or -1").fixed();
        c.parameter("maxShown", &Look::maxShown_, "It shows no more entities than these").atLeast(0);
    }

    void prepare() override {
        World& world = World::around(*this);
        const ComponentSet set = world.setOf(*reads_);
        std::vector<Program> programs;
        for (const std::string& formula : {*x_, *y_, *z_, *size_, *state_, *partner_}) {
            Program& program = programs.emplace_back("value max= " + formula);
            if (!program.inputs().empty())
                throw Error(fmt::format("'{}' is not a column, such as Position.x", program.inputs()[0].name));
            if (formula.find(';') != std::string::npos) throw Error(fmt::format("'{}' must be one formula", formula));
            program.bind(world, {set, "'reads'"}, {0, "a system's 'writes'"});
        }
        set_ = set;
        programs_ = std::move(programs);
    }

    void validate() override {
        scene::parseColour(*colour_);
        if (!file_->empty() && extensionOf(*file_) != ".gltf" && extensionOf(*file_) != ".glb")
            throw Error(fmt::format("'{}' is no glTF file; export it as .glb or .gltf", *file_));
        if (!clips().empty() && file_->empty()) throw Error("'clips' names animations, so it needs a 'file'");
        if (clips().size() > mostClips) throw Error(fmt::format("a look has at most {} clips", mostClips));
    }

    void draw(scene::Stage& stage) const override {
        if (programs_.empty()) return;  // an editor also draws a model that has errors
        World& world = World::around(*this);
        scene::Crowd crowd{.subject = id(),
                           .form = *form_,
                           .file = *file_,
                           .colour = scene::parseColour(*colour_),
                           .upright = *upright_,
                           .clips = clips(),
                           .since = lastMove(world)};
        for (Program& program : programs_) program.begin(world.isRunning() ? world.now() : Time(), 0);
        std::vector<double> partners;
        for (const Rows& all : world.rowsWith(set_)) {
            constexpr std::size_t rowsInCache = 1024;
            for (std::size_t first = 0; first < all.size() && std::ssize(crowd.ids) < *maxShown_;
                 first += rowsInCache) {
                const auto left = static_cast<std::size_t>(*maxShown_) - crowd.ids.size();
                add(all.part(first, std::min({rowsInCache, all.size() - first, left})), crowd, partners);
            }
        }
        if (std::ranges::adjacent_find(crowd.sizes, std::not_equal_to()) == crowd.sizes.end()) crowd.sizes.resize(1);
        findPartners(partners, crowd);
        stage.crowds.push_back(std::move(crowd));
    }

private:
    std::vector<std::string> clips() const {
        const std::vector<std::string_view> names = split(*clips_, " ,\t\r\n");
        return {names.begin(), names.end()};
    }

    std::optional<Time> lastMove(const World& world) const {
        std::optional<Time> latest;
        for (Node* child : world.children()) {
            auto* const system = dynamic_cast<System*>(child);
            if (system != nullptr && system->isRunning() && (system->written() & set_) != 0 &&
                system->get("runs").as<System::Trigger>() == System::Trigger::Periodically)
                latest = std::max(latest.value_or(Time()), system->get("lastRun").as<Time>());
        }
        return latest;
    }

    void add(const Rows& rows, scene::Crowd& crowd, std::vector<double>& partners) const {
        std::array<std::vector<double>, 6> found;
        for (std::size_t i = 0; i < found.size(); ++i) found[i] = programs_[i].evaluate(rows);
        const auto& [x, y, z, size, state, partner] = found;
        const double lastClip = static_cast<double>(crowd.clips.size()) - 1;
        for (std::size_t row = 0; row < rows.size(); ++row) {
            if (!(std::abs(x[row]) + std::abs(y[row]) + std::abs(z[row]) + std::abs(size[row]) < 1e30)) continue;
            crowd.ids.push_back(rows.ids()[row]);
            for (const double along : {x[row], y[row], z[row]}) crowd.positions.push_back(static_cast<float>(along));
            crowd.sizes.push_back(static_cast<float>(size[row]));
            if (lastClip > 0)
                crowd.states.push_back(static_cast<std::uint8_t>(std::fmin(std::fmax(state[row], 0), lastClip)));
            partners.push_back(partner[row]);
        }
    }

    static void findPartners(const std::vector<double>& ids, scene::Crowd& crowd) {
        if (std::ranges::none_of(ids, [](double id) { return id >= 0; })) return;
        std::unordered_map<double, std::int32_t> rowOf;
        for (std::size_t row = 0; row < ids.size(); ++row) rowOf.emplace(crowd.ids[row], row);
        for (const double id : ids) {
            const auto found = rowOf.find(id);
            crowd.partners.push_back(found != rowOf.end() ? found->second : -1);
        }
    }

    Parameter<std::string> reads_;
    Parameter<scene::Form> form_;
    Parameter<std::string> file_;
    Parameter<std::string> colour_{"white"};
    Parameter<std::string> x_{"0"};
    Parameter<std::string> y_{"0"};
    Parameter<std::string> z_{"0"};
    Parameter<std::string> size_{"1"};
    Parameter<bool> upright_{true};
    Parameter<std::string> clips_;
    Parameter<std::string> state_{"0"};
    Parameter<std::string> partner_{"-1"};
    Parameter<std::int64_t> maxShown_{20'000};
    ComponentSet set_ = 0;
    mutable std::vector<Program> programs_;  // in the order of `add`
};

}  // namespace

void addLook(Plugin& plugin) {
    plugin.add<Look>("Look");
}

}  // namespace vtb::entities
