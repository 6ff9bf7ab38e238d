#include "scenario.hpp"

#include <vtb/connector.hpp>
#include <vtb/formula.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::scenario {
namespace {

class Action final : public Component {
public:
    static void describe(Class<Action>& c) {
        c.help(
            "Does one thing at a time, on a condition or on an event: sets or ramps a parameter or free input, calls a "
            "method, or "
            "makes or breaks a connection.");
        c.parameter("at", &Action::at_, "When it acts; with a condition or an event, from when that is watched")
            .atLeast(0);
        c.parameter("when", &Action::when_, "Acts as this becomes true, such as '{room:T} > 295'").fixed();
        c.parameter("on", &Action::on_, "Acts as this event of a node is announced").paths().fixed();
        c.parameter("delay", &Action::delay_, "Time from then until it acts").atLeast(0);
        c.parameter("repeat", &Action::repeat_,
                    "Acts each time that the condition becomes true or the event comes, not only the first");
        c.parameter("set", &Action::set_, "The member that gets the value").paths().fixed();
        c.parameter("ramp", &Action::ramp_, "The member that moves evenly from where it is to the value")
            .paths()
            .fixed();
        c.parameter("call", &Action::call_, "The method to call, with the value if it takes one").paths().fixed();
        c.parameter("connect", &Action::connect_, "The port to connect").paths().fixed();
        c.parameter("disconnect", &Action::disconnect_, "The port to disconnect").paths().fixed();
        c.parameter("to", &Action::to_, "The other port").paths().fixed();
        c.parameter("value", &Action::value_, "As in a model file, with an optional unit");
        c.parameter("over", &Action::over_, "How long a ramp takes").atLeast(0).fixed();
        c.parameter("period", &Action::period_, "Time between a ramp's steps; by default a hundredth of it").fixed();
        c.parameter("label", &Action::label_, "Marks the moment on plots").fixed();
        c.event("marked", &Action::marked_, "It acts; this carries its label, if it has one");
        c.parameter("withdrawn", &Action::withdrawn_, "It does nothing more, but for a ramp that has begun").hidden();
        c.state("count", &Action::count_, "How often it has been set off");
        c.state("held", &Action::held_, "The condition was true when last looked at").hidden();
        c.state("armed", &Action::armed_, "Its time has come").hidden();
        c.state("rampFrom", &Action::rampFrom_, "Where the ramp has started").hidden();
        c.state("rampStart", &Action::rampStart_, "When it has started").hidden();
        c.state("timer", &Action::timer_, "Its time, yet to come").hidden().unhashed();
        c.state("rampTimer", &Action::rampTimer_, "The ramp's next step").hidden().unhashed();
        c.method("arm", &Action::arm, "Its time has come").hidden();
        c.method("hear", &Action::hear, "The event has come").hidden();
        c.method("stepRamp", &Action::stepRamp, "Moves the ramp on").hidden();
        c.method("act", &Action::act, "Does it now");
        c.feedThrough({}, {}, &Action::plan);
    }

    void prepare() override {
        const std::string verb = oneOf(*this, {"set", "ramp", "call", "connect", "disconnect"});
        const std::string path = get(verb).as<std::string>();
        if (!on_->empty()) checkEvent();
        if (*at_ == Time::never() && !watches())
            log(Severity::Warning, "without 'at', 'when' or 'on', it acts only if its method 'act' is called");
        if (!when_->empty()) condition_.emplace(*when_, *parent());
        if ((verb == "ramp") != (*over_ != Duration()))
            throw Error("'ramp' and 'over' go together, as in over=\"5 s\"");
        if (verb.ends_with("connect")) {
            if (to_->empty()) throw Error(fmt::format("'{}' needs the other port in 'to'", verb));
            for (const std::string& end : {path, *to_}) checkPort(end);
            return;
        }
        if (!to_->empty()) throw Error("'to' names the other port of a connection; give a value in 'value'");
        targets_ = targetsOf(*this, path);
        for (const Target& target : targets_) checkTarget(*target.member, path);
    }

    void validate() override {
        for (const Target& target : targets_) valueFor(*target.member);
        if (!set_->empty() || !ramp_->empty()) refuseIfDriven();
    }

    void initialize() override {
        if (!on_->empty()) keep(event().property().subscribe([this](Property&) { after({}, &Action::hear); }));
        if (!condition_) return;
        condition_->watch(*this, [this] {
            if (*armed_ && (*repeat_ || *count_ == 0)) requestSettle();
        });
    }

    /// A condition is judged once the instant's events are over, so that it sees no glitches.
    void settle() override {
        const bool rises = holds(condition_->evaluate()) && *armed_;
        const bool held = *held_;
        held_ = rises;
        if (rises && !held && (*repeat_ || *count_ == 0)) setOff();
    }

private:
    bool watches() const { return !when_->empty() || !on_->empty(); }
    MemberRef event() const { return database().resolveEndpoint(*on_, *parent()).member; }

    void checkEvent() const {
        if (!when_->empty()) throw Error("give 'when' or 'on', not both");
        if (event().member == nullptr || event().member->role != Role::Event)
            throw Error(fmt::format("{} is not an event; to act on a value, write a condition in 'when'", *on_));
    }

    void hear() {
        if (*armed_ && (*repeat_ || *count_ == 0)) setOff();
    }

    void checkPort(const std::string& path) const {
        for (const MemberRef& end : database().resolveEndpoint(path, *parent()).members()) {
            if (!end.member->isPort())
                throw Error(fmt::format("{} is a {}, not a port", path, roleName(end.member->role)));
        }
    }

