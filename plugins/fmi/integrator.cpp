#include "integrator.hpp"

#include "native.hpp"

#include <vtb/plugins.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace vtb::fmi {
namespace {

// FMI 2 and 3 agree on these.
using GetVector = fmi2::Status(void*, double*, std::size_t);
using SetVector = fmi2::Status(void*, const double*, std::size_t);
using SetTime = fmi2::Status(void*, double);

template <class Boolean>
Stop completeStep(Native& instance) {
    Boolean hasEvent = 0;
    Boolean terminates = 0;
    instance.call<fmi2::Status(void*, Boolean, Boolean*, Boolean*)>(
        "CompletedIntegratorStep", static_cast<Boolean>(instance.setup().options.neverRestored), &hasEvent,
        &terminates);
    return {.reason = terminates ? Stop::Reason::Terminates : Stop::Reason::Reached, .hasEvent = hasEvent != 0};
}

}  // namespace

const continuous::OdeMethod& findCvode(Plugins& plugins) {
    if (const auto* const method = plugins.extension<continuous::OdeMethod>("cvode")) return *method;
    throw Error(
        "Model Exchange needs CVODE from the plugin 'continuous', which this build lacks; install "
        "libsundials-dev and build again, or use Co-Simulation");
}

void Integrator::configure(std::size_t states, std::size_t indicators, double tolerance) {
    constexpr double usualTolerance = 1e-6;
    tolerance_ = tolerance > 0 ? tolerance : usualTolerance;
    stateCount_ = states;
    states_.assign(std::max<std::size_t>(states, 1), 0);
    absolute_.assign(states_.size(), 1);
    solver_ = method_.make(*this, states_.size(), std::vector<int>(indicators, 0));
}

void Integrator::load(double time, std::span<const double> states) {
    instance_.call<SetTime>("SetTime", time);
    if (stateCount_ != 0) instance_.call<SetVector>("SetContinuousStates", states.data(), stateCount_);
}

bool Integrator::derive(double time, std::span<const double> states, std::span<double> slopes) {
    slopes[0] = 0;
    if (stateCount_ == 0) return true;
    load(time, states);
    const char* const name =
        instance_.setup().options.version == 3 ? "GetContinuousStateDerivatives" : "GetDerivatives";
    return instance_.tryCall<GetVector>(name, slopes.data(), stateCount_) &&
           std::all_of(slopes.begin(), slopes.end(), [](double each) { return std::isfinite(each); });
}

void Integrator::indicate(double time, std::span<const double> states, std::span<double> indicators) {
    load(time, states);
    instance_.call<GetVector>("GetEventIndicators", indicators.data(), indicators.size());
    // FMI counts 0 as negative, where the solver would take it for a root, or ignore it at the start of a step.
    constexpr double least = 1e-100;
    for (double& each : indicators) each = each > 0 ? std::max(each, least) : std::min(each, -least);
}

bool Integrator::stopsAfterStep(double time, std::span<const double> states) {
    load(time, states);
    asked_ = instance_.setup().options.version == 3 ? completeStep<bool>(instance_) : completeStep<int>(instance_);
    return asked_.hasEvent || asked_.reason == Stop::Reason::Terminates;
}

Stop Integrator::advance(double start, double end) {
    asked_ = {};
    if (stateCount_ != 0) {
        instance_.call<GetVector>("GetContinuousStates", states_.data(), stateCount_);
        instance_.call<GetVector>("GetNominalsOfContinuousStates", absolute_.data(), stateCount_);
    } else {
        absolute_.assign(1, 1);  // of the state that stands in
    }
    for (double& each : absolute_) each = 0.01 * tolerance_ * (std::isnormal(each) ? std::abs(each) : 1);
    solver_->setTolerances(tolerance_, absolute_);
    const continuous::OdeStop reached = solver_->advance(states_, start, end);
    if (!reached.failure.empty()) {
        throw Error(fmt::format("CVODE cannot go beyond {:.9g} s: {}{}", reached.time, reached.failure,
                                instance_.takeComplaint()),
                    ErrorCode::RunFailed);
    }
    instance_.takeComplaint();  // about trial points that the solver has got round
    Stop stop{reached.time, asked_.reason, asked_.hasEvent || !reached.crossed.empty()};
    if (stop.reason == Stop::Reason::Reached && reached.time < end) stop.reason = Stop::Reason::Early;
    return stop;
}

}  // namespace vtb::fmi
