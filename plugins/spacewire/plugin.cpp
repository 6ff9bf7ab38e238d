#include "link.hpp"
#include "presentation.hpp"
#include "router.hpp"
#include "terminal.hpp"

VTB_PLUGIN(spacewire, VTB_VERSION, plugin) {
    using namespace vtb::spacewire;
    plugin.add(cableKind());
    plugin.add<Link>("Link");
    plugin.add<Device>("Device");
    plugin.add<Router>("Router");
    plugin.add<Terminal>("Terminal");
    addTraffic(plugin);
    addInterface(plugin);
    addGateway(plugin);
    addRmapInitiator(plugin);
    addRmapTarget(plugin);
    addPresentation(plugin);
}
