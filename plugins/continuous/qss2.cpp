#include "qss2.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vtb::continuous {
namespace {

constexpr double forever = std::numeric_limits<double>::infinity();

/// The first time after 0 at which a t^2 + b t + c is 0.
double firstRoot(double a, double b, double c) {
    const double size = std::max({std::abs(a), std::abs(b), std::abs(c)});  // so that squares cannot overflow
    a /= size;
    b /= size;
    c /= size;
    const double discriminant = (b * b) - (4 * a * c);
    if (discriminant < 0) return forever;
    const double q = -(b + std::copysign(std::sqrt(discriminant), b)) / 2;  // the form without cancellation
    double first = forever;
    for (const double root : {q / a, c / q}) first = root > 0 ? std::min(first, root) : first;
    return first;
}

void moveTo(Trajectory& trajectory, double time) {
    trajectory.value = trajectory.at(time);
    trajectory.slope += trajectory.curvature * (time - std::exchange(trajectory.since, time));
}

}  // namespace

void Trajectory::describe(Record<Trajectory>& r) {
    r.name("continuous.Trajectory")
        .field("since", &Trajectory::since)
        .field("value", &Trajectory::value)
        .field("slope", &Trajectory::slope)
        .field("curvature", &Trajectory::curvature)
        .field("lineSince", &Trajectory::lineSince)
        .field("lineValue", &Trajectory::lineValue)
        .field("lineSlope", &Trajectory::lineSlope)
        .field("next", &Trajectory::next)
        .field("step", &Trajectory::step);
}

Qss2::Qss2(EquationSystem& system, const std::vector<Crossing*>& crossings, Tolerance tolerance, double period,
           double longestStep)
    : system_(system),
      crossings_(crossings),
      tolerance_(tolerance),
      period_(period),
      longestStep_(longestStep),
      affected_(system.size()),
      states_(system.size()) {
    for (std::size_t state = 0; state < system.size(); ++state) {
        affected_[state].push_back(state);
        for (const std::size_t read : system.derivativeTerm(state).states) {
            if (read != state) affected_[read].push_back(state);
        }
    }
}

void Qss2::derive(Trajectories& all, std::size_t state, double time) {
    Trajectory& own = all[state];
    moveTo(own, time);
    const auto derivativeAt = [&](double when) {
        return system_.derivative(state, when, [&](std::size_t read) { return all[read].lineAt(when); });
    };
    const double delta = own.step / 100;
    const std::array slopes{derivativeAt(time), derivativeAt(time + delta), derivativeAt(time + (2 * delta))};
    own.slope = slopes[0];
    own.curvature = ((4 * (slopes[1] - slopes[0])) - (slopes[2] - slopes[0])) / (2 * delta);
    if (!std::isfinite(own.value + own.slope + own.curvature)) {
        throw Error(
            fmt::format("der({0}) is not a finite number, where {0} = {1:.6g}", system_.nameOf(state), own.value));
    }
    const double quantum = tolerance_.at(own.lineValue);
    const double apart = own.value - own.lineAt(time);
    const double drift = own.slope - own.lineSlope;
    double length = std::abs(apart) >= quantum ? 0
                                               : std::min(firstRoot(own.curvature / 2, drift, apart - quantum),
                                                          firstRoot(own.curvature / 2, drift, apart + quantum));
    // A derivative that bends, as cos(t) does at 0, would otherwise be followed along its tangent for ever.
    const double bend = std::abs((slopes[2] - slopes[1]) - (slopes[1] - slopes[0])) / (delta * delta);
    length = std::min(length, std::cbrt(6 * quantum / bend));
    // Nor does a kink ahead show here, so the derivative is also tried along the step.
    const auto strays = [&](double ahead) {
        return !(std::abs(derivativeAt(time + ahead) - own.slope - (own.curvature * ahead)) * ahead <= 4 * quantum);
    };
    const double reach = std::min(length, period_ - time);
    for (double ahead = 0; ahead < reach;) {
        ahead = std::min(ahead + longestStep_, reach);
        if (!strays(ahead)) continue;
        for (length = ahead / 2; length > 1e-9 && strays(length);) length /= 2;
        break;
    }
    own.next = time + length;
}

void Qss2::begin(Trajectories& all, const Array& states, double time) {
    if (all.empty()) all.assign(states.size(), {.step = period_ / 1000});
    system_.load(time, states);
    system_.derive(states_);
    for (std::size_t i = 0; i < all.size(); ++i)
        all[i] = {time, states[i], states_[i], 0, time, states[i], states_[i], 0, all[i].step};
    for (std::size_t i = 0; i < all.size(); ++i) derive(all, i, time);
}

const std::vector<std::size_t>& Qss2::step(Trajectories& all, std::size_t state, double time) {
    Trajectory& own = all[state];
    moveTo(own, time);
    own.step = std::clamp(time - own.lineSince, 1e-9, std::max(period_, 1e-9));
    own.lineSince = time;
    own.lineValue = own.value;
    own.lineSlope = own.slope;
    for (const std::size_t each : affected_[state]) derive(all, each, time);
    return affected_[state];
}

void Qss2::statesAt(const Trajectories& all, double time, Array& states) {
    std::transform(all.begin(), all.end(), states.begin(), [&](const Trajectory& each) { return each.at(time); });
}

double Qss2::indicatorAt(const Trajectories& all, Crossing& crossing, double time) {
    statesAt(all, time, states_);
    system_.load(time, states_);
    return crossing.indicator();
}

std::optional<Stop> Qss2::findCrossing(const Trajectories& all, double start, double end) {
    if (crossings_.empty()) return std::nullopt;
    // A step comes on the clock's next nanosecond at the earliest.
    for (const Trajectory& each : all) end = std::min(end, std::max(each.next, std::max(start, 0.0) + 1e-9));
    for (double from = start;; from += longestStep_) {
        std::optional<Stop> found = findCrossingIn(all, from, std::min(from + longestStep_, end));
        if (found || from + longestStep_ >= end) return found;
    }
}

std::optional<Stop> Qss2::findCrossingIn(const Trajectories& all, double start, double end) {
    std::optional<Stop> first;
    for (std::size_t i = 0; i < crossings_.size(); ++i) {
        const auto at = [&](double time) { return indicatorAt(all, *crossings_[i], time); };
        // The vertex of a parabola through three points splits the stretch into two that only rise or fall.
        const std::array values{at(start), at((start + end) / 2), at(end)};
        const double share = 0.5 + ((values[0] - values[2]) / (4 * (values[0] - (2 * values[1]) + values[2])));
        const double vertex = share > 0 && share < 1 ? start + (share * (end - start)) : end;
        const bool risesFirst = values[0] <= 0 && at(vertex) > 0;
        if (!risesFirst && !(at(vertex) <= 0 && values[2] > 0)) continue;
        double low = risesFirst ? start : vertex;
        double high = risesFirst ? vertex : end;
        for (int halving = 0; halving < 64; ++halving) (at((low + high) / 2) > 0 ? high : low) = (low + high) / 2;
        if (!first || high < first->time) first = Stop{high, std::vector<int>(crossings_.size())};
        if (high == first->time) first->crossed[i] = 1;
    }
    return first;
}

}  // namespace vtb::continuous
