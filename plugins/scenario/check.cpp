#include "scenario.hpp"

#include <vtb/formula.hpp>
#include <vtb/judge.hpp>

#include <fmt/core.h>

namespace vtb::scenario {
namespace {

class Check final : public Judge {
public:
    static void describe(Class<Check>& c) {
        c.help(
            "Watches a condition, such as '{room:T} < 300', at both ends of a window and after every instant that "
            "changes "
            "an operand. An undefined operand fails it. A failure does not stop the run.");
        c.parameter("from", &Check::from_, "When the window opens").atLeast(0).fixed();
        c.parameter("to", &Check::to_, "When it closes; by default, as the run ends").atLeast(0).fixed();
        c.parameter("always", &Check::always_, "A condition that must hold throughout").fixed();
        c.parameter("never", &Check::never_, "One that must not hold at any time").fixed();
        c.parameter("eventually", &Check::eventually_, "One that must hold at some time").fixed();
        c.parameter("when", &Check::when_, "A trigger: each time that it becomes true, 'eventually' must follow")

            .fixed();
        c.parameter("within", &Check::within_, "How soon it must follow the trigger, or else the window's opening")
            .atLeast(0)
            .fixed();
        c.parameter("label", &Check::label_, "What its failure means, for a forecast to say: 'the pump runs dry'")
            .fixed();
        c.parameter("mustFail", &Check::mustFail_,
                    "The model shows this failure on purpose, so the verdict is turned round");
        c.state("triggers", &Check::triggers_, "How often it has been triggered");
        c.state("waitingSince", &Check::waitingSince_, "The earliest trigger that has no answer yet").hidden();
        c.state("triggerHeld", &Check::triggerHeld_, "The trigger was true when last looked at").hidden();
        c.state("timer", &Check::timer_, "The deadline").hidden().unhashed();
        c.method("look", &Check::look, "Asks for a sample").hidden();
    }

    void prepare() override {
        text_ = get(oneOf(*this, {"always", "never", "eventually"})).as<std::string>();
        if (*to_ < *from_) throw Error("the window closes before it opens");
        if (eventually_->empty() && (hasDeadline() || !when_->empty()))
            throw Error("'when' and 'within' go with 'eventually'");
        condition_.emplace(text_, *parent());
        if (!when_->empty()) trigger_.emplace(*when_, *parent());
    }

    void initialize() override {
        const auto changed = [this] {
            if (now() >= *from_ && isWatching()) requestSample();
        };
        condition_->watch(*this, changed);
        if (trigger_) trigger_->watch(*this, changed);
        keep(property("verdict").subscribe([this, changed](Property& /*property*/) {
            if (!isDecided()) changed();  // a forecast has taken it back, in its branch
        }));
        for (const Time end : {*from_, *to_}) {
            if (end > now()) at(end, &Check::look);
        }
        if (now() <= *to_) changed();
    }

    void sample() override {
        if (!isWatching() || (now() > *to_ && !isWaiting())) return;
        if (eventually_->empty()) {
            sampleInvariant();
        } else {
            sampleResponse();
        }
        if (now() >= *to_ && !(isWaiting() && hasDeadline())) closeWindow();
    }

    void conclude(bool cutShort) override {
        if (*to_ == Time::never() && now() >= *from_ && !(isWaiting() && (hasDeadline() || cutShort))) closeWindow();
    }

    std::string claim() const override {
        std::string text = (eventually_->empty() ? (always_->empty() ? "never " : "always ") : "eventually ") + text_;
        if (hasDeadline()) text += ", within " + toString(*within_);
        if (trigger_) text += (hasDeadline() ? " of " : ", after ") + *when_;
        if (*from_ != Time()) text += ", from " + toString(*from_);
        if (*to_ != Time::never()) text += (*from_ != Time() ? " to " : ", until ") + toString(*to_);
        return *mustFail_ ? "it fails that " + text : text;
    }

private:
    bool hasDeadline() const { return Time() + *within_ != Time::never(); }
    /// Triggers are followed after a failure too, so that a forecast can tell of the next.
    bool isWatching() const { return !isDecided() || trigger_; }
    bool isWaiting() const { return *waitingSince_ != Time::never(); }
    void look() { requestSample(); }
    void rule(bool hasHeld, const std::string& reason) {
        decide(hasHeld != *mustFail_, hasHeld && *mustFail_ ? "it must fail, but has not" : reason);
    }

    void fail(Formula& formula, const std::string& what) {
        const std::string operands = formula.describeOperands();
        rule(false, operands.empty() ? what : what + ", where " + operands);
    }

    bool evaluate(Formula& formula, const std::string& text) {
        const double value = formula.evaluate();
        if (std::isnan(value)) fail(formula, fmt::format("'{}' is undefined", text));
        return holds(value);
    }

    void sampleInvariant() {
        const bool isTrue = evaluate(*condition_, text_);
        if (isTrue == always_->empty()) fail(*condition_, fmt::format("'{}' is {}", text_, isTrue));
    }

    void sampleResponse() {
        const bool triggered = now() <= *to_ && (!trigger_ || evaluate(*trigger_, *when_));
        if (triggered && !*triggerHeld_) {
            triggers_ = *triggers_ + 1;
            if (!isWaiting()) {
                waitingSince_ = now();
                timer_ = at(now() + *within_, &Check::look);
            }
        }
        triggerHeld_ = triggered;
        if (!isWaiting()) return;
        if (evaluate(*condition_, text_)) {
            waitingSince_ = Time::never();
            cancel(*timer_);
            if (!trigger_) rule(true, condition_->describeOperands());
        } else if (now() >= *waitingSince_ + *within_) {
            fail(*condition_, fmt::format("'{}' has not held within {} of {}", text_, toString(*within_),
                                          (trigger_ ? "the trigger at " : "") + toString(*waitingSince_)));
            waitingSince_ = Time::never();
        }
    }

    void closeWindow() {
        if (isWaiting()) fail(*condition_, fmt::format("'{}' has not held since {}", text_, toString(*waitingSince_)));
        rule(true, trigger_ && *triggers_ == 0 ? "it was never triggered" : "");
    }

    Parameter<Time> from_;
    Parameter<Time> to_{Time::never()};
    Parameter<std::string> always_;
    Parameter<std::string> never_;
    Parameter<std::string> eventually_;
    Parameter<std::string> when_;
    Parameter<Duration> within_{Time::never() - Time()};
    Parameter<std::string> label_;
    Parameter<bool> mustFail_;
    State<std::int64_t> triggers_;
    State<Time> waitingSince_{Time::never()};
    State<bool> triggerHeld_;
    State<EventHandle> timer_;
    std::string text_;
    std::optional<Formula> condition_;
    std::optional<Formula> trigger_;
};

}  // namespace

void addCheck(Plugin& plugin) {
    plugin.add<Check>("Check");
}

}  // namespace vtb::scenario
