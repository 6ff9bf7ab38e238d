// Each cost is the wall time for a simulated second.
#include "bench.hpp"

#include <vtb/child_process.hpp>
#include <vtb/files.hpp>
#include <vtb/simulation.hpp>

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>

namespace bench {
namespace {

constexpr int ticksInWindow = 1000;
constexpr int guestWindows = 5;
constexpr std::size_t tickAddress = 0x80'0000;

std::string busyFirmware() {
    return vtb::installationFolder() + "/bench/busy.elf";
}

/// Runs windows of a second. The result is the guest's own count of ticks, read shortly after the last.
Measurement inLockStep(const std::string& firmware, vtb::Duration quantum, const std::string& counter,
                       int secondsInWindow) {
    vtb::Runtime runtime;
    vtb::Simulation simulation(runtime);
    vtb::Database& database = simulation.database();
    const vtb::Duration window{secondsInWindow * std::int64_t{1'000'000'000}};
    const vtb::Duration end = (window * (guestWindows + 1)) + vtb::Duration{900'000};
    vtb::Node& computer =
        database.create(database.root(), "qemu.Obc", "obc",
                        {{"firmware", firmware}, {"quantum", quantum}, {"memory", 16}, {"console", 2}});
    vtb::Node& ticks =
        database.create(computer, "qemu.Variable", "ticks", {{"symbol", counter}, {"type", 3}, {"period", end}});
    const Measurement best = bestWindow(
        [&](int i) {
            simulation.runUntil(vtb::Time() + (window * i));
            return i * secondsInWindow;
        },
        guestWindows);
    simulation.runUntil(vtb::Time() + end);
    return {best.cost / 1e6, ticks.get("value").as<double>()};
}

/// The same QEMU, board and instruction counting, with nothing loaded into it. It is watched through its RAM.
Measurement runningFree() {
    constexpr std::size_t size = 16 << 20;
    const int file = memfd_create("ram", MFD_CLOEXEC);
    void* const ram =
        ftruncate(file, size) == 0 ? mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
    if (ram == MAP_FAILED) throw vtb::Error("memory cannot be shared with QEMU");
    const std::atomic_ref ticks(static_cast<std::uint32_t*>(ram)[tickAddress / 4]);
    const vtb::ChildProcess qemu(
        {.command = {"qemu-system-arm", "-nodefaults", "-machine", "xilinx-zynq-a9,memory-backend=ram", "-m", "16M",
                     "-object", "memory-backend-file,id=ram,size=16M,share=on,mem-path=/proc/self/fd/3", "-accel",
                     "tcg", "-icount", "shift=2,sleep=off", "-nic", "none", "-display", "none", "-kernel",
                     busyFirmware()},
         .descriptors = {file}});
    const Measurement best = bestWindow(
        [&](int i) {
            while (ticks.load() < static_cast<std::uint32_t>(i * ticksInWindow)) {
                if (qemu.waitFor(std::chrono::milliseconds(2))) throw vtb::Error("QEMU has ended: " + qemu.output());
            }
            return ticks.load();
        },
        guestWindows);
    return {best.cost * ticksInWindow / 1e6, (guestWindows + 1) * ticksInWindow};
}

Case busyCase(const std::string& name, vtb::Duration quantum, double factor) {
    return {name,
            "ms",
            [=] { return inLockStep(busyFirmware(), quantum, std::to_string(tickAddress), 1); },
            {{"free", runningFree}},
            fmt::format("{}x free", factor),
            [=](const auto& peers) { return factor * peers[0]; }};
}

std::vector<Case> qemuCases() {
    constexpr int idleWindow = 20;
    const auto idle = [] {
        return inLockStep(vtb::findFile("firmware/blink-zynq7000.elf", ""), {100'000}, "ticks", idleWindow);
    };
    const auto realTime = [] { return Measurement{1000, (guestWindows + 1) * idleWindow * 100}; };
    return {busyCase("qemu/1ms", {1'000'000}, 1.1),
            busyCase("qemu/100us", {100'000}, 1.5),
            {"qemu/idle", "ms", idle, {{"realtime", realTime}}, "50x faster", [](const auto& peers) {
                 return peers[0] / 50;
             }}};
}

const CaseList qemuList(&qemuCases);

}  // namespace
}  // namespace bench
