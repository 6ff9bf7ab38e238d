#include "inp_units.hpp"

#include <algorithm>

namespace vtb::hydraulics {
namespace {

void requireRule(const Node& node) {
    if (dynamic_cast<const Rule*>(node.parent()) == nullptr) throw Error("it must be inside a hydraulics.Rule");
}

/// As in EPANET, a rule that opens a valve leaves it alone while it regulates.
bool takeAction(const Action& action, const Solver& solver) {
    Link& link = *action.link();
    const bool isOpen = solver.state(link.place()) >= LinkState::Open;
    const bool acts = action.order().verb == Order::Verb::Open ? !isOpen : link.wouldChange(action.order());
    if (acts) link.obey(action.order());
    return acts;
}

}  // namespace

void Condition::describe(Class<Condition>& c) {
    c.help("A condition of the rule that it is in.");
    c.reference("subject", &Condition::subject_,
                "The point or link; none for the time, or for the whole network's demand");
    nameValues(c.parameter("quantity", &Condition::quantity_, "What it looks at. A flow counts either way"),
               quantityNames);
    nameValues(c.parameter("relation", &Condition::relation_, "To the value"), relationNames);
    c.parameter("value", &Condition::value_, "In m, Pa, m3/s or s; a setting in its own unit");
    c.parameter("status", &Condition::status_, "Instead of the value, for a status")
        .choices({"open", "closed", "active"});
    c.parameter("or", &Condition::isAlternative_, "It is an alternative to the condition before it");
    hearInputs(c, {});
}

void Condition::validate() {
    using enum Quantity;
    Part::validate();
    requireRule(*this);
    const Quantity asked = *quantity_;
    const auto* const link = dynamic_cast<const Link*>(subject());
    if (asked >= Time || (asked == Demand && subject() == nullptr)) {
        if (subject() != nullptr) throw Error("a condition on the time has no subject");
    } else if (asked >= Flow) {
        if (link == nullptr) throw Error("its subject must be a pipe, pump or valve");
        if (asked == Setting && link->setting() == nullptr) throw Error("its subject has no setting");
        if (asked == Status && *relation_ > Relation::IsNot) throw Error("a status either 'is' or 'isNot'");
    } else if (asked >= FillTime ? dynamic_cast<const Tank*>(subject()) == nullptr
                                 : dynamic_cast<const Point*>(subject()) == nullptr) {
        throw Error(asked >= FillTime ? "its subject must be a tank"
                                      : "its subject must be a junction, tank or reservoir");
    }
}

/// Undefined where it has no value, which fails any comparison.
double Condition::measure(const Solver& solver) const {
    using enum Quantity;
    if (*quantity_ == Time) return seconds(now());
    if (*quantity_ == Clock) return seconds(network().clock());
    if (subject() == nullptr) return *quantity_ == Demand ? network().wantedFlow() : undefined;
    if (*quantity_ == Flow) return std::abs(solver.flow(subject()->place()));
    if (*quantity_ == Setting) {
        const auto& link = static_cast<const Link&>(*subject());
        if (const auto* const pump = dynamic_cast<const Pump*>(&link)) return pump->runningSpeed();
        const auto* const valve = dynamic_cast<const ControlValve*>(&link);
        return valve != nullptr && (valve->isClosed() || valve->isBypassed()) ? undefined : **link.setting();
    }
    const auto& point = static_cast<const Point&>(*subject());
    const auto* const tank = dynamic_cast<const Tank*>(&point);
    const auto* const reservoir = dynamic_cast<const Reservoir*>(&point);
    const double inflow = tank != nullptr        ? tank->inflow().now
                          : reservoir != nullptr ? solver.boundaries[reservoir->boundary].inflow
                                                 : 0;
    if (*quantity_ == FillTime)
        return tank != nullptr && inflow > 0 ? (tank->mostVolume() - tank->volume()) / inflow : undefined;
    if (*quantity_ == DrainTime)
        return tank != nullptr && inflow < 0 ? (tank->leastVolume() - tank->volume()) / inflow : undefined;
    if (*quantity_ == Demand)
        return tank != nullptr || reservoir != nullptr ? inflow : static_cast<const Junction&>(point).drawn(solver);
    const double head = tank != nullptr                  ? tank->elevation() + tank->level()
                        : solver.isCutOff(point.place()) ? -std::numeric_limits<double>::infinity()
                                                         : solver.head(point.place());
    const double level = head - (reservoir != nullptr ? reservoir->level() : point.elevation());
    return *quantity_ == Head ? head : *quantity_ == Level ? level : level * network().weight();
}

Condition::Status Condition::statusOf(const Solver& solver) const {
    const LinkState state = solver.state(subject()->place());
    return state < LinkState::Open ? Status::Closed : state == LinkState::Active ? Status::Active : Status::Open;
}

bool Condition::holds(const Solver& solver, Time since) const {
    if (*quantity_ == Quantity::Status)
        return subject() != nullptr && (statusOf(solver) == *status_) == (*relation_ == Relation::Is);
    const double measured = measure(solver);
    const double slack = this->slack();
    bool isEqual = std::abs(measured - *value_) <= slack;
    if (*quantity_ >= Quantity::Time) {
        const double ago =
            measured - *value_ + (*quantity_ == Quantity::Clock && measured < *value_ ? seconds(day) : 0);
        isEqual = ago >= 0 && ago < seconds(now() - since);
    }
    switch (*relation_) {
        case Relation::Is: return isEqual;
        case Relation::IsNot: return !isEqual && !std::isnan(measured);
        case Relation::Below: return measured < *value_ + slack;
        case Relation::AtMost: return measured <= *value_ + (network().stepsLikeEpanet() ? -slack : slack);
        case Relation::Above: return measured > *value_ - slack;
        default: return measured >= *value_ + (network().stepsLikeEpanet() ? slack : -slack);
    }
}

/// EPANET compares to a thousandth of the file's unit. Otherwise, a level that has just come to the value is past it.
double Condition::slack() const {
    if (*quantity_ >= Quantity::Time) return 0;
    if (!network().stepsLikeEpanet() || *quantity_ == Quantity::FillTime || *quantity_ == Quantity::DrainTime)
        return *quantity_ <= Quantity::Pressure ? 1e-9 * std::max(std::abs(*value_), 1.0) : 0;
    const auto* const valve = dynamic_cast<const ControlValve*>(subject());
    return 1e-3 * InpUnits(network().flowUnit()).of(*quantity_, valve != nullptr ? valve->type() : "");
}

double Condition::timeToLevel() const {
    const auto* const tank = dynamic_cast<const Tank*>(subject());
    if (tank == nullptr || *quantity_ > Quantity::Pressure) return std::numeric_limits<double>::infinity();
    const double level = *quantity_ == Quantity::Head    ? *value_ - tank->elevation()
                         : *quantity_ == Quantity::Level ? *value_
                                                         : *value_ / network().weight();
    return std::abs(level - tank->level()) > 1e-9 ? tank->timeToLevel(level) : std::numeric_limits<double>::infinity();
}

void Action::describe(Class<Action>& c) {
    c.help("What the rule that it is in does.");
    c.parameter("otherwise", &Action::otherwise_, "It is done when the rule's conditions do not hold");
    hearInputs(c, {});
}

void Action::prepare() {
    if (order().verb != Order::Verb::Nothing) return;
    log(Severity::Warning,
        "like STATUS IS ACTIVE in EPANET 2.2, it only keeps lesser rules off its link; to make a valve regulate, give "
        "it a setting");
}

void Action::validate() {
    Acting::validate();
    requireRule(*this);
}

void Rule::describe(Class<Rule>& c) {
    c.help(
        "Holds hydraulics.Condition and hydraulics.Action nodes. It is looked at each 'ruleStep', and as each step "
        "ends.");
    c.parameter("priority", &Rule::priority_, "Where rules act on one link, the highest wins, and then the first");
}

bool Rule::holds(const Solver& solver, Time since) const {
    bool result = true;
    for (const Condition* condition : conditions) {
        if (!condition->isAlternative() && !result) return false;
        if (!condition->isAlternative() || !result) result = condition->holds(solver, since);
    }
    return result;
}

bool applyRules(std::span<Rule* const> rules, const Solver& solver, Time since) {
    std::vector<std::pair<const Action*, double>> chosen;
    for (const Rule* rule : rules) {
        const bool holds = rule->holds(solver, since);
        for (const Action* action : rule->actions) {
            if (action->isOtherwise() == holds || action->link() == nullptr) continue;
            const auto rival =
                std::ranges::find(chosen, action->link(), [](const auto& each) { return each.first->link(); });
            if (rival == chosen.end()) {
                chosen.emplace_back(action, rule->priority());
            } else if (rule->priority() > rival->second) {
                *rival = {action, rule->priority()};
            }
        }
    }
    bool hasActed = false;
    for (const auto& [action, priority] : chosen) hasActed = takeAction(*action, solver) || hasActed;
    return hasActed;
}

}  // namespace vtb::hydraulics
