#include <simulate.hpp>

#include <vtb/geometry.hpp>

#include <fmt/core.h>

using namespace vtb;
using namespace vtb::test;

namespace {

Document agentsOf(int count, const std::string& values, const std::string& systems, const std::string& beside = "") {
    return modelOf(fmt::format(R"(<entities.World name="w" period="10 ms">
        <entities.Component name="Position" columns="at:vector[m]"/><entities.Component name="Velocity" columns="of:vector[m/s]"/>
        <entities.Component name="Mind" columns="goal:vector[m] willing:boolean=true partner:integer=-1"/><entities.Component name="Tag"/>
        <entities.Type name="t" components="Position Velocity Mind" initial="{}" values="{}"/>{}</entities.World>{})",
                               count, values, systems, beside));
}

template <class T = Vector3>
std::vector<T> columnOf(const Simulation& simulation, const std::string& path) {
    return simulation.database().property(path).get().as<std::vector<T>>();
}

/// The least distance, seen from above, at which one that walks along x from -5 to 5 passes the origin.
double passingDistance(const std::string& beside, double offset = 0) {
    Simulation simulation(
        runtime(), agentsOf(1, fmt::format("Position.at.x = -5; Position.at.y = {}; Mind.goal.x = 5", offset),
                            R"(<agents.Steering reads="Mind" goal="Mind.goal" flat="true" speed="1.5"/>)", beside));
    double least = INFINITY;
    while (simulation.now() < Time() + 20_s && simulation.step())
        least = std::min(least, norm(columnOf(simulation, "w/Position:at")[0]));
    CHECK(norm(columnOf(simulation, "w/Position:at")[0] - Vector3{5, 0, 0}) < 0.01);
    return least;
}

}  // namespace

TEST_CASE("a lone agent nears its speed by the share dt / reaction in each step") {
    Simulation simulation(runtime(),
                          agentsOf(1, "Velocity.of.y = 1", R"(<agents.Steering speed="3" reaction="0.5"/>)"));
    simulation.runUntil(Time() + 1_s);
    CHECK(columnOf(simulation, "w/Velocity:of")[0].y == doctest::Approx(3 - (2 * std::pow(0.98, 100))).epsilon(1e-12));
}

TEST_CASE("two come to rest where separation and cohesion balance") {
    Simulation simulation(runtime(),
                          agentsOf(2, "Position.at.x = 1.5 * index",
                                   R"(<agents.Steering name="s" speed="0" spacing="1" separation="6" cohesion="2"/>)"));
    simulation.runUntil(Time() + 30_s);
    const std::vector<Vector3> places = columnOf(simulation, "w/Position:at");
    CHECK(places[1].x - places[0].x == doctest::Approx(6.0 / (6 + 2)).epsilon(1e-9));
    CHECK(realAt(simulation, "w/s:crowding") == 1);
}

TEST_CASE("alignment brings neighbours to one heading, also across groups") {
    const std::string values = "Position.at.x = 1.2 * index; Velocity.of.y = index; Velocity.of.z = 1 - index";
    const auto orderWith = [&](double alignment) {
        Simulation simulation(runtime(), agentsOf(2, values,
                                                  fmt::format(R"(<agents.Steering name="s" alignment="{}"/>
            <entities.System runs="start" reads="Mind" do="add Tag if id == 1"/>)",
                                                              alignment)));
        simulation.runUntil(Time() + 5_s);
        return realAt(simulation, "w/s:order");
    };
    CHECK(orderWith(0) == doctest::Approx(std::sqrt(0.5)));
    CHECK(orderWith(3) == doctest::Approx(1));
}

TEST_CASE("an agent goes round an obstacle to its goal, even from dead ahead") {
    CHECK(passingDistance("") < 0.02);
    for (const std::string form : {"cylinder", "sphere", "box"}) {
        INFO(form);
        const std::string obstacle = fmt::format(R"(<agents.Obstacle form="{}" size="1 1 1"/>)", form);
        CHECK(passingDistance(obstacle, 0.8) >= 0.5 + 0.2);
        CHECK(passingDistance(obstacle) >= 0.5 + 0.2);
    }
}

