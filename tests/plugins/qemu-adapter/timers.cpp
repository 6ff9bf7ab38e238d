#include "rig.hpp"

using namespace vtb;
using namespace vtb::test;

TEST_CASE("the Zynq's triple timer counter wraps, matches and counts down") {
    Rig rig({.attributes = "ttcClock='1 MHz'", .stop = "1 s"});
    rig.until(1_ms);
    qemu::Peripheral& ttc = rig.device("obc/ttc1");
    CHECK(ttc.read(0x10) == 0x21);
    ttc.write(0x0c, 0x20);  // the first runs free
    ttc.write(0x60, 0x10);
    ttc.write(0x28, 99);  // the second goes up to 99, and matches at 40
    ttc.write(0x40, 40);
    ttc.write(0x34, 500);
    ttc.write(0x4c, 500);
    ttc.write(0x64, 0x1f);
    ttc.write(0x10, 0x3a);
    ttc.write(0x08, 0x3);  // the third goes down from 9, every 4 us
    ttc.write(0x2c, 9);
    ttc.write(0x14, 0x36);
    rig.wait({39'999});
    CHECK(rig["obc/ttc1:interrupts"] == 0);
    CHECK(ttc.read(0x20) == 0);
    rig.wait({1});
    CHECK(rig["obc/ttc1:interrupts"] == 2);
    CHECK(ttc.read(0x58) == 4);
    CHECK(ttc.read(0x58) == 0);
    CHECK(ttc.read(0x20) == 9);
    CHECK(ttc.read(0x5c) == 0);  // it has wrapped, but that is not enabled
    rig.until(1_ms + 100_us);
    CHECK(rig["obc/ttc1:interrupts"] == 2);
    CHECK(ttc.read(0x58) == 1);
    rig.until(1_ms + 65'535_us);
    CHECK(ttc.read(0x54) == 0);
    rig.wait(8_us);
    CHECK(ttc.read(0x54) == 0x10);
    CHECK(ttc.read(0x18) == 7);
    CHECK(ttc.read(0x1c) == 43);
    ttc.write(0x0c, 0x21);
    rig.wait(1_ms);
    CHECK(ttc.read(0x18) == 7);
    rig.post(Command::call("obc:reset"));
    rig.wait(1_ms);
    CHECK(ttc.read(0x10) == 0x21);
    CHECK(rig["obc/ttc1:interrupts"] == 0);
}

TEST_CASE("firmware takes its tick from a triple timer counter, also through snapshots") {
    const Probe probe{.command = "T", .children = "<qemu.Variable name='ticks' period='10 us'/>"};
    Rig rig(probe);
    rig.until(5_ms);
    const double before = rig["obc/ticks:value"];
    rig.wait(7200_us);  // a hundred times 4000 steps of 18 ns
    CHECK(rig["obc/ticks:value"] - before == 100);
    checkTimeTravel(probe.model(), {Duration{3'333'331}, 7_ms});
}

TEST_CASE("a timer of QEMU's that fires for ever is a crash, and the run goes on") {
    Rig rig({.command = "F"});
    rig.run();
    CHECK(rig["obc:crashed"] == 1);
    CHECK_CONTAINS(rig.log, "a timer fires again and again");
}
