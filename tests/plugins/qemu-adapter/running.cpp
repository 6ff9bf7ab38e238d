#include "rig.hpp"

#include <vtb/child_process.hpp>

#include <set>

using namespace vtb;
using namespace vtb::test;

TEST_CASE("the examples pass their checks, and fail them when they are broken") {
    const Scratch scratch;
    const auto run = [&](const std::string& model, const std::string& options) {
        return shell(scratch, fmt::format("vtb run '{}/models/{}.xml' {}", sourceFolder(), model, options));
    };
    const Outcome blink = run("blink", "");
    CHECK(blink.status == 0);
    CHECK_CONTAINS(blink.err, "press 1 at 123 ms");
    CHECK(run("blink", "--set obc:board=zynq7000 --set obc:firmware=firmware/blink-zynq7000.elf").status == 0);
    CHECK(run("blink", "--set obc:powered=false").status == 1);
    CHECK(run("two-computers", "").status == 0);
    const Outcome cut = run("two-computers", "--set cable:connected=false");
    CHECK(cut.status == 1);
    CHECK_CONTAINS(cut.err, "no archive");
}

TEST_CASE("with one computer, neither the quantum nor a pause changes the run") {
    for (const std::string& board : boards) {
        std::set<std::uint64_t> hashes;
        for (const std::string quantum : {"7 us", "100 us", "1 ms", "1 s"}) {
            Rig rig({board, "w", "quantum='" + quantum + "'", progress, disturbances});
            while (quantum == "100 us" && rig.now() < Time() + 19_ms) rig.wait(13'337_ns);
            rig.run();
            hashes.insert(rig.hash());
            CHECK(rig["obc:maxLateness"] == 0);
            CHECK(rig["terminal:received"] > 8);
        }
        CHECK_MESSAGE(hashes.size() == 1, board);
    }
}

TEST_CASE("a command reaches one computer at its very time") {
    std::set<std::uint64_t> hashes;
    for (const std::string quantum : {"10 us", "5 ms"}) {
        Rig rig({"zynq7000", "w", "quantum='" + quantum + "'", progress});
        rig.until(2'345'678_ns);
        rig.post(Command::set("obc:gpio3.in", true));
        rig.run();
        hashes.insert(rig.hash());
    }
    CHECK(hashes.size() == 1);
    Rig later({"zynq7000", "w", "", progress});
    later.until(2'345'778_ns);
    later.post(Command::set("obc:gpio3.in", true));
    later.run();
    CHECK(!hashes.contains(later.hash()));
}

TEST_CASE("twenty runs, half of them under load, give one hash") {
    const std::string other = fmt::format(
        R"(<qemu.Obc name="other" board="mps2-an385" firmware="{}" quantum="100 us" pins="3">{}</qemu.Obc>
           <serial.Uart name="second"/><Connector from="second:uart" to="other:uart0"/>
           <scenario.Action at="1 ms" call="second:write" value="w"/>
           <Connector from="obc:gpio7.out" to="other:gpio3.in"/>)",
        probeFor("mps2-an385"), progress);
    std::set<std::uint64_t> hashes;
    std::vector<std::unique_ptr<ChildProcess>> load;
    for (int i = 0; i < 20; ++i) {
        for (int hog = 0; i == 10 && hog < 2; ++hog)
            load.push_back(std::make_unique<ChildProcess>(ChildProcess::Options{{"sh", "-c", "while :; do :; done"}}));
        Rig rig({"zynq7000", "w", "quantum='100 us'", progress, disturbances + other, "10 ms"});
        rig.run();
        hashes.insert(rig.hash());
        CHECK(rig["other/result:value"] != 0);
    }
    CHECK(hashes.size() == 1);
}

TEST_CASE("after ten seconds the guest's timer agrees with the simulation to one tick") {
    for (const std::string& board : boards) {
        // The edge wakes the guest, whose handler reads the timer. That takes as long early in the run as late.
        Rig rig({board, "tg", "", R"(<qemu.Variable name="ticks"/><qemu.Variable name="stamp"/>)",
                 R"(<scenario.Action at="5 ms" set="obc:gpio3.in" value="true"/>
                    <scenario.Action at="6 ms" set="obc:gpio3.in" value="false"/>
                    <scenario.Action at="10.005 s" set="obc:gpio3.in" value="true"/>)",
                 "11 s"});
        rig.until(7_ms);
        const double first = rig["obc/stamp:value"];
        CHECK(std::abs(first - 5e6) < 2000);
        rig.until(10_s + 7_ms);
        CHECK(std::abs(rig["obc/stamp:value"] - first - 10e9) <= (board == "zynq7000" ? 10 : 40));
        CHECK(rig["obc/ticks:value"] == 1000 + 2);
    }
}

