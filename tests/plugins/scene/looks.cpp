#include <simulate.hpp>

#include <vtb/scene/stage.hpp>

#include <cmath>

using namespace vtb;
using namespace vtb::test;
using namespace vtb::scene;

namespace {

struct Mover : Node {
    static void describe(Class<Mover>& c) {
        c.parameter("position", &Mover::position, "");
        c.parameter("orientation", &Mover::orientation, "");
    }
    Parameter<Vector3> position;
    Parameter<Quaternion> orientation;
};

/// `x` rises by 1 each second.
const std::string ramp = "<signal.Ramp name='x' slope='1' period='10 ms'/>";

std::vector<Item> sceneAt(Duration time, const std::string& body) {
    [[maybe_unused]] static const ClassInfo& added = runtime().add<Mover>("test.Mover");
    Simulation simulation(runtime(), modelOf(ramp + body));
    simulation.runUntil(Time() + time);
    return captureStage(simulation.database()).items;
}

Item boundAt(Duration time, const std::string& binding, const std::string& look = "") {
    return sceneAt(time, "<scene.Look name='l' " + look + "/><scene.Binding look='l' value='{x:out}' " + binding + "/>")
        .at(0);
}

void checkNear(Vector3 actual, Vector3 expected) {
    CHECK(std::hypot(actual.x - expected.x, actual.y - expected.y, actual.z - expected.z) < 1e-12);
}

void checkColour(Colour actual, Vector3 expected) {
    checkNear({actual.red, actual.green, actual.blue}, expected);
}

}  // namespace

TEST_CASE("looks move with their subject, and carry each other") {
    const std::vector<Item> items = sceneAt(0_ms, R"(
        <scene.Look name="flag" subject="car/seat/arm" at="0 0 50 cm" visible="true"/>
        <test.Mover name="car" position="10 0 0" orientation="1 0 0 1">
          <Node name="seat"><scene.Look name="arm" at="1 0 0" rollPitchYaw="0 90 0 deg" visible="false">
            <scene.Look name="hand" form="sphere" at="2 0 0" size="1 2 3 cm"/>
          </scene.Look></Node>
        </test.Mover><scene.Look name="floor" form="plane" at="0 0 -1"/>)");
    REQUIRE(items.size() == 4);
    // The car faces y. The arm is pitched down, so its x is the world's -z, and its z the world's y.
    checkNear(items[1].position, {10, 1, 0});
    checkNear(items[2].position, {10, 1, -2});
    checkNear(items[0].position, {10, 1.5, 0});
    checkNear(items[3].position, {0, 0, -1});
    checkNear(items[2].size, {0.01, 0.02, 0.03});
    CHECK(items[2].form == Form::Sphere);
    CHECK(items[2].subject == items[1].subject);
    CHECK(!items[0].visible);
    CHECK(items[3].visible);
}

TEST_CASE("colours are read as CSS writes them, and blend") {
    checkColour(sceneAt(0_ms, "<scene.Look colour=' #F30 '/>")[0].colour, {1, 0.2, 0});
    checkColour(sceneAt(0_ms, "<scene.Look colour='Teal'/>")[0].colour, {0, 128 / 255.0, 128 / 255.0});
    checkColour(boundAt(750_ms, "colours='blue, white, #ff0000'").colour, {1, 0.5, 0.5});
    checkColour(boundAt(750_ms, "high='0.5'").colour, {1, 0, 0});
    checkColour(boundAt(750_ms, "low='1' high='0'").colour, {0.25, 0, 0.75});
}

TEST_CASE("a binding fades, hides, shifts, turns or stretches its look") {
    CHECK(boundAt(250_ms, "drives='opacity'", "opacity='0.8'").opacity == doctest::Approx(0.2));
    CHECK(!boundAt(490_ms, "drives='visible'").visible);
    CHECK(boundAt(510_ms, "drives='visible'").visible);
    checkNear(boundAt(500_ms, "drives='shift' by='4 0 0'", "at='1 0 0' rollPitchYaw='0 0 90 deg'").position, {1, 2, 0});
    const Quaternion turned = boundAt(750_ms, "drives='turn' by='0 1 0' high='0.25' limited='false'").orientation;
    checkNear({turned.w, turned.x, turned.y}, {std::cos(1.5), 0, std::sin(1.5)});
    const Item water = boundAt(500_ms, "drives='stretch' by='0 0 3'", "size='1 1 0'");
    checkNear(water.size, {1, 1, 1.5});
    checkNear(water.position, {0, 0, 0.75});
}

TEST_CASE("a binding whose value is undefined leaves its look as it is") {
    const std::vector<Item> items =
        sceneAt(0_ms, "<scene.Look colour='lime'><scene.Binding value='sqrt(-1)'/></scene.Look>");
    checkColour(items[0].colour, {0, 1, 0});
}

TEST_CASE("looks add no event to a run, and leave its hash alone") {
    const Document dressed = modelOf(ramp + "<scene.Look name='l'/><scene.Binding look='l' value='{x:out}'/>");
    Simulation with(runtime(), dressed);
    Simulation without(runtime(), modelOf(ramp));
    with.runUntil(Time() + 500_ms);
    captureStage(with.database());
    checkColour(captureStage(resumed(with, dressed)->database()).items.at(0).colour, {0.5, 0, 0.5});
    with.run();
    without.run();
    CHECK(with.scheduler().eventCount() == without.scheduler().eventCount());
    CHECK(with.hash() == without.hash());
}

TEST_CASE("a look or binding that makes no sense is refused") {
    const auto findings = [](const std::string& body) { return findingsIn(modelOf(ramp + body)); };
    const Scratch scratch;
    CHECK_CONTAINS(findings("<scene.Look colour='ornage'/>"), "did you mean 'orange'?");
    CHECK_CONTAINS(findings("<scene.Look colour='#12345'/>"), "is no colour");
    CHECK_CONTAINS(findings("<scene.Look file='" + scratch.write("a.stl", "") + "'/>"), "export it as .glb");
    CHECK_CONTAINS(findings("<scene.Look file='absent.glb'/>"), "absent.glb");
    CHECK_CONTAINS(findings("<scene.Look size='1 -1 1'/>"), "not negative");
    CHECK_CONTAINS(findings("<scene.Look rotation='0 0 0 0'/>"), "not all zero");
    CHECK_CONTAINS(findings("<scene.Look name='a' subject='b'/><scene.Look name='b' subject='a'/>"),
                   "carry each other");
    CHECK_CONTAINS(findings("<scene.Binding value='1'/>"), "belongs inside a scene.Look");
    CHECK_CONTAINS(findings("<scene.Look><scene.Binding value='{/x:uot}'/></scene.Look>"), "did you mean 'out'?");
    CHECK_CONTAINS(findings("<scene.Look><scene.Binding value='1' high='0'/></scene.Look>"), "must differ");
    CHECK_CONTAINS(findings("<scene.Look><scene.Binding value='1' drives='turn'/></scene.Look>"), "in 'by'");
}
