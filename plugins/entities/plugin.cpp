#include "classes.hpp"

#include <vtb/presentation.hpp>

VTB_PLUGIN(entities, VTB_VERSION, plugin, "scene") {
    using namespace vtb::entities;
    plugin.add<World>("World");
    plugin.add<ComponentTable>("Component");
    plugin.add<EntityType>("Type");
    plugin.add<System>("SystemBase");
    addDeclaredSystem(plugin);
    addExport(plugin);
    addLook(plugin);
    addGenerate(plugin);
    plugin.provide("entities", vtb::ClassIcon{"A table", "M4 5h16v14h-16zM4 10h16M9 5v14M15 5v14"});
}
