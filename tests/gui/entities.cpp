#include "desk.hpp"

#include <widgets/scene_view.hpp>

using namespace vtb;
using namespace vtb::gui;
using namespace vtb::test;

TEST_CASE_FIXTURE(Desk, "a user declares components and systems, sees the entities move, and generates a project") {
    open("", "2 s");
    addFromLibrary("entities.World", 0.5, 0.5);
    setProperty("period", "1 s");
    click(at(find("library search")));
    keys("Control_L a");
    type("entities.Component");
    drag(atRow("library", "Component"), atRow("tree", "world"));
    setProperty("columns", "x:real[m] v:real[m/s]=2");
    doubleClick(atBox("world"));
    addFromLibrary("entities.Type", 0.5, 0.25);
    setProperty("components", "component");
    setProperty("initial", "3");
    addFromLibrary("entities.System", 0.2, 0.7);
    setProperty("updates", "component");
    setProperty("do", "component.x += component.v * dt");
    addFromLibrary("entities.Look", 0.7, 0.7);
    setProperty("reads", "component");
    setProperty("x", "component.x");
    INFO(text(), told);
    REQUIRE(findingsIn(session->editor().document()) == "");

    keys("F5");
    rest();
    const auto placements = find<SceneView>("scene").crowds().at(0).placements;
    REQUIRE(placements.size() == 3);
    CHECK(placements.back().position[0] == 4);

    write("made.xml", text());
    CHECK(shell(*this, "vtb generate made.xml made").status == 0);
    CHECK_CONTAINS(read("made/generated/entities.idl"), "sequence<double> component_v;  // [m/s]");
}
