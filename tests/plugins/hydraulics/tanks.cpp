#include "plant.hpp"

using namespace vtb;
using namespace vtb::test;

namespace {

/// The network's default, in metres of these tanks.
constexpr double tolerance = 1e-4;

const std::string squareMetre = fmt::format(" diameter='{}' ", std::sqrt(4 / std::numbers::pi));

/// Torricelli: the root of the level falls by 0.005 each second.
const std::string draining = point("Tank", "t", "startLevel='1'" + squareMetre) +
                             point("Junction", "j", "emitter='0.01'") +
                             link("HandValve", "v", "t", "j", "diameter='10'");

/// 10 L/s from the tank `t`, and 30 L/s into it while `fill` is open.
std::string cistern(const std::string& ofTank) {
    return point("Reservoir", "r", "level='50'") + point("Tank", "t", ofTank + squareMetre) +
           point("Junction", "j", "demand='10 L/s'") + link("Fcv", "fill", "r", "t", "setting='30 L/s'") +
           link("Pipe", "out", "t", "j");
}

void checkBalance(const Plant& plant) {
    CHECK(std::abs(plant["net:imbalance"]) <
          1e-9 * (plant["net:consumed"] + plant["net:leaked"] + std::abs(plant["net:supplied"])));
}

}  // namespace

TEST_CASE("exact stepping follows Torricelli's law and EPANET's stepping holds the flow") {
    Plant exact(draining, "maxStep='100'");
    CHECK(std::abs(exact.until(100)["t:level"] - 0.25) < tolerance);
    CHECK(std::abs(exact.timeOfChange("t:empty") - 200) < 2);
    CHECK(exact.until(400)["net:consumed"] == within(1e-9, 1));
    CHECK(Plant(draining, "maxStep='50' stepping='epanet'").until(100)["t:level"] ==
          within(1e-6, 0.5 - (0.5 * std::sqrt(0.5))));
}

TEST_CASE("the error of exact stepping falls with its tolerance") {
    // The level falls as exp(-t / 100).
    const auto error = [](const std::string& tolerance) {
        return std::abs(
            Plant(draining, "maxStep='100' emitterExponent='1' tolerance='" + tolerance + "'").until(100)["t:level"] -
            std::exp(-1));
    };
    CHECK(error("1e-4") < 1e-5);
    CHECK(error("1e-6") < 1e-7);
}

TEST_CASE("two tanks come to one level and stay there in few steps") {
    Plant plant(point("Tank", "a", "startLevel='1'" + squareMetre) + point("Tank", "b", "diameter='0.1'") +
                    link("HandValve", "v", "a", "b", "minorLoss='50'"),
                "maxStep='100'");
    const double before = plant.until(100)["net:solutions"];
    CHECK(plant.until(1000)["net:solutions"] - before < 30);
    CHECK(plant["b:level"] == within(1e-7, 1 / (1 + boreArea(0.1))));
    CHECK(std::abs(plant["v:flow"]) < 1e-9);
}

TEST_CASE("a tank fills by its volume curve at the exact time and then shuts its inlet or spills") {
    for (const std::string stepping : {"stepping='exact'", "stepping='epanet'"}) {
        const std::string cone = "maxLevel='2' startLevel='0.5' curveLevel='0 1 2' curveVolume='0 1 4' ";
        Plant plant(cistern(cone), stepping + " maxStep='60'");
        CHECK(plant.until(60)["t:level"] == within(1e-6, 1 + (0.7 / 3)));
        CHECK(plant.timeOfChange("t:full") == within(1e-6, 175));
        CHECK(plant["fill:open"] == 0);
        CHECK(plant.until(1000)["t:level"] > 1.75);
        CHECK(plant["net:spilled"] < 1e-8);
        checkBalance(plant);

        Plant spilling(cistern(cone + "overflows='true'"), stepping + " maxStep='60'");
        spilling.until(300).set("j:demand", 0.01000001);
        CHECK(spilling["net:spilled"] == within(1e-6, 2.5));
        CHECK(spilling["t:spill"] == within(1e-6, 0.02));
        checkBalance(spilling);
    }
}

TEST_CASE("an empty tank passes on only what it gets") {
    Plant plant(cistern("startLevel='0.06'") + "<Set path='fill:setting' value='4 L/s'/>");
    CHECK(plant.timeOfChange("t:empty") == within(1e-6, 10));
    CHECK(plant["out:flow"] == 0);
    CHECK(std::abs(plant.until(1000)["net:consumed"] - 4.06) <= 0.0101);
    checkBalance(plant);
}

