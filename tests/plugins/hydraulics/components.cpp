#include "plant.hpp"

using namespace vtb;
using namespace vtb::test;

namespace {

/// From a reservoir at 50 m through `l` to the junction `j`.
std::string feeding(const std::string& type, const std::string& ofLink, const std::string& ofJunction) {
    return point("Reservoir", "r", "level='50'") + point("Junction", "j", ofJunction) +
           link(type, "l", "r", "j", ofLink);
}

/// From a reservoir at 50 m through 100 velocity heads, the valve `v` between `a` and `b`, and 100 more to one at 10 m.
std::string around(const std::string& type, const std::string& attributes) {
    return point("Reservoir", "high", "level='50'") + point("Reservoir", "low", "level='10'") + point("Junction", "a") +
           point("Junction", "b") + link("Tcv", "in", "high", "a", "setting='100'") +
           link(type, "v", "a", "b", attributes) + link("Tcv", "out", "b", "low", "setting='100'");
}

/// Through a bore of 0.1 m. EPANET's constant for velocity heads is rounded, by 1.2e-4.
doctest::Approx flowFor(double head, double velocityHeads) {
    return within(1e-4, boreArea(0.1) * std::sqrt(2 * fall * head / velocityHeads));
}

std::string lifting(double lift, const std::string& attributes) {
    return point("Reservoir", "low") + point("Reservoir", "high", fmt::format("level='{}'", lift)) +
           link("Pump", "p", "low", "high", attributes);
}

const std::string threePoints = "curveFlow='0 10 20 L/s' curveHead='40 35 20' ";  // 40 - 50000 q^2

}  // namespace

TEST_CASE("pipes lose head by the three laws of friction") {
    const auto loss = [](const std::string& law, double roughness, double flow) {
        return Plant(
            feeding("Pipe", fmt::format("length='100' roughness='{}'", roughness), fmt::format("demand='{}'", flow)),
            "friction='" + law + "' viscosity='1e-6'")["l:headLoss"];
    };
    for (const double flow : {3e-5, 1e-3, 0.0123, 0.05}) {
        CAPTURE(flow);
        const double speed = flow / boreArea(0.1);
        const double reynolds = speed * 0.1 / 1e-6;
        const double factor = reynolds < 2000
                                  ? 64 / reynolds
                                  : 0.25 / std::pow(std::log10((1e-3 / 3.7) + (5.74 / std::pow(reynolds, 0.9))), 2);
        CHECK(loss("darcyWeisbach", 1e-4, flow) == within(1e-5, factor * 1000 * speed * speed / (2 * fall)));
        CHECK(loss("hazenWilliams", 120, flow) ==
              within(1e-3, 10.67 * 100 * std::pow(flow / 120, 1.852) / std::pow(0.1, 4.871)));
        // EPANET takes 1.49 for 1.486.
        CHECK(loss("chezyManning", 0.012, flow) ==
              within(1e-2, 100 * std::pow(0.012 * speed, 2) / std::pow(0.025, 4.0 / 3)));
        CHECK(loss("hazenWilliams", 120, flow) / loss("hazenWilliams", 120, 0.05) ==
              within(1e-5, std::pow(flow / 0.05, 1.852)));
    }
}

TEST_CASE("a link shows its velocity and a junction its pressure") {
    const Plant plant(feeding("HandValve", "minorLoss='4'", "elevation='20' demand='10 L/s'"), "specificGravity='0.9'");
    const double speed = 0.01 / boreArea(0.1);
    CHECK(plant["l:velocity"] == within(1e-12, speed));
    CHECK(plant["l:headLoss"] == within(2e-4, 4 * speed * speed / (2 * fall)));
    CHECK(plant["j:pressure"] == within(1e-12, 900 * 9.80665 * (30 - plant["l:headLoss"])));
    CHECK(plant["r:inflow"] == within(1e-12, -0.01));
}

TEST_CASE("a hand valve throttles and shuts and sticks within the same instant") {
    Plant plant(around("HandValve", ""));
    CHECK(plant["v:flow"] == flowFor(40, 200));
    CHECK(plant.set("v:opening", 0.1)["v:flow"] == flowFor(40, 200 + (1.9 * 81)));
    CHECK(plant.set("v:opening", 0)["in:flow"] == doctest::Approx(0).epsilon(1e-12));
    CHECK(plant.set("v:stuck", true).set("v:opening", 1)["v:open"] == 0);
    CHECK(plant.set("v:stuck", false).set("v:blockage", 0.9)["v:flow"] == flowFor(40, 200 + (1.9 * 81)));
    CHECK(plant.now() == Time());
}

TEST_CASE("a check valve shuts against the flow and opens again") {
    Plant plant(around("Pipe", "checkValve='true' length='1e-6'"));
    CHECK(plant.set("high:level", 5)["v:flow"] == 0);
    CHECK(plant["a:head"] == within(1e-9, 5));
    CHECK(plant.set("high:level", 20)["v:flow"] == flowFor(10, 200));
}

