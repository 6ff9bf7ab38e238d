#pragma once

#include "crossing.hpp"
#include "cvode_solver.hpp"

namespace vtb::continuous {

using Stop = OdeStop;

/// A node's equations and crossings under CVODE.
class Cvode final : private OdeProblem {
public:
    Cvode(EquationSystem& system, const std::vector<Crossing*>& crossings, Tolerance tolerance, double longestStep);

    /// Goes up to `end`, or if it watches them to the first crossing. Throws if the solution cannot be followed.
    Stop advance(Array& states, double start, double end, bool watches);

private:
    bool derive(double time, std::span<const double> states, std::span<double> slopes) override;
    void indicate(double time, std::span<const double> states, std::span<double> indicators) override;

    EquationSystem& system_;
    const std::vector<Crossing*>& crossings_;
    std::unique_ptr<OdeSolver> solver_;
    std::optional<std::size_t> undefined_;
    bool watches_ = false;
};

}  // namespace vtb::continuous
