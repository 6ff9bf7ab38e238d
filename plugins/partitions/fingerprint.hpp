#pragma once

#include <vtb/database.hpp>

namespace vtb::partitions {

/// Of all that decides the run. Files count by their content, since their places differ between machines.
std::string fingerprintOf(Database& database);

}  // namespace vtb::partitions
