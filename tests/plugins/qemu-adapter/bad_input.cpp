#include "rig.hpp"

#include <vtb/child_process.hpp>
#include <vtb/files.hpp>

#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

using namespace vtb;
using namespace vtb::test;
using namespace std::chrono_literals;

namespace {

std::string findingsFor(const std::string& attributes, const std::string& children = "") {
    return findingsIn(modelOf(fmt::format(R"(<qemu.Obc name="obc" {}>{}</qemu.Obc>)", attributes, children)));
}

std::string findingsInside(const std::string& children) {
    return findingsFor("firmware='" + probeFor("zynq7000") + "'", children);
}

std::string script(const Scratch& scratch, const std::string& body) {
    std::string file = scratch.write("qemu", "#!/bin/sh\n" + body + "\n");
    std::filesystem::permissions(file, std::filesystem::perms::owner_all);
    return file;
}

/// Stands in for QEMU, and notes its id and arguments before it becomes the real one.
std::string tellingQemu(const Scratch& scratch) {
    return "qemu='" +
           script(scratch, fmt::format(R"(echo $$ "$@" >{}; exec qemu-system-arm "$@")", scratch.path("id"))) + "'";
}

bool isAlive(int process) {
    std::string line;
    std::getline(std::ifstream(fmt::format("/proc/{}/stat", process)), line);
    return !line.empty() && line.find(") Z") == std::string::npos;
}

}  // namespace

TEST_CASE("firmware that is missing, cut short or for another machine is refused with the cure") {
    const Scratch scratch;
    const std::string good = readFile(probeFor("zynq7000"));
    const auto findingsOf = [&](const std::string& bytes) {
        return findingsFor("firmware='" + scratch.write("flight.elf", bytes) + "'");
    };
    CHECK(findingsOf(good).empty());
    CHECK_CONTAINS(findingsFor(""), "needs 'firmware'");
    CHECK_CONTAINS(findingsFor("firmware='" + scratch.path("fligt.elf") + "'"), "did you mean 'flight.elf'");
    CHECK_CONTAINS(findingsOf(""), "is not an ELF file; give the linker's output");
    for (const std::size_t size : {std::size_t{20}, std::size_t{100}, good.size() / 2, good.size() - 1})
        CHECK_CONTAINS(findingsOf(good.substr(0, size)), "is cut short after");
    CHECK_CONTAINS(findingsOf(readFile("/bin/sh")), "not for 32-bit Arm; build it with arm-none-eabi-gcc");
    const std::string wrongBoard = findingsOf(readFile(probeFor("mps2-an385")));
    CHECK_CONTAINS(wrongBoard, "model.xml:2: ");
    CHECK_CONTAINS(wrongBoard, "obc");
    CHECK_CONTAINS(wrongBoard, "built for a Cortex-M, which zynq7000 is not; change 'board'");
    CHECK_CONTAINS(findingsFor("board='mps2-an385' firmware='" + probeFor("zynq7000") + "'"), "built for a Cortex-A");
    CHECK_CONTAINS(findingsFor("memory='1' firmware='" + probeFor("zynq7000") + "'"), "where zynq7000 has no memory");
}

