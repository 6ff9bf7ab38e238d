#include "dock.hpp"
#include "power_parts.hpp"

#include <vtb/presentation.hpp>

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
    plugin.provide("spacecraft",
                   vtb::ClassIcon{"A satellite", "M9 8H15V16H9ZM1 9H6V15H1ZM18 9H23V15H18ZM6 12H9M15 12H18M12 8V4"});
}
