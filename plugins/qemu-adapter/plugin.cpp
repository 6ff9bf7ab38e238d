#include "obc.hpp"

#include <vtb/presentation.hpp>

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
    addZynqTtc(plugin);
    addSpaceWireDma(plugin);
    addSelfTest(plugin);
    plugin.provide(
        "qemu",
        vtb::ClassIcon{"A chip", "M6 6H18V18H6ZM10 2V6M14 2V6M10 18V22M14 18V22M2 10H6M2 14H6M18 10H22M18 14H22"});
}