TEST_CASE("the clock sets how many instructions run in a second") {
    const auto workAt = [](const std::string& clock, const std::string& warning) {
        Rig rig({"zynq7000", "b", "clock='" + clock + "'", progress});
        rig.until(10_ms);
        const double before = rig["obc/work:value"];
        rig.until(20_ms);
        CHECK(rig.log.empty() == warning.empty());
        CHECK_CONTAINS(rig.log, warning);
        return rig["obc/work:value"] - before;
    };
    // Its loop is a load, an addition, a store and a branch.
    CHECK(workAt("125 MHz", "") == 125e6 * 0.01 / 4);
    CHECK(workAt("600 MHz", "runs at 500 MHz") == 500e6 * 0.01 / 4);
}

TEST_CASE("with several computers an input is at most a quantum late, and only for a busy one") {
    const std::string other = fmt::format(R"(<qemu.Obc name="other" firmware="{}"/>
        <scenario.Action at="5.03 ms" set="obc:gpio3.in" value="true"/>)",
                                          probeFor("zynq7000"));
    for (const std::string command : {"G", "g"}) {
        Rig rig({"zynq7000", command, "quantum='100 us'", R"(<qemu.Variable name="stamp"/>)", other});
        rig.run();
        const double lateness = command == "G" ? 70e-6 : 0;
        CHECK(rig["obc:maxLateness"] == doctest::Approx(lateness).scale(1e-9));
        CHECK(std::abs((rig["obc/stamp:value"] / 1e9) - 5.03e-3 - lateness) < 1e-6);
    }
}

TEST_CASE("a sleeping guest is left alone, however fine the quantum") {
    const std::string other =
        fmt::format(R"(<qemu.Obc name="other" firmware="{}" quantum="10 us"/>)", probeFor("zynq7000"));
    Rig rig({"zynq7000", "t", "quantum='10 us'", R"(<qemu.Variable name="ticks" period="1 s"/>)", other, "1 s"});
    rig.until(5_ms);
    const std::uint64_t before = rig.scheduler().eventCount();
    const double busyBefore = rig["obc:busy"];
    rig.run();
    CHECK(rig["obc/ticks:value"] == 99);
    CHECK(rig.scheduler().eventCount() - before <= 3 * 100);  // of 200,000 quanta
    CHECK(rig["obc:busy"] - busyBefore > 0);
    CHECK(rig["obc:busy"] - busyBefore < 100 * 1e-6);
}

TEST_CASE("variables are read by symbol, offset and address") {
    for (const std::string& board : boards) {
        Rig rig({board, "", "",
                 fmt::format(R"(<qemu.Variable name="flippable"/><qemu.Variable name="negative" type="int16"/>
                    <qemu.Variable name="raw" symbol="negative"/><qemu.Variable name="fraction" type="float" unit="m"/>
                    <qemu.Variable name="second" symbol="table+8" type="double"/>
                    <qemu.Variable name="kept" symbol="{}" type="uint8"/>)",
                             board == "zynq7000" ? "0xfffc0000" : "0x21000000")});
        rig.run();
        CHECK(rig["obc/flippable:value"] == 0x100);
        CHECK(rig["obc/negative:value"] == -1234);
        CHECK(rig["obc/raw:value"] == 65'536 - 1234);
        CHECK(rig["obc/fraction:value"] == 0.375);
        CHECK(rig["obc/second:value"] == -2.25);
        CHECK(rig["obc/kept:value"] == 1);
    }
}

TEST_CASE("the console appears in the log with its time, and control characters are spelt out") {
    for (const std::string& board : boards) {
        Rig rig({board, "p", "console='all'"});
        rig.run();
        // One character in and seven out take 0.69 ms.
        CHECK_CONTAINS(rig.log, "obc/uart0 at 0.001");
        CHECK_CONTAINS(rig.log, ": hello\n");
        CHECK_CONTAINS(rig.log, ": \\x1b[2J\n");
        Rig connected({board, "p"});
        connected.run();
        CHECK(connected.log.empty());
    }
}

TEST_CASE("a register that is not modelled is reported once, with its address") {
    for (const std::string& board : boards) {
        Rig rig({board, "mm", "", progress});
        rig.run();
        CHECK(countOf(rig.log, "reads a register at 0x50100000") == 1);
        CHECK(countOf(rig.log, "writes a register at 0x50100008") == 1);
        CHECK(countOf(rig.log, board == "zynq7000" ? "'uart0' has no register at 0xe0000800" : "at 0x40004800") == 1);
        CHECK(countOf(rig.log, "\n") == 3);
        CHECK(rig["obc/result:value"] == 7);
    }
}

TEST_CASE("a plugin's peripheral is read, written and interrupts on time") {
    Doubler::addToRuntime();
    for (const std::string& board : boards) {
        const Probe probe{board, "d", "",
                          fmt::format(R"(<test.Doubler name="doubler" address="0x50000000" irq="{}"/>{}
                                         <qemu.Variable name="stamp"/>)",
                                      board == "zynq7000" ? 62 : 30, progress)};
        Rig rig(probe);
        rig.run();
        CHECK(rig["obc/result:value"] == 42);
        const Time done = rig.database().property("obc/doubler:doneAt").get().as<Time>();
        CHECK(std::abs(rig["obc/stamp:value"] - static_cast<double>(done.ns)) < 1000);
        checkTimeTravel(probe.model(), {done - Time() - 1_us, done - Time()});
    }
}
