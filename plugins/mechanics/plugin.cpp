#include "classes.hpp"
#include "structure.hpp"
#include "world.hpp"

#include <vtb/presentation.hpp>

VTB_PLUGIN(mechanics, VTB_VERSION, plugin) {
    using namespace vtb::mechanics;
    plugin.add<World>("World");
    plugin.add<Part>("Part");
    plugin.add<Frame>("Frame");
    plugin.add<Assembly>("Assembly");
    plugin.add<Body>("Body");
    plugin.add<Attachment>("Attachment");
    plugin.add<Solid>("Shape");
    plugin.add<NoContact>("NoContact");
    plugin.add<Joint>("Joint");
    plugin.add<BallJoint>("BallJoint");
    plugin.add<AxisJoint>("AxisJoint");
    plugin.add<Hinge>("Hinge");
    plugin.add<Slider>("Slider");
    addActuators(plugin);
    addSensors(plugin);
    addImport(plugin);
    plugin.provide(
        "mechanics",
        vtb::ClassIcon{"A linkage", "M3 21H13M8 21V13L17 6M8 11A2 2 0 1 0 8 15A2 2 0 1 0 8 11M16 3H22V9H16Z"});
}
