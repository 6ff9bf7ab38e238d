#include "blocks.hpp"

#include <vtb/expression.hpp>
#include <vtb/path.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::signal {
namespace {

/// The machine's port of that name. Throws with the nearest if there is none.
Field<double>& portOf(Node& machine, std::string_view name, bool outputsOnly) {
    NearestName nearest(name);
    for (const Member& member : machine.classInfo().members()) {
        const bool usable = member.role == Role::Output || (member.role == Role::Input && !outputsOnly);
        if (!usable || member.type().kind != Kind::Real) continue;
        if (member.name == name) return machine.field<Field<double>>(name);
        nearest.consider(member.name);
    }
    throw Error(fmt::format("'{}' is not among the machine's {}{}", name, outputsOnly ? "outputs" : "inputs or outputs",
                            nearest.hint()));
}

/// A formula over a machine's inputs and outputs.
class PortFormula {
public:
    PortFormula(std::string_view text, Node& machine) : expression_(text) {
        for (const std::string& operand : expression_.operands()) operands_.push_back(&portOf(machine, operand, false));
    }
    double evaluate() {
        std::transform(operands_.begin(), operands_.end(), expression_.values().begin(),
                       [](const Field<double>* each) { return **each; });
        return expression_.evaluate();
    }

private:
    Expression expression_;
    std::vector<const Field<double>*> operands_;
};

Node& machineOf(const Node& part);

class MachineState final : public Node {
public:
    static void describe(Class<MachineState>& c) {
        c.help("A state of the StateMachine that holds it.");
        c.parameter("set", &MachineState::set_,
                    "What entering it does to the outputs, such as 'heat = 1; limit = T + 2'")
            .fixed();
    }
    void prepare() override {
        Node& machine = machineOf(*this);
        for (const std::string_view assignment : split(*set_, ";")) {
            const std::size_t equals = assignment.find('=');
            if (equals == std::string_view::npos) throw Error(fmt::format("'{}' is not OUTPUT = FORMULA", assignment));
            assignments_.emplace_back(&portOf(machine, trim(assignment.substr(0, equals)), true),
                                      PortFormula(assignment.substr(equals + 1), machine));
        }
    }
    void enterAfresh() {
        for (auto& assignment : assignments_) assignment.first->publish(0.0);
        enter();
    }
    void enter() {
        for (auto& [output, formula] : assignments_) output->publish(formula.evaluate());
    }

private:
    Parameter<std::string> set_;
    std::vector<std::pair<Property*, PortFormula>> assignments_;
};

class Transition final : public Node {
public:
    static void describe(Class<Transition>& c) {
        c.help("Leads from one state of a StateMachine to another. Of several that are open, the first is taken.");
        c.reference("from", &Transition::from_, "The state that it leaves; any other, if not given").fixed();
        c.reference("to", &Transition::to_, "The state that it enters").fixed().required();
        c.parameter("when", &Transition::when_, "A condition on the machine's inputs and outputs").fixed();
        c.parameter("after", &Transition::after_, "How long the machine must have been in the state")
            .atLeast(0)
            .fixed();
    }
    void prepare() override {
        condition_ = std::make_unique<PortFormula>(*when_, machineOf(*this));
        for (const MachineState* end : {from_.target(), to_.target()}) {
            if (end != nullptr && end->parent() != parent())
                throw Error(fmt::format("'{}' is a state of another machine", end->path()));
        }
    }