TEST_CASE("control valves hold their settings while they can") {
    Plant reducing(around("Prv", "setting='1.5 bar'"));
    CHECK(reducing["b:pressure"] == within(1e-12, 1.5e5));
    CHECK(reducing["in:flow"] == flowFor((1.5e5 / 9806.65) - 10, 100));
    CHECK(reducing["v:active"] == 1);
    CHECK(reducing.set("v:setting", "4 bar")["v:flow"] == flowFor(40, 200));
    CHECK(reducing.set("v:setting", "0.5 bar")["v:open"] == 0);
    CHECK(-reducing.set("v:bypassed", true).set("high:level", 0)["v:flow"] == flowFor(10, 200));

    Plant sustaining(around("Psv", "setting='4 bar'"));
    CHECK(sustaining["a:pressure"] == within(1e-12, 4e5));
    CHECK(sustaining["out:flow"] == flowFor(50 - (4e5 / 9806.65), 100));
    CHECK(sustaining.set("v:setting", "1 bar")["v:flow"] == flowFor(40, 200));
    CHECK(sustaining.set("v:setting", "6 bar")["v:flow"] == 0);

    Plant limiting(around("Fcv", "setting='3 L/s'"));
    CHECK(limiting["out:flow"] == within(1e-6, 0.003));
    CHECK(limiting.set("v:setting", 1)["v:flow"] == flowFor(40, 200));
    CHECK(limiting.set("v:setting", 0.002)["v:flow"] == within(1e-6, 0.002));

    CHECK(Plant(around("Pbv", "setting='98066.5'"))["v:flow"] == flowFor(30, 200));
    CHECK(Plant(feeding("Gpv", "curveFlow='0 2 6 L/s' curveLoss='0 1 9'", "demand='3 L/s'"))["j:head"] ==
          within(1e-9, 47));
}

TEST_CASE("a sustaining valve gives way to a demand that has no other source") {
    const Plant plant(point("Reservoir", "r", "level='50'") + point("Junction", "a") +
                      point("Junction", "b", "demand='20 L/s'") + link("Tcv", "in", "r", "a", "setting='100'") +
                      link("Psv", "v", "a", "b", "setting='4 bar'"));
    CHECK(plant["in:flow"] == within(1e-9, 0.02));
    CHECK(plant["b:head"] == within(1e-6, plant["a:head"]));
}

TEST_CASE("pumps follow each form of curve and the affinity laws") {
    Plant pump(lifting(15, threePoints));
    CHECK(pump["p:flow"] == within(1e-6, std::sqrt(25 / 5e4)));
    CHECK(pump.set("p:speed", 0.75)["p:flow"] == within(1e-6, std::sqrt(((40 * 0.5625) - 15) / 5e4)));
    CHECK(pump.set("p:speed", 0.6)["p:open"] == 0);
    CHECK(pump["p:dry"] == 0);
    CHECK(pump.set("p:speed", 1).set("p:wear", 0.25)["p:flow"] == within(1e-6, std::sqrt(20 / 5e4)));
    CHECK(pump.set("p:powered", false)["p:flow"] == 0);

    CHECK(Plant(lifting(17.5, "curveFlow='0.01' curveHead='30'"))["p:flow"] == within(1e-4, 0.015));
    CHECK(Plant(lifting(25, "curveFlow='0 1 2 4' curveHead='40 38 30 10'"))["p:flow"] == within(1e-6, 2.5));
    Plant steady(lifting(20, "waterPower='2 kW'"));
    CHECK(steady["p:flow"] == within(1e-6, 2000 / (9806.65 * 20)));
    CHECK(steady.set("high:level", 300)["p:flow"] == within(1e-6, 2000 / (9806.65 * 300)));
}

TEST_CASE("a pump's electrical power and energy follow from its efficiency") {
    Plant plant(lifting(35, threePoints + "efficiencyFlow='0 20 L/s' efficiency='0.4 0.8'"));
    const double power = 9806.65 * 0.01 * 35 / 0.6;
    CHECK(plant["p:power"] == within(1e-6, power));
    CHECK(plant.until(2.5).set("p:speed", 0).until(10)["p:energy"] == within(1e-6, 2.5 * power));
    CHECK(plant["p:power"] == 0);
}

