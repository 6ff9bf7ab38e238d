#include "dock.hpp"
#include "power_parts.hpp"

VTB_PLUGIN(spacecraft, VTB_VERSION, plugin, "mechanics", "spacewire") {
    using namespace vtb::spacecraft;
    plugin.add<Orbit>("Orbit");
    addActuators(plugin);
    addSensors(plugin);
    addThermal(plugin);
    plugin.add<PowerBus>("PowerBus");
    plugin.add<SolarPanel>("SolarPanel");
    plugin.add<Battery>("Battery");
    plugin.add<PowerLoad>("Load");
    plugin.add(dockFaceKind());
    plugin.add<Dock>("Dock");
}