    void checkTarget(const Member& member, const std::string& path) const {
        if (!call_->empty()) {
            if (member.role != Role::Method || member.hidden) throw Error(fmt::format("{} is not a method", path));
            return;
        }
        if (member.role != Role::Parameter && member.role != Role::Input && member.role != Role::State) {
            throw Error(fmt::format("{} is not a parameter, an input or state, so it cannot be set{}", path,
                                    member.role == Role::Output ? "; override it with a scenario.Fault" : ""));
        }
        if (member.fixed) throw Error(fmt::format("{} is fixed, so it cannot change during a run", path));
        if (!ramp_->empty() && member.type().kind != Kind::Real)
            throw Error(fmt::format("{} holds {}, and only a real can ramp", path, member.type().name));
    }

    void refuseIfDriven() const {
        const Target& first = targets_.front();
        if (isRunning() || !database().find(first.node)->property(*first.member).isDriven()) return;
        for (const Node* node = &database().root(); node != nullptr; node = node->nextUnder(database().root())) {
            const auto* const other = dynamic_cast<const Action*>(node);
            if (other != nullptr && !other->disconnect_->empty()) return;  // it may be free by then
        }
        throw Error(
            fmt::format("{}{} is connected, so it cannot be set; override it with a scenario.Fault", *set_, *ramp_));
    }

    Value valueFor(const Member& member) const {
        if (member.format.type == nullptr) {
            if (!value_->empty()) throw Error(fmt::format("{} takes no value", *call_));
            return {};
        }
        if (trim(*value_).empty() && member.type().kind < Kind::Reference) throw Error("scenario.Action needs 'value'");
        try {
            return database().parse(member, *value_, *parent());
        } catch (const Error& error) {
            throw Error(fmt::format("the value for {}{}{}: {}", *set_, *ramp_, *call_, error.what()));
        }
    }

    /// Runs at the start, and when a parameter changes. A time that is moved into the future comes again.
    void plan() {
        const Time due = *at_ == Time::never() && watches() ? Time() : *at_;
        cancel(*timer_);
        if (due > now()) armed_ = false;
        if (!*armed_) timer_ = at(std::max(due, now()), &Action::arm);
    }

    void arm() {
        armed_ = true;
        if (condition_) {
            requestSettle();
        } else if (on_->empty()) {
            setOff();
        }
    }

    void setOff() {
        count_ = *count_ + 1;
        if (*delay_ == Duration()) {
            act();
        } else {
            after(*delay_, &Action::act);
        }
    }

    Node& nodeOf(const Target& target) const {
        Node* const node = database().find(target.node);
        if (node == nullptr) throw Error(fmt::format("the node of {}{}{} has been deleted", *set_, *ramp_, *call_));
        return *node;
    }

    void assign(const Target& target, const Value& value) const {
        nodeOf(target).property(*target.member).set(value);
        Database::validate(nodeOf(target));
    }

    void act() {
        if (*withdrawn_) return;
        marked_.emit(*label_);
        if (!connect_->empty()) database().connect(*connect_, *to_, parent());
        if (!disconnect_->empty()) {
            Connector* const connector = database().findConnector(*disconnect_, *to_, *parent());
            if (connector == nullptr) throw Error(fmt::format("{} is not connected to {}", *disconnect_, *to_));
            database().remove(*connector);
        }
        for (const Target& target : targets_) {
            if (!set_->empty()) assign(target, valueFor(*target.member));
            if (!call_->empty()) nodeOf(target).call(target.member->name, valueFor(*target.member));
        }
        if (ramp_->empty()) return;
        cancel(*rampTimer_);
        rampFrom_ = trueValueOf(nodeOf(targets_.front()).property(*targets_.front().member)).as<double>();
        rampStart_ = now();
        planRampStep();
    }

    void planRampStep() {
        constexpr std::int64_t usualSteps = 100;
        const Period period = *period_ ? *period_ : Period(std::max(over_->ns, usualSteps), usualSteps);
        const Duration next{period.tickAfter(Time() + (now() - *rampStart_)).ns};
        rampTimer_ = at(*rampStart_ + std::min(next, *over_), &Action::stepRamp);
    }

    void stepRamp() {
        const double share = static_cast<double>((now() - *rampStart_).ns) / static_cast<double>(over_->ns);
        for (const Target& target : targets_)
            assign(target, std::lerp(*rampFrom_, valueFor(*target.member).as<double>(), share));
        if (now() < *rampStart_ + *over_) planRampStep();
    }

    Parameter<Time> at_{Time::never()};
    Parameter<std::string> when_;
    Parameter<std::string> on_;
    Parameter<Duration> delay_;
    Parameter<bool> repeat_;
    Parameter<std::string> set_;
    Parameter<std::string> ramp_;
    Parameter<std::string> call_;
    Parameter<std::string> connect_;
    Parameter<std::string> disconnect_;
    Parameter<std::string> to_;
    Parameter<std::string> value_;
    Parameter<std::string> label_;
    Parameter<bool> withdrawn_;
    CustomEvent<std::string> marked_;
    Parameter<Duration> over_;
    Parameter<Period> period_;
    State<std::int64_t> count_;
    State<bool> held_;
    State<bool> armed_;
    State<double> rampFrom_;
    State<Time> rampStart_;
    State<EventHandle> timer_;
    State<EventHandle> rampTimer_;
    std::optional<Formula> condition_;
    std::vector<Target> targets_;
};

}  // namespace

void addAction(Plugin& plugin) {
    plugin.add<Action>("Action");
}

}  // namespace vtb::scenario
