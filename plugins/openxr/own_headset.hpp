#pragma once

#include <vtb/run_option.hpp>

namespace vtb::openxr {

/// Shows this process's run in a headset, which is a client on a thread of its own. The run is served on a free port
/// of loopback, unless the request says where. Leaving the headset's session acts as Ctrl-C.
std::unique_ptr<RunAttachment> attachHeadset(Simulation& simulation, const RunRequest& request, const std::string&);

}  // namespace vtb::openxr
