#pragma once

#include "crossing.hpp"

namespace vtb::continuous {

/// Where a solver has stopped.
struct Stop {
    double time = 0;
    std::vector<int> crossed;  ///< For each crossing, whether it fires here; empty if none does.
};

/// SUNDIALS CVODE with BDF and a dense Newton iteration. It starts afresh in each call, so it has no state to save.
class Cvode {
public:
    Cvode(EquationSystem& system, const std::vector<Crossing*>& crossings, Tolerance tolerance);
    ~Cvode();
    Cvode(const Cvode&) = delete;
    Cvode& operator=(const Cvode&) = delete;

    /// Goes up to `end`, or if it watches them to the first crossing. Throws if the solution cannot be followed.
    Stop advance(Array& states, double start, double end, bool watches);

private:
    struct Memory;
    std::unique_ptr<Memory> memory_;
};

}  // namespace vtb::continuous
