// The part of Network that moves time: it solves, plans the next solution, and integrates the flows in between.
#include "network.hpp"

#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::hydraulics {
namespace {

constexpr std::size_t mostNamed = 5;

/// Water boils this far below the air's pressure, in metres.
constexpr double deepestSuction = 10.1;

Time nextMultiple(Time now, Duration step, Duration lead = {}) {
    return step.ns == 0 ? Time::never() : now + Duration{step.ns - ((now.ns + lead.ns) % step.ns)};
}

std::string listOf(std::vector<std::string> names) {
    const std::size_t more = names.size() - std::min(names.size(), mostNamed);
    names.resize(names.size() - more);
    return join(names, ", ") + (more != 0 ? fmt::format(" and {} more", more) : "");
}

}  // namespace

void Network::wake() {
    if (isStale_) return;  // it is about to settle anyway
    advance();
    const bool isOver = now() >= *stepEnd_;
    if (((isOver || nextMultiple(Time{now().ns - 1}, ruleStep()) == now()) && followRules()) || isOver) {
        requestSettle();
    } else {
        sleep();
    }
}

void Network::settle() {
    update();
    advance();
    solveWithControls();
    // With exact stepping, rules answer a change at once.
    for (int round = 0; round < 10 && !stepsLikeEpanet() && followRules(); ++round) solveWithControls();
    bool hasStuck = false;
    for (ControlValve* valve : parts_.valves) hasStuck = valve->observe(*solver_) || hasStuck;
    if (hasStuck) solve();
    for (Pump* pump : parts_.pumps) pump->observe(*solver_);
    plan();
    reportCutOff();
    reportLinks();
    reportSuction();
    showWatched();
}

void Network::advance() {
    const Duration span = now() - *reached_;
    if (span == Duration()) return;
    const double time = seconds(span);
    reached_ = now();
    double gained = 0;
    double spilled = 0;
    for (Tank* tank : parts_.tanks) {
        const double before = tank->volume();
        spilled += tank->advance(time);
        gained += tank->volume() - before;
    }
    for (Pump* pump : parts_.pumps) {
        if (pump->advance(span)) tellNow(*pump);
    }
    const auto [supplied, consumed, leaked] = *trends_;
    supplied_ = *supplied_ + supplied.volumeIn(time);
    consumed_ = *consumed_ + consumed.volumeIn(time);
    leaked_ = *leaked_ + leaked.volumeIn(time);
    spilled_ = *spilled_ + spilled;
    stored_ = *stored_ + gained;
    imbalance_ = *supplied_ - *consumed_ - *leaked_ - *spilled_ - *stored_;
    trends_ = {supplied.after(time), consumed.after(time), leaked.after(time)};
}

bool Network::followRules() {
    if (parts_.rules.empty()) return false;
    if (*rulesChecked_ != now()) rulesCheckedBefore_ = *rulesChecked_;
    rulesChecked_ = now();
    return applyRules(parts_.rules, *solver_, *rulesCheckedBefore_);
}

void Network::solveWithControls() {
    loadBoundaries();
    for (Pump* pump : patternedPumps_)
        pump->obey({Order::Verb::Set, std::max(Pattern::factorOf(pump->pattern(), loadedPeriod_), 0.0)});
    for (const Control* control : parts_.controls) {
        if (control->isDue() && control->link() != nullptr) control->link()->obey(control->order());
    }
    constexpr int mostRounds = 20;
    for (int round = 0;; ++round) {
        solve();
        std::vector<std::string> switched;
        for (const Control* control : parts_.controls) {
            if (!control->isDueByPressure(*solver_) || control->link() == nullptr ||
                !control->link()->wouldChange(control->order()))
                continue;
            if (round < mostRounds) control->link()->obey(control->order());
            switched.push_back(control->link()->path());
        }
        if (switched.empty()) return;
        if (round == mostRounds)
            return log(Severity::Warning, fmt::format("controls keep switching {} by the pressure", listOf(switched)));
    }
}

