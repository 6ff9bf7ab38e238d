#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// Solvers for other plugins. This header needs no linking, so a plugin that uses it also builds without SUNDIALS.
namespace vtb::continuous {

/// dx/dt = f(t, x), with functions whose zeros are events. What these throw comes out of the solver.
class OdeProblem {
public:
    /// False if the slopes are undefined there; a shorter step is then tried.
    virtual bool derive(double time, std::span<const double> states, std::span<double> slopes) = 0;
    virtual void indicate(double time, std::span<const double> states, std::span<double> indicators) = 0;
    /// Hears of each step that the solver has taken, the last included.
    virtual bool stopsAfterStep(double /*time*/, std::span<const double> /*states*/) { return false; }

protected:
    ~OdeProblem() = default;
};

/// Where a solver has stopped.
struct OdeStop {
    double time = 0;
    std::vector<int> crossed;  ///< For each indicator, whether it crosses here; empty if none does.
    std::string failure;       ///< Why the solution cannot be followed further, if that is so.
};

/// It starts afresh in each call, so it has no state to save.
class OdeSolver {
public:
    OdeSolver() = default;
    virtual ~OdeSolver() = default;
    OdeSolver(const OdeSolver&) = delete;
    OdeSolver& operator=(const OdeSolver&) = delete;

    /// With an absolute one for each state.
    virtual void setTolerances(double relative, std::span<const double> absolute) = 0;
    virtual void setLongestStep(double step) = 0;
    /// Goes up to `end`, or to the first crossing.
    virtual OdeStop advance(std::span<double> states, double start, double end) = 0;
};

/// Provided as "cvode": BDF with a dense Newton iteration.
struct OdeMethod {
    static constexpr std::string_view point = "continuous method";

    std::string help;
    /// For at least one state. Each indicator has a direction: 1 for rising, -1 for falling, 0 for both.
    std::function<std::unique_ptr<OdeSolver>(OdeProblem& problem, std::size_t states, std::vector<int> directions)>
        make;
};

}  // namespace vtb::continuous
