#include "qss2.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vtb::continuous {
namespace {

/// It works from one of its moments to the next: a tick, a crossing, or a change of an input or parameter. At each, it
/// knows its states exactly, and its solver starts afresh.
class System final : public Component {
public:
    enum class Solver : std::uint8_t { Cvode, Qss2 };

    static void describe(Class<System>& c) {
        c.help(
            "Differential equations. Each variable becomes a member: states and algebraic variables are outputs, and "
            "an attribute "
            "gives a state another start value. continuous.Crossing nodes inside it are its events.");
        c.parameter("equations", &System::equations_,
                    "Such as 'der(h) = v; der(v) = -g; height = 2 * h', where t is the time")
            .shaping()
            .required();
        c.parameter("states", &System::declaredStates_,
                    "Units and start values, such as 'h[m]=1 v[m/s]'; one without a derivative is discrete")
            .shaping();
        c.parameter("inputs", &System::inputs_, "Names of the inputs, likewise").shaping();
        c.parameter("parameters", &System::parameters_, "Names and values of the parameters, likewise").shaping();
        c.parameter("outputs", &System::outputs_, "Units of algebraic variables, likewise").shaping();
        c.parameter("solver", &System::solver_, "The method").choices({"cvode", "qss2"}).fixed();
        c.parameter("period", &System::period_,
                    "Time between outputs, which also change at each event and with each input")
            .fixed()
            .required();
        c.parameter("tolerance", &System::relative_, "Relative error of a step").atLeast(1e-14).below(1).fixed();
        c.parameter("absoluteTolerance", &System::absolute_, "Error of a step that is always allowed").above(0).fixed();
        c.parameter(
             "maxStep", &System::maxStep_,
             "It looks at its formulas at least this often; 0 for each period, or with crossings 20 times in one")
            .unit("s")
            .atLeast(0)
            .fixed();
        c.state("solver.origin", &System::origin_, "Its last moment").hidden();
        c.state("solver.offset", &System::offset_, "How long before that, within a nanosecond, a crossing was")
            .hidden();
        c.state("solver.states", &System::states_, "The states then").hidden();
        c.state("solver.given", &System::given_, "The inputs and parameters since").hidden();
        c.state("solver.ahead", &System::ahead_, "The states at its next moment").hidden();
        c.state("solver.stop", &System::stop_, "The time of that, from the last").hidden();
        c.state("solver.crossed", &System::crossed_, "The crossings that fire there").hidden();
        c.state("solver.trajectories", &System::trajectories_, "Of QSS2").hidden();
        c.state("solver.timer", &System::timer_, "Its next moment").hidden().unhashed();
        c.state("solver.steps", &System::stepTimers_, "Of QSS2: each state's next step").hidden().unhashed();
        c.method("solver.arrive", &System::arrive, "Its next moment has come").hidden();
        c.method("solver.step", &System::stepState, "Of QSS2: one state steps").hidden();
        c.shape([](Shape& shape) {
            const auto declarations = std::make_shared<Declarations>(shape);
            shape.feedThrough(declarations->inputs, {}, &System::noticeChange);
            shape.share(declarations);
        });
    }

    void prepare() override {
        system_.emplace(declarations());
        for (const Declarations::Variable& variable :
             std::span(declarations().variables).subspan(Declarations::firstState)) {
            members_.push_back(&field<Field<double>>(variable.member));
        }
    }

    void initialize() override {
        const Tolerance tolerance{*relative_, *absolute_};
        for (Node* child : children()) {
            if (auto* crossing = dynamic_cast<Crossing*>(child))
                crossings_.emplace_back(crossing)->bind(*system_, declarations(), tolerance);
        }
        keep(database().onDelete([this](const Node& node) {
            if (isAlive() && std::count(crossings_.begin(), crossings_.end(), &node) != 0)
                throw Error("a crossing cannot be deleted from equations that are running", ErrorCode::RunFailed);
        }));
        const double longestStep = *maxStep_ > 0 ? *maxStep_ : seconds(*period_) / (crossings_.empty() ? 1 : 20);
        if (*solver_ == Solver::Cvode) cvode_.emplace(*system_, crossings_, tolerance, longestStep);
        if (*solver_ == Solver::Qss2) qss2_.emplace(*system_, crossings_, tolerance, seconds(*period_), longestStep);
        origin_ = now();
        states_ = valuesOf(Declarations::firstState, declarations().firstAlgebraic);
        takeGiven();
        publish(false);
    }

    /// Once more, now that the inputs have their initial values.
    void start() override {
        takeGiven();
        publish(false);
        for (Crossing* crossing : crossings_) crossing->rearm(true);
    }

    void settle() override {
        system_->setGiven(*origin_, *given_);
        if (now() != *origin_) catchUp();
        takeGiven();
        fireWhatIsDue();
        publish(true);
        if (cvode_) lookAhead();
        if (qss2_) beginSteps();
    }

private:
    const Declarations& declarations() const { return classInfo().shared<Declarations>(); }
    double sinceOrigin(Time time) const { return seconds(time - *origin_); }
    Time nextTick() const { return period_->tickAfter(*origin_); }
    void noticeChange() { requestSettle(); }

    Array valuesOf(std::size_t firstSlot, std::size_t endSlot) const {
        Array values;
        for (std::size_t slot = firstSlot; slot < endSlot; ++slot)
            values.push_back(**members_[slot - Declarations::firstState]);
        return values;
    }

    void takeGiven() {
        given_.edit([&](Array& given) {
            given.clear();
            for (const Field<double>* each :
                 std::span(members_).subspan(declarations().firstGiven - Declarations::firstState))
                given.push_back(**each);
        });
        system_->setGiven(*origin_, *given_);
        system_->load(*offset_, *states_);
    }

