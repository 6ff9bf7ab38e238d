#pragma once

#include <vtb/simulation.hpp>

namespace vtb {

/// The first place at which two runs of one model part.
struct Difference {
    std::string node;
    Time time;
    std::string message;  ///< Names both, what differs, and the likely cause.
};

struct Verification {
    RunStatus status = RunStatus::Reached;
    std::optional<Difference> difference;
    int restores = 0;
};

/// Runs `simulation` to `until`, and beside it a second run that is saved and restored on the way: into new nodes, and
/// back into nodes that have run ahead. Throws if `simulation` itself fails, or has a live external node.
Verification verify(Simulation& simulation, Time until);

}  // namespace vtb
