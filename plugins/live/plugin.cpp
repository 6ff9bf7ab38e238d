#include "settings.hpp"
#include "training.hpp"

#include <vtb/live/server.hpp>

VTB_PLUGIN(live, VTB_VERSION, plugin, "scene") {
    using namespace vtb;
    plugin.add<live::Training>("Training");
    plugin.add<live::Malfunction>("Malfunction");
    plugin.provide("--serve HOST:PORT", RunOption{"Give live access: the web and VR page, a WebSocket, and NGSI-LD",
                                                  [](Simulation& simulation, const RunRequest& request,
                                                     const std::string&) { return live::serve(simulation, request); }});
    live::Settings::provideOptions(plugin);
}
