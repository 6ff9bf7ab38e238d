#pragma once

#include <vtb/plugin.hpp>

namespace vtb::partitions {

/// Adds --distributed, --partition and --run.
void addRunOptions(Plugin& plugin);

}  // namespace vtb::partitions
