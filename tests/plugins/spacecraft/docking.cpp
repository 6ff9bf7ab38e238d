#include "craft.hpp"

#include <filesystem>

using namespace vtb;
using namespace vtb::mechanics;

namespace {

/// Module a has the battery, the warmth and the sender. Their docks meet when b is at z = 2.
std::string twoModules(const std::string& ofB = "at='0 0 2'", const std::string& ofBoth = "") {
    return "<.Assembly name='s' " + ofBoth +
           "><.Body name='a' mass='100' inertia='10 12 15'>"
           "<:PowerBus name='bus'/><:Battery name='cell' bus='bus' capacity='100 Wh'/>"
           "<:ThermalMass name='m' capacity='1000' temperature='320'/><spacewire.Source name='n' size='8' period='5 "
           "ms'/>"
           "<:Dock name='dock' at='0 0 1' bus='bus' heats='m'/><Connector from='n:spw' to='dock:spw'/></.Body>"
           "<.Body name='b' mass='100' inertia='10 12 15' " +
           ofB +
           "><:Dock name='dock' at='0 0 -1' rollPitchYaw='180 0 0 deg' bus='bus' heats='m'/>"
           "<:PowerBus name='bus'/><:Load name='load' bus='bus' demand='36'/>"
           "<:ThermalMass name='m' capacity='1000' temperature='280'/><spacewire.Sink name='n'/>"
           "<Connector from='n:spw' to='dock:spw'/></.Body></.Assembly>";
}

const std::string mated = "<Connector from='s/a/dock:port' to='s/b/dock:port'/>";

/// Over the next 0.1 s.
void checkCrossing(Trial& trial, double from, bool expected) {
    const auto packets = trial.until(from).read<std::int64_t>("s/b/n:packets");
    const double temperature = trial.real("s/b/m:temperature");
    const double energy = trial.real("s/a/cell:energy");
    trial.until(from + 0.1);
    INFO("from ", from);
    CHECK(trial.read<bool>("s/a/dock:docked") == expected);
    CHECK(trial.read<bool>("s/b/dock:docked") == expected);
    CHECK(trial.read<bool>("s/b/load:powered") == expected);
    CHECK(trial.real("s/b/bus:imported") == (expected ? 36 : 0));
    CHECK(std::abs(energy - trial.real("s/a/cell:energy") - (expected ? 36 * 0.1 : 0)) < 1e-12 * 3600);
    CHECK((trial.real("s/b/m:temperature") > temperature) == expected);
    CHECK(trial.read<std::int64_t>("s/b/n:packets") - packets == (expected ? 20 : 0));
}

}  // namespace

TEST_CASE("power and heat and data cross a closed interface and stop when it opens") {
    Trial trial(craft(twoModules() + mated, "10 ms", 5));
    CHECK(trial.read<bool>("s/b/load:powered"));
    checkCrossing(trial, 0.1, true);
    CHECK(std::abs(trial.until(1).real("s/b/m:temperature") - (300 - (20 * std::exp(-0.01)))) < 1e-4);
    CHECK(relativeError(trial.real("s/b/dock:heatFlow"), 200 * std::exp(-0.01)) < 1e-3);
    trial.post(Command::set("w/s/b/dock:closed", false));
    checkCrossing(trial, 1.01, false);
    trial.post(Command::set("w/s/b/dock:closed", true));
    checkCrossing(trial, 1.2, true);
}

TEST_CASE("an interface that starts open passes nothing") {
    Trial trial(craft(twoModules() + mated + "<Set path='s/b/dock:closed' value='false'/>", "10 ms"));
    CHECK(!trial.read<bool>("s/b/load:powered"));
    checkCrossing(trial, 0, false);
}

TEST_CASE("making and breaking the one connector docks and undocks") {
    Trial trial(craft(twoModules(), "10 ms", 5));
    checkCrossing(trial, 0.1, false);
    trial.post(Command::connect("w/s/a/dock:port", "w/s/b/dock:port"));
    checkCrossing(trial, 0.3, true);
    trial.until(0.505).post(Command::disconnect("w/s/a/dock:port", "w/s/b/dock:port"));
    checkCrossing(trial, 0.51, false);
    trial.post(Command::connect("w/s/a/dock:port", "w/s/b/dock:port"));
    checkCrossing(trial, 0.7, true);
    trial.post(Command::remove("w/s/a/dock"));
    CHECK(!trial.until(0.9).read<bool>("s/b/load:powered"));
    CHECK(!trial.read<bool>("s/b/dock:docked"));
}

