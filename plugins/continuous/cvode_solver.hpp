#pragma once

#include <vtb/continuous/ode_solver.hpp>

namespace vtb::continuous {

/// SUNDIALS CVODE: see OdeMethod.
std::unique_ptr<OdeSolver> makeCvode(OdeProblem& problem, std::size_t states, std::vector<int> directions);

}  // namespace vtb::continuous
