// A user at the window: every event comes through the X server.
#include "desk.hpp"

#include <QApplication>
#include <QCheckBox>
#include <QComboBox>
#include <QDockWidget>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QMessageBox>
#include <QPushButton>
#include <QTextBrowser>
#include <QTimer>
#include <filesystem>

using namespace vtb;
using namespace vtb::gui;
using namespace vtb::test;

namespace {

constexpr const char* threeBlocks = R"(<signal.Constant name="c" value="2"/>
<signal.Gain name="g" k="3"/>
<signal.Integrator name="i" period="1 s"/>
<Connector from="c:out" to="g:in"/>
<Connector from="g:out" to="i:in"/>)";

void answerWith(QMessageBox::StandardButton button, const std::string& words) {
    Desk::whenAsked([=](QWidget& dialog) {
        auto& box = dynamic_cast<QMessageBox&>(dialog);
        CHECK_CONTAINS(box.text().toStdString(), words);
        Desk::click(Desk::at(*box.button(button)));
    });
}

void chooseFromMenu(const QString& startOfText) {
    Desk::waitFor([] { return QApplication::activePopupWidget() != nullptr; });
    auto& menu = dynamic_cast<QMenu&>(*QApplication::activePopupWidget());
    const QList<QAction*> actions = menu.actions();
    const auto found =
        std::ranges::find_if(actions, [&](const QAction* each) { return each->text().startsWith(startOfText); });
    REQUIRE(found != actions.end());
    Desk::moveTo(menu.mapToGlobal(menu.actionGeometry(*found).center() - QPoint(20, 0)));
    Desk::click(menu.mapToGlobal(menu.actionGeometry(*found).center()));
}

/// x' = 1 - x, from a step, a sum, an integrator and a gain of -1.
void buildLoop(Desk& desk) {
    desk.addFromLibrary("signal.Step", 0.12, 0.25);
    desk.setProperty("at", "1 s");
    desk.setProperty("after", "1");
    desk.addFromLibrary("signal.Sum", 0.4, 0.25);
    desk.addFromLibrary("signal.Integrator", 0.7, 0.25);
    desk.setProperty("period", "10 ms");
    desk.addFromLibrary("signal.Gain", 0.55, 0.65);
    desk.setProperty("k", "-1");
    Desk::drag(desk.atPin("step:out"), desk.atPin("sum:a"));
    Desk::drag(desk.atPin("sum:out"), desk.atPin("integrator:in"));
    Desk::drag(desk.atPin("integrator:out"), desk.atPin("gain:in"));
}

}  // namespace

TEST_CASE_FIXTURE(Desk, "a user builds a control loop, runs, plots, rewinds, undoes and saves it") {
    buildLoop(*this);
    const std::string open = text();
    press(atPin("gain:out"));
    moveTo(atPin("sum:a"));
    REQUIRE(diagram().state().lit.size() == 1);
    CHECK(diagram().diagram().pin(*diagram().state().lit.begin()).path == "sum:b");
    CHECK_CONTAINS(diagram().refusal(), "already driven by step:out");
    release();
    CHECK_CONTAINS(told, "already driven by step:out");
    CHECK(text() == open);
    drag(atPin("sum:b"), atPin("gain:out"));
    const std::string closed = text();
    CHECK_CONTAINS(closed, R"(<Connector from="gain:out" to="sum:b"/>)");

    keys("F5");
    rest();
    REQUIRE((present().state == RunState::Finished));
    const std::string hash = present().hash;
    click(atBox("integrator"));
    drag(atRow("properties", "out"), at(plot()));
    rest();
    CHECK(valueAt(session->record().traces.at("integrator:out"), 2) == doctest::Approx(1 - std::pow(0.99, 100)));

    drag(atTime(10), atTime(2));
    rest();
    CHECK(std::abs(seconds(present().now) - 2) < 0.03);
    const double steps = std::round((seconds(present().now) - 1) * 100);
    CHECK(row("properties", "out").text(1).toDouble() == doctest::Approx(1 - std::pow(0.99, steps)).epsilon(1e-4));

    click(at(diagram(), 0.05, 0.9));
    keys("Control_L z");
    CHECK(text() == open);
    keys("Control_L Shift_L z");
    CHECK(text() == closed);
    keys("F5");
    rest();
    CHECK(present().hash == hash);

    whenAsked([&](QWidget&) {
        keys("Control_L a");
        type(path("loop.xml"));
        keys("Return");
    });
    keys("Control_L s");
    waitFor([&] { return !window->isWindowModified(); });
    CHECK(shell(*this, "vtb run loop.xml --summary summary.json").status == 0);
    CHECK_CONTAINS(read("summary.json"), '"' + hash + '"');
}

