#pragma once

#include <vtb/run_option.hpp>

namespace vtb::live {

/// Listens at once, and takes the run over.
std::unique_ptr<RunAttachment> serve(Simulation& simulation, const RunRequest& request, const std::string& address);

}  // namespace vtb::live