TEST_CASE("emitters and leaks and supply by pressure follow the pressure") {
    const std::string wide = "diameter='10'";
    Plant plant(feeding("HandValve", wide, "elevation='34' emitter='1 L/s' leakArea='1 cm2'"),
                "emitterExponent='0.75'");
    CHECK(plant["j:flow"] == within(1e-6, 0.008));
    CHECK(plant["j:leakFlow"] == within(1e-6, 0.6e-4 * std::sqrt(2 * fall * 16)));
    CHECK(plant.set("r:level", 30)["l:flow"] == doctest::Approx(0).epsilon(1e-12));
    CHECK(plant.set("net:emitterBackflow", true)["l:flow"] == within(1e-6, -0.001 * std::pow(4, 0.75)));

    Plant town(feeding("HandValve", wide, "demand='8 L/s'"),
               "supply='pressure' minPressure='98066.5' requiredPressure='490332.5'");
    CHECK(town.set("r:level", 60)["j:flow"] == 0.008);
    CHECK(town.set("r:level", 20)["j:flow"] == within(1e-6, 0.004));
    CHECK(town.set("r:level", 9)["j:flow"] == 0);
    CHECK(town.set("r:level", 32.5)["l:flow"] == within(1e-6, 0.006));
}

TEST_CASE("nodes that are cut off are named and have no head and get nothing") {
    Plant plant(feeding("Pipe", "", "demand='2 L/s' emitter='1 L/s'"));
    plant.until(1).set("l:closed", true);
    CHECK_CONTAINS(plant.said, "warning: net at 1 s: j is cut off from all sources, 2 L/s not supplied");
    CHECK(std::isnan(plant["j:head"] + plant["j:pressure"] + plant["l:headLoss"]));
    CHECK(Array{plant["j:flow"], plant["j:cutOff"], plant["net:cutOff"], plant["r:inflow"]} == Array{0, 1, 1, 0});
    CHECK(plant.set("l:closed", false)["j:flow"] > 0.002);
}

TEST_CASE("signals drive the network and a burst of changes is solved once") {
    Plant plant(around("HandValve", "") + R"(<signal.Step name="s" at="0.3" before="1" after="0.1"/>
        <signal.Step name="t" at="0.3" before="50" after="30" unit="m"/><signal.Gain name="meter" unit="L/s"/>
        <Connector from="s:out" to="v:opening"/><Connector from="t:out" to="high:level"/><Connector from="v:flow" to="meter:in"/>)");
    const double before = plant.until(0.2)["net:solutions"];
    CHECK(plant.until(0.3)["meter:out"] / 1000 == flowFor(20, 200 + (1.9 * 81)));
    CHECK(plant["net:solutions"] == before + 1);
}

TEST_CASE("links can be made and unplugged and deleted during a run") {
    Plant plant(around("HandValve", ""));
    plant.until(1).post({Command::create("bypass", "hydraulics.Tcv", {{"setting", "100"}}),
                         Command::connect("bypass:inlet", "high:port"), Command::connect("bypass:outlet", "b:port")});
    CHECK(plant.until(1)["out:flow"] == flowFor(40, 125));
    CHECK(plant.apply(Command::disconnect("v:inlet", "a:port"))["out:flow"] == flowFor(40, 200));
    CHECK(plant.until(2).apply(Command::remove("bypass"))["b:head"] == within(1e-9, 10));
    const std::uint64_t hash = plant.until(3).hash();
    plant.rewind(Time() + 1500_ms);
    CHECK(plant["out:flow"] == flowFor(40, 200));
    CHECK(plant.until(3).hash() == hash);
}

TEST_CASE("a network that does not converge names its worst links") {
    const std::string parts = around("Pipe", "length='1000' diameter='0.02'");
    CHECK_ERROR(Plant(parts, "maxIterations='2'"), "it does not converge: after 2 iterations");
    CHECK_ERROR(Plant(parts, "maxIterations='2'"), "The worst links are v,");
    CHECK_CONTAINS(Plant(parts, "maxIterations='2' looseAccuracy='1000'").said,
                   "warning: net at 0 s: it meets only its loose accuracy");
}

TEST_CASE("parts that make no sense are refused by name") {
    const auto findings = [](const std::string& parts) { return findingsIn(plantOf(parts)); };
    CHECK_CONTAINS(findingsIn(modelOf(point("Junction", "j"))), "'j' needs a hydraulics.Network");
    CHECK_CONTAINS(findings("<hydraulics.Network/>"), "two networks cannot stand side by side");
    CHECK_CONTAINS(findings(point("Pump", "p")), "a pump needs either");
    CHECK_CONTAINS(findings(point("Pump", "p", "curveFlow='1 2' curveHead='3 4'")), "fall as its flow rises");
    CHECK_CONTAINS(findings(point("Pump", "p", "curveFlow='1 2' curveHead='3'")),
                   "'curveFlow' has 2 numbers, but 'curveHead' has 1");
    CHECK_CONTAINS(findings(point("Tank", "t", "startLevel='2'")), "its initial level of 2 m must lie between");
    CHECK_CONTAINS(findings(point("Pipe", "a") + point("Pipe", "b") + "<Connector from='a:outlet' to='b:inlet'/>"),
                   "hydraulics.End");
    CHECK_CONTAINS(findings(point("Pipe", "a") + point("Control", "c", "link='a' above='3'")),
                   "give one of 'at', 'clock', or 'point'");
    CHECK_ERROR(Plant(point("Reservoir", "r") + point("Junction", "j") + link("Prv", "v", "j", "r")),
                "'v' cannot hold the pressure of 'r'");
    CHECK_CONTAINS(Plant(point("Pipe", "a")).said, "a at 0 s: one of its ends is not connected");
}