TEST_CASE_FIXTURE(Desk, "the tree filters, renames and re-parents, and all views share one selection") {
    open(threeBlocks + std::string(R"(<Node name="rack"/>)"));
    click(atRow("tree", "g"));
    CHECK(diagram().state().selected.contains("g"));
    CHECK(find<QLineEdit>("k").text() == "3");
    keys("F2");
    type("amp");
    keys("Return");
    CHECK_CONTAINS(text(), R"(from="amp:out" to="i:in")");
    drag(atRow("tree", "amp"), atRow("tree", "rack"));
    CHECK_CONTAINS(text(), R"(from="rack/amp:out" to="i:in")");
    click(atBox("c"));
    CHECK(row("tree", "c").isSelected());
    click(at(find("tree filter")));
    type("gain");
    CHECK(find<QTreeWidget>("tree").topLevelItem(0)->childCount() == 1);
    CHECK(row("tree", "rack").childCount() == 1);
}

TEST_CASE_FIXTURE(Desk, "the diagram selects, moves, copies, groups, enters, zooms and exports") {
    open(threeBlocks);
    const Position before = box("c").at;
    const Position other = box("i").at;
    drag(atBox("c"), atBox("c") + QPoint(0, qRound(100 * diagram().zoom())));
    CHECK_CONTAINS(text(), "diagram=\"" + (Position{before.x, before.y + 100}).text() + "\"");
    CHECK((box("i").at == other));
    keys("Control_L l");
    CHECK((box("c").at == before));

    drag(atBox("c") - QPoint(60, 60), atBox("g"));
    CHECK(session->selection() == Texts{"c", "g"});
    keys("Control_L c");
    keys("Control_L v");
    CHECK_CONTAINS(text(), R"(from="c2:out" to="g2:in")");
    keys("Delete");
    CHECK(session->design().find("g2") == nullptr);
    click(atBox("g"));
    hold("Control_L", true);
    click(atBox("i"));
    hold("Control_L", false);
    keys("Control_L g");
    doubleClick(atBox("group"));
    CHECK(session->level() == "group");
    CHECK((box("group:in").style == Box::Style::Port));

    const double fitted = diagram().zoom();
    click(at(diagram()), 4);
    CHECK(diagram().zoom() > fitted);
    keys("Control_L 0");
    CHECK(diagram().zoom() == fitted);
    diagram().exportSvg(path("diagram.svg"));
    CHECK(Document::read(path("diagram.svg")).root().tag() == "svg");
    CHECK_CONTAINS(read("diagram.svg"), "signal.Integrator");
    keys("Escape");
    CHECK(session->level().empty());
}

TEST_CASE_FIXTURE(Desk, "each type has a fitting editor, with its unit, help and range, and methods have buttons") {
    open(R"(<can.Bus name="bus"/><can.Controller name="node"/><Connector from="node:can" to="bus:nodes"/>
        <scene.Look name="look"/><signal.Gain name="g"/>)");
    click(atBox("look"));
    click(at(find<QCheckBox>("visible"), 0.05));
    CHECK_CONTAINS(text(), R"(visible="false")");
    click(at(find<QComboBox>("form")));
    keys("Down");
    keys("Return");
    CHECK_CONTAINS(text(), R"(form="sphere")");
    CHECK(find<QComboBox>("subject").findText("g") > 0);
    CHECK(find<QLineEdit>("colour").actions().front()->text() == "Choose a colour");  // from a GUI plugin
    CHECK(row("properties", "size").text(2) == "m");
    click(atRow("properties", "opacity"));
    CHECK_CONTAINS(find<QLabel>("member help").text().toStdString(), "at least 0 and at most 1");
    setProperty("opacity", "2");
    CHECK_CONTAINS(told, "look:opacity");
    CHECK(text().find("opacity") == std::string::npos);

    click(atBox("bus"));
    atRow("properties", "corrupt");
    click(at(*find("corrupt").findChild<QLineEdit*>()));
    type("3");
    click(at(*find("corrupt").findChild<QPushButton*>()));
    rest();
    CHECK(session->record().marks.at(0).text == "call bus:corrupt 3");
}

