#include "props.hpp"

#include <vtb/presentation.hpp>
#include <vtb/scene/visitor.hpp>

VTB_PLUGIN(scene, VTB_VERSION, plugin) {
    plugin.add<vtb::scene::Look>("Look");
    plugin.add<vtb::scene::Binding>("Binding");
    plugin.add<vtb::scene::ControlNode>("Control");
    plugin.add<vtb::scene::SignNode>("Sign");
    plugin.add<vtb::scene::AmbienceNode>("Ambience");
    plugin.add<vtb::scene::Visitor>("Visitor");
    plugin.provide("scene", vtb::ClassIcon{"A cube", "M12 2L21 7V17L12 22 3 17V7ZM3 7L12 12 21 7M12 12V22"});
}
