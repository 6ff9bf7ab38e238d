#include "classes.hpp"
#include "structure.hpp"
#include "world.hpp"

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
}
