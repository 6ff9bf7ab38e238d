#include "../hydraulics/plant.hpp"

#include <vtb/catalog/catalog.hpp>

#include <map>
#include <set>

using namespace vtb;
using namespace vtb::test;

namespace {

/// The lab with its tap open, and nobody in it.
Document steadyLab() {
    return modelOf("<Include name='lab' file='" + sourceFolder() +
                   "/models/water-lab.xml'><Remove path='operator'/><Remove path='calm-at-first'/><Remove "
                   "path='warns-first'/><Remove "
                   "path='forecast'/><Set path='sink:opening' value='1'/></Include><Set path=':stop' value='1000'/>");
}

/// Through a hole under so much water.
doctest::Approx escaping(double area, double head) {
    return within(1e-5, 0.6 * area * std::sqrt(2 * fall * head));
}

doctest::Approx escapingAt(const Plant& lab, const std::string& point, double area) {
    return escaping(area, lab[point + ":pressure"] / 9806.65);
}

using Trial = std::function<void(Plant& lab)>;

Trial tankLeak(const std::string& tank, const std::string& malfunction, double area) {
    return [=](Plant& lab) {
        lab.set("lab/valve:turns", 0).set("lab/sink:opening", 0).set(tank + ':' + malfunction, 1);
        const double level = lab[tank + ":level"];
        const double volume = lab[tank + ":volume"];
        CHECK(lab[tank + "/water:leakFlow"] == escaping(area, level));
        lab.until(5);
        CHECK(volume - lab[tank + ":volume"] == within(1e-6, lab["lab/network:leaked"]));
    };
}

Trial starves(const std::string& path) {
    return [=](Plant& lab) {
        CHECK(lab.set(path, 1).timeOfChange("lab/pump:dry") < 40);
        CHECK(std::abs(lab["lab/sink:flow"]) < 1e-12);
    };
}

Trial leaksAt(const std::string& path, const std::string& point, double area) {
    return [=](Plant& lab) {
        lab.set(path, 1);
        CHECK(lab[point + ":leakFlow"] == escapingAt(lab, point, area));
        CHECK(lab.until(2)["lab/network:leaked"] > 0);
    };
}

Trial stopsTheTap(const std::string& path) {
    return [=](Plant& lab) {
        const double flow = lab["lab/sink:flow"];
        CHECK(lab.set(path, 0.5)["lab/sink:flow"] <= flow);
        CHECK(std::abs(lab.set(path, 1)["lab/sink:flow"]) < 1e-12);
    };
}

Trial holdsTheTap(const std::string& path) {
    return [=](Plant& lab) {
        const double flow = lab["lab/sink:flow"];
        CHECK(lab.set(path, 1).set("lab/sink:opening", 0)["lab/sink:flow"] == within(1e-9, flow));
    };
}

Trial drips(const std::string& path) {
    return [=](Plant& lab) {
        CHECK(lab.set("lab/sink:opening", 0)["lab/sink:flow"] == 0);
        const double flow = lab.set(path, 1)["lab/sink:flow"];
        CHECK(flow ==
              within(1e-3,
                     8e-3 / 60 * std::sqrt(lab["lab/sink/tap/seat:headLoss"] * 9806.65 / 1e5 / (1 + (1.9 * 19 * 19)))));
    };
}

Trial cracksTheBasin(const std::string& path) {
    return [=](Plant& lab) {
        lab.until(10).set(path, 1);
        CHECK(lab["lab/sink/basin/water:leakFlow"] == escaping(2e-5, lab["lab/sink/basin/water:level"]));
    };
}

Trial floods(const std::string& path) {
    return [=](Plant& lab) {
        const double flow = lab.set(path, 1)["lab/sink:flow"];
        CHECK(lab.timeOfChange("lab/sink/basin/water:full") == within(2e-3, 0.4 * 0.4 * 0.15 / flow));
        CHECK(lab["lab/sink/basin:spill"] == within(2e-3, flow));
    };
}

/// By type and malfunction.
const std::map<std::string, Trial>& trials() {
    static const std::map<std::string, Trial> all{
        {"Tank.leak", tankLeak("lab/tank", "leak", 1e-5)},
        {"Tank.burst", tankLeak("lab/tank", "burst", 0.01 * 0.02)},
        {"Tank.blockage", starves("lab/tank:blockage")},
        {"Container.leak", tankLeak("lab/container", "leak", 1e-5)},
        {"Container.burst", tankLeak("lab/container", "burst", 0.01 / 3)},
        {"Container.blockage", starves("lab/container:blockage")},
        {"GateValve.blockage", starves("lab/valve:blockage")},
        {"GateValve.leak", leaksAt("lab/valve:leak", "lab/valve/before", 3e-6)},
        {"GateValve.stuck",
         [](Plant& lab) {
             CHECK(lab.set("lab/valve:stuck", 1).set("lab/valve:turns", 0).until(60)["lab/tank:volume"] > 0.0049);
             CHECK(lab.set("lab/valve:stuck", 0).timeOfChange("lab/tank:empty") < 100);
         }},
        {"Pipe.leak", leaksAt("lab/riser:leak", "lab/riser/middle", 0.02 * boreArea(0.02))},
        {"Pipe.burst",
         [](Plant& lab) {
             leaksAt("lab/riser:burst", "lab/riser/middle", boreArea(0.02))(lab);
             CHECK(lab["lab/pump:flow"] > 4e-4);
             CHECK(lab["lab/sink:flow"] == 0);
         }},
        {"Pipe.blockage", stopsTheTap("lab/riser:blockage")},
        {"Motor.powerLoss",
         [](Plant& /*lab*/) {
             Plant motor(modelOf("<catalog.Component name='m' type='Motor' speed='0.8'/>"));
             CHECK(motor.set("m:powerLoss", 0.25)["m:turning"] == within(1e-12, 0.6));
         }},
        {"Pump.powerLoss",
         [](Plant& lab) {
             stopsTheTap("lab/pump:powerLoss")(lab);
             CHECK(lab["lab/pump:power"] == 0);
         }},
        {"Pump.seized", stopsTheTap("lab/pump:seized")},
        {"Pump.leak", leaksAt("lab/pump:leak", "lab/pump/discharge", 3e-6)},
        {"Pump.worn",
         [](Plant& lab) {
             // A pump of one rated point gives four thirds of its head against a shut tap.
             CHECK(-lab.set("lab/sink:opening", 0).set("lab/pump:worn", 1)["lab/pump/impeller:headLoss"] ==
                   within(1e-4, 0.4 * 8 * 4 / 3));
         }},
        {"Tap.blockage", stopsTheTap("lab/sink/tap:blockage")},
        {"Tap.stuck", holdsTheTap("lab/sink/tap:stuck")},
        {"Tap.leak", drips("lab/sink/tap:leak")},
        {"Basin.leak", cracksTheBasin("lab/sink/basin:leak")},
        {"Drain.blockage", floods("lab/sink/drain:blockage")},
        {"Sink.tapBlockage", stopsTheTap("lab/sink:tapBlockage")},
        {"Sink.tapStuck", holdsTheTap("lab/sink:tapStuck")},
        {"Sink.tapLeak", drips("lab/sink:tapLeak")},
        {"Sink.basinLeak", cracksTheBasin("lab/sink:basinLeak")},
        {"Sink.drainBlockage", floods("lab/sink:drainBlockage")},
    };
    return all;
}

}  // namespace

