#include "inp.hpp"
#include "network.hpp"

#include <vtb/importer.hpp>

VTB_PLUGIN(hydraulics, VTB_VERSION, plugin, "scene") {
    using namespace vtb::hydraulics;
    plugin.add(pointKind());
    plugin.add(endKind());
    plugin.add<Network>("Network");
    plugin.add<Part>("Part");
    plugin.add<Pattern>("Pattern");
    plugin.add<Point>("Point");
    plugin.add<Junction>("Junction");
    plugin.add<Demand>("Demand");
    plugin.add<Reservoir>("Reservoir");
    plugin.add<Tank>("Tank");
    plugin.add<Link>("Link");
    plugin.add<Conduit>("Conduit");
    plugin.add<Pipe>("Pipe");
    plugin.add<Pump>("Pump");
    plugin.add<HandValve>("HandValve");
    addControlValves(plugin);
    plugin.add<Acting>("Acting");
    plugin.add<Control>("Control");
    plugin.add<Rule>("Rule");
    plugin.add<Condition>("Condition");
    plugin.add<Action>("Action");
    plugin.add<KeptSections>("KeptSections");
    plugin.provide(".inp", vtb::Importer{"An EPANET water network",
                                         [](const vtb::Importer::Job& job) { return importInp(job.file); }});
    plugin.provide(".inp", vtb::Exporter{"An EPANET water network", &exportInp});
}
