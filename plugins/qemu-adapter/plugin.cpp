#include "obc.hpp"

VTB_PLUGIN(qemu, VTB_VERSION, plugin, "serial", "can", "spacewire") {
    using namespace vtb::qemu;
    plugin.add<Obc>("Obc");
    plugin.add<Peripheral>("Peripheral");
    addVariable(plugin);
    addUart(plugin);
    addZynqUart(plugin);
    addCmsdkUart(plugin);
    addGpios(plugin);
    addZynqCan(plugin);
    addZynqI2c(plugin);
    addSpaceWireDma(plugin);
    addSelfTest(plugin);
}
