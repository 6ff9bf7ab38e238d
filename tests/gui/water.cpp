#include "desk.hpp"

#include <widgets/map_view.hpp>
#include <widgets/scene_view.hpp>

#include <vtb/catalog/catalog.hpp>
#include <vtb/scene/drawing.hpp>

#include <QLineEdit>

using namespace vtb;
using namespace vtb::gui;
using namespace vtb::test;

namespace {

bool hasColour(const QColor& found, double share) {
    const scene::Colour wanted = scene::colourOnScale(share);
    return std::hypot(found.redF() - wanted.red, found.greenF() - wanted.green, found.blueF() - wanted.blue) < 0.02;
}

/// Where a point of the world is on the screen.
QPoint onScreen(const SceneView& view, Vector3 point) {
    const auto times = [](const render::Matrix& m, const std::array<double, 4>& v) {
        std::array<double, 4> product{};
        for (std::size_t i = 0; i < m.size(); ++i) product.at(i % 4) += m.at(i) * v.at(i / 4);
        return product;
    };
    const auto clip = times(view.camera().projection(static_cast<double>(view.width()) / view.height()),
                            times(view.camera().view(), {point.x, point.y, point.z, 1}));
    return Desk::at(view, (1 + (clip[0] / clip[3])) / 2, (1 - (clip[1] / clip[3])) / 2);
}

}  // namespace

TEST_CASE_FIXTURE(Desk, "an imported network opens as a map at its coordinates, coloured by pressure and flow") {
    // The pipes are so wide that they lose nothing.
    write("n.inp", R"([JUNCTIONS]
        low 10 9
        high 40 1
        [RESERVOIRS]
        lake 50
        [PIPES]
        main lake low 1 2000 140
        branch low high 1 2000 140
        [OPTIONS]
        Units LPS
        [COORDINATES]
        lake 1000 500
        low 1100 500
        high 1100 540
        [TIMES]
        Duration 1)");
    REQUIRE(window->openFile(qt(path("n.inp"))));
    auto& map = find<MapView>("map");
    waitFor([&] { return map.isVisible() && !diagram().isVisible(); });
    keys("F5");
    rest();
    const QImage picture = map.grab().toImage();
    const auto colourAt = [&](double x, double y) { return picture.pixelColor(map.toWidget({x, y, 0}).toPoint()); };
    REQUIRE(map.scenery().scales.size() == 2);
    CHECK(map.scenery().scales[0].highest == 500);
    CHECK(hasColour(colourAt(1100, 500), 40 * 9.8 / 500));
    CHECK(hasColour(colourAt(1100, 540), 10 * 9.8 / 500));
    const double topFlow = map.scenery().scales[1].highest;
    CHECK(hasColour(colourAt(1050, 500), 1 + (std::log10(10 / topFlow) / 3)));
    CHECK(hasColour(colourAt(1100, 520), 1 + (std::log10(1 / topFlow) / 3)));
    CHECK(map.toWidget({1100, 540, 0}).y() < map.toWidget({1100, 500, 0}).y());
    click(map.mapToGlobal(map.toWidget({1100, 520, 0}).toPoint()));
    CHECK(session->selection() == Texts{"links/branch"});

    auto& view = find<SceneView>("scene");
    view.grab();
    const auto high = std::ranges::find(view.looks(), "nodes/high", &Shown::subject);
    REQUIRE(high != view.looks().end());
    CHECK((high->item.position.x == 1100 && high->item.position.y == 540 && high->item.position.z > 0));
    click(onScreen(view, high->item.position));
    CHECK(session->selection() == Texts{"nodes/high"});
    keys("Control_L m");
    CHECK(diagram().isVisible());
}

TEST_CASE_FIXTURE(Desk, "a map says how many points it leaves out") {
    write("n.inp",
          "[JUNCTIONS]\na 0 1\nb 0 1\n[RESERVOIRS]\nlake 50\n[PIPES]\np lake a 1 200 140\nq a b 1 200 140\n"
          "[COORDINATES]\nlake 0 0\na 10 0\n");
    REQUIRE(window->openFile(qt(path("n.inp"))));
    auto& map = find<MapView>("map");
    waitFor([&] { return map.isVisible(); });
    REQUIRE(map.scenery().stage->signs.size() == 1);
    CHECK_CONTAINS(map.scenery().stage->signs[0].text, "for lack of coordinates: 1");
}

