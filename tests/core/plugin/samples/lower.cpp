#include <vtb/plugin.hpp>

namespace {
class Base : public vtb::Node {};
}  // namespace

VTB_PLUGIN(lower, "1.0", plugin) {
    plugin.add<Base>("Base");
    plugin.add(vtb::PortKind{.name = "lower.Socket"});
}
