#pragma once

#include <vtb/plugin.hpp>

namespace vtb::spacewire {

/// How front ends show this plugin's domain.
void addPresentation(Plugin& plugin);

}  // namespace vtb::spacewire