TEST_CASE("a tank leaks until it is empty") {
    Plant plant(point("Tank", "t", "startLevel='1' leakArea='0.01'" + squareMetre));
    const double rate = 0.6 * 0.01 * std::sqrt(2 * fall) / 2;
    CHECK(std::abs(plant.until(30)["t:level"] - std::pow(1 - (30 * rate), 2)) < tolerance);
    CHECK(plant.until(200)["net:leaked"] == within(1e-9, 1));
}

TEST_CASE("a pump runs dry as its tank empties and is damaged after its limit") {
    Plant plant(point("Tank", "t", "startLevel='0.1'" + squareMetre) + point("Junction", "suction") +
                point("Junction", "j", "demand='5 L/s'") + link("Pipe", "in", "t", "suction") +
                link("Pump", "p", "suction", "j", "curveFlow='0.01' curveHead='30' dryLimit='7.5 s'"));
    CHECK(plant.timeOfChange("p:dry") == within(1e-9, 20));
    CHECK(plant.timeOfChange("p:damaged") == within(1e-9, 27.5));
    CHECK(plant["p:dry"] + plant["p:open"] == 0);
    CHECK(plant.apply(Command::call("p:repair"))["p:dry"] == 1);
}

TEST_CASE("controls and rules switch at the exact levels") {
    const std::string controls = point("Control", "high", "link='fill' does='close' point='t' above='0.8'") +
                                 point("Control", "low", "link='fill' does='set' setting='0.03' point='t' below='0.3'");
    const std::string rules =
        R"(<hydraulics.Rule><hydraulics.Condition subject="../t" quantity="level" relation="above" value="0.8"/>
        <hydraulics.Action link="../fill" does="close"/></hydraulics.Rule>
        <hydraulics.Rule><hydraulics.Condition subject="../t" quantity="level" relation="below" value="0.3"/>
        <hydraulics.Action link="../fill" does="set" setting="0.03"/></hydraulics.Rule>)";
    for (const std::string& logic : {controls, rules}) {
        Plant plant(cistern("startLevel='0.55'") + logic, "maxStep='1000'");
        CHECK(plant.timeOfChange("fill:closed") == within(1e-6, 12.5));
        CHECK(plant.timeOfChange("fill:closed") == within(1e-6, 62.5));
        CHECK(plant.timeOfChange("fill:closed") == within(1e-6, 87.5));
        checkTimeTravel(plantOf(cistern("startLevel='0.55'") + logic), {0_s, 12500_ms, 70123_ms});
    }
}

TEST_CASE("a control by pressure acts within the instant") {
    Plant plant(cistern("startLevel='0.5'") + point("Control", "c", "link='fill' does='close' point='j' above='5'"));
    CHECK(plant.set("j:elevation", -10)["fill:flow"] == 0);
}

TEST_CASE("patterns take turns and start again") {
    Plant plant(point("Pattern", "day", "factors='1 2 0.5'") + point("Reservoir", "r", "level='50' pattern='day'") +
                    link("Pipe", "l", "r", "j") +
                    "<hydraulics.Junction name='j' demand='1 L/s'><hydraulics.Demand demand='2 L/s' "
                    "pattern='../day'/></hydraulics.Junction>",
                "patternStep='10' patternStart='5' maxStep='100' demandFactor='2'");
    CHECK(plant.timeOfChange("l:flow") == 5);
    CHECK(plant["r:head"] == 100);
    CHECK(plant.until(35)["net:consumed"] == within(1e-9, 0.002 * ((5 * 3) + (10 * 5) + (10 * 2) + (10 * 3))));
}

TEST_CASE("watching a network does not change its run") {
    const Document model = plantOf(cistern("startLevel='0.2' leakArea='1 cm2'"));
    Plant quiet(model);
    Simulation watched(runtime(), model);
    csvOf(watched);
    CHECK(quiet.until(1000).hash() == watched.hash());
    CHECK(quiet["j:head"] == realAt(watched, "j:head"));
}

TEST_CASE("levels can be brought up to date between solutions, for checks to see") {
    Plant plant(cistern("startLevel='1' maxLevel='99'") + "<scenario.Check never='{t:level} > 1.51'/>",
                "stepping='epanet' maxStep='100' levelStep='1'");
    CHECK(plant.until(99)["net:solutions"] == 1);
    CHECK(plant.verdicts().at(0).time == Time() + 26_s);
    checkBalance(plant);
}

TEST_CASE("a network's saved state is refused if it is cut off or of other parts") {
    Plant plant(draining);
    Node& network = *plant.database().root().findChild("net");
    PrivateState state;
    network.saveState(state);
    Plant other(draining + point("Reservoir", "more"));
    CHECK_ERROR(other.database().root().findChild("net")->restoreState(state), "a network with other parts");
    while (state.bytes.size() > 1) {
        state.bytes.pop_back();
        CHECK_ERROR(network.restoreState(state), "damaged");
    }
}
