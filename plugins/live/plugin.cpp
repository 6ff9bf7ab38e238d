#include "server.hpp"
#include "settings.hpp"
#include "training.hpp"

VTB_PLUGIN(live, VTB_VERSION, plugin, "scene") {
    using namespace vtb;
    plugin.add<live::Training>("Training");
    plugin.add<live::Malfunction>("Malfunction");
    plugin.provide("--serve HOST:PORT",
                   RunOption{"Give live access: the web and VR page, a WebSocket, and NGSI-LD", &live::serve});
    live::Settings::provideOptions(plugin);
}