TEST_CASE("a module that drifts into reach latches and powers up and is reachable") {
    Trial trial(craft(twoModules("at='0 0 2.1505' startVelocity='0 0 -0.1'") + mated, "10 ms", 5));
    checkCrossing(trial, 0.9, false);
    checkCrossing(trial, 1.1, true);
    CHECK(trial.until(2).miss("s/a:velocity", {0, 0, -0.05}) < 1e-6);
    CHECK(trial.miss("s/b:velocity", {0, 0, -0.05}) < 1e-6);

    Trial askew(craft(
        twoModules("at='0 0 2' rollPitchYaw='2 0 0 deg'") + mated + "<Set path='s/a/dock:misalignment' value='1 deg'/>",
        "10 ms"));
    checkCrossing(askew, 0.1, false);
}

TEST_CASE("angular momentum is kept through undocking") {
    Trial trial(craft(twoModules("at='0 0 2'", "startAngularVelocity='0.1 0 0'") + mated, "10 ms", 10));
    const Vector3 expected{0.1 * 2 * (10 + 100), 0, 0};
    CHECK(trial.until(3).miss(":angularMomentum", expected) < 1e-5 * norm(expected));
    CHECK(trial.real("s/a/dock:gap") < 1e-4);
    trial.post(Command::set("w/s/a/dock:closed", false));
    CHECK(trial.until(8.01).miss(":angularMomentum", expected) < 1e-5 * norm(expected));
    // Each leaves along its tangent.
    CHECK(relativeError(norm(trial.vector("s/b:position") - trial.vector("s/a:position")), std::hypot(2, 0.2 * 5)) <
          1e-4);
}

TEST_CASE("docking survives time travel") {
    const std::string ports = "='s/a/dock:port' to='s/b/dock:port'/>";
    checkTimeTravel(craft(twoModules("at='0 0 2'", "startAngularVelocity='0.01 0 0'") + mated +
                              "<scenario.Action at='0.2' set='s/a/dock:closed' value='false'/>"
                              "<scenario.Action at='0.4' set='s/a/dock:closed' value='true'/>"
                              "<scenario.Action at='0.605' disconnect" +
                              ports + "<scenario.Action at='0.8' connect" + ports,
                          "10 ms"),
                    {0_ms, 105_ms, 205_ms, 410_ms, 607_ms, 805_ms, 900_ms});
}

TEST_CASE("three included modules dock in a ring that outlasts one opening") {
    const Scratch scratch;
    const std::string file = scratch.model(
        "module.xml",
        "<mechanics.Body name='hull' mass='100' inertia='10 12 15' at='1 0 0'>"
        "<spacecraft.Dock name='left' at='-0.75 0.433 0' rollPitchYaw='0 90 150 deg' bus='../bus'/>"
        "<spacecraft.Dock name='right' at='-0.75 -0.433 0' rollPitchYaw='0 90 -150 deg' bus='../bus'/>"
        "<spacecraft.Wheel name='wheel'/></mechanics.Body>"
        "<spacecraft.PowerBus name='bus'/><spacecraft.Load name='load' bus='bus' demand='10'/>"
        "<spacewire.Router name='router' ports='3' routing='shortest'/>"
        "<Connector from='router:port1' to='hull/left:spw'/><Connector from='router:port2' to='hull/right:spw'/>"
        "<Port name='left' of='hull/left:port'/><Port name='right' of='hull/right:port'/>");
    std::string ring;
    for (int i = 0; i < 3; ++i) {
        const std::string name = "f" + std::to_string(i);
        ring += "<.Frame name='" + name + "' rollPitchYaw='0 0 " + std::to_string(120 * i) +
                " deg'><Include name='m' file='" + file + "'/></.Frame><Connector from='" + name + "/m:left' to='f" +
                std::to_string((i + 1) % 3) + "/m:right'/>";
    }
    const Document model =
        craft(ring +
                  "<:Battery bus='f0/m/bus' capacity='10 Wh'/><Set path='f1/m/hull/wheel:torque' value='0.1'/>"
                  "<spacewire.Source name='from' address='40' size='8' period='10 ms'/>"
                  "<spacewire.Sink name='to' logicalAddress='64'/>"
                  "<Connector from='from:spw' to='f0/m/router:port3'/><Connector from='to:spw' to='f2/m/router:port3'/>"
                  "<scenario.Action at='0.5' set='f0/m/hull/left:closed' value='false'/>",
              "5 ms");
    Trial trial(model);
    CHECK(trial.until(0.4).read<bool>("f0/m/hull/left/link:running"));
    CHECK(!trial.until(1).read<bool>("f0/m/hull/left/link:running"));
    CHECK(trial.read<bool>("f1/m/load:powered"));
    CHECK(trial.real("f0/m/bus:imported") == -20);
    CHECK(trial.read<std::int64_t>("to:packets") == 100);
    CHECK(relativeError(trial.vector("f0/m/hull:angularVelocity").z, -0.1 / (3 * 115)) < 1e-3);
    checkTimeTravel(model, {252_ms, 700_ms});
}