TEST_CASE("however fast, it does not get through a thin wall") {
    Simulation simulation(runtime(), agentsOf(1, "Position.at.x = -5; Velocity.of.x = 900",
                                              R"(<agents.Steering name="s" speed="900" maxSpeed="900" avoidance="0"/>)",
                                              R"(<agents.Obstacle size="0.01 1000 1000"/>)"));
    simulation.runUntil(Time() + 10_ms);
    CHECK(columnOf(simulation, "w/Position:at")[0].x == doctest::Approx(-0.205));
    CHECK(realAt(simulation, "w/s:clearance") == doctest::Approx(0.2));
}

TEST_CASE("in a forest of posts, the clearance is that from the nearest, and nobody enters one") {
    // Posts of radius 0.5 stand on a grid of 3 m, so the nearest is found by rounding.
    std::string forest;
    for (int i = 0; i < 400; ++i) {
        const int place = i * 173 % 400;
        forest += fmt::format(R"(<agents.Obstacle form="cylinder" at="{} {} {}"/>)", place % 20 * 3, place / 20 * 3, i);
    }
    Simulation simulation(runtime(), agentsOf(30,
                                              "Position.at.x = 9 + 39 * random; Position.at.y = 9 + 39 * random; "
                                              "Velocity.of.x = random - 0.5; Velocity.of.y = random - 0.5",
                                              R"(<agents.Steering name="s" flat="true" speed="4"/>)", forest));
    for (int step = 1; step <= 200; ++step) {
        simulation.runUntil(Time() + 10_ms * step);
        double least = INFINITY;
        for (const Vector3& at : columnOf(simulation, "w/Position:at"))
            least = std::min(least, std::hypot(std::remainder(at.x, 3), std::remainder(at.y, 3)) - 0.5);
        REQUIRE(realAt(simulation, "w/s:clearance") == doctest::Approx(least).epsilon(1e-12));
        REQUIRE(least > 0.2 - 1e-12);
    }
}

TEST_CASE("the clearance tells of an agent that is caught between obstacles") {
    Simulation simulation(
        runtime(),
        agentsOf(1, "Position.at.x = -0.3", R"(<agents.Steering name="s" speed="0"/>)",
                 R"(<agents.Obstacle at="-1 0 0" size="2 2 2"/><agents.Obstacle at="1 0 0" size="2 2 2"/>)"));
    simulation.runUntil(Time() + 10_ms);
    CHECK(std::abs(columnOf(simulation, "w/Position:at")[0].x) == doctest::Approx(0.2));
    CHECK(realAt(simulation, "w/s:clearance") == doctest::Approx(-0.2));
}

TEST_CASE("obstacles can move, come and go during a run") {
    Simulation simulation(runtime(), agentsOf(1, "", R"(<agents.Steering name="s" speed="0"/>)",
                                              R"(<agents.Obstacle name="a" at="100 0 0"/>)"));
    const auto clearanceAfter = [&](const Command& command) {
        simulation.post(command);
        simulation.runUntil(simulation.now() + 20_ms);
        return realAt(simulation, "w/s:clearance");
    };
    CHECK(clearanceAfter(Command::set("a:size", "2 2 2")) == 99);
    CHECK(clearanceAfter(Command::set("a:at", "0 0 -50")) == 49);
    CHECK(clearanceAfter(Command::create("b", "agents.Obstacle", {{"at", "0 7 0"}})) == 6.5);
    CHECK(clearanceAfter(Command::remove("b")) == 49);
    CHECK(clearanceAfter(Command::remove("a")) == INFINITY);
}

