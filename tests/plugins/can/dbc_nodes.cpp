#include "network.hpp"

#include <map>

using namespace vtb;
using namespace vtb::can;
using namespace vtb::test;

namespace {

std::string vehicleNode(const std::string& name, const std::string& attributes) {
    return onBus("can.DbcNode", name, "file='" + sourceFolder() + "/models/can-network.dbc' " + attributes);
}

}  // namespace

TEST_CASE("signals are ports with units, sent with their period") {
    CanNetwork net("a", canBus() +
                            vehicleNode("b",
                                        "node='Battery' Pack.Voltage='0.4 kV' cyclePages='true' "
                                        "Cells.First='3.7 V' Cells.Second='99 V'") +
                            vehicleNode("all", "") +
                            "<signal.Constant name='t' value='300.15' unit='K'/><signal.Gain name='mv' unit='mV'/>"
                            "<Connector from='t:out' to='b:Pack.Temperature'/>"
                            "<Connector from='all:Pack.Voltage' to='mv:in'/>");
    net.until(101_ms);
    const std::string pack = "200#409C430000000000";
    CHECK(net['a'].frames() == Texts{pack, "300#00740E", pack, pack, pack, pack, pack, "300#01FFFF"});
    CHECK(net['a'].all(Said::Received)[2].message.start == Time() + 20_ms);
    CHECK(net.at("mv:out") == doctest::Approx(400e3));
    CHECK(net.at("all:Pack.Temperature") == 27);
    CHECK(net.at("all:Cells.First") == 3700);
    net.post(Command::set("b:period.Pack", "50 ms"));
    net.until(201_ms);
    CHECK(net.at("all:count.Pack") == 6 + 2);
}

TEST_CASE("a message without a period is sent when its bits change, or on request") {
    CanNetwork net("a", canBus() + vehicleNode("d", "node='Display'"));
    Duration time;
    for (const char* value : {"0.2", "1", "0.9", "0"}) {
        net.until(time = time + 1_ms);
        net.post(Command::set("d:Request.Eco", value));
    }
    net.until(5_ms);
    CHECK(net['a'].frames() == Texts{"400#00", "400#01", "400#00"});
    CHECK(net['a'].all(Said::Received)[1].message.start == Time() + 2_ms);
    net['a'].offer("400#R1", 1_ms);
    net.node("d").call("transmit", "Request");
    net.until(7_ms);
    CHECK(net['a'].frames().size() == 5);
}

TEST_CASE("the file's start values, start delay and least gap hold") {
    const Scratch scratch;
    const std::string file = scratch.write("a.dbc", R"(BO_ 1 A: 1 N
 SG_ X : 0|8@1+ (2,1) [0|0] "" M
BA_DEF_ BO_ "GenMsgSendType" ENUM "Cyclic","Event";
BA_ "GenMsgSendType" BO_ 1 1;
BA_ "GenMsgCycleTime" BO_ 1 1;
BA_ "GenMsgStartDelayTime" BO_ 1 3;
BA_ "GenMsgDelayTime" BO_ 1 10;
BA_ "GenSigStartValue" SG_ 1 X 7;)");
    CanNetwork net("a", canBus() + onBus("can.DbcNode", "n", "node='N' file='" + file + "'") +
                            "<scenario.Action at='4 ms' set='n:A.X' value='3'/>"
                            "<scenario.Action at='5 ms' set='n:A.X' value='5'/>");
    net.until(50_ms);
    REQUIRE(net['a'].frames() == Texts{"001#07", "001#02"});
    CHECK(net['a'].all(Said::Received)[0].message.start == Time() + 3_ms);
    CHECK(net['a'].all(Said::Received)[1].message.start == Time() + 13_ms);
}

TEST_CASE("counters and checksums are refreshed at each send, and checked") {
    CanNetwork net(
        "a", canBus() + vehicleNode("d", "node='Drive' checksum='sum' Torque.Demand='-1' Torque.Gear.label='Reverse'") +
                 vehicleNode("good", "checksum='sum'") +
                 vehicleNode("strict", "checksum='sumWithId' discardDamaged='true'"));
    net.until(155_ms);
    const Texts frames = net['a'].frames();
    REQUIRE(frames.size() == 16);
    for (int i = 0; i < 16; ++i) {
        const int third = (i % 15 * 16) + 2;
        CHECK(frames[i] == fmt::format("100#FFC0{:02X}{:02X}", third, (0xFF + 0xC0 + third) % 256));
    }
    CHECK(net.database().property("good:Torque.Gear.label").get() == Value("Reverse"));
    CHECK(net.at("good:checksumErrors") + net.at("good:counterErrors") == 0);
    CHECK(net.at("strict:checksumErrors") == 16);
    CHECK(net.at("strict:Torque.Demand") == 0);
    net.node("bus").call("drop", 1);
    net.until(195_ms);
    CHECK(net.at("good:counterErrors") == 1);
}