    /// From the loaded values.
    void publish(bool checked) {
        for (std::size_t slot = Declarations::firstState; slot < declarations().firstGiven; ++slot) {
            const double value = system_->values()[slot];
            if (checked && !std::isfinite(value))
                throw Error(fmt::format("{} is not a finite number", declarations().variables[slot].name));
            members_[slot - Declarations::firstState]->publish(value);
        }
    }

    void moveOrigin(double reached) {
        offset_ = reached - sinceOrigin(now());
        origin_ = now();
        system_->setGiven(*origin_, *given_);
        system_->load(*offset_, *states_);
    }

    /// An input has changed before its next moment, so what it had worked out for that is dropped.
    void catchUp() {
        const double reached = sinceOrigin(now());
        states_.edit([&](Array& states) {
            if (cvode_) cvode_->advance(states, *offset_, reached, false);
            if (qss2_) Qss2::statesAt(*trajectories_, reached, states);
        });
        moveOrigin(reached);
        fireWhatIsDue();
    }

    void fire(Crossing& crossing) {
        states_.edit([&](Array& states) { crossing.fire(*offset_, states, seconds(*period_) * 1e-5); });
    }

    void fireWhatIsDue() {
        constexpr int mostRounds = 1000;
        for (int round = 0; round < mostRounds; ++round) {
            // First, since the next reset may make true again what the last has made false.
            for (Crossing* crossing : crossings_) {
                if (!crossing->isDue()) crossing->rearm(false);
            }
            const auto due =
                std::find_if(crossings_.begin(), crossings_.end(), [](Crossing* each) { return each->isDue(); });
            if (due == crossings_.end()) return;
            fire(**due);
        }
        throw Error("its crossings set each other off without end, and let no time pass");
    }

    void plan(const Stop& stop) {
        cancel(*timer_);
        stop_ = stop.time;
        crossed_ = stop.crossed;
        const Time crossing = *origin_ + Duration{static_cast<std::int64_t>(std::ceil(stop.time * 1e9))};
        timer_ = at(stop.crossed.empty() ? nextTick() : std::clamp(crossing, now(), nextTick()), &System::arrive);
    }

    void lookAhead() {
        ahead_ = *states_;
        ahead_.edit([&](Array& ahead) { plan(cvode_->advance(ahead, *offset_, sinceOrigin(nextTick()), true)); });
    }

    void arrive() {
        if (cvode_) states_ = *ahead_;
        if (qss2_) states_.edit([&](Array& states) { Qss2::statesAt(*trajectories_, *stop_, states); });
        for (const EventHandle& timer : *stepTimers_) cancel(timer);
        moveOrigin(*stop_);
        for (std::size_t i = 0; i < crossed_->size(); ++i) {
            if ((*crossed_)[i] != 0) fire(*crossings_[i]);
        }
        publish(true);
        requestSettle();
    }

    void scheduleStep(std::size_t state) {
        const double next = (*trajectories_)[state].next;
        stepTimers_.edit([&](std::vector<EventHandle>& timers) {
            timers.resize(states_->size());
            cancel(timers[state]);
            if (next >= sinceOrigin(nextTick())) return;
            const Time due = *origin_ + Duration{static_cast<std::int64_t>(next * 1e9)};
            timers[state] = at(std::max(due, now() + Duration{1}), &System::stepState, static_cast<int>(state));
        });
    }

    void beginSteps() {
        trajectories_.edit([&](Trajectories& all) { qss2_->begin(all, *states_, *offset_); });
        const double end = sinceOrigin(nextTick());
        plan(qss2_->findCrossing(*trajectories_, *offset_, end).value_or(Stop{end}));
        for (std::size_t state = 0; state < states_->size(); ++state) scheduleStep(state);
    }

    void stepState(int state) {
        const double time = sinceOrigin(now());
        if (time >= *stop_) return;  // its next moment comes in this very instant
        system_->setGiven(*origin_, *given_);
        const std::vector<std::size_t>* changed = nullptr;
        trajectories_.edit(
            [&](Trajectories& all) { changed = &qss2_->step(all, static_cast<std::size_t>(state), time); });
        for (const std::size_t each : *changed) scheduleStep(each);
        const double end = sinceOrigin(nextTick());
        const std::optional<Stop> crossing = qss2_->findCrossing(*trajectories_, time, end);
        if (crossing || !crossed_->empty()) plan(crossing.value_or(Stop{end}));
    }

    Parameter<std::string> equations_;
    Parameter<std::string> declaredStates_;
    Parameter<std::string> inputs_;
    Parameter<std::string> parameters_;
    Parameter<std::string> outputs_;
    Parameter<Solver> solver_;
    Parameter<Period> period_;
    Parameter<double> relative_{1e-8};
    Parameter<double> absolute_{1e-10};
    Parameter<double> maxStep_;
    State<Time> origin_;
    State<double> offset_;
    State<Array> states_;
    State<Array> given_;
    State<Array> ahead_;
    State<double> stop_;
    State<std::vector<int>> crossed_;
    State<Trajectories> trajectories_;
    State<EventHandle> timer_;
    State<std::vector<EventHandle>> stepTimers_;

    std::optional<EquationSystem> system_;
    std::vector<Field<double>*> members_;  // by slot, without the time
    std::vector<Crossing*> crossings_;
    std::optional<Cvode> cvode_;
    std::optional<Qss2> qss2_;
};

}  // namespace
}  // namespace vtb::continuous

VTB_PLUGIN(continuous, VTB_VERSION, plugin) {
    plugin.add<vtb::continuous::System>("Equations");
    plugin.add<vtb::continuous::Crossing>("Crossing");
    plugin.provide("cvode", vtb::continuous::OdeMethod{"SUNDIALS CVODE", &vtb::continuous::makeCvode});
}
