#include "frame.hpp"

VTB_PLUGIN(can, VTB_VERSION, plugin) {
    plugin.add(vtb::can::nodePort());
    plugin.add(vtb::can::busPort());
}
