#include "rig.hpp"

#include <vtb/child_process.hpp>

#include <fmt/core.h>

#include <csignal>
#include <random>
#include <thread>

using namespace vtb;
using namespace vtb::test;

TEST_CASE("a missing device or a useless address names itself and the cure") {
    const Scratch scratch;
    const auto errorOfModel = [](const std::string& body) { return errorOf([&] { Rig().start(body); }); };
    CHECK_CONTAINS(errorOfModel("<bridge.Serial name='b' device='" + scratch.path("ttyUSB9") + "'/>"),
                   "ttyUSB9: No such file or directory; plug it in");
    CHECK_CONTAINS(errorOfModel("<bridge.Serial name='b' device='" + scratch.write("file", "") + "'/>"),
                   "is no serial device");
    CHECK_CONTAINS(errorOfModel("<bridge.Serial name='b' pty='" + scratch.path("file") + "'/>"), "choose another name");
    CHECK_CONTAINS(errorOfModel("<bridge.Serial name='b' device='" + scratch.path("file") + "' baud='100000'/>"),
                   "the nearest is 115200");
    CHECK_CONTAINS(errorOfModel("<bridge.Can name='b' device='vtb-absent0'/>"),
                   "cannot open the CAN device vtb-absent0: ");
    const Peer taken = Peer::bound(SOCK_STREAM);
    CHECK_CONTAINS(errorOfModel(fmt::format("<bridge.SpaceWire name='b' listen='{}'/>", taken.port())),
                   "end the program that has it");
    CHECK_CONTAINS(errorOfModel("<bridge.SpaceWire name='b'/>"),
                   R"(it has no peer: ssdtp2 takes connect="HOST:PORT" or listen)");

    CHECK_CONTAINS(findingsIn(modelOf("<bridge.Can listen='1'/>")), "model.xml:2: socketcan takes 'device'");
    CHECK_CONTAINS(findingsIn(modelOf("<bridge.Serial listen='1' pty='x'/>")), "but only one of them");
    CHECK_CONTAINS(findingsIn(modelOf("<bridge.Serial listen='70000'/>")), "'70000' is no address");
    CHECK_CONTAINS(findingsIn(modelOf("<bridge.Can device='x' safe='12'/>")), "'12' is no CAN frame");
    CHECK_CONTAINS(findingsIn(modelOf("<bridge.Signals inputs='a' safe='1 2'/>")), "'safe' has 2 numbers");
}

TEST_CASE_FIXTURE(Rig, "bridges bind to loopback") {
    start("<bridge.SpaceWire name='tcp' listen='0'/><bridge.Packets name='udp' listen=':0'/>");
    for (const std::string kind : {"tcp", "udp"}) {
        CHECK_CONTAINS(shell(*this, "cat /proc/net/" + kind).out,
                       fmt::format(": 0100007F:{:04X} ", static_cast<int>(at(kind + ":port"))));
    }
    CHECK_ERROR(simulation->snapshot(), "'tcp' is a live external node");
}

TEST_CASE_FIXTURE(CanRig, "frames that arrive in a pause wait up to the bound, and each drop is counted and reported") {
    start("protocol='socketcand' listen='0' queue='100'");
    Peer client = connect("b");
    client.write("< open can0 >< rawmode >");
    runUntil("b:connected", 1);
    Texts kept;
    for (int i = 0; i < 250; ++i) {
        client.write(fmt::format("< send {:03X} 0 >", i));
        if (i < 100) kept.push_back(fmt::format("{:03X}#", i));
    }
    // The answer shows that the paused run has read them all.
    client.write("< echo >");
    while (!client.input().ends_with("< echo >")) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    CHECK(heard(100) == kept);
    runUntil("b:dropped", 150);
    checkReplay();
    CHECK_CONTAINS(log, "it begins to drop");
    CHECK_CONTAINS(log, "in all it has dropped 150 and rejected 0");
}

