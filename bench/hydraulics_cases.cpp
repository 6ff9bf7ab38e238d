// Both sides have read their file before the clock starts, order their matrix after that, and iterate to 1e-6.
#include "../tests/support/epanet.hpp"
#include "bench.hpp"

#include <vtb/simulation.hpp>

#include <fmt/core.h>
#include <sys/resource.h>

#include <array>
#include <cmath>

namespace bench {
namespace {

using vtb::test::Epanet;

struct PublicNetwork {
    std::string name;
    std::string tank;
    double metres = 1;  ///< In the file's unit of length.
    int repeats = 1;
};

const std::array<PublicNetwork, 3>& publicNetworks() {
    static const std::array<PublicNetwork, 3> networks{
        {{"Net3", "1", 0.3048, 20}, {"L-Town", "T1"}, {"Net6", "TANK-3326", 0.3048}}};
    return networks;
}

std::string variable(const char* name, const std::string& otherwise) {
    const char* const value = std::getenv(name);
    return value != nullptr && *value != 0 ? value : otherwise;
}

std::string fileOf(const std::string& network) {
    return variable("VTB_CONFORMANCE_DATA", VTB_SOURCE_FOLDER "/../shared/data") + "/epanet/" + network + ".inp";
}

std::string epanetLibrary() {
    const std::string cache = variable("XDG_CACHE_HOME", variable("HOME", "") + "/.cache");
    return Epanet::libraryIn(variable("VTB_CACHE", cache + "/vtb") + "/tools/wntr");
}

double valueAt(const vtb::Simulation& simulation, const std::string& path) {
    return simulation.database().property(path).get().as<double>();
}

/// The result is a tank's last head, to a decimetre.
Measurement wholePeriodInVtb(const PublicNetwork& network) {
    vtb::Runtime runtime;
    const vtb::Document model = vtb::openModel(runtime, fileOf(network.name));
    Measurement best{1e300};
    for (int i = 0; i < network.repeats; ++i) {
        vtb::Simulation simulation(runtime, model);
        best.cost = std::min(best.cost, nanosecondsOf([&] { simulation.run(); }) / 1e6);
        best.result = std::round(10 * valueAt(simulation, "nodes/" + network.tank + ":head"));
    }
    return best;
}

Measurement wholePeriodInEpanet(const PublicNetwork& network) {
    Measurement best{1e300};
    for (int i = 0; i < network.repeats; ++i) {
        Epanet epanet(epanetLibrary(), fileOf(network.name));
        const double time = nanosecondsOf([&] {
            epanet.start();
            for (epanet.solve(); epanet.step();) epanet.solve();
        });
        best = {std::min(best.cost, time / 1e6),
                std::round(10 * network.metres * epanet.ofNode(network.tank, Epanet::headCode))};
    }
    return best;
}

Measurement allPeriods(Measurement (*measure)(const PublicNetwork&)) {
    Measurement sum;
    for (const PublicNetwork& network : publicNetworks()) {
        const Measurement each = measure(network);
        sum = {sum.cost + each.cost, sum.result + each.result};
    }
    return sum;
}

/// Closes pipes that lie in loops, one at a time. The result sums the losses across them, to a decimetre each.
template <class SetOpen, class LossAcross>
Measurement reactions(SetOpen setOpen, LossAcross lossAcross) {
    static constexpr std::array<std::array<int, 3>, 8> pipes{{{205, 185, 186},
                                                              {653, 568, 569},
                                                              {1105, 519, 967},
                                                              {1586, 1367, 1031},
                                                              {2000, 1721, 1722},
                                                              {2456, 2114, 2122},
                                                              {2900, 2502, 2501},
                                                              {3351, 2891, 2899}}};
    Measurement sum;
    for (const auto& [pipe, from, to] : pipes) {
        double best = 1e300;
        for (int i = 0; i < 5; ++i) {
            best = std::min(best, nanosecondsOf([&, pipe = pipe] { setOpen(fmt::format("LINK-{}", pipe), false); }));
            if (i == 0)
                sum.result +=
                    std::round(10 * lossAcross(fmt::format("JUNCTION-{}", from), fmt::format("JUNCTION-{}", to)));
            setOpen(fmt::format("LINK-{}", pipe), true);
        }
        sum.cost += best / 1e6 / pipes.size();
    }
    return sum;
}

Measurement reactionsInVtb() {
    vtb::Runtime runtime;
    vtb::Simulation simulation(runtime, vtb::openModel(runtime, fileOf("Net6")));
    simulation.start();
    return reactions(
        [&](const std::string& pipe, bool isOpen) {
            simulation.post(vtb::Command::set("links/" + pipe + ":closed", !isOpen));
            simulation.runUntil(simulation.now());
        },
        [&](const std::string& from, const std::string& to) {
            return valueAt(simulation, "nodes/" + from + ":head") - valueAt(simulation, "nodes/" + to + ":head");
        });
}

Measurement reactionsInEpanet() {
    Epanet epanet(epanetLibrary(), fileOf("Net6"));
    epanet.start();
    epanet.solve();
    return reactions(
        [&](const std::string& pipe, bool isOpen) {
            epanet.setOpen(pipe, isOpen);
            epanet.solve();
        },
        [&](const std::string& from, const std::string& to) {
            return 0.3048 * (epanet.ofNode(from, Epanet::headCode) - epanet.ofNode(to, Epanet::headCode));
        });
}

struct GridTimes {
    double load = 0;
    double first = 0;
    double again = 0;
};

/// A square grid that is fed at one corner, in seconds.
GridTimes solveGrid(int side) {
    std::string xml = R"(<Model format="1"><hydraulics.Network/><hydraulics.Reservoir name="j0" level="100"/>)";
    for (int i = 0; i < side * side; ++i) {
        if (i != 0) xml += fmt::format(R"(<hydraulics.Junction name="j{}" demand="{}"/>)", i, 0.1 / (side * side));
        for (const int other : {i % side != 0 ? i - 1 : -1, i - side}) {
            if (other < 0) continue;
            xml += fmt::format(
                R"(<hydraulics.Pipe name="p{0}-{1}" length="100" diameter="0.2"/><Connector from="p{0}-{1}:inlet" )"
                R"(to="j{0}:port"/><Connector from="p{0}-{1}:outlet" to="j{1}:port"/>)",
                other, i);
        }
    }
    vtb::Runtime runtime;
    std::optional<vtb::Simulation> simulation;
    GridTimes times;
    times.load =
        nanosecondsOf([&] { simulation.emplace(runtime, vtb::Document::parse(xml + "</Model>", "grid.xml")); }) / 1e9;
    times.first = nanosecondsOf([&] { simulation->start(); }) / 1e9;
    simulation->post(vtb::Command::set("p1-2:closed", true));
    times.again = nanosecondsOf([&] { simulation->runUntil(vtb::Time()); }) / 1e9;
    if (std::abs(valueAt(*simulation, "j0:inflow") + 0.1) > 1e-3) throw vtb::Error("the grid does not get its water");
    return times;
}

std::string growth() {
    std::string table = "  junctions   load/s   first solution/s   a closed pipe/s   peak memory/MB";
    for (const int side : {32, 100, 317}) {
        const GridTimes times = solveGrid(side);
        rusage usage{};
        getrusage(RUSAGE_SELF, &usage);
        table += fmt::format("\n  {:9} {:8.3f} {:18.3f} {:17.4f} {:16}", side * side, times.load, times.first,
                             times.again, usage.ru_maxrss / 1024);
    }
    return table;
}

Case besideEpanet(const std::string& name, std::function<Measurement()> own, std::function<Measurement()> peer) {
    return {name, "ms", std::move(own), {{"epanet", std::move(peer)}}, "a fifth of epanet", [](const auto& peers) {
                return peers[0] / 5;
            }};
}

std::vector<Case> hydraulicsCases() {
    std::vector cases{besideEpanet(
        "hydraulics", [] { return allPeriods(wholePeriodInVtb); }, [] { return allPeriods(wholePeriodInEpanet); })};
    for (const PublicNetwork& network : publicNetworks()) {
        cases.push_back(besideEpanet(
            "hydraulics/" + network.name, [&] { return wholePeriodInVtb(network); },
            [&] { return wholePeriodInEpanet(network); }));
    }
    cases.push_back(besideEpanet("hydraulics/react", reactionsInVtb, reactionsInEpanet));
    const auto grid = [](int side) {
        return [side] { return Measurement{1e6 * solveGrid(side).first / (side * side)}; };
    };
    // The best orderings of a grid take work in proportion to its size to the power of 1.5.
    cases.push_back({"water-grid",
                     "us",
                     grid(317),
                     {{"tenth", grid(100)}},
                     "4x a tenth the size",
                     [](const auto& peers) { return 4 * peers[0]; },
                     growth});
    return cases;
}

const CaseList hydraulicsList(&hydraulicsCases);

}  // namespace
}  // namespace bench
