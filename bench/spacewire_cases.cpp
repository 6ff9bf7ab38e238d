#include "bench.hpp"

#include <vtb/simulation.hpp>

#include <fmt/core.h>

namespace bench {
namespace {

std::string spacewireCable(const std::string& a, const std::string& b, int& count) {
    return fmt::format(R"(<spacewire.Link name="l{0}" rate="200 Mbit/s"/>)"
                       R"(<Connector from="{1}" to="l{0}:a"/><Connector from="l{0}:b" to="{2}"/>)",
                       count++, a, b);
}

vtb::Document spacewireModel(const std::string& body) {
    return vtb::Document::parse("<Model format=\"1\">" + body + "</Model>", "spacewire.xml");
}

constexpr std::int64_t routeWindow = 1'000'000'000;
constexpr int routeWindows = 5;

/// What the route delivers by the end of the last window. After the start-up, a packet sets off every 1027 bytes and an
/// EOP. Each router holds it up by the byte that it deletes and one more, and then has one byte less to send.
double packetsOverRoute() {
    constexpr std::int64_t packet = std::int64_t{5} * ((10 * 1027) + 4);
    constexpr std::int64_t elapsed = ((routeWindows + 1) * routeWindow) - 20'400 - (std::int64_t{3} * 50);
    constexpr std::int64_t packets = elapsed / packet;
    return static_cast<double>(packets);
}

/// Milliseconds for a simulated second of a saturated route through three routers.
Measurement saturatedRoute() {
    std::string body =
        R"(<spacewire.Source name="source" address="02 02 02" size="1024"/><spacewire.Sink name="sink"/>)";
    std::string from = "source:spw";
    int links = 0;
    for (int i = 0; i < 3; ++i) {
        body += fmt::format(R"(<spacewire.Router name="r{}" ports="4"/>)", i);
        body += spacewireCable(from, fmt::format("r{}:port1", i), links);
        from = fmt::format("r{}:port2", i);
    }
    vtb::Runtime runtime;
    vtb::Simulation simulation(runtime, spacewireModel(body + spacewireCable(from, "sink:spw", links)));
    const auto window = [&](int number) {
        simulation.runUntil({routeWindow * number});
        return number;
    };
    const double cost = bestWindow(window, routeWindows).cost / 1e6;
    return {cost, static_cast<double>(simulation.database().property("sink:packets").get().as<std::int64_t>())};
}

/// Nanoseconds for a packet and link in a mesh of routers. Each has a node, which sends 1 kB packets at random times to
/// another, far away. The mean load of a link between routers is the same for every size.
Measurement meshOf(int columns, int rows) {
    const int routers = columns * rows;
    std::string body;
    int links = 0;
    int hops = 0;
    const auto partner = [&](int i) { return (i + (routers / 2) + (columns / 2)) % routers; };
    for (int i = 0; i < routers; ++i) {
        hops += std::abs((i % columns) - (partner(i) % columns)) + std::abs((i / columns) - (partner(i) / columns));
        if (i % columns != 0)
            body += spacewireCable(fmt::format("r{}:port1", i - 1), fmt::format("r{}:port2", i), links);
        if (i >= columns)
            body += spacewireCable(fmt::format("r{}:port3", i - columns), fmt::format("r{}:port4", i), links);
    }
    constexpr double load = 0.1;
    const auto period = static_cast<std::int64_t>(51'270 * hops / (2 * links * load));
    for (int i = 0; i < routers; ++i) {
        body += fmt::format(R"(<spacewire.Router name="r{0}" ports="5" routing="shortest"/>)"
                            R"(<spacewire.Source name="n{0}" logicalAddress="{1}" address="{2:x}" size="1024" )"
                            R"(period="{3} ns" random="true"/>)",
                            i, 32 + i, 32 + partner(i), period);
        body += spacewireCable(fmt::format("n{}:spw", i), fmt::format("r{}:port5", i), links);
    }
    vtb::Runtime runtime;
    vtb::Simulation simulation(runtime, spacewireModel(body));
    const auto sum = [&](const std::string& pattern) {
        std::int64_t total = 0;
        for (const vtb::Selection& found : simulation.database().select(pattern, simulation.database().root()))
            total += found.property->get().as<std::int64_t>();
        return total;
    };
    const auto window = [&](int number) {
        simulation.runUntil({period * 200'000 / (hops + (2 * routers)) * number});
        return sum("l*:packets") + sum("l*:packetsBack");
    };
    const double cost = bestWindow(window).cost;
    if (sum("r*:dropped") + sum("r*:deadlocks") + sum("n*:dropped") != 0) throw vtb::Error("the mesh has lost packets");
    return {cost, 0};
}

std::vector<Case> spacewireCases() {
    return {
        {"spacewire",
         "ms",
         &saturatedRoute,
         {{"realtime", [] { return Measurement{routeWindow / 1e6, packetsOverRoute()}; }}},
         "10 times real time",
         [](const std::vector<double>& peers) { return peers[0] / 10; }},
        {"spacewire/mesh",
         "ns",
         [] { return meshOf(10, 10); },
         {{"mesh10", [] { return meshOf(5, 2); }}},
         "twice the cost with 10",
         [](const std::vector<double>& peers) { return 2 * peers[0]; }},
    };
}

const CaseList spacewireList(&spacewireCases);

}  // namespace
}  // namespace bench