TEST_CASE_FIXTURE(Rig, "a peer that reads nothing for a while loses nothing") {
    start(R"(<bridge.SpaceWire name="b" listen="0"/><Connector from="s:spw" to="b:spw"/>
             <spacewire.Source name="s" address="FE" size="99999" count="120" directRate="1 Gbit/s"/>)");
    Peer slow = connect("b");
    runUntil("b:sent", 120);
    const std::string all = take(slow, std::size_t{120} * 100'012);
    for (std::size_t i = 0; i < 120; ++i)
        CHECK(hex(all.substr(i * 100'012, 14)) == fmt::format("00 00 00 00 00 00 00 00 00 01 86 a0 fe {:02x}", i));
    CHECK(at("b:dropped") == 0);
}

TEST_CASE("random bytes do no harm to any protocol") {
    std::mt19937 random(1);
    const std::string alphabet = std::string("<> tTrRdDbB0123456789ACFO\r\r\a\x01\x02\x30\xff") + std::string(12, 0);
    for (const auto& [bridge, type] : {std::pair{"Can protocol='slcan'", SOCK_STREAM},
                                       {"Can protocol='socketcand'", SOCK_STREAM},
                                       {"Can protocol='cannelloni'", SOCK_DGRAM},
                                       {"SpaceWire", SOCK_STREAM},
                                       {"Packets", SOCK_DGRAM},
                                       {"Signals outputs='a:boolean'", SOCK_DGRAM}}) {
        Rig rig;
        rig.start(fmt::format("<bridge.{} name='b' listen='0'/>", bridge));
        for (int round = 0; round < 20; ++round) {
            const Peer peer = rig.connect("b", type);
            for (int piece = 0; piece < 20; ++piece) {
                std::string bytes = piece % 2 != 0 ? raw("02 00 00 00 01") : "";
                for (std::size_t size = random() % 40; size > 0; --size) bytes += alphabet[random() % alphabet.size()];
                peer.write(bytes);
            }
            rig.runFor(2_ms);
        }
        rig.runUntil([&] { return rig.at("b:rejected") > 0; }, "a rejection");
        rig.checkReplay();
    }
}

TEST_CASE("the safe outputs are sent however the program stops") {
    struct Ending {
        std::string model;
        int signal;
        int status;
    };
    const std::string onceConnected = "<scenario.Action when='{b:received} > 0' ";
    for (const Ending& ending : {Ending{"", SIGINT, 130}, Ending{"", SIGTERM, 130}, Ending{"", SIGHUP, 130},
                                 Ending{"", SIGSEGV, 128 + SIGSEGV}, Ending{"", SIGABRT, 128 + SIGABRT},
                                 Ending{onceConnected + "call='bus:cut' value='nobody'/>", 0, 3}}) {
        CAPTURE(ending.status);
        const Scratch scratch;
        const Peer server = Peer::bound(SOCK_STREAM);
        scratch.model("m.xml",
                      fmt::format("<can.Bus name='bus'/><bridge.Serial name='b' connect='{}' safe='5a fe'/>"
                                  "<serial.Uart name='u' echo='true'/><Connector from='b:uart' to='u:uart'/>{}",
                                  server.port(), ending.model));
        const ChildProcess run({.command = {"sh", "-c", R"(ulimit -c 0; exec "$0" run m.xml --realtime --until 500)",
                                            buildFolder() + "/bin/vtb"},
                                .folder = scratch.path()});
        Peer peer;
        while (run.isRunning() && !(peer = server.accept())) run.waitFor(std::chrono::milliseconds(2));
        peer.write("?");
        while (run.isRunning() && peer.input().empty()) run.waitFor(std::chrono::milliseconds(2));
        if (ending.signal != 0) run.signal(ending.signal);
        run.waitFor(std::chrono::seconds(120));
        CHECK_MESSAGE(run.status() == ending.status, run.output());
        CHECK(peer.input().ends_with(raw("5a fe")));
    }
}

TEST_CASE_FIXTURE(Scratch, "a replay beyond its journal's end says that the hardware is silent there") {
    model("m.xml", R"(<bridge.Signals name="b" listen="0" outputs="x"/>)");
    REQUIRE(shell(*this, "vtb run m.xml --until 0.1 --journal j").status == 0);
    CHECK_CONTAINS(shell(*this, "vtb run m.xml --replay j --until 0.2").err,
                   "ends at 0.1 s; after that, 'b' hears nothing");
    CHECK(shell(*this, "vtb run m.xml --replay j").err.find("hears nothing") == std::string::npos);
}
