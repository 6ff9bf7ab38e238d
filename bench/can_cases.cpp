#include "bench.hpp"

#include <vtb/simulation.hpp>

#include <fmt/core.h>

#include <stdexcept>

namespace bench {
namespace {

constexpr int canNodeCount = 20;
constexpr int canWindows = 5;
constexpr int canWindowMilliseconds = 2000;

/// Wall-clock microseconds for a simulated millisecond. Every node sends 8 random bytes every 2.25 ms, which is a
/// little more than the bus carries, and receives all that the others send.
Measurement saturatedCanBus() {
    using namespace vtb::literals;
    vtb::Runtime runtime;
    vtb::Simulation simulation(runtime);
    vtb::Database& database = simulation.database();
    database.create(database.root(), "can.Bus", "bus", {{"bitrate", 1e6}});
    for (int i = 0; i < canNodeCount; ++i) {
        database.create(database.root(), "can.Source", std::to_string(i),
                        {{"frame", fmt::format("{:03X}#0000000000000000", 0x100 + (0x21 * i))},
                         {"payload", 2},
                         {"start", 100_us * i},
                         {"period", 2250_us}});
        database.connect(fmt::format("{}:can", i), "bus:nodes");
    }
    Measurement measurement = bestWindow(
        [&](int window) {
            simulation.runUntil(vtb::Time() + (1_ms * canWindowMilliseconds * window));
            return canWindowMilliseconds * window;
        },
        canWindows);
    if (database.property("bus:load").get().as<double>() < 0.9999) throw std::runtime_error("the bus is not saturated");
    measurement.cost /= 1000;
    return measurement;
}

Measurement canInRealTime() {
    return {1000, canWindowMilliseconds * (canWindows + 1)};
}

std::vector<Case> canCases() {
    return {{"can",
             "us",
             saturatedCanBus,
             {{"realtime", canInRealTime}},
             "100x faster than real time",
             [](const auto& peers) { return peers[0] / 100; }}};
}

const CaseList canList(&canCases);

}  // namespace
}  // namespace bench