TEST_CASE_FIXTURE(Desk, "a plant is built in the 3D view from parts that snap together, and is exported") {
    open("");
    auto& view = find<SceneView>("scene");
    const auto socket = [&](const char* part, const char* name) {
        const std::vector<catalog::Socket> sockets = catalog::socketsOf(session->design().get(part));
        return *std::ranges::find(sockets, name, &catalog::Socket::name);
    };
    const auto drop = [&](const QString& type, Vector3 place) {
        find<QLineEdit>("library search").setText("catalog.Component " + type);
        drag(atRow("library", type), onScreen(view, place));
        waitFor(
            [&] { return session->design().find(type.left(1).toLower().toStdString() + type.mid(1).toStdString()); });
    };
    const auto middleOf = [&](const char* part) {
        return 0.5 * (socket(part, "inlet").position + socket(part, "outlet").position);
    };
    drop("Container", {-1, 0, 0});
    drop("GateValve", {0.5, -1, 0});
    drop("Tank", {1, 1, 0});
    CHECK_CONTAINS(text(), "<hydraulics.Network");
    CHECK(text().find("Route") == std::string::npos);
    session->set("gateValve:rollPitchYaw", "0 0 90 deg");
    session->set("tank:filling", "0.1");

    click(atTool("Move"));
    const Vector3 nearly = socket("container", "outlet").position + Vector3{0.05, 0.08, 0};
    drag(onScreen(view, middleOf("gateValve")), onScreen(view, nearly));
    CHECK_CONTAINS(text(), R"(type="Pipe" from="container:outlet" to="gateValve:inlet")");
    CHECK(norm(socket("gateValve", "inlet").position - socket("container", "outlet").position - Vector3{0.2, 0, 0}) <
          1e-6);
    CHECK(socket("gateValve", "inlet").direction.x == doctest::Approx(-1));

    click(atTool("Join"));
    drag(onScreen(view, middleOf("gateValve")), onScreen(view, middleOf("tank") + Vector3{0, 0, 0.1}));
    CHECK_CONTAINS(text(), R"(type="Pipe" from="gateValve:outlet" to="tank:inlet")");
    drag(onScreen(view, middleOf("gateValve")), onScreen(view, middleOf("tank") + Vector3{0, 0, 0.1}));
    CHECK_CONTAINS(told, "have no free inlet and outlet");

    REQUIRE(window->exportTo(qt(path("plant.json"))));
    REQUIRE(window->saveTo(qt(path("plant.xml"))));
    const auto levels = [&](const std::string& file) {
        return shell(*this, "vtb run " + file + " --until 2 --every 1 --record container:volume --out -").out;
    };
    CHECK(levels("plant.json") == levels("plant.xml"));
    Simulation exported(runtime(), openModel(runtime(), path("plant.json")));
    exported.runUntil(Time() + 100_ms);
    CHECK(realAt(exported, "gateValve:flow") > 1e-5);

    session->attempt([&] { session->editor().remove({"gateValve"}); });
    CHECK(text().find("Route") == std::string::npos);
    CHECK(freeSocketsUnder(session->design().root()).size() == 4);
}

TEST_CASE("a route between sockets that face away from each other steps aside, and suction is drawn magenta") {
    Simulation plant(runtime(), modelOf(R"(<hydraulics.Network/><catalog.Component name="a" type="Tank"/>
        <catalog.Component name="b" type="Tank" at="-1 0 0"/><catalog.Route type="Pipe" from="a:outlet" to="b:inlet"/>
        <hydraulics.Reservoir name="lake" level="10" mapAt="0 0"/><hydraulics.Junction name="hill" elevation="15" mapAt="9 0"/>
        <hydraulics.Pipe name="p"/><Connector from="p:inlet" to="lake:port"/><Connector from="p:outlet" to="hill:port"/>)"));
    plant.start();
    const std::vector<Shown> looks = sceneryOf(plant.database()).looks;
    CHECK(std::ranges::any_of(looks, [](const Shown& each) { return each.item.position.y > 0.3; }));
    const scene::Colour hill = std::ranges::find(looks, "hill", &Shown::subject)->item.colour;
    CHECK(std::min(hill.red, hill.blue) > hill.green + 0.5);
}
