#pragma once

#include <vtb/plugin.hpp>

namespace vtb::can {

/// How front ends show this plugin's domain.
void addPresentation(Plugin& plugin);

}  // namespace vtb::can
