// The test takes the firmware's place, and works the registers as the boards' manuals describe them.
#include "rig.hpp"

using namespace vtb;
using namespace vtb::test;
using qemu::Peripheral;

namespace {

using Words = std::vector<std::uint32_t>;

void writeAll(Peripheral& device, std::initializer_list<std::pair<std::uint32_t, std::uint32_t>> writes) {
    for (const auto& [offset, value] : writes) device.write(offset, value);
}

Words readAll(Peripheral& device, const Words& offsets) {
    Words values;
    for (const std::uint32_t offset : offsets) values.push_back(device.read(offset));
    return values;
}

void queueFrame(Peripheral& can, std::uint32_t fifo, const Words& words) {
    for (std::uint32_t i = 0; i < 4; ++i) can.write(fifo + (4 * i), words[i]);
}

/// Without the time stamp.
Words takeFrame(Peripheral& can) {
    Words words = readAll(can, {0x50, 0x54, 0x58, 0x5c});
    words[1] &= 0xffff'0000;
    return words;
}

/// 24 MHz over 4 times 12 quanta is 500 kbit/s.
void openCan(Peripheral& can, std::uint32_t mode = 0) {
    writeAll(can, {{0x00, 1}, {0x08, 3}, {0x0c, 0x27}, {0x04, mode}, {0x00, 2}});
}

const std::string canBus = R"(<can.Bus name="bus" bitrate="500 kbit/s"/>
    <Connector from="obc:can0" to="bus:nodes"/><Connector from="obc:can1" to="bus:nodes"/>)";

}  // namespace

TEST_CASE("the Zynq's UART fills its FIFO, triggers, overflows, times out and loops back") {
    Rig rig({.beside = R"(<serial.Uart name="far"/><Connector from="far:uart" to="obc:uart1"/>)", .stop = "1 s"});
    rig.until(1_ms);
    Peripheral& uart = rig.device("obc/uart1");
    writeAll(uart, {{0x20, 8}, {0x1c, 10}, {0x14, ~0U}, {0x08, 0x121}});
    rig.device<Node>("far").call("write", "1234567");
    rig.wait(700_us);
    CHECK(rig["obc/uart1:interrupts"] == 0);
    rig.wait(300_us);  // 43 bits after the last character
    CHECK((uart.read(0x14) & 0x121) == 0x100);
    CHECK(rig["obc/uart1:interrupts"] == 1);
    rig.device<Node>("far").call("write", std::string(60, 'x'));
    rig.wait(6_ms);
    CHECK((uart.read(0x14) & 0x25) == 0x25);
    CHECK(rig["obc/uart1:overruns"] == 3);
    CHECK(readAll(uart, {0x30, 0x30}) == Words{'1', '2'});

    writeAll(uart, {{0x00, 0x15}, {0x04, 0x200 | 0x80 | 0x4}, {0x30, 0xc1}});  // looped back, with 7E2
    rig.wait(1_ms);
    CHECK(uart.read(0x30) == 0x41);
    CHECK((uart.read(0x2c) & 0xa) == 0xa);
    CHECK(rig["far:received"] == 0);
}

TEST_CASE("the MPS2's UART overruns both ways, and its console shows what the wire has lost") {
    Rig rig({.board = "mps2-an385",
             .attributes = "console='all'",
             .beside = R"(<serial.Uart name="far"/><Connector from="far:uart" to="obc:uart3"/>)"});
    rig.until(1_ms);
    Peripheral& uart = rig.device("obc/uart3");
    writeAll(uart, {{0x10, 217}, {0x08, 3}, {0x00, 'a'}, {0x00, 'b'}, {0x00, 'c'}, {0x00, '\n'}});
    CHECK(uart.read(0x04) == 0x5);
    rig.device<Node>("far").call("write", "xy");
    rig.wait(1_ms);
    CHECK(rig.text("far:line") == "a");
    CHECK_CONTAINS(rig.log, ": abc\n");
    CHECK(countOf(rig.log, "never reach the wire") == 1);
    CHECK(readAll(uart, {0x04, 0x00, 0x04}) == Words{0xe, 'y', 0xc});
}

