#include "border.hpp"
#include "distributed_run.hpp"
#include "link.hpp"

VTB_PLUGIN(partitions, VTB_VERSION, plugin, "dds") {
    using namespace vtb::partitions;
    plugin.add<Partition>("Partition");
    plugin.add<Settings>("Settings");
    plugin.add<Link>("Link");
    plugin.add<LinkEnd>("LinkEnd");
    plugin.add<Border>("Border");
    addRunOptions(plugin);
}
