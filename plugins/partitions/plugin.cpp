#include "distributed_run.hpp"
#include "link.hpp"
#include "plan.hpp"

#include <vtb/presentation.hpp>

VTB_PLUGIN(partitions, VTB_VERSION, plugin, "dds") {
    using namespace vtb::partitions;
    plugin.add<Partition>("Partition");
    plugin.add<Settings>("Settings");
    plugin.add<Link>("Link");
    plugin.add<LinkEnd>("LinkEnd");
    addRunOptions(plugin);
    plugin.provide("partitions", vtb::ClassIcon{"Two halves", "M3 5h7v14h-7zM14 5h7v14h-7zM10 12h4"});
}
