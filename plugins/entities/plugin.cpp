#include "classes.hpp"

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
}
