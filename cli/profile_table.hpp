#pragma once

#include <vtb/profile.hpp>

namespace vtb::cli {

/// Where the time of a run has gone, in lines for a terminal.
std::string profileTable(const std::vector<Profile::Row>& rows, double wallSeconds);

}  // namespace vtb::cli