TEST_CASE("a dock's link can be cut alone but not mended while it is open") {
    Trial trial(craft(twoModules() + mated, "10 ms"));
    trial.until(0.1).post(Command::call("w/s/a/dock/link:cut"));
    CHECK(!trial.until(0.2).read<bool>("s/b/n:running"));
    CHECK(trial.read<bool>("s/b/load:powered"));
    trial.post(Command::call("w/s/a/dock/link:restore"));
    CHECK(trial.until(0.3).read<bool>("s/b/n:running"));
    trial.post(Command::set("w/s/a/dock:closed", false));
    trial.until(0.4).post(Command::call("w/s/a/dock/link:restore"));
    trial.post(Command::call("w/s/b/dock/link:restore"));
    checkCrossing(trial, 0.41, false);
}

TEST_CASE("what is wired to a load runs from time 0 and stops with the power") {
    Trial trial(craft(twoModules() + mated +
                          "<:Wheel name='wheel' body='s/b' torque='0.01'/>"
                          "<Connector from='s/b/load:powered' to='wheel:powered'/>"
                          "<scenario.Action at='0.5' set='s/a/dock:closed' value='false'/>",
                      "10 ms"));
    CHECK(trial.read<bool>("wheel:powered"));
    // One step for the dock to open, and one for the load to show it.
    CHECK(trial.until(1).miss("wheel:angularMomentum", {0, 0, 0.01 * 0.52}) < 1e-12);
}

TEST_CASE("docks that cannot hold each other are named") {
    CHECK_CONTAINS(findingsIn(craft("<:Dock name='d'/>", "1 s")), "'w/d': it must be in a body");
    CHECK_ERROR(Trial(craft(hull("<:Dock name='x'/><:Dock name='y'/><Connector from='x:port' to='y:port'/>"), "1 s")),
                "'w/b/x': it cannot dock to 'w/b/y', on the same body");
}

TEST_CASE("a computer boots as its module docks and stops as it leaves") {
    const std::string firmware = buildFolder() + "/tests/plugins/qemu-adapter/probe-zynq7000.elf";
    if (!std::filesystem::exists(firmware)) {
        skip("the qemu plugin and its firmware");
        return;
    }
    const std::string computer = twoModules() + mated + "<qemu.Obc name='obc' board='zynq7000' firmware='" + firmware +
                                 "'><qemu.Variable name='boots'/></qemu.Obc>"
                                 "<Connector from='s/b/load:powered' to='obc:powered'/>";
    const auto boots = [](const Trial& trial) { return realAt(trial, "w/obc/boots:value"); };
    Trial docked(craft(computer, "10 ms"));
    CHECK(boots(docked.until(0.009)) == 1);

    const Document model = craft(computer +
                                     "<Set path='s/b/dock:closed' value='false'/>"
                                     "<scenario.Action at='50 ms' set='s/b/dock:closed' value='true'/>"
                                     "<scenario.Action at='100 ms' set='s/b/dock:closed' value='false'/>",
                                 "10 ms", 0.15);
    Trial trial(model);
    CHECK(boots(trial.until(0.069)) == 0);
    CHECK(boots(trial.until(0.09)) == 1);
    CHECK(trial.read<bool>("obc:running"));
    CHECK(!trial.until(0.13).read<bool>("obc:running"));
    checkTimeTravel(model, {30_ms, 85_ms});
}