TEST_CASE("a grid that is too dense for plain elimination is symmetric and in balance") {
    constexpr int side = 60;
    std::string parts = point("Reservoir", "j0", "level='100'");
    for (int i = 1; i < side * side; ++i) {
        parts += point("Junction", fmt::format("j{}", i), "demand='1e-5'");
        for (const int other : {i % side != 0 ? i - 1 : -1, i - side}) {
            if (other >= 0)
                parts += link("Pipe", fmt::format("p{}-{}", other, i), fmt::format("j{}", other), fmt::format("j{}", i),
                              "length='100'");
        }
    }
    const Plant grid(parts);
    CHECK(grid["p0-1:flow"] == within(1e-7, ((side * side) - 1) * 0.5e-5));
    CHECK(grid["j59:head"] == within(1e-9, grid["j3540:head"]));
}

TEST_CASE("a control valve that is stuck keeps its opening") {
    // At 3 L/s, the 40 m are spent on so many velocity heads.
    const double velocityHeads = 2 * fall * 40 / std::pow(0.003 / boreArea(0.1), 2);
    Plant limiting(around("Fcv", "setting='3 L/s'"));
    limiting.set("v:stuck", true).set("v:setting", 1).set("v:closed", true);
    CHECK(limiting.set("high:level", 20)["v:flow"] == flowFor(10, velocityHeads));
    CHECK(limiting.set("v:stuck", false)["v:flow"] == 0);
    CHECK(limiting.set("v:stuck", true).set("v:closed", false)["v:flow"] == 0);

    // It holds 5 m above the lower reservoir, which is an eighth of the whole fall.
    const std::string stuck = around("Prv", "setting='147099.75' stuck='true'");
    CHECK(Plant(stuck).set("high:level", 90)["b:head"] == within(1e-6, 20));
    checkTimeTravel(plantOf(stuck + "<scenario.Action at='2' set='high:level' value='90'/>"), {0_s, 1_s, 3_s});
}

TEST_CASE("a flow-control valve that demands override is named and leaves real heads") {
    Plant plant(feeding("Fcv", "setting='2 L/s'", "demand='5 L/s'") + point("Reservoir", "other", "level='30'") +
                link("HandValve", "spare", "other", "j", "opening='0'"));
    CHECK(plant["j:head"] == within(1e-9, 50));
    CHECK_CONTAINS(plant.said, "l cannot hold its setting, and passes the 5 L/s");
    CHECK(plant.set("spare:opening", 1)["l:flow"] == within(1e-6, 0.002));
}

TEST_CASE("a pump that draws from deeper than water can be sucked is named") {
    const auto saidAt = [](const std::string& height) {
        return Plant(feeding("HandValve", "", "elevation='" + height + "'") + point("Reservoir", "high", "level='70'") +
                     link("Pump", "p", "j", "high", threePoints))
            .said;
    };
    CHECK_CONTAINS(saidAt("80"), "p draws from 30 m below the air's pressure");
    CHECK(saidAt("59") == "");
}

TEST_CASE("a pipe's leak is shared by the junctions at its ends") {
    Plant plant(feeding("Pipe", "diameter='10'", "elevation='34'") + point("Junction", "k", "elevation='46'") +
                link("Pipe", "far", "j", "k", "diameter='10'"));
    const auto through = [](double area, double head) { return 0.6 * area * std::sqrt(2 * fall * head); };
    CHECK(plant.set("l:leakArea", 1e-4)["l:flow"] == within(1e-6, through(1e-4, 16)));
    plant.set("l:leakArea", 0).set("far:leakArea", 2e-4);
    CHECK(plant.until(10)["net:leaked"] == within(1e-6, 10 * (through(1e-4, 16) + through(1e-4, 4))));
    CHECK_ERROR(Plant(point("Reservoir", "a") + point("Tank", "b") + link("Pipe", "p", "a", "b", "leakArea='1'")),
                "'p' cannot leak, because neither of its ends is a junction");
}

TEST_CASE("a gauge reads 0 where the pressure is undefined") {
    Plant plant(feeding("Pipe", "", "elevation='40'"));
    CHECK(plant["j:gauge"] == within(1e-9, 98066.5));
    CHECK(plant.set("l:closed", true)["j:gauge"] == 0);
}
