#pragma once

#include "instance.hpp"

#include <vtb/continuous/ode_solver.hpp>

namespace vtb::fmi {

class Native;

/// CVODE from the plugin `continuous`. Throws, naming the package, in a build without it.
const continuous::OdeMethod& findCvode(Plugins& plugins);

/// Steps an instance of Model Exchange. All state stays in the FMU, so saving that is enough.
class Integrator final : private continuous::OdeProblem {
public:
    Integrator(Native& instance, Plugins& plugins) : instance_(instance), method_(findCvode(plugins)) {}

    void configure(std::size_t states, std::size_t indicators, double tolerance);
    /// Stops early at a state event, or when the FMU asks for an event after a step of the solver.
    Stop advance(double start, double end);

private:
    bool derive(double time, std::span<const double> states, std::span<double> slopes) override;
    void indicate(double time, std::span<const double> states, std::span<double> indicators) override;
    bool stopsAfterStep(double time, std::span<const double> states) override;
    void load(double time, std::span<const double> states);

    Native& instance_;
    const continuous::OdeMethod& method_;
    std::unique_ptr<continuous::OdeSolver> solver_;
    std::size_t stateCount_ = 0;
    Array states_;  // one even if the FMU has none, so that the solver still finds its events
    Array absolute_;
    double tolerance_ = 0;
    Stop asked_;
};

}  // namespace vtb::fmi