TEST_CASE_FIXTURE(Desk, "the library documents classes and models, and an include shows what is overridden") {
    click(at(find("library search")));
    type("signal.Sum");
    click(atRow("library", "Sum"));
    CHECK_CONTAINS(find<QTextBrowser>("library help").toPlainText().toStdString(),
                   guiRuntime().get("signal.Sum")->help());
    click(at(find("library search")));
    keys("Control_L a");
    type("pid.xml");
    drag(atRow("library", "lib/pid.xml"), at(diagram()));
    CHECK_CONTAINS(find<QTextBrowser>("library help").toPlainText().toStdString(), "A PID controller");
    doubleClick(atBox("pid"));
    click(atBox("pid/gain"));
    CHECK_FALSE(row("properties", "k").font(0).bold());
    setProperty("k", "7");
    CHECK(row("properties", "k").font(0).bold());
    CHECK_CONTAINS(row("properties", "k").toolTip(0).toStdString(), "the included file gives 1");
    CHECK(box("pid/gain").isOverridden);
    session->select({"pid"});
    CHECK(find<QLineEdit>("gain:k").text() == "7");
}

TEST_CASE_FIXTURE(Desk, "a fault is injected into a run, and its branch is plotted over the old one") {
    open(threeBlocks);
    drag(atPin("i:out"), at(plot()));
    keys("F5");
    rest();

    keys("Control_L u");
    type("3500 ms");
    keys("Return");
    rest();
    CHECK(diagram().state().run->values.at("g:out") == "6");
    whenAsked([&](QWidget& dialog) {
        CHECK(find<QLineEdit>("start", &dialog).placeholderText().toStdString() == "now");
        click(at(find("value", &dialog)));
        type("1");
        keys("Return");
    });
    click(atBox("c"));
    click(atPin("i:in"), 3);
    CHECK(session->selection() == Texts{"i"});
    chooseFromMenu("&Inject");
    waitFor([&] { return window->isActiveWindow() && QApplication::activeModalWidget() == nullptr; });
    keys("F5");
    rest();
    CHECK(valueAt(session->record().traces.at("i:out"), 10) == (4 * 6) + 6);
    CHECK(diagram().state().run->falsified == std::set<std::string>{"i:in"});
    CHECK(valueAt(session->record().earlier.back().traces.at("i:out"), 10) == 60);
    CHECK_FALSE(window->isWindowModified());
    session->runUntil(Time() + 1_s);
    rest();
    CHECK(diagram().state().run->falsified.empty());
}

TEST_CASE_FIXTURE(Desk, "Fix in the list of problems writes a chain of bridges, as one step of undo") {
    open(R"(<Include name="known" file="lib/daylight-bridges.xml"/>
            <signal.Constant name="sky" value="11" unit="klx"/><signal.Gain name="panel" unit="W/m2"/>
            <mediation.Meaning port="sky:out" is="daylight"/><mediation.Meaning port="panel:in" is="sun on the panels"/>
            <Connector from="sky:out" to="panel:in"/>)");
    const std::string before = text();
    click(at(find("fix", &find("problems"))));
    CHECK(find<QTreeWidget>("problems").topLevelItemCount() == 0);
    CHECK(
        sample(*std::make_unique<Simulation>(runtime(), session->editor().document()), "panel:in", 1_s, 0_s).front() ==
        doctest::Approx(130));
    keys("Control_L z");
    CHECK(text() == before);
    CHECK(find<QTreeWidget>("problems").topLevelItemCount() == 2);
}

TEST_CASE_FIXTURE(Desk, "a model with errors opens, keeps what it cannot read, and its problems lead to the nodes") {
    const std::string unknown = R"(<absent.Pump  name="pump" head='3 m'><!-- kept --></absent.Pump>)";
    open(unknown +
         R"(<Connector from="pump:flow" to="rack/g:in"/><Node name="rack"><signal.Gain name="g" k="many"/></Node>)");
    CHECK(find<QTreeWidget>("problems").topLevelItemCount() == 2);
    CHECK(box("pump").isFaulty);
    CHECK(diagram().diagram().links.at(0).isBroken);
    keys("F5");
    CHECK_CONTAINS(told, "the model cannot run");
    click(atRow("problems", "rack/g"));
    CHECK(session->level() == "rack");
    setProperty("k", "2");
    CHECK(find<QTreeWidget>("problems").topLevelItemCount() == 1);
    keys("Control_L s");
    CHECK_CONTAINS(read("model.xml"), unknown);
    CHECK_CONTAINS(read("model.xml"), R"(k="2")");

    answerWith(QMessageBox::Ok, "broken.xml:1");
    CHECK_FALSE(window->openFile(qt(write("broken.xml", "<Model><a></Model>"))));
    CHECK(session->design().find("pump") != nullptr);
}

