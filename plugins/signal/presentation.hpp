#pragma once

#include <vtb/plugin.hpp>

namespace vtb::signal {

/// How front ends show this plugin's domain.
void addPresentation(Plugin& plugin);

}  // namespace vtb::signal
