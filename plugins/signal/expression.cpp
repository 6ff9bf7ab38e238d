#include "blocks.hpp"

#include <vtb/expression.hpp>
#include <vtb/text.hpp>

namespace vtb::signal {
namespace {

class ExpressionBlock final : public Component {
public:
    static void describe(Class<ExpressionBlock>& c) {
        c.help("out = a formula. Each name in it becomes an input.");
        c.parameter("expression", &ExpressionBlock::text_, "The formula, such as 'a * sin(b)'").shaping().required();
        c.parameter("unit", &ExpressionBlock::unit_, "Unit of the output");
        c.output("out", &ExpressionBlock::out_, "The result").unitFrom("unit");
        c.shape(&addInputs);
    }
    void prepare() override {
        formula_ = std::make_unique<Expression>(*text_);
        inputs_ = fieldsOf<Input<double>>(*this, classInfo().shared<std::vector<std::string>>());
    }
    void start() override {
        for (Input<double>* input : inputs_) {
            const std::string& name = input->member().name;
            const std::string constant = lowerCase(name);
            if ((constant == "pi" || constant == "true" || constant == "false") && !input->isDriven() && **input == 0)
                log(Severity::Warning,
                    "'" + name + "' is an input that nothing gives a value; the constant is '" + constant + "'");
        }
    }

private:
    static void addInputs(Shape& shape) {
        const Expression formula(shape.text("expression"));
        const auto names = std::make_shared<std::vector<std::string>>();
        for (const std::string& operand : formula.operands()) {
            if (operand.starts_with('{'))
                throw Error(operand + " is a path; here, write a plain name and connect the input that it makes");
            shape.add(Role::Input, names->emplace_back(shape.freeName(operand)), typeOf<double>(), "An operand");
        }
        shape.feedThrough(*names, {"out"}, &ExpressionBlock::update);
        shape.share(names);
    }
    void update() {
        const std::span<double> values = formula_->values();
        for (std::size_t i = 0; i < values.size(); ++i) values[i] = **inputs_[i];
        out_ = formula_->evaluate();
    }

    Parameter<std::string> text_;
    Parameter<std::string> unit_;
    Output<double> out_;
    std::unique_ptr<Expression> formula_;
    std::vector<Input<double>*> inputs_;
};

}  // namespace

void addExpression(Plugin& plugin) {
    plugin.add<ExpressionBlock>("Expression");
}

}  // namespace vtb::signal
