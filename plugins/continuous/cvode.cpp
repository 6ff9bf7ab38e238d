#include "cvode.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vtb::continuous {

Cvode::Cvode(EquationSystem& system, const std::vector<Crossing*>& crossings, Tolerance tolerance, double longestStep)
    : system_(system),
      crossings_(crossings),
      solver_(makeCvode(*this, system.size(), std::vector<int>(crossings.size(), 1))) {
    solver_->setTolerances(tolerance.relative, Array(system.size(), tolerance.absolute));
    solver_->setLongestStep(longestStep);
}

bool Cvode::derive(double time, std::span<const double> states, std::span<double> slopes) {
    system_.load(time, states);
    system_.derive(slopes);
    const auto bad = std::find_if(slopes.begin(), slopes.end(), [](double each) { return !std::isfinite(each); });
    if (bad != slopes.end()) undefined_ = static_cast<std::size_t>(bad - slopes.begin());
    return bad == slopes.end();
}

void Cvode::indicate(double time, std::span<const double> states, std::span<double> indicators) {
    system_.load(time, states);
    for (std::size_t i = 0; i < crossings_.size(); ++i) {
        const double indicator = crossings_[i]->indicator();
        indicators[i] = watches_ ? indicator : -1;
    }
}

Stop Cvode::advance(Array& states, double start, double end, bool watches) {
    watches_ = watches;
    undefined_.reset();
    Stop stop = solver_->advance(states, start, end);
    if (stop.failure.empty()) return stop;
    system_.load(stop.time, states);
    const auto largest =
        std::max_element(states.begin(), states.end(), [](double a, double b) { return std::abs(a) < std::abs(b); });
    if (stop.failure.ends_with("jump")) stop.failure += " that needs a Crossing";
    if (undefined_) stop.failure = fmt::format("der({}) is not a finite number", system_.nameOf(*undefined_));
    throw Error(
        fmt::format("CVODE cannot go beyond {:.9g} s, where {} = {:.6g}: {}", system_.values()[Declarations::timeSlot],
                    system_.nameOf(static_cast<std::size_t>(largest - states.begin())), *largest, stop.failure));
}

}  // namespace vtb::continuous