void Network::solve() {
    const Convergence result = solver_->solve(*accuracy_, *maxIterations_);
    solutions_ = *solutions_ + 1;
    iterations_ = *iterations_ + result.iterations;
    if (result.isReached) return;
    std::vector<std::string> worst;
    for (const Index link : solver_->worstLinks(mostNamed)) worst.push_back(parts_.links[link]->path());
    const bool isTolerable = result.error <= *looseAccuracy_ && !result.isSwitching;
    const std::string message =
        fmt::format("{} after {} iterations, the flows still change by {:.2g} of their sum{}. The worst links are {}",
                    isTolerable ? "it meets only its loose accuracy:" : "it does not converge:", result.iterations,
                    result.error, result.isSwitching ? ", and links keep opening and shutting" : "", listOf(worst));
    if (!std::isfinite(result.error) || !(isTolerable || *goesOn_)) throw Error(message, ErrorCode::RunFailed);
    log(Severity::Warning, message);
}

Network::Ledger<double> Network::flows() const {
    const auto drawn = solver_->totalDrawn();
    Ledger<double> sums{0, drawn[Outlet::Demand] + drawn[Outlet::Emitter], drawn[Outlet::Leak]};
    for (const Reservoir* reservoir : parts_.reservoirs)
        sums.supplied -= solver_->boundaries[reservoir->boundary].inflow;
    return sums;
}

Time Network::limitOfStep() const {
    const Time own = stepsLikeEpanet() ? now() + *maxStep_ : nextMultiple(now(), *maxStep_);
    // EPANET 2.2 takes the end of the period in the patterns' own time, without subtracting their start.
    const Time ofPatterns = stepsLikeEpanet() ? Time{(patternPeriod() + 1) * patternStep_->ns}
                                              : nextMultiple(now(), *patternStep_, *patternStart_);
    return std::min({own, ofPatterns, nextMultiple(now(), *reportStep_)});
}

/// The implicit midpoint rule, which gives each flow a slope. Where a flow is dying away, that would swing about the
/// equilibrium for ever; so then its first half is taken alone, which is a step of the implicit Euler method.
Time Network::fitTrends(Time limit) {
    const Ledger<Trend> start = *trends_;
    const double longest = seconds(limit - now());
    const auto capacityOf = [this](const Tank* tank) {
        return *tolerance_ * (tank->mostVolume() - tank->leastVolume());
    };
    const auto moves = [&](const Tank* tank, double time) {
        return std::abs(tank->inflow().now) * time > 1e-6 * capacityOf(tank);
    };
    if (std::ranges::none_of(parts_.tanks, [&](const Tank* tank) { return !tank->spills() && moves(tank, longest); }))
        return limit;

    std::vector<double> middle(parts_.tanks.size());
    Ledger<double> middleFlows;
    double step = *goodStep_ > 0 ? std::min(*goodStep_, longest) : longest;
    for (bool isGood = false; !isGood;) {
        for (const Tank* tank : parts_.tanks)
            solver_->boundaries[tank->boundary].storage = tank->spills() ? 0 : 2 * tank->area() / step;
        double miss = 16;  // if the trial fails
        solver_->trial(*accuracy_, *maxIterations_, [&] {
            miss = 0;
            middleFlows = flows();
            for (const Tank* tank : parts_.tanks) {
                middle[tank->boundary] = solver_->boundaries[tank->boundary].inflow;
                if (!tank->spills())
                    miss =
                        std::max(miss, std::abs(middle[tank->boundary] - tank->inflow().now) * step / capacityOf(tank));
            }
        });
        const double fitting = step * std::clamp(0.9 / std::sqrt(miss), 0.1, 5.0);
        isGood = miss <= 1;
        if (!isGood && step < 1e-6) return timeIn(1e-3, now(), limit);
        if (!isGood || step < longest || fitting > *goodStep_) goodStep_ = fitting;
        if (!isGood) step = fitting;
    }

    const bool diesAway = std::ranges::any_of(parts_.tanks, [&](const Tank* tank) {
        return moves(tank, step) && middle[tank->boundary] / tank->inflow().now < 0.6;
    });
    const auto trendOf = [&](double first, double second) {
        return diesAway ? Trend{second} : Trend{first, 2 * (second - first) / step};
    };
    for (Tank* tank : parts_.tanks) {
        const Trend trend = trendOf(tank->inflow().now, middle[tank->boundary]);
        tank->setInflow(trend);
    }
    trends_ = {trendOf(start.supplied.now, middleFlows.supplied), trendOf(start.consumed.now, middleFlows.consumed),
               trendOf(start.leaked.now, middleFlows.leaked)};
    return timeIn(diesAway ? step / 2 : step, now(), limit);
}