    MachineState* target() const { return to_.target(); }
    bool leaves(NodeId state) const { return *to_ && (*from_ ? *from_ == state : *to_ != state); }
    Duration wait() const { return *after_; }
    bool holds() const {
        const double value = condition_->evaluate();
        return value != 0 && !std::isnan(value);
    }

private:
    Reference<MachineState> from_;
    Reference<MachineState> to_;
    Parameter<std::string> when_{"true"};
    Parameter<Duration> after_;
    std::unique_ptr<PortFormula> condition_;
};

class StateMachine final : public Component {
public:
    static void describe(Class<StateMachine>& c) {
        c.help(
            "Holds State and Transition nodes. It decides once an instant's events are over, so it sees no glitches "
            "and can stand in a loop.");
        c.parameter("inputs", &StateMachine::inputs_, "Names of its inputs, each with an optional unit: 'T[K] enabled'")
            .shaping();
        c.parameter("outputs", &StateMachine::outputs_, "Names of its outputs, likewise").shaping();
        c.parameter("initial", &StateMachine::initial_, "Name of the state at the start; the first, if not given")
            .fixed();
        c.output("state", &StateMachine::index_, "The place of the present state among the states, from 0");
        c.output("stateName", &StateMachine::stateName_, "Its name");
        c.state("current", &StateMachine::current_, "The present state").hidden();
        c.state("entered", &StateMachine::entered_, "When it was entered");
        c.state("timer", &StateMachine::timer_, "When a transition next opens").hidden().unhashed();
        c.method("review", &StateMachine::review, "Looks for an open transition").hidden();
        c.shape(&addPorts);
    }
    void validate() override {
        const MachineState* const first = firstState();
        if (first == nullptr || first->parent() != this)
            throw Error("a StateMachine needs a signal.State inside it to start in");
    }
    void initialize() override {
        show(*firstState());
        firstState()->enter();  // so that others start from these outputs
    }
    /// Once more from the beginning, now that the inputs have their initial values.
    void start() override { firstState()->enterAfresh(); }

    void settle() override {
        Time next = Time::never();
        for (Node* child = firstChild(); child != nullptr; child = child->nextSibling()) {
            const auto* const transition = dynamic_cast<const Transition*>(child);
            if (transition == nullptr || !transition->leaves(*current_)) continue;
            const Time opens = *entered_ + transition->wait();
            if (opens > now()) {
                next = std::min(next, opens);
            } else if (transition->holds()) {
                show(*transition->target());
                transition->target()->enter();
                review();
                return;
            }
        }
        cancel(*timer_);
        timer_ = at(next, &StateMachine::review);
    }

private:
    static void addPorts(Shape& shape) {
        std::vector<std::string> inputs;
        for (const Role role : {Role::Input, Role::Output}) {
            for (const std::string_view port :
                 split(shape.text(role == Role::Input ? "inputs" : "outputs"), " ,;\t\r\n")) {
                const std::vector<std::string_view> parts = split(port, "[]");
                if (parts.empty() || parts.size() > 2) throw Error(fmt::format("'{}' is not NAME or NAME[UNIT]", port));
                shape.add(role, parts[0], typeOf<double>(), "A port of the machine")
                    .unit(Unit::parse(parts.size() > 1 ? parts[1] : ""));
                if (role == Role::Input) inputs.emplace_back(parts[0]);
            }
        }
        shape.feedThrough(inputs, {}, &StateMachine::review);
    }

    MachineState* firstState() {
        if (!initial_->empty())
            return dynamic_cast<MachineState*>(&database().resolveNode(escapeName(*initial_), *this));
        MachineState* first = nullptr;
        for (Node* child = firstChild(); child != nullptr && first == nullptr; child = child->nextSibling())
            first = dynamic_cast<MachineState*>(child);
        return first;
    }
    void review() { requestSettle(); }
    void show(const MachineState& state) {
        std::int64_t index = 0;
        for (const Node* child = firstChild(); child != &state; child = child->nextSibling()) {
            index += dynamic_cast<const MachineState*>(child) != nullptr ? 1 : 0;
        }
        current_ = state.id();
        entered_ = now();
        index_ = index;
        stateName_ = state.name();
    }

    Parameter<std::string> inputs_;
    Parameter<std::string> outputs_;
    Parameter<std::string> initial_;
    Output<std::int64_t> index_;
    Output<std::string> stateName_;
    State<NodeId> current_;
    State<Time> entered_;
    State<EventHandle> timer_;
};

Node& machineOf(const Node& part) {
    if (dynamic_cast<StateMachine*>(part.parent()) == nullptr)
        throw Error(part.classInfo().name() + " belongs inside a signal.StateMachine");
    return *part.parent();
}

}  // namespace

void addStateMachine(Plugin& plugin) {
    plugin.add<StateMachine>("StateMachine");
    plugin.add<MachineState>("State");
    plugin.add<Transition>("Transition");
}

}  // namespace vtb::signal
