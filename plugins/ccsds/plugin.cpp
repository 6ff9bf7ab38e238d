#include "classes.hpp"

#include <vtb/ccsds/packet.hpp>

VTB_PLUGIN(ccsds, VTB_VERSION, plugin, "serial") {
    plugin.add(vtb::ccsds::packetKind());
    vtb::ccsds::addGround(plugin);
    vtb::ccsds::addSerialLink(plugin);
}
