#pragma once

#include <vtb/plugin.hpp>

namespace vtb::partitions {

/// Adds --distributed, --partition and --partition-run.
void addRunOptions(Plugin& plugin);

}  // namespace vtb::partitions
