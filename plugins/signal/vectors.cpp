#include "blocks.hpp"

#include <fmt/core.h>

namespace vtb::signal {
namespace {

enum class Form : std::uint8_t { Vector, Quaternion, Array };

/// What Join and Split share: a whole on one side, and its numbers on the other.
class Packing : public Component {
protected:
    template <class T>
    static void describeForm(Class<T>& c) {
        c.parameter("type", &Packing::form_, "What the whole is").choices({"vector", "quaternion", "array"}).shaping();
        c.parameter("size", &Packing::size_, "Length of an array; giving it makes the type an array")
            .atLeast(0)
            .atMost(100'000)
            .shaping();
        c.parameter("unit", &Packing::unit_, "Unit of every port").shaping();
    }

    /// Adds the ports, and returns the names of the numbers.
    static std::vector<std::string> addPorts(Shape& shape, Role wholeRole) {
        const bool joins = wholeRole == Role::Output;
        const auto size = shape.value("size").as<std::size_t>();
        const Form form = size != 0 ? Form::Array : shape.value("type").as<Form>();
        if (form == Form::Array && size == 0) throw Error("an array needs 'size'");
        std::vector<std::string> names = numbered(joins ? "in" : "out", size);
        const Type* type = &typeOf<Array>();
        if (form != Form::Array) {
            names = {"x", "y", "z"};
            type = form == Form::Vector ? &typeOf<Vector3>() : &typeOf<Quaternion>();
        }
        if (form == Form::Quaternion) names.insert(names.begin(), "w");
        MemberBuilder whole = shape.add(wholeRole, joins ? "out" : "in", *type, "The whole").unitFrom("unit");
        if (form == Form::Array) whole.initially(Array(size));
        for (const std::string& name : names)
            shape.add(joins ? Role::Input : Role::Output, name, typeOf<double>(), "One number").unitFrom("unit");
        shape.share(std::make_shared<std::vector<std::string>>(names));
        return names;
    }

    const std::vector<std::string>& names() const { return classInfo().shared<std::vector<std::string>>(); }

    static std::span<double> numbersOf(Property& whole) {
        const Type& type = whole.member().type();
        if (type.kind == Kind::Array) return *static_cast<Array*>(whole.workingData());
        return {static_cast<double*>(whole.workingData()), type.size / sizeof(double)};
    }

private:
    Parameter<Form> form_;
    Parameter<int> size_;
    Parameter<std::string> unit_;
};

class Join final : public Packing {
public:
    static void describe(Class<Join>& c) {
        c.help(
            "Joins numbers into out: x, y, z into a vector; w, x, y, z into a quaternion; in1, in2, ... into an "
            "array.");
        describeForm(c);
        c.shape([](Shape& shape) { shape.feedThrough(addPorts(shape, Role::Output), {"out"}, &Join::update); });
    }
    void prepare() override {
        inputs_ = fieldsOf<Input<double>>(*this, names());
        out_ = &property("out");
    }

private:
    void update() {
        const std::span<double> numbers = numbersOf(*out_);
        bool changed = false;
        for (std::size_t i = 0; i < inputs_.size(); ++i)
            changed = !sameReal(std::exchange(numbers[i], **inputs_[i]), **inputs_[i]) || changed;
        if (changed) out_->notify();
    }

    std::vector<Input<double>*> inputs_;
    Property* out_ = nullptr;
};

class Split final : public Packing {
public:
    static void describe(Class<Split>& c) {
        c.help(
            "Splits in into numbers: a vector into x, y, z; a quaternion into w, x, y, z; an array into out1, out2, "
            "...");
        describeForm(c);
        c.shape([](Shape& shape) { shape.feedThrough({"in"}, addPorts(shape, Role::Input), &Split::update); });
    }
    void prepare() override {
        outputs_ = fieldsOf<Output<double>>(*this, names());
        in_ = &property("in");
    }

private:
    void update() {
        const std::span<const double> numbers = numbersOf(*in_);
        if (numbers.size() != outputs_.size())
            throw Error(fmt::format("it gets {} numbers, but its size is {}", numbers.size(), outputs_.size()));
        for (std::size_t i = 0; i < numbers.size(); ++i) *outputs_[i] = numbers[i];
    }

    std::vector<Output<double>*> outputs_;
    Property* in_ = nullptr;
};

}  // namespace

void addVectors(Plugin& plugin) {
    plugin.add<Join>("Join");
    plugin.add<Split>("Split");
}

}  // namespace vtb::signal
