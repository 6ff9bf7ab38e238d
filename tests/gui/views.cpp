#include "desk.hpp"

#include <widgets/scene_view.hpp>

#include <QLineEdit>
#include <QOffscreenSurface>
#include <QOpenGLContext>
#include <QPlainTextEdit>
#include <QTableView>
#include <filesystem>

using namespace vtb;
using namespace vtb::gui;
using namespace vtb::test;

namespace {

/// One red triangle with the corners (0 0 0), (1 0 0) and (0 1 0), moved by 2 along glTF's y.
constexpr const char* triangle = R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
    "nodes": [{"mesh": 0, "translation": [0, 2, 0]}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
    "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "buffers": [{"byteLength": 36,
                 "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}]})";

int pixelsWhere(QWidget& widget, const std::function<bool(QColor)>& fits) {
    const QImage image = widget.grab().toImage();
    int count = 0;
    for (int y = 0; y < image.height(); ++y) {
        for (int x = 0; x < image.width(); ++x) count += fits(image.pixelColor(x, y)) ? 1 : 0;
    }
    return count;
}

bool isRed(QColor colour) {
    return colour.red() > 90 && colour.green() < 30 && colour.blue() < 30;
}

std::string tableText(const QTableView& view) {
    std::string text;
    for (int row = 0; row < view.model()->rowCount(); ++row) {
        for (int column = 0; column < view.model()->columnCount(); ++column)
            text += view.model()->index(row, column).data().toString().toStdString() + "|";
    }
    return text;
}

}  // namespace

TEST_CASE_FIXTURE(Desk, "every model opens in the window, and runs to the hash that vtb run gives") {
    for (const auto& entry : std::filesystem::directory_iterator(sourceFolder() + "/models")) {
        if (entry.path().extension() != ".xml") continue;
        INFO(entry.path().string());
        openExample(entry.path().filename());
        CHECK_FALSE(diagram().diagram().boxes.empty());
        CHECK(find<SceneView>("scene").looks().size() ==
              scene::captureStage(session->design().database()).items.size());
        // A model with hardware runs in real time, and no two of its runs are alike.
        const bool isLive = errorOf([&] {
                                Simulation(runtime(), openModel(runtime(), entry.path())).checkSaveable();
                            }) != "nothing was thrown";
        isLive ? session->runUntil(Time() + 3_s) : keys("F5");
        rest();
        REQUIRE_MESSAGE((present().state == (isLive ? RunState::Paused : RunState::Finished)), told);
        if (isLive) continue;
        for (const Verdict& verdict : present().verdicts) CHECK_MESSAGE((verdict.passed == true), verdict.name);
        shell(*this, "vtb run '" + entry.path().string() + "' --summary summary.json");
        CHECK_CONTAINS(read("summary.json"), '"' + present().hash + '"');
    }
}

TEST_CASE_FIXTURE(Desk, "a plot has units, a legend, a cursor, zoom and export, over time and as XY") {
    open(R"(<signal.Ramp name="r" period="1 s" slope="2" unit="m"/><signal.Step name="s" at="5 s" after="7" unit="V"/>
        <Recorder select="r:out s:out"/>)");
    keys("F5");
    rest();
    CHECK(plot().legend().join(";").toStdString() == "r:out = 20 m;s:out = 7 V");
    CHECK(pixelsWhere(plot(), [](QColor colour) { return colour == Theme::current().series(1); }) > plot().width() / 2);
    moveTo(at(plot(), 0.38, 0.3));  // between 3 s and 4 s
    CHECK(plot().legend().join(";").toStdString() == "r:out = 6 m;s:out = 0 V");
    drag(at(plot(), 0.3, 0.3), at(plot(), 0.6, 0.3));
    CHECK((plot().across().low > 2 && plot().across().high < 6.5));
    doubleClick(at(plot()));
    CHECK(plot().across().size() == 10);
    for (const char* file : {"p.csv", "p.svg", "p.png"}) plot().exportTo(guiRuntime(), path(file));
    CHECK_CONTAINS(read("p.csv"), "time,r:out,s:out\n0,0,0\n1,2,0\n");
    CHECK(Document::read(path("p.svg")).root().tag() == "svg");
    CHECK(QImage(qt(path("p.png"))).size() == plot().size());

    click(atTool("New XY plot"));
    drag(atPin("r:out"), at(plot()));
    drag(atPin("s:out"), at(plot()));
    rest();
    REQUIRE(plot().curves().size() == 2);
    CHECK((plot().across().low < 0 && plot().across().high > 20));
    CHECK(pixelsWhere(plot(), [](QColor colour) { return colour.red() > colour.blue() + 40; }) > plot().width() / 2);
}

TEST_CASE_FIXTURE(Desk, "the bus monitor decodes CAN and RMAP, wires show activity, and firmware has a console") {
    openExample("two-computers.xml");
    window->showPanel("Bus monitor");
    keys("F5");
    rest();
    const auto& table = find<QTableView>("traffic");
    waitFor([&] { return table.model()->rowCount() == std::ssize(session->traffic()); });
    CHECK_CONTAINS(tableText(table), "CAN|barometer|can|120|data frame of 2 bytes|03 F5|");
    CHECK_CONTAINS(tableText(table), "|RMAP write|");
    CHECK_CONTAINS(tableText(table), "|RMAP read reply|");
    CHECK(present().messages.at("Connector1") > 0);
    click(at(find("traffic filter")));
    type("barometer");
    CHECK(table.model()->rowCount() == 10);
    window->showPanel("Consoles");
    waitFor([&] { return window->findChild<QWidget*>("console collector/uart0") != nullptr; });
    CHECK(find<QPlainTextEdit>("console collector/uart0").blockCount() == 9);
    waitFor([&] { return find<QPlainTextEdit>("log").toPlainText().contains("terminal at "); });

    const std::string hash = present().hash;
    const std::size_t heard = session->traffic().size();
    drag(atTime(0.1), atTime(0.045));
    rest();
    waitFor([&] { return find<QPlainTextEdit>("console collector/uart0").blockCount() == 4; });
    keys("F5");
    rest();
    CHECK(present().hash == hash);
    CHECK(session->traffic().size() == heard);

    openExample("can-network.xml");
    window->showPanel("Bus monitor");
    click(at(find("traffic filter")));
    keys("Control_L a");
    type("Torque");
    session->runUntil(Time() + 300_ms);
    rest();
    waitFor([&] { return tableText(table).find("Demand = 120") != std::string::npos; });
}

TEST_CASE_FIXTURE(Desk, "the 3D view draws, picks, orbits, pans, and places, moves and rotates parts") {
    open(R"(<scene.Look name="crate" colour="#f00"/>)");
    auto& view = find<SceneView>("scene");
    CHECK(isRed(view.grab().toImage().pixelColor(view.rect().center())));
    click(at(view));
    CHECK(session->selection() == Texts{"crate"});
    click(at(view, 0.03, 0.95));
    CHECK(session->selection().empty());
    const render::OrbitCamera first = view.camera();
    drag(at(view, 0.1, 0.9), at(view, 0.2, 0.9));
    CHECK(view.camera().azimuth < first.azimuth);

    click(atTool("Rotate"));
    drag(at(view), at(view) + QPoint(52, 0));  // 0.52 rad, to the nearest 5 degrees
    CHECK_CONTAINS(text(), R"(rollPitchYaw="0 0 30 deg")");
    click(atTool("Move"));
    hold("Shift_L", true);
    drag(at(view), at(view, 0.5, 0.3));
    hold("Shift_L", false);
    const Vector3 moved = session->model().property("crate:at").get().as<Vector3>();
    CHECK((moved.x == 0 && moved.y == 0 && moved.z > 0.2));
    drag(at(view, 0.1, 0.9), at(view, 0.3, 0.9), 2);
    CHECK((view.camera().centre != first.centre));
    addFromLibrary("scene.Look", -1, 0.7);
    CHECK(view.looks().size() == 2);
    CHECK(view.looks().back().item.position.z == 0);
}

TEST_CASE_FIXTURE(Desk,
                  "a body stands at its place before the run, is moved in its frame's axes, and can be followed") {
    open(R"(<mechanics.World name="w" period="10 ms"><mechanics.Frame name="f" rollPitchYaw="0 0 90 deg">
        <mechanics.Body name="b" mass="1" at="2 0 0"><mechanics.Shape size="1 1 1"/><scene.Look/></mechanics.Body>
        </mechanics.Frame></mechanics.World>)",
         "1 s");
    auto& view = find<SceneView>("scene");
    CHECK(view.looks().at(0).item.position.y == doctest::Approx(2));
    click(atTool("Move"));
    drag(at(view), at(view, 0.7, 0.5));
    const Vector3 moved = view.looks().at(0).item.position;
    const double towardsRight =
        (-std::sin(view.camera().azimuth) * moved.x) + (std::cos(view.camera().azimuth) * (moved.y - 2));
    CHECK(towardsRight == doctest::Approx(std::hypot(moved.x, moved.y - 2)).epsilon(0.02));
    CHECK(towardsRight > 0.2);
    CHECK(session->selection() == Texts{"w/f/b"});
    click(atTool("Follow"));
    keys("F5");
    rest();
    CHECK(view.camera().centre.z == doctest::Approx(-9.81 / 2).epsilon(0.02));
    CHECK(view.camera().centre.x == doctest::Approx(moved.x));
}

TEST_CASE_FIXTURE(Desk, "the renderer reads glTF with z up, names a bad file, and draws alike items in one call") {
    open(R"(<scene.Look file=")" + write("t.gltf", triangle) + R"("/>)");
    CHECK(pixelsWhere(find("scene"), isRed) > 20);

    QOffscreenSurface surface;
    QOpenGLContext context;
    surface.create();
    REQUIRE((context.create() && context.makeCurrent(&surface)));
    render::Renderer renderer;
    std::vector<scene::Item> items{{.file = path("t.gltf"), .size = {1, 1, 1}}};
    CHECK(renderer.pick({{0.2, -5, 2.2}, {0, 1, 0}}, items).has_value());
    CHECK_FALSE(renderer.pick({{0.8, -5, 2.8}, {0, 1, 0}}, items).has_value());
    items.resize(1000, {.form = scene::Form::Box, .size = {1, 1, 1}});
    CHECK(renderer.draw({.width = 8, .height = 8}, items) == 2);
    std::string damaged = triangle;
    items[0].file = write("bad.gltf", damaged.replace(damaged.find("\"count\": 3"), 10, "\"count\": 9"));
    renderer.bounds(items);
    CHECK_CONTAINS(renderer.takeProblems().at(0), "bad.gltf: an accessor reaches beyond its data");
}

TEST_CASE_FIXTURE(Desk, "a plot follows a node that is renamed, and back") {
    open(R"(<signal.Ramp name="r" period="1 s" slope="2" unit="m"/><Recorder select="r:out"/>)");
    session->attempt([&] { session->editor().rename("r", "slope"); });
    keys("F5");
    rest();
    CHECK(plot().legend().join(";").toStdString() == "slope:out = 20 m");
    session->attempt([&] { session->editor().undo(); });
    CHECK(plot().curves().at(0).path == "r:out");
    session->attempt([&] { session->editor().redo(); });
    CHECK(plot().curves().at(0).path == "slope:out");
}

TEST_CASE_FIXTURE(Desk, "a refused value stays in its editor, to be corrected") {
    open(R"(<signal.Gain name="g" k="2"/>)");
    session->select({"g"});
    setProperty("k", "3x");
    CHECK(find<QLineEdit>("k").text().toStdString() == "3x");
    CHECK_CONTAINS(text(), R"(k="2")");
    setProperty("k", "3");
    CHECK_CONTAINS(text(), R"(k="3")");
    CHECK(find<QLineEdit>("k").styleSheet().isEmpty());
}

TEST_CASE_FIXTURE(Desk, "a pasted catalog part stands beside its original") {
    open(R"(<catalog.Component name="p" type="Pump" at="1 2 0"/>)");
    const std::string copied = session->editor().copy({"p"});
    for (const double y : {2.5, 3.0}) {
        const std::string key = session->editor().paste("", copied).at(0);
        CHECK(session->design().get(key).get("at") == Value(Vector3{1, y, 0}));
    }
}

TEST_CASE_FIXTURE(Desk, "a listener can drop itself and a later one") {
    std::string heard;
    gui::ListenerId first{};
    gui::ListenerId second{};
    first = session->listen([&](gui::Changes) {
        session->stopListening(first);
        session->stopListening(second);
        heard += "1";
    });
    second = session->listen([&](gui::Changes) { heard += "2"; });
    const gui::ListenerId third = session->listen([&](gui::Changes) { heard += "3"; });
    session->select({});
    session->stopListening(third);
    session->select({});
    CHECK(heard == "13");
}
