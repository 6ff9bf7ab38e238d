#pragma once

#include <vtb/plugin.hpp>

namespace vtb::mechanics {

void addActuators(Plugin& plugin);
void addSensors(Plugin& plugin);
void addImport(Plugin& plugin);

}  // namespace vtb::mechanics
