#include "gathering.hpp"
#include "obstacle.hpp"

#include <vtb/presentation.hpp>

VTB_PLUGIN(agents, VTB_VERSION, plugin, "entities", "scene") {
    using namespace vtb::agents;
    addSteering(plugin);
    addPairing(plugin);
    plugin.add<Obstacle>("Obstacle");
    plugin.provide("agents", vtb::ClassIcon{"Three birds", "M3 8L6 11 9 8M14 5L17 8 20 5M9 16L12 19 15 16"});
}