TEST_CASE("every malfunction of every type has its physical consequence") {
    std::set<std::string> tried;
    for (const catalog::TypeSummary& type : catalog::listTypes()) {
        CHECK(!type.malfunctions.empty());
        for (const std::string& malfunction : type.malfunctions) {
            const std::string name = type.name + '.' + malfunction;
            CAPTURE(name);
            REQUIRE(trials().contains(name));
            Plant lab(steadyLab());
            trials().at(name)(lab);
            CHECK(std::abs(lab.until(seconds(lab.now()) + 5)["lab/network:imbalance"]) < 5e-9);
            tried.insert(name);
        }
    }
    CHECK(tried.size() == trials().size());
}

TEST_CASE("a pump that runs dry for its data sheet's limit is ruined") {
    Plant lab(steadyLab());
    const double dry = lab.set("lab/valve:turns", 0).timeOfChange("lab/pump:dry");
    CHECK(lab.timeOfChange("lab/pump:damaged") == within(1e-9, dry + 10));
    CHECK(lab.set("lab/valve:turns", 6).until(100)["lab/tank:volume"] > 0.0049);
    CHECK(lab["lab/pump:flow"] == 0);
}

TEST_CASE("a sink whose drain is dry is not reported as cut off") {
    CHECK(Plant(steadyLab()).said == "");
}
