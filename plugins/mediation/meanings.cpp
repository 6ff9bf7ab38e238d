// The classes that tag ports, register bridges and stand for them in a model.
#include "meanings.hpp"

#include "rule.hpp"

#include <vtb/expression.hpp>
#include <vtb/path.hpp>

#include <fmt/core.h>

namespace vtb::mediation {
namespace {

Expression formulaOfIn(const std::string& text) {
    Expression formula(text);
    for (const std::string& operand : formula.operands()) {
        if (operand != "in") throw Error(fmt::format("in 'expression': '{}' is unknown; the input is 'in'", operand));
    }
    return formula;
}

class Meaning final : public Tagger {
public:
    static void describe(Class<Meaning>& c) {
        c.help("Tags ports with what they mean. A connector between ports of different meanings is an error.");
        c.observer();
        c.parameter("port", &Meaning::port_, "The port, or several separated by spaces").paths().fixed().required();
        c.parameter("is", &Meaning::is_, "Any name, such as 'air temperature'").fixed().required();
    }
    std::vector<Tag> tags() override {
        std::vector<Tag> found;
        for (const std::string_view path : splitPaths(*port_)) {
            const std::vector<MemberRef> ports = database().resolveEndpoint(path, *parent()).members();
            if (ports.empty() || !ports.front().member->isPort() || ports.front().member->role == Role::Bundle)
                throw Error(fmt::format("'{}' is not an input, output or message port", path));
            for (const MemberRef& port : ports) found.push_back({port, *is_});
        }
        return found;
    }

private:
    Parameter<std::string> port_;
    Parameter<std::string> is_;
};

class Convert final : public Tagger {
public:
    static void describe(Class<Convert>& c) {
        c.help("A bridge at work: out = a formula of in, and both ports carry a meaning.");
        c.parameter("takes", &Convert::takes_, "What the input means").fixed().required();
        c.parameter("gives", &Convert::gives_, "What the output means").fixed().required();
        c.parameter("expression", &Convert::expression_, "A formula of 'in'").fixed().required();
        c.parameter("inUnit", &Convert::inUnit_, "Unit of the input");
        c.parameter("outUnit", &Convert::outUnit_, "Unit of the output");
        c.input("in", &Convert::in_, "The signal").unitFrom("inUnit");
        c.output("out", &Convert::out_, "The result").unitFrom("outUnit");
        c.feedThrough({"in"}, {"out"}, &Convert::update);
    }
    void prepare() override {
        Tagger::prepare();
        formula_ = formulaOfIn(*expression_);
    }
    std::vector<Tag> tags() override { return {{{this, &in_.member()}, *takes_}, {{this, &out_.member()}, *gives_}}; }

private:
    void update() {
        for (double& operand : formula_->values()) operand = *in_;
        out_ = formula_->evaluate();
    }

    Parameter<std::string> takes_;
    Parameter<std::string> gives_;
    Parameter<std::string> expression_;
    Parameter<std::string> inUnit_;
    Parameter<std::string> outUnit_;
    Input<double> in_;
    Output<double> out_;
    std::optional<Expression> formula_;
};

}  // namespace

void Tagger::prepare() {
    const Node& root = database().root();
    Node* later = nextUnder(root);
    while (later != nullptr && dynamic_cast<Tagger*>(later) == nullptr) later = later->nextUnder(root);
    if (later == nullptr) {
        for (const Mismatch& mismatch : findMismatches(database()))
            mismatch.node->log(Severity::Error, mismatch.message);
    }
    tags();
}

void Bridge::describe(Class<Bridge>& c) {
    c.help("Registers a way from one meaning to another, for the whole model. It does nothing until it is written in.");
    c.observer();
    c.parameter("takes", &Bridge::takes, "The meaning that it starts from").fixed().required();
    c.parameter("gives", &Bridge::gives, "The meaning that it leads to").fixed().required();
    c.parameter("expression", &Bridge::expression, "A formula of 'in'").fixed();
    c.parameter("inUnit", &Bridge::inUnit, "Unit of the formula's input").fixed();
    c.parameter("outUnit", &Bridge::outUnit, "Unit of its result").fixed();
    c.parameter("file", &Bridge::file, "Instead of a formula: a model file with the Ports 'in' and 'out'").inputFile();
}

void Bridge::prepare() {
    if (expression->empty() == file->empty()) throw Error("give either 'expression' or 'file'");
    if (!expression->empty()) formulaOfIn(*expression);
    Unit::parse(*inUnit);
    Unit::parse(*outUnit);
}

void addMeanings(Plugin& plugin) {
    plugin.add<Meaning>("Meaning");
    plugin.add<Bridge>("Bridge");
    plugin.add<Convert>("Convert");
    plugin.provide("bridges", Repairer{"Writes chains of bridges between ports of different meanings", &offerChains});
}

}  // namespace vtb::mediation
