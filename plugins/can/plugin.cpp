#include "bus.hpp"
#include "classes.hpp"
#include "controller.hpp"
#include "frame.hpp"
#include "presentation.hpp"

VTB_PLUGIN(can, VTB_VERSION, plugin) {
    using namespace vtb::can;
    plugin.add(nodeKind());
    plugin.add(busKind());
    plugin.add<Bus>("Bus");
    plugin.add<Controller>("Controller");
    addSource(plugin);
    addPlayer(plugin);
    addLogger(plugin);
    addDbcNode(plugin);
    addGateway(plugin);
    addPresentation(plugin);
    plugin.provide("can", vtb::Subcommand{"Decode a CAN log with a DBC file", &runCommand});
}
