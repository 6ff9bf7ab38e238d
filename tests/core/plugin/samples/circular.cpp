#include <vtb/plugin.hpp>

VTB_PLUGIN(circular, "1.0", plugin, "circular") {}
