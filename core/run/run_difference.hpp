#pragma once

#include <vtb/verify.hpp>

namespace vtb {

/// Of the nodes that differ between two runs at one time, the one that is likeliest to be the cause.
std::optional<Difference> findDifference(Simulation& first, Simulation& second);

}  // namespace vtb
