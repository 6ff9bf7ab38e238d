#include "component.hpp"
#include "specification.hpp"

VTB_PLUGIN(catalog, VTB_VERSION, plugin, "scene") {
    using namespace vtb::catalog;
    plugin.add<Instance>("Instance");
    plugin.add<PlacedInstance>("Component");
    plugin.add<Route>("Route");
    plugin.provide(".json", vtb::Importer{"A plant of catalog parts", &importSpecification});
    plugin.provide(".json", vtb::Exporter{"A plant of catalog parts", &exportSpecification});
}