TEST_CASE("GPIO pins drive only as outputs, and interrupt on levels and edges") {
    Rig zynq({.children = R"(<qemu.ZynqGpio name="more" address="0x50000000" pins="33 117"/>)"});
    zynq.until(1_ms);
    Peripheral& gpio = zynq.device("obc/more");
    writeAll(gpio, {{0x1c, 0x7fff'8000}, {0x2c4, 1U << 31}});
    CHECK(zynq["obc/more:out117"] == 0);
    gpio.write(0x2c8, 1U << 31);
    CHECK(zynq["obc/more:out117"] == 1);
    writeAll(gpio, {{0x25c, ~2U}, {0x260, 2}, {0x258, ~0U}, {0x250, 2}});  // while pin 33 is high
    zynq.device<Node>("obc/more").set("in33", true);
    zynq.wait(1_us);
    gpio.write(0x258, 2);
    CHECK(readAll(gpio, {0x64, 0x258, 0x24c}) == Words{2, 2, ~2U});
    CHECK(zynq["obc/more:interrupts"] == 1);

    Rig mps2({.board = "mps2-an385"});
    mps2.until(1_ms);
    Peripheral& port = mps2.device("obc/gpio");
    writeAll(port, {{0x28, 8}, {0x20, 8}});  // as pin 3 falls
    for (const bool level : {true, false}) {
        CHECK(port.read(0x38) == 0);
        mps2.device<Node>("obc/gpio").set("in3", level);
        mps2.wait(1_us);
        CHECK(port.read(0x400 + (8 * 4)) == (level ? 8 : 0));
    }
    CHECK(port.read(0x38) == 8);
}

TEST_CASE("the CAN controller lays out frames as Xilinx's does") {
    Rig rig({.beside = canBus + R"(<can.Source name="long" frame="18FEF100#0102030405" start="2 ms" count="1"/>
        <can.Source name="asking" frame="123#R4" start="3 ms" count="1"/>
        <Connector from="long:can" to="bus:nodes"/><Connector from="asking:can" to="bus:nodes"/>)"});
    rig.until(1_ms);
    Peripheral& can = rig.device("obc/can0");
    CHECK(readAll(can, {0x18, 0x1c, 0x2c}) == Words{0x1, 0x6000, 0x3f3f});
    openCan(can);
    rig.until(4_ms);
    CHECK(can.read(0x18) == 0x98);
    CHECK(takeFrame(can) == Words{0xc7fd'e200, 0x5000'0000, 0x0102'0304, 0x0500'0000});
    CHECK(takeFrame(can) == Words{0x2470'0000, 0x4000'0000, 0, 0});
    can.write(0x24, ~0U);
    CHECK((can.read(0x1c) & 0xa0) == 0);
    can.read(0x50);
    CHECK((can.read(0x1c) & 0xa0) == 0x20);
}

TEST_CASE("the CAN controller sends on time, by priority and through filters") {
    Rig rig({.beside = canBus, .stop = "1 s"});
    rig.until(1_ms);
    Peripheral& sender = rig.device("obc/can0");
    Peripheral& receiver = rig.device("obc/can1");
    openCan(sender);
    openCan(receiver);
    writeAll(receiver, {{0x64, 0xfe00'0000}, {0x68, 0x120U << 21}, {0x60, 1}});
    rig.until(2_ms);
    // 123#DEADBEEF takes 81 bits by can-utils, of which 3 are the intermission.
    queueFrame(sender, 0x30, {0x123U << 21, 4U << 28, 0xdead'beef, 0});
    queueFrame(sender, 0x30, {0x124U << 21, 0, 0, 0});
    queueFrame(sender, 0x30, {0x224U << 21, 0, 0, 0});
    queueFrame(sender, 0x40, {0x12fU << 21, 0, 0, 0});
    rig.until(2_ms + (2_us * 78) - 1_ns);
    CHECK((sender.read(0x1c) & 2) == 0);
    rig.wait(1_ns);
    CHECK((sender.read(0x1c) & 2) == 2);
    rig.wait(1_ms);
    CHECK(rig["obc/can0:sent"] == 4);
    CHECK(rig["obc/can1:received"] == 3);
    CHECK(takeFrame(receiver) == Words{0x123U << 21, 4U << 28, 0xdead'beef, 0});
    CHECK(takeFrame(receiver)[0] == 0x12fU << 21);
    CHECK(takeFrame(receiver)[0] == 0x124U << 21);

    for (int i = 0; i < 66; ++i) {
        queueFrame(sender, 0x30, {0x120U << 21, 0, 0, 0});
        rig.wait(150_us);
    }
    CHECK(rig["obc/can1:overruns"] == 2);
    CHECK((receiver.read(0x1c) & 0x1040) == 0x1040);
}

TEST_CASE("a CAN controller that nobody acknowledges turns error-passive, and one in loopback needs nobody") {
    Rig rig({.beside = canBus});
    rig.until(1_ms);
    Peripheral& can = rig.device("obc/can0");
    openCan(can);
    queueFrame(can, 0x30, {1U << 21, 0, 0, 0});
    rig.wait(5_ms);
    CHECK(readAll(can, {0x10, 0x14}) == Words{128, 0x10});
    CHECK((can.read(0x18) & 0x180) == 0x180);
    openCan(can, 2);
    queueFrame(can, 0x30, {0xc7fd'e200, 8U << 28, 1, 2});
    rig.wait(1_ms);
    CHECK(can.read(0x10) == 0);
    CHECK(takeFrame(can) == Words{0xc7fd'e200, 8U << 28, 1, 2});
}

TEST_CASE("the I2C master writes, reads beyond its FIFO, and reports a missing acknowledge") {
    // On an MPS2, where it is an addition to the board.
    Rig rig({.board = "mps2-an385",
             .children = R"(<qemu.ZynqI2c name="i2c" address="0x50000000" clock="22 MHz"/>)",
             .beside = R"(<serial.I2cBus name="bus"/><serial.I2cDevice name="memory" address="0x50" size="64"/>
                <Connector from="obc/i2c:i2c" to="bus:nodes"/><Connector from="memory:i2c" to="bus:nodes"/>)"});
    rig.until(1_ms);
    Peripheral& i2c = rig.device("obc/i2c");
    constexpr std::uint32_t at100kHz = (9 << 8) | 0x4e;
    writeAll(i2c, {{0x00, at100kHz}, {0x0c, 17}, {0x0c, 0xab}, {0x08, 0x50}});
    rig.wait((10_us * 29) - 1_ns);  // a start, three bytes and a stop
    CHECK(readAll(i2c, {0x04, 0x10}) == Words{0x100, 0});
    rig.wait(1_ns);
    CHECK(readAll(i2c, {0x04, 0x10}) == Words{0, 1});

    writeAll(i2c, {{0x00, at100kHz | 0x10}, {0x0c, 0}, {0x08, 0x50}});
    rig.wait(1_ms);
    writeAll(i2c, {{0x10, ~0U}, {0x00, at100kHz | 0x11}, {0x14, 18}, {0x08, 0x50}});
    rig.wait(3_ms);
    CHECK(readAll(i2c, {0x04, 0x10, 0x14}) == Words{0x120, 2, 2});
    CHECK(readAll(i2c, Words(16, 0x0c)) == Words(16, 0));
    i2c.write(0x00, (at100kHz & ~0x40U) | 1);
    rig.wait(1_ms);
    CHECK(readAll(i2c, {0x0c, 0x0c, 0x04, 0x10}) == Words{0, 0xab, 0, 3});
    CHECK(rig["bus:transfers"] == 2);

    writeAll(i2c, {{0x10, ~0U}, {0x00, at100kHz}, {0x0c, 0}, {0x08, 0x51}});
    rig.wait(1_ms);
    CHECK(i2c.read(0x10) == 4);
    writeAll(i2c, {{0x00, at100kHz | 0x10}, {0x08, 0x50}});
    rig.wait(30_us);
    rig.device<Node>("obc").call("reset");
    rig.wait(1_ms);
    CHECK(rig["bus:transfers"] == 4);  // a reset lets go of the bus
}

namespace {

/// The SpaceWire interface is wired to a node that sends 100 bytes at 2 ms. A Doubler lends its access to RAM.
struct DmaRig : Rig {
    DmaRig()
        : Rig((Doubler::addToRuntime(),
               Probe{.children = R"(<test.Doubler name="memory" address="0x50000000"/>)",
                     .beside = R"(<spacewire.Source name="far" start="2 ms" count="3" address="fe" size="99"/>
                                  <Connector from="obc:spw" to="far:spw"/>)"})) {
        until(1_ms);
        writeAll(dma(), {{0x10, sending}, {0x14, 8}, {0x20, receiving}, {0x24, 8}, {0x00, 1}});
        wait(100_us);
    }

    Peripheral& dma() { return device("obc/spwDma"); }
    void put(std::uint32_t address, const Words& words) {
        REQUIRE(device<Doubler>("obc/memory")
                    .writeMemory(address, {reinterpret_cast<const std::uint8_t*>(words.data()), 4 * words.size()}));
    }
    Words get(std::uint32_t address, std::size_t count) {
        Words words(count);
        REQUIRE(device<Doubler>("obc/memory")
                    .readMemory(address, {reinterpret_cast<std::uint8_t*>(words.data()), 4 * count}));
        return words;
    }

    static constexpr std::uint32_t sending = 0x40'0000, receiving = 0x40'1000, buffer = 0x40'2000;
};

}  // namespace

TEST_CASE("the SpaceWire interface holds packets back until it has buffers, and never writes past one") {
    DmaRig rig;
    CHECK(readAll(rig.dma(), {0x04, 0x08}) == Words{1, 4});
    rig.until(5_ms);
    CHECK(rig["obc/spwDma:received"] == 0);
    rig.put(DmaRig::buffer, Words(4, 0x5555'5555));
    rig.put(DmaRig::receiving, {DmaRig::buffer, 8, 0, 0, 0xe000'0000, 200, 0, 0, DmaRig::buffer + 0x100, 200, 0, 0});
    rig.dma().write(0x2c, 3);
    rig.wait(1_ms);
    CHECK(rig.get(DmaRig::receiving, 12) ==
          Words{DmaRig::buffer, 8, 0x5, 0, 0xe000'0000, 0, 0x11, 0, DmaRig::buffer + 0x100, 100, 0x1, 0});
    CHECK((rig.get(DmaRig::buffer, 1)[0] & 0xff) == 0xfe);
    CHECK(rig.get(DmaRig::buffer + 8, 2) == Words(2, 0x5555'5555));
    CHECK(readAll(rig.dma(), {0x08, 0x28}) == Words{0x16, 3});
}

TEST_CASE("the SpaceWire interface refuses addresses, lengths and doorbells that make no sense") {
    DmaRig rig;
    const std::vector<std::pair<std::uint32_t, std::uint32_t>> buffers{
        {0xffff'fff0, 0x20}, {0x1fff'ffff, 2}, {0, 0xffff'ffff}, {0xe000'0000, 4}, {DmaRig::buffer, 10}};
    for (std::uint32_t i = 0; i < buffers.size(); ++i)
        rig.put(DmaRig::sending + (16 * i), {buffers[i].first, buffers[i].second, 0});
    rig.dma().write(0x1c, 5);
    rig.wait(100_us);
    for (std::uint32_t i = 0; i < buffers.size(); ++i)
        CHECK(rig.get(DmaRig::sending + (16 * i) + 8, 1)[0] == (i < 4 ? 0x11 : 0x1));
    CHECK(rig["obc/spwDma:sent"] == 1);
    CHECK(rig["obc/spwDma:faults"] == 4);
    writeAll(rig.dma(),
             {{0x1c, 8}, {0x14, 0}, {0x1c, 0}, {0x14, ~0U}, {0x1c, 1}, {0x14, 8}, {0x10, 0xffff'fff0}, {0x1c, 1}});
    CHECK(rig["obc/spwDma:faults"] == 8);
    CHECK(countOf(rig.log, "32 bytes at 0xfffffff0, which are too many or not all in RAM") == 1);
    CHECK(countOf(rig.log, "\n") == 1);
}

TEST_CASE("a SpaceWire link goes down with the computer's power, and time-codes reach the firmware") {
    DmaRig rig;
    rig.device<Node>("far").set("timeCodePeriod", 100_us);
    rig.wait(350_us);
    CHECK((rig.dma().read(0x08) & 8) == 8);
    CHECK(rig.dma().read(0x30) >= 3);
    CHECK(rig["far:running"] == 1);
    rig.device<Node>("obc").set("powered", false);
    rig.wait(100_us);
    CHECK(rig["far:running"] == 0);
}

TEST_CASE("a byte written to the MPS2's GPIO leaves the other byte alone") {
    Rig rig({.board = "mps2-an385", .command = "B", .children = "<qemu.Variable name='result'/>"});
    rig.run();
    CHECK(rig["obc/result:value"] == 0x180);
    CHECK(rig.text("obc/uart0:line") == "21°C");
}
