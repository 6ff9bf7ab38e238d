#include "rig.hpp"

#include <fmt/core.h>

#include <map>

using namespace vtb;
using namespace vtb::test;

namespace {

/// Each port of the node 'obc', with what it is.
std::map<std::string, std::string> portsOf(const std::string& element) {
    const Simulation simulation(runtime(), modelOf(element));
    Node& computer = *simulation.database().root().findChild("obc");
    std::map<std::string, std::string> ports;
    const auto add = [&](const std::string& name, const Member& member) {
        ports[name] = fmt::format("{} {}", roleName(member.role),
                                  member.isProperty() ? member.type().name : member.portKind.name);
    };
    for (const Member& member : computer.classInfo().members()) {
        if (member.isPort()) add(member.name, member);
    }
    for (const Node* child : computer.children()) {
        if (const auto* port = dynamic_cast<const Port*>(child)) add(port->name(), *port->targets().front().member);
    }
    return ports;
}

const std::string echoingBoard =
    R"(<bridge.Tether name="tether"/><bridge.Serial name="far"/><serial.Uart name="u" echo="true"/>
                                    <Connector from="far:uart" to="u:uart"/>)";
const std::string withStandIn = R"(<bridge.Obc name="obc"><bridge.Serial name="uart1"/></bridge.Obc>
    <serial.Uart name="u"/><Connector from="obc:uart1" to="u:uart"/>
    <bridge.StandIn name="bench" model="board.xml" pairs="obc/uart1=far" )";

}  // namespace

TEST_CASE("the proxy of a computer has the ports of qemu.Obc, with bridges and without") {
    const auto zynq = portsOf("<qemu.Obc name='obc' firmware='firmware/archive.elf' pins='7 9'/>");
    CHECK(zynq.size() == 12);
    CHECK(portsOf("<bridge.Obc name='obc' pins='7 9'/>") == zynq);
    CHECK(portsOf(R"(<bridge.Obc name="obc" pins="7 9"><bridge.Serial name="uart0"/><bridge.Can name="can1"/>
        <bridge.SpaceWire name="spw"/><bridge.Signals inputs="powered:boolean gpio7.in:boolean" outputs="gpio9.out:boolean"/>
        </bridge.Obc>)") == zynq);
    CHECK(portsOf("<bridge.Obc name='obc' board='mps2-an385' pins='0'/>") ==
          portsOf("<qemu.Obc name='obc' board='mps2-an385' firmware='firmware/blink-mps2-an385.elf' pins='0'/>"));
}

TEST_CASE("a connected port that has no bridge names itself and the cure") {
    const std::string bus = "\n<can.Bus name='bus'/><Connector from='obc:can0' to='bus:nodes'/>";
    CHECK_CONTAINS(
        findingsIn(modelOf("<bridge.Obc name='obc'/>" + bus)),
        R"(model.xml:3: obc:can0 is connected, but has no bridge; put <bridge.Can name="can0"/> inside the proxy)");
    CHECK(findingsIn(modelOf("<bridge.Obc name='obc' ignore='can0'/>" + bus)) == "");
    CHECK_CONTAINS(findingsIn(modelOf(
                       "<bridge.Router name='r'/><spacewire.Sink name='s'/><Connector from='s:spw' to='r:port2'/>")),
                   "r:port2 is connected, but has no bridge");
    CHECK_CONTAINS(
        findingsIn(modelOf(
            "<bridge.Obc name='obc' pins='3'/><signal.Gain name='g'/><Connector from='obc:gpio3.out' to='g:in'/>")),
        R"(put <bridge.Signals outputs="gpio3.out:boolean"/>)");
    // Both ends of this one are on the real board.
    CHECK(findingsIn(modelOf(
              "<bridge.Obc name='obc'/><bridge.Router name='r'/><Connector from='obc:spw' to='r:port1'/>")) == "");
    CHECK_CONTAINS(findingsIn(modelOf("<bridge.Obc><bridge.Can name='can'/></bridge.Obc>")),
                   "a bridge is called 'can', but its ports are");
    CHECK_CONTAINS(findingsIn(modelOf("<bridge.Obc><bridge.Can name='spw'/></bridge.Obc>")), "does not fit that port");
}

TEST_CASE_FIXTURE(Rig, "a stand-in answers within the tether's bound, however fast the two run") {
    model("board.xml", echoingBoard);
    start(withStandIn + "tether='2 ms' set='u:baud=115200; u:log=false'/>");
    simulation->pacer().set({.factor = 1});
    runUntil("obc/uart1:connected", 1);
    simulation->pacer().setFactor(0);
    for (int round = 1; round <= 20; ++round) {
        call("u:write", "x");
        runFor(12_ms);
        CHECK(at("u:received") == round);
    }
    checkReplay();
}

TEST_CASE_FIXTURE(Rig, "a stand-in runs without a tether too") {
    model("board.xml", echoingBoard);
    start(withStandIn + "tether='0'/>");
    runUntil("obc/uart1:connected", 1);
    call("u:write", "abc");
    runUntil("u:received", 3);
    checkReplay();
}

TEST_CASE("a stand-in that speaks another protocol is noticed, and a tethered run needs no pace") {
    const Scratch scratch;
    scratch.model("board.xml", "<bridge.Tether name='tether'/><bridge.Can name='far' protocol='socketcand'/>");
    const auto said = [&](const std::string& protocol) {
        const Document model =
            Document::parse("<Model format='1' stop='0.2 s'><bridge.Can name='near' protocol='" + protocol +
                                "'/><bridge.StandIn model='board.xml' pairs='near=far'/></Model>",
                            scratch.path("model.xml"));
        Simulation simulation(runtime(), model);
        std::string log;
        const Listener listener = simulation.onLog([&](const Diagnostic& message) { log += message.text(); });
        simulation.start();
        simulation.runUntil(Time() + 200_ms);
        simulation.finish();
        return log;
    };
    CHECK(said("socketcand").empty());
    CHECK_CONTAINS(said("cannelloni"), "it never had a peer");
}

TEST_CASE("a stand-in that fails is named with its own words, and one that is not wanted is not started") {
    Rig broken;
    broken.model("board.xml", echoingBoard + "<signal.Gian/>");
    const std::string error = errorOf([&] { broken.start(withStandIn + "/>"); });
    CHECK_CONTAINS(error, "board.xml, exited with status 2");
    CHECK_CONTAINS(error, "did you mean 'signal.Gain'");
    CHECK_CONTAINS(findingsIn(modelOf(withStandIn + "/>", broken.path("m.xml"))), "its model cannot run");
    Rig real;
    real.model("board.xml", echoingBoard);
    CHECK_ERROR(real.start(withStandIn + "enabled='false'/>"), "it has no peer: a serial bridge takes");
}