void Network::plan() {
    for (Tank* tank : parts_.tanks) tank->setInflow({solver_->boundaries[tank->boundary].inflow});
    const Ledger<double> present = flows();
    trends_ = {{present.supplied}, {present.consumed}, {present.leaked}};
    const bool isExact = !stepsLikeEpanet();
    Time end = isExact ? fitTrends(limitOfStep()) : limitOfStep();
    for (const Tank* tank : parts_.tanks) end = timeIn(tank->timeToLimit(isExact), now(), end);
    for (const Pump* pump : parts_.pumps) end = std::min(end, pump->damageTime());
    for (const Control* control : parts_.controls) end = control->nextTime(*solver_, end);
    for (const Rule* rule : isExact ? std::span<Rule* const>(parts_.rules) : std::span<Rule* const>()) {
        for (const Condition* condition : rule->conditions) end = timeIn(condition->timeToLevel(), now(), end);
    }
    stepEnd_ = end;
    sleep();
}

void Network::sleep() {
    const Time ofRules = parts_.rules.empty() ? Time::never() : nextMultiple(now(), ruleStep());
    cancel(*timer_);
    timer_ = at(std::min({*stepEnd_, ofRules, nextMultiple(now(), *levelStep_)}), &Network::wake);
}

void Network::reportCutOff() {
    cutOff_ = static_cast<std::int64_t>(solver_->cutOffNodes().size());
    std::vector<std::string> names;
    double unsupplied = 0;
    for (const Index node : solver_->cutOffNodes()) {
        if (isReported_[node]) continue;
        const double wanted = wanted_.empty() ? solver_->demands[node] : wanted_[node];
        if (wanted == 0 && static_cast<const Junction*>(pointAt_[node])->runsDry()) continue;
        isReported_[node] = true;
        names.push_back(pointAt_[node]->path());
        unsupplied += wanted;
    }
    if (!names.empty()) {
        log(unsupplied != 0 ? Severity::Warning : Severity::Info,
            fmt::format("{} {} cut off from all sources{}", listOf(names), names.size() == 1 ? "is" : "are",
                        unsupplied > 0 ? fmt::format(", {:.4g} L/s not supplied", unsupplied * 1000) : ""));
    }
}

void Network::reportLinks() {
    for (const ControlValve* valve : parts_.valves) {
        if (solver_->state(valve->place()) != LinkState::Overridden || !reportedLinks_.insert(valve->id().slot).second)
            continue;
        log(Severity::Warning,
            fmt::format("{} cannot hold its setting, and passes the {:.4g} L/s that demands without another source "
                        R"(take; with supply="pressure" they would get less)",
                        valve->path(), 1000 * solver_->flow(valve->place())));
    }
    for (const Pump* pump : parts_.pumps) {
        if (solver_->flow(pump->place()) <= 1e-10) continue;
        const Point* const inlet = pointAt_[solver_->ends(pump->place()).from];
        const double suction = inlet->elevation() - solver_->head(inlet->place());
        if (suction <= deepestSuction || dynamic_cast<const Junction*>(inlet) == nullptr ||
            !reportedLinks_.insert(pump->id().slot).second)
            continue;
        log(Severity::Warning, fmt::format("{} draws from {:.3g} m below the air's pressure; beyond {} m the water "
                                           "would boil, and a real pump would not deliver",
                                           pump->path(), suction, deepestSuction));
    }
}

void Network::reportSuction() {
    if (hasReportedSuction_ || *supply_ == Supply::Pressure) return;
    for (const DemandTerm& term : demandTerms_) {
        const double pressure = solver_->head(term.node) - term.elevation;
        if (pressure >= 0 || solver_->demands[term.node] <= 0 || solver_->isCutOff(term.node)) continue;
        hasReportedSuction_ = true;
        return log(
            Severity::Warning,
            fmt::format(
                R"({} is supplied under suction, {:.3g} m below the air's pressure; with supply="pressure" it would get less)",
                pointAt_[term.node]->path(), -pressure));
    }
}

}  // namespace vtb::hydraulics
