// Firmware talks over the simulated buses.
#include "rig.hpp"

using namespace vtb;
using namespace vtb::test;

namespace {

std::string twoComputers() {
    return sourceFolder() + "/models/two-computers.xml";
}

/// When a counter has risen, each time.
class Moments {
public:
    Moments(Rig& rig, const std::string& path)
        : watch_(rig.database().property(path).subscribe(
              [this, &rig](Property&) { times.push_back(seconds(rig.now())); })) {}

    Array times;

private:
    Subscription watch_;
};

}  // namespace

TEST_CASE("two computers exchange RMAP over two routers, while one reads CAN and I2C and prints") {
    Rig rig(openModel(runtime(), twoComputers()));
    rig.start();
    const Moments frames(rig, "collector/can0:received");
    const Moments transfers(rig, "i2c:transfers");
    const Moments commands(rig, "archive/spwDma:received");
    const Moments replies(rig, "collector/spwDma:received");
    const Moments characters(rig, "terminal:received");
    rig.run();

    std::string expected;
    for (int i = 1; i <= 9; ++i) expected += fmt::format("{}: 1013 hPa, {} C\n", i, i < 5 ? 21 : -4);
    const Bytes printed = rig.bytes("terminal:data");
    CHECK(std::string(printed.begin(), printed.end()) == expected);
    CHECK(rig["archive/first:value"] == 0x0015'f503);  // the bytes 03 f5 15 00
    REQUIRE(commands.times.size() == 18);
    REQUIRE(replies.times.size() == 18);
    CHECK(rig["far:dropped"] + rig["near:dropped"] == 0);

    // 120#03F5 has 63 bits and some stuff bits, and is accepted four bits before the end.
    CHECK(frames.times.at(0) >= 5e-3 + (59 * 2e-6));
    CHECK(frames.times.at(0) <= 5e-3 + (59 * 2e-6) + (12 * 2e-6));

    // Each wire takes its bits, and the firmware adds a little to that.
    const auto follows = [](double later, double earlier, double onWire, double inFirmware) {
        CHECK(later - earlier >= onWire);
        CHECK(later - earlier <= onWire + inFirmware);
    };
    const double i2cClock = 22.0 * 13 / 111'111'111;
    const auto spaceWire = [](int bytes) { return ((10 * bytes) + 4) / 10e6; };
    constexpr double uartBit = 7.0 * 124 / 100e6;
    follows(rig["i2c:latency"], 0, 48 * i2cClock, 2e-6);
    follows(transfers.times.at(0), 10e-3, 48 * i2cClock, 1e-3);  // the tick starts once the board has booted
    for (std::size_t i = 0; i < 9; ++i) {
        INFO("sample ", i);
        if (i > 0) follows(transfers.times.at(i), transfers.times.at(i - 1), 10e-3 - 1e-9, 2e-9);
        follows(commands.times.at(2 * i), transfers.times.at(i), spaceWire(21), 10e-6);
        follows(replies.times.at(2 * i), commands.times.at(2 * i), spaceWire(8), 10e-6);
        follows(commands.times.at((2 * i) + 1), replies.times.at(2 * i), spaceWire(16), 10e-6);
        follows(replies.times.at((2 * i) + 1), commands.times.at((2 * i) + 1), spaceWire(17), 10e-6);
        follows(characters.times.at(18 * i), replies.times.at((2 * i) + 1), 9.5 / 115'200, 15e-6);
        follows(characters.times.at((18 * i) + 17), characters.times.at(18 * i), (170 * uartBit) - 1e-8, 2e-8);
    }
}

TEST_CASE("saved in mid-packet, two computers resume in a new process to the unbroken run's hash") {
    Rig rig(openModel(runtime(), twoComputers()));
    rig.start();
    const Moments commands(rig, "archive/spwDma:received");
    rig.run();
    const Time midPacket = Time() + fromSeconds(commands.times.at(4) - 10e-6);  // of 21.4 us on the cable

    const Scratch scratch;
    const std::string run = "vtb run '" + twoComputers() + "' ";
    shell(scratch, run + "--save half --until '" + toString(midPacket) + "'");
    const Outcome rest = shell(scratch, run + "--resume half");
    CHECK(rest.status == 0);
    CHECK_CONTAINS(rest.err, fmt::format("hash {:016x}", rig.hash()));
    CHECK(countOf(rest.err, " hPa") == 7);  // so it has not run again from the start
}

TEST_CASE("the firmware's RMAP agrees with that of the spacewire plugin") {
    const std::string firmware = buildFolder() + "/share/vtb/firmware/";
    Rig rig(modelOf(fmt::format(
        R"(<qemu.Obc name="obc" firmware="{}collector.elf"/>
           <spacewire.RmapTarget name="memory" logicalAddress="0x41" key="0x20" size="256"/>
           <Connector from="obc:spw" to="memory:spw"/>
           <serial.I2cBus name="bus"/><serial.I2cDevice name="sensor" address="0x48" initial="19 80"/>
           <Connector from="sensor:i2c" to="bus:nodes"/><Connector from="obc:i2c0" to="bus:nodes"/>
           <scenario.Action at="15 ms" disconnect="obc:i2c0" to="bus:nodes"/>)",
        firmware)));
    rig.until(15_ms);
    CHECK(rig.text("obc/uart0:line") == "1: 0 hPa, 25 C");
    rig.until(25_ms);
    CHECK(rig.text("obc/uart0:line") == "no thermometer");
}

TEST_CASE("a UART keeps the baud rate that the firmware has set, and another rate garbles it") {
    for (const std::string& board : boards) {
        Rig rig({board, "p"});
        rig.start();
        const Moments characters(rig, "terminal:received");
        rig.run();
        REQUIRE(characters.times.size() == 12);
        const double bit = board == "zynq7000" ? 7.0 * 124 / 100e6 : 217 / 25e6;
        CHECK(std::abs(characters.times.back() - characters.times.front() - (110 * bit)) < 1e-8);

        Rig slow(Probe{board, "p"}.model(), {{"terminal:baud", "57600"}});
        slow.run();
        CHECK(slow["obc/uart0:received"] > 0);
        CHECK(slow.text("obc/uart0:line").empty());
    }
}