TEST_CASE("agents make way for a visitor who walks through them, and only while somebody is there") {
    const auto nearestMiss = [](bool present) {
        Simulation simulation(
            runtime(),
            agentsOf(25, "Position.at.x = index - 5 * floor(index / 5); Position.at.y = floor(index / 5) - 2",
                     R"(<agents.Steering flat="true" speed="0" spacing="0.5"/>)",
                     R"(<scene.Visitor name="v" position="-4 0 1.7"/>)"));
        simulation.post(Command::set("v:present", present));
        double least = INFINITY;
        for (int step = 0; step <= 120; ++step) {
            const Vector3 feet{-4 + (0.1 * step), 0, 0};
            simulation.post(Command::set("v:position", feet + Vector3{0, 0, 1.7}));
            simulation.runUntil(Time() + 100_ms * step);
            for (const Vector3& place : columnOf(simulation, "w/Position:at"))
                least = std::min(least, norm(place - feet));
        }
        return least;
    };
    CHECK(nearestMiss(false) < 1e-9);
    CHECK(nearestMiss(true) > 0.4 + 0.2);
}

TEST_CASE("threads, snapshots and rewinding change nothing") {
    const Document model =
        agentsOf(5000, "Position.at.x = 40 * random; Position.at.y = 40 * random; Position.at.z = 5 * random",
                 R"(<agents.Steering alignment="1" cohesion="1" high="40 40 5"/>)");
    const auto hashWith = [&](const char* threads) {
        Simulation simulation(runtime(), model, {{":threads", threads}});
        simulation.runUntil(Time() + 50_ms);
        return simulation.hash();
    };
    CHECK(hashWith("1") == hashWith("3"));
    checkTimeTravel(model, {10_ms, 35_ms});
}

TEST_CASE("the nearest willing agents pair up, until one of them is unwilling or gone") {
    using Ids = std::vector<std::int64_t>;
    Simulation simulation(
        runtime(),
        agentsOf(
            5, "Position.at.x = index == 1 ? 1 : index == 2 ? 0.4 : index == 0 ? 0 : 3 * index - 7",
            R"(<agents.Pairing name="p" reads="Position" updates="Mind" willing="Mind.willing" partner="Mind.partner"/>)"));
    const auto partnersAfter = [&](const std::string& method, const Value& argument) {
        simulation.post(Command::call(method, argument));
        simulation.runUntil(simulation.now() + 10_ms);
        return columnOf<std::int64_t>(simulation, "w/Mind:partner");
    };
    CHECK(partnersAfter("w:inspect", 0) == Ids{2, 3, 0, 1, -1});
    CHECK(realAt(simulation, "w/p:pairs") == 2);
    CHECK(partnersAfter("w:set", "2 Mind.willing = false") == Ids{-1, 3, -1, 1, -1});
    CHECK(partnersAfter("w:delete", 3) == Ids{1, 0, -1, -1});
}

TEST_CASE("wrong agents are refused with their cause") {
    const auto findings = [](const std::string& systems, const std::string& beside = "") {
        return findingsIn(agentsOf(1, "", systems, beside));
    };
    CHECK_CONTAINS(findings(R"(<agents.Steering position="Position.ta"/>)"), "Position has no column 'ta'");
    CHECK_CONTAINS(findings(R"(<agents.Steering position="Velocity.of"/>)"),
                   "'position' needs a column of type vector in m");
    CHECK_CONTAINS(findings(R"(<agents.Steering goal="Mind.goal"/>)"), "list Mind in its 'reads' or 'updates'");
    CHECK_CONTAINS(findings(R"(<agents.Steering spacing="3"/>)"), "'spacing' must not exceed 'sight'");
    CHECK_CONTAINS(findings(R"(<agents.Steering low="1 1 1"/>)"), "nowhere below 'low'");
    CHECK_CONTAINS(findings("", R"(<agents.Obstacle form="sphere" size="1 2 1"/>)"), "it must be round");
}
