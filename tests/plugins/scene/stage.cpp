#include <simulate.hpp>

#include <vtb/geometry.hpp>
#include <vtb/scene/stage.hpp>

using namespace vtb;
using namespace vtb::test;
using namespace vtb::scene;

namespace {

struct Oracle : Node {
    static void describe(Class<Oracle>& c) { c.state("warning", &Oracle::warning, ""); }
    State<std::string> warning{"it will rain"};
};

const std::string rig = R"xml(<signal.Constant name="k" value="0.25"/>
    <Node name="valve"><scene.Look name="wheel" at="1 2 3" size="1 1 0.5" rollPitchYaw="90 0 0 deg" solid="true">
      <scene.Control sets="../../k:value" kind="lever" low="-1" by="0 0 2"/></scene.Look>
      <scene.Sign text="a &lt;b&gt;" when="{../k:value} > 0" warns="true"/><scene.Sign text="hidden" when="{../k:value} > 1"/></Node>
    <scene.Ambience fog="{k:value} / 10" daylight="0.5"/><scene.Ambience daylight="0.75" alarm="7" fog="sqrt(-1)"/>
    <scene.Visitor name="guest" present="true" position="0 0 1.7"/><test.Oracle name="oracle"/>)xml";

Stage stageOfRig() {
    [[maybe_unused]] static const ClassInfo& added = runtime().add<Oracle>("test.Oracle");
    Simulation simulation(runtime(), modelOf(rig));
    simulation.runUntil(Time() + 2_s);
    return captureStage(simulation.database());
}

void checkRig(const Stage& stage) {
    CHECK(stage.time == Time() + 2_s);
    REQUIRE(stage.items.size() == 3);
    CHECK(stage.items[0].solid);
    CHECK(stage.pathOf(stage.items[0].look) == "valve/wheel");
    CHECK(stage.pathOf(stage.items[1].subject) == "guest");
    CHECK(stage.items[1].position == Vector3{0, 0, 1.7});

    const Control& control = stage.controls.at(0);
    CHECK(stage.pathOf(control.look) == "valve/wheel");
    CHECK(control.kind == Control::Kind::Lever);
    CHECK(control.sets == "k:value");
    CHECK(Vector3{control.low, control.value, control.high} == Vector3{-1, 0.25, 1});
    CHECK(control.pivot == Vector3{1, 2, 3});
    CHECK(norm(control.axis - Vector3{0, -1, 0}) < 1e-12);
    CHECK(control.angle == 2);

    REQUIRE(stage.signs.size() == 2);
    CHECK(stage.signs[0].text == "it will rain");
    CHECK_FALSE(stage.signs[0].position);
    CHECK(stage.signs[1].text == "a <b>");
    CHECK(norm(stage.signs[1].position.value() - Vector3{1, 2, 3.5}) < 1e-12);
    CHECK(Vector3{stage.ambience.fog, stage.ambience.daylight, stage.ambience.alarm} == Vector3{0.025, 0.5, 1});
}

Crowd threePeople() {
    return {.file = "/home/me/person.glb",
            .upright = true,
            .clips = {"idle", "talk"},
            .since = Time{5},
            .ids = {7, 1LL << 60, 9},
            .positions = {1, 2, 3, 4, 5, 6, 7, 8, 9},
            .sizes = {2},
            .states = {1, 0, 1},
            .partners = {2, -1, 0}};
}

}  // namespace

TEST_CASE("a stage has the controls, signs, warnings, ambience and visitors of a model") {
    checkRig(stageOfRig());
}

TEST_CASE("a stage comes whole through its bytes, with its files renamed") {
    Stage stage = stageOfRig();
    stage.crowds.push_back(threePeople());
    const Stage received = decodeStage(encode(stage, [](const std::string&) { return "files/1"; }));
    checkRig(received);
    stage.crowds[0].file = "files/1";
    CHECK(received.crowds == stage.crowds);
}

TEST_CASE("a stage that is cut short or damaged is refused") {
    Stage stage{.crowds = {threePeople()}};
    const std::string bytes = encode(stage);
    for (std::size_t size = 0; size + 4 < bytes.size(); size += 7)
        CHECK_CONTAINS(errorOf([&] { decodeStage(bytes.substr(0, size)); }), "a stage cannot be read");
    stage.crowds[0].partners[1] = 3;
    CHECK_CONTAINS(errorOf([&] { decodeStage(encode(stage)); }), "it names something that it does not list");
    stage.crowds[0].positions.pop_back();
    CHECK_CONTAINS(errorOf([&] { decodeStage(encode(stage)); }), "differ in length");
}

TEST_CASE("a wrong control is refused with its cause") {
    const auto findings = [](const std::string& control) {
        return findingsIn(modelOf("<signal.Constant name='k'/><scene.Look name='l'/><scene.Control " + control + "/>"));
    };
    CHECK(findings("look='l' sets='k:value' by='0 0 1'") == "");
    CHECK_CONTAINS(findings("sets='k:value' by='0 0 1'"), "a control belongs inside a scene.Look");
    CHECK_CONTAINS(findings("look='l' sets='k:out' by='0 0 1'"), "'k:out' is no real parameter or input");
    CHECK_CONTAINS(findings("look='l' sets='k:value'"), "its axis and angle in 'by'");
}
