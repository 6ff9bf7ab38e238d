#pragma once

#include "instance.hpp"

namespace vtb::fmi {

/// The subcommand that an isolated FMU runs in.
inline constexpr const char* hostCommand = "fmu-host";

/// An instance in a child process. A call that kills it, or takes longer than `timeout`, throws with the call's name.
std::unique_ptr<Instance> instantiateIsolated(const Setup& setup, Logger logger, Duration timeout);

/// The child's side: answers calls until its parent has no more.
int hostInstance(Plugins& plugins);

}  // namespace vtb::fmi