TEST_CASE("each checksum gives its check value for '123456789'") {
    const Scratch scratch;
    const std::string file = scratch.write("a.dbc", R"(BO_ 2566834942 A: 11 N
 SG_ Head : 7|32@0+ (1,0) [0|0] "" M
 SG_ Tail : 39|40@0+ (1,0) [0|0] "" M
 SG_ Seal : 72|16@1+ (1,0) [0|0] "" M
BA_ "ProtocolType" "J1939";)");
    const int sum = 9 * 0x35;
    const int id = 0x18 + 0xFE + 0xCA + 0x05;
    const std::map<std::string, int> checkValues{{"crc8", 0x4B},          {"crc8h2f", 0xDF},
                                                 {"crc16", 0x29B1},       {"xor", 0x31},
                                                 {"sumWithId", sum + id}, {"sumWithIdAndLength", sum + id + 11}};
    for (const auto& [kind, expected] : checkValues) {
        const std::string sender =
            fmt::format("file='{}' node='N' address='5' checksums='A.Seal' checksum='{}' A.Head='{}' A.Tail='{}'", file,
                        kind, 0x31323334, 0x3536373839);
        CanNetwork net("a", canBus() + onBus("can.DbcNode", "n", sender) +
                                onBus("can.DbcNode", "m", "node='M' file='" + file + "'"));
        net.until(101_ms);
        CHECK(net.at("m:A.Seal") == expected);
        CHECK(net['a'].frames() ==
              Texts{"1CECFF05#200B0002FFCAFE00", "1CEBFF05#0131323334353637",
                    fmt::format("1CEBFF05#023839{:02X}{:02X}FFFFFF", expected % 256, expected / 256)});
    }
}

TEST_CASE("names that the file lacks get the nearest one") {
    const auto findings = [](const std::string& attributes) {
        return findingsIn(modelOf(canBus() + vehicleNode("n", attributes)));
    };
    CHECK_CONTAINS(findings("node='Drve'"), "did you mean 'Drive'");
    CHECK_CONTAINS(findings("sends='Torqe'"), "did you mean 'Torque'");
    CHECK_CONTAINS(findings("counters='Countr'"), "did you mean 'Counter'");
    CHECK_CONTAINS(findings("node='Drive' Torque.Gear.label='Prak'"), "did you mean 'Park'");
    CHECK(findings("sends='T* Pack' counters='none' Torque.Counter='3'").empty());
}

TEST_CASE("two checksums in one message do not disturb each other") {
    const Scratch scratch;
    const std::string file = scratch.write("a.dbc", R"(BO_ 1 A: 3 N
 SG_ Checksum1 : 0|8@1+ (1,0) [0|0] "" M
 SG_ X : 8|8@1+ (1,0) [0|0] "" M
 SG_ Checksum2 : 16|8@1+ (1,0) [0|0] "" M)");
    CanNetwork net("a", canBus() + onBus("can.DbcNode", "n", "node='N' A.X='7' file='" + file + "'"));
    net.until(1_ms);
    CHECK(net['a'].frames() == Texts{"001#070707"});
}

TEST_CASE("of pages that take turns, each that changes is sent") {
    CanNetwork net(
        "a", canBus() + vehicleNode("b", "sends='Cells' cyclePages='true' period.Cells='1 s' onChange.Cells='true'"));
    net.until(1_ms);
    net.post(Command::set("b:Cells.Second", "1"));
    net.until(2_ms);
    net.post(Command::set("b:Cells.Second", "2"));
    net.until(3_ms);
    net.post(Command::set("b:Cells.First", "3"));
    net.post(Command::set("b:Cells.Second", "4"));
    net.until(4_ms);
    CHECK(net['a'].frames() == Texts{"300#000000", "300#010100", "300#010200", "300#000300", "300#010400"});
}

TEST_CASE("German units are understood, and an error counter is an input") {
    const Scratch scratch;
    scratch.write("a.dbc", R"(BO_ 1 A: 4 N
 SG_ Angle : 0|8@1+ (1,0) [0|0] "Grad" M
 SG_ Heat : 8|8@1+ (1,0) [0|0] "Grad C" M
 SG_ Speed : 16|8@1+ (1,0) [0|0] "1/min" M
 SG_ ErrorCounter : 24|8@1+ (1,0) [0|0] "" M)");
    CanNetwork net(
        "a", canBus() + onBus("can.DbcNode", "n",
                              "file='" + scratch.path("a.dbc") +
                                  "' node='N' A.Angle='90 deg' A.Heat='300.15 K' A.Speed='60 rpm' A.ErrorCounter='7'"));
    net.until(1_ms);
    CHECK(net['a'].frames() == Texts{"001#5A1B3C07"});
}
