#include "rig.hpp"

using namespace vtb;
using namespace vtb::test;

namespace {

const std::string counters = R"(<qemu.Variable name="boots"/><qemu.Variable name="ticks"/>)" + progress;

std::string action(const std::string& time, const std::string& deed) {
    return fmt::format(R"(<scenario.Action at="{}" {}/>)", time, deed);
}

}  // namespace

TEST_CASE("a reset restarts the firmware and its peripherals, and keeps other RAM") {
    for (const std::string& board : boards) {
        const Probe probe{board, "w", "", counters,
                          action("5.0001 ms", "call='obc:reset'") + action("10 ms", "call='terminal:write' value='r'") +
                              action("12 ms", "call='terminal:write' value='?'")};
        Rig rig(probe);
        rig.until(5_ms);
        CHECK(rig["obc/ticks:value"] > 10);
        rig.until(9_ms);
        CHECK(rig["obc/boots:value"] == 2);
        CHECK(rig["obc/ticks:value"] == 0);
        CHECK(rig["obc:gpio7.out"] == 0);
        rig.run();
        CHECK(rig["obc/boots:value"] == 3);  // the firmware has reset itself
        CHECK(rig["obc:resets"] == 2);
        CHECK(rig["terminal:byte"] == '?');
        checkTimeTravel(probe.model(), {4_ms, 5'000'100_ns, 10'090_us});
    }
}

TEST_CASE("without power a computer stands still, and it comes back with its RAM lost") {
    for (const std::string& board : boards) {
        const Probe probe{board, "w", "", counters,
                          action("3 ms", "call='obc:reset'") + action("4 ms", "call='terminal:write' value='w'") +
                              action("8 ms", "set='obc:powered' value='false'") + action("9 ms", "call='obc:reset'") +
                              action("14 ms", "set='obc:powered' value='true'") +
                              action("15 ms", "call='terminal:write' value='a'")};
        Rig rig(probe);
        rig.until(7_ms);
        CHECK(rig["obc/boots:value"] == 2);
        rig.until(9_ms);
        const double sent = rig["obc/uart0:sent"];
        rig.until(13_ms);
        CHECK(rig["obc:running"] == 0);
        CHECK(rig["obc/uart0:sent"] == sent);
        CHECK(rig["obc/work:value"] == 0);
        rig.run();
        CHECK(rig["obc:running"] == 1);
        CHECK(rig["obc/boots:value"] == 1);
        CHECK(rig["obc/result:value"] == 1);
        checkTimeTravel(probe.model(), {8_ms, 10_ms, 16_ms});
    }
}

TEST_CASE("a watchdog resets a guest that sleeps") {
    Rig rig({"mps2-an385", "W", "", counters});
    rig.until(3080_us);  // the command has come at 1.083 ms
    CHECK(rig["obc:resets"] == 0);
    rig.until(3090_us);
    CHECK(rig["obc:resets"] == 1);
    rig.run();
    CHECK(rig["obc/boots:value"] == 2);
}

TEST_CASE("a computer can start without power") {
    Rig rig({"zynq7000", "", "powered='false'", counters, action("10 ms", "set='obc:powered' value='true'")});
    rig.until(9_ms);
    CHECK(rig["obc/boots:value"] == 0);
    rig.run();
    CHECK(rig["obc/boots:value"] == 1);
}

TEST_CASE("a bit flips in data, and in code that has run before") {
    for (const std::string& board : boards) {
        Rig rig({board, "a", "", counters + R"(<qemu.Variable name="flippable"/>)",
                 action("10 ms", "call='obc:flipBit' value='flippable 8'") +
                     action("10 ms", "call='obc:flipBit' value='flippable+2 1'") +
                     action("10 ms", "call='obc:flipBit' value='answer 2'")});
        rig.until(9_ms);
        CHECK(rig["obc/result:value"] == 1);
        rig.run();
        CHECK(rig["obc/flippable:value"] == 0x2'0000);
        CHECK(rig["obc/result:value"] == 5);  // from "movs r0, #1"
        Node& obc = rig.device<Node>("obc");
        CHECK_ERROR(obc.call("flipBit", "flippable"), "needs a place and a bit");
        CHECK_ERROR(obc.call("flipBit", "flippable 32"), "only the bits 0 to 31");
        CHECK_ERROR(obc.call("flipBit", "0x50000000 0"), "no RAM at 0x50000000");
    }
}

TEST_CASE("firmware that spins does not stall the run") {
    for (const std::string& board : boards) {
        Rig rig({board, "s", "", counters});
        rig.run();
        CHECK(rig.now() == Time() + 20_ms);
        CHECK(rig["obc/work:value"] > 100'000);
        CHECK(rig["obc:busy"] >= 19e-3 - 1.1e-3);  // from the command's arrival to the last quantum
    }
}

TEST_CASE("firmware that crashes is reported, the run goes on, and a reset revives it") {
    const std::vector<Texts> crashes{{"zynq7000", "z", "runs into 0x00300000"},
                                     {"zynq7000", "n", "runs into 0x30000000"},
                                     {"zynq7000", "x", "one exception after another"},
                                     {"mps2-an385", "z", "runs into 0x00300000"},
                                     {"mps2-an385", "x", "Lockup"}};
    for (const Texts& crash : crashes) {
        INFO(crash);
        const Probe probe{crash[0], crash[1], "", counters,
                          action("10 ms", "call='obc:reset'") + action("12 ms", "call='terminal:write' value='?'")};
        Rig rig(probe);
        rig.until(9_ms);
        CHECK(rig["obc:crashed"] == 1);
        CHECK_CONTAINS(rig.log, "obc at 0.001");
        CHECK_CONTAINS(rig.log, crash[2]);
        const auto copy = resumed(rig, probe.model());
        copy->run();
        rig.run();
        CHECK(rig["obc:running"] == 1);
        CHECK(rig["obc/boots:value"] == 2);
        CHECK(rig["terminal:byte"] == '?');
        CHECK(copy->hash() == rig.hash());
    }
}
