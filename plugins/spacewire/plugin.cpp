#include <vtb/plugin.hpp>
#include <vtb/spacewire/host.hpp>

VTB_PLUGIN(spacewire, VTB_VERSION, plugin) {
    plugin.add(vtb::spacewire::hostKind());
}