TEST_CASE_FIXTURE(Desk, "closing asks about unsaved work, and an autosave offers it back after a crash") {
    open(threeBlocks);
    session->set("g:k", "42");
    answerWith(QMessageBox::Cancel, "Save the changes");
    CHECK_FALSE(window->close());

    const std::string folder = path("data/vtb/autosave");
    waitFor([&] { return std::filesystem::exists(folder) && list("data/vtb/autosave").size() == 3; });
    CHECK(Autosave::orphans().empty());
    // A crash leaves the files, with the lock of a process that is gone.
    REQUIRE(shell(*this, "cp -r data/vtb/autosave left && sed -i \"1s/.*/$(sh -c 'echo $$')/\" left/*.lock").status ==
            0);
    restart();
    CHECK(list("data/vtb/autosave").empty());
    REQUIRE(shell(*this, "cp left/* data/vtb/autosave").status == 0);
    answerWith(QMessageBox::Open, "model.xml");
    window->offerRecovery();
    CHECK(window->isWindowModified());
    answerWith(QMessageBox::Save, "Save the changes");
    CHECK(window->close());
    CHECK_CONTAINS(read("model.xml"), R"(k="42")");
    CHECK(Autosave::orphans().empty());
}

TEST_CASE_FIXTURE(Desk, "the layout, the palette and recent files persist, and an example opens as a copy") {
    open(threeBlocks);
    find<QDockWidget>("Library").close();
    window->findChild<QAction*>("Dark palette")->trigger();
    CHECK(diagram().grab().toImage().pixelColor(2, 2).lightness() < 60);
    REQUIRE(window->close());
    Theme::of(false).install();
    restart();
    CHECK(Theme::current().dark);
    CHECK_FALSE(find("Library").isVisible());
    keys("Alt_L f");
    keys("r");
    keys("Return");
    CHECK(session->design().find("g") != nullptr);
    for (QAction* example : find<QMenu>("examples").actions()) {
        example->trigger();
        INFO(example->text().toStdString());
        CHECK(session->editor().document().file().ends_with(example->text().toStdString() + ".xml"));
        CHECK((session->editor().file().empty() && session->design().problems().empty()));
    }
}

TEST_CASE_FIXTURE(Desk, "saving asks before it overwrites what another program has written") {
    model("m.xml", R"(<signal.Gain name="g"/>)");
    REQUIRE(window->openFile(qt(path("m.xml"))));
    session->set("g:k", "2");
    keys("Control_L s");
    model("m.xml", R"(<signal.Gain name="theirs"/>)");
    session->set("g:k", "3");
    for (const auto answer : {QMessageBox::Cancel, QMessageBox::Yes}) {
        CHECK_CONTAINS(read("m.xml"), "theirs");
        whenAsked([answer](QWidget& dialog) { dynamic_cast<QMessageBox&>(dialog).button(answer)->click(); });
        keys("Control_L s");
    }
    CHECK_CONTAINS(read("m.xml"), R"(k="3")");
}

TEST_CASE_FIXTURE(Desk, "a refused value stops Run, and a branch before a change warns of it") {
    open(R"(<signal.Noise name="n" period="1 s"/><signal.Gain name="g"/><signal.Gain name="h"/>)");
    session->select({"g"});
    click(at(find("k", &find("properties"))));
    type("x");
    keys("F5");
    CHECK(session->run() == nullptr);
    for (const auto& [time, member] : {std::pair(5_s, "g:k"), std::pair(2_s, "h:k")}) {
        session->runUntil(Time() + time);
        rest();
        session->set(member, "2");
        session->runUntil(Time() + 8_s);
        rest();
    }
    CHECK_CONTAINS(told, "g:k at 2 s: this branch starts before it was changed");
    CHECK(told.find("h:k at") == std::string::npos);
}

TEST_CASE_FIXTURE(Desk, "the window answers while an endless run goes on, and a huge level shows an excerpt") {
    std::string body = R"(<signal.Noise name="n" period="1 us"/>)";
    for (int i = 0; i < 3000; ++i) body += "<signal.Gain name=\"g" + std::to_string(i) + "\"/>";
    open(body + R"(<Connector from="n:out" to="g2999:in"/>)", "never");
    CHECK(diagram().diagram().isExcerpt);
    keys("F5");
    waitFor([&] { return present().now > Time(); });
    session->select({"g2500"});
    CHECK(row("tree", "g2500").isSelected());
    click(atBox("g2999"));
    setProperty("k", "5");
    waitFor([&] { return row("properties", "k").text(2) == "5"; });
    CHECK(session->isRunning());
    keys("F6");
    rest();
    CHECK((present().state == RunState::Paused));
}