TEST_CASE("an error in a computer is its own, and not that of its connectors and variables") {
    const std::string findings = findingsIn(modelOf(R"(<Connector from="terminal:uart" to="obc:uart0"/>
        <serial.Uart name="terminal"/>
        <qemu.Obc name="obc" firmware="/bin/sh"><qemu.Variable name="ticks"/></qemu.Obc>)"));
    CHECK_CONTAINS(findings, "model.xml:4: ");
    CHECK(countOf(findings, "\n") == 1);
}

TEST_CASE("wrong variables, pins and peripherals are refused") {
    Doubler::addToRuntime();
    const std::string firmware = "firmware='" + probeFor("zynq7000") + "' ";
    CHECK_CONTAINS(findingsInside(R"(<qemu.Variable name="tick5"/>)"), "no symbol 'tick5'; did you mean 'tick");
    CHECK_CONTAINS(findingsInside(R"(<qemu.Variable name="table"/>)"), "give 'type'");
    CHECK_CONTAINS(findingsInside(R"(<qemu.Variable name="ticks" type="double"/>)"),
                   "has 4 bytes, but that type takes 8");
    CHECK_CONTAINS(findingsInside(R"(<qemu.Variable symbol="ticks+4"/>)"), "lies beyond that symbol");
    CHECK_CONTAINS(findingsInside(R"(<qemu.Variable symbol="0xe0000000" type="uint8"/>)"), "not in RAM");
    CHECK_CONTAINS(findingsInside(R"(<test.Doubler address="0x1000"/>)"), "overlap RAM");
    CHECK_CONTAINS(findingsInside(R"(<test.Doubler address="0xe0000800"/>)"), "overlap those of");
    CHECK_CONTAINS(findingsInside(R"(<test.Doubler address="0x50000000" irq="5"/>)"), "from 32 to 95");
    CHECK_CONTAINS(findingsInside(R"(<Node name="uart0"/>)"), "has a 'uart0' of its own");
    CHECK_CONTAINS(findingsIn(modelOf(R"(<test.Doubler address="0x50000000"/>)")), "must stand inside a qemu.Obc");
    CHECK_CONTAINS(findingsFor(firmware + "pins='7 118'"), "'118' is no pin");
    CHECK_CONTAINS(findingsFor(firmware + "clock='1 kHz'"), "1 MHz or more");
    CHECK_CONTAINS(findingsFor(firmware + "waitForGdb='true'"), "needs a port in 'gdb'");
}

TEST_CASE("a QEMU that is absent, lacks a symbol or hangs is named with the node and the cure") {
    const Scratch scratch;
    const auto failureOf = [](const std::string& attributes) {
        return errorOf([&] { Rig({"zynq7000", "", attributes}).run(); });
    };
    const std::string absent = failureOf("qemu='no-such-qemu'");
    CHECK_CONTAINS(absent, "obc");
    CHECK_CONTAINS(absent, "no program 'no-such-qemu'; install Debian's package qemu-system-arm");

    // A program that exports none of QEMU's symbols, and fails to load the library as QEMU would.
    const std::string lacking = failureOf(fmt::format(
        "qemu='{}'", script(scratch, "LD_PRELOAD=" + buildFolder() + "/lib/vtb/qemu-bridge.so exec /bin/true")));
    CHECK_CONTAINS(lacking, "obc");
    CHECK_CONTAINS(lacking, "undefined symbol");
    CHECK_CONTAINS(lacking, "needs a QEMU that is built with plugins and modules");

    CHECK_CONTAINS(failureOf("timeout='0.2 s' qemu='" + script(scratch, "exec sleep 600") + "'"),
                   "has not answered for 0.2 s; raise 'timeout'");
}

TEST_CASE("a QEMU that is killed in mid-run fails the run by name, and rewinding starts another") {
    const Scratch scratch;
    Rig rig({"zynq7000", "w", tellingQemu(scratch), progress});
    rig.until(5_ms);
    CHECK_CONTAINS(scratch.read("id"), " -nic none ");
    kill(std::stoi(scratch.read("id")), SIGKILL);
    const std::string failure = errorOf([&] { rig.run(); });
    CHECK_CONTAINS(failure, "obc at 0.005");
    CHECK_CONTAINS(failure, "was killed by signal 9 (Killed) in mid-run; find what ended it");
    rig.rewind(Time() + 4_ms);
    rig.run();
    CHECK(rig["obc/work:value"] != 0);
    const int second = std::stoi(scratch.read("id"));
    rig.finish();
    CHECK(!isAlive(second));
}

TEST_CASE("no QEMU survives a vtb that is killed") {
    const Scratch scratch;
    const std::string model = scratch.write(
        "model.xml", Probe{"zynq7000", "pb", tellingQemu(scratch) + " console='all'", "", "", "1000 s"}.text());
    const ChildProcess vtb({.command = {buildFolder() + "/bin/vtb", "run", model}});
    while (!std::filesystem::exists(scratch.path("id")) || !scratch.read("id").ends_with('\n'))
        REQUIRE(!vtb.waitFor(20ms));
    const int qemu = std::stoi(scratch.read("id"));
    CHECK(isAlive(qemu));
    kill(vtb.id(), SIGKILL);
    for (int i = 0; i < 1000 && isAlive(qemu); ++i) std::this_thread::sleep_for(10ms);
    CHECK(!isAlive(qemu));
}

TEST_CASE("vtb doctor tries the installed QEMU, and says how to get one") {
    const Scratch scratch;
    CHECK_CONTAINS(shell(scratch, "vtb doctor").out, "lock-step and snapshots work on both boards");
    CHECK_CONTAINS(shell(scratch, "PATH=. " + buildFolder() + "/bin/vtb doctor").out,
                   "missing  qemu-system-arm    there is no program 'qemu-system-arm'; install");
}

TEST_CASE("a peripheral has 32 interrupt lines") {
    Doubler::addToRuntime();
    Rig rig({.children = R"(<test.Doubler name="d" address="0x50000000"/>)"});
    rig.until(1_ms);
    rig.device<Doubler>("obc/d").setInterrupt(true, 31);
    CHECK(rig["obc/d:interrupts"] == 0x8000'0000);
    CHECK_ERROR(rig.device<Doubler>("obc/d").setInterrupt(true, 32), "32 interrupt lines at most");
}
