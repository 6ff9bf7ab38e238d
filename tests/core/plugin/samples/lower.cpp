#include <vtb/plugin.hpp>
#include <vtb/run_option.hpp>

namespace {
class Base : public vtb::Node {};
}  // namespace

VTB_PLUGIN(lower, "1.0", plugin) {
    plugin.add<Base>("Base");
    plugin.add(vtb::PortKind{.name = "lower.Socket"});
    // Both names are taken: by the plugin `upper`, and by the program.
    plugin.provide(".shared", vtb::ResultFormat{"Lower's"});
    plugin.provide("--verify LEVEL", vtb::RunOption{"Comes too late"});
}
