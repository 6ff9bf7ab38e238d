// What a first model meets.
#include "desk.hpp"

#include <QPlainTextEdit>

using namespace vtb;
using namespace vtb::gui;
using namespace vtb::test;

TEST_CASE_FIXTURE(Desk, "a node whose members depend on a parameter can be given that parameter") {
    open("");
    addFromLibrary("signal.Expression", 0.5, 0.5);
    CHECK(session->design().standsIn(session->design().get("expression")));
    setProperty("expression", "2 * x");
    waitFor([&] { return !session->design().standsIn(session->design().get("expression")); });
    CHECK(session->design().get("expression").classInfo().findMember("x") != nullptr);
    CHECK(session->design().problems().empty());
}

TEST_CASE_FIXTURE(Desk, "wires count the frames that are sent, and go back with the run") {
    write("bus.log", "(0.0) can0 100#01\n(1.0) can0 100#02\n(2.0) can0 100#03\n(3.0) can0 100#04\n");
    open(R"(<can.Bus name="bus"/><can.Player name="player" file="bus.log"/><can.Controller name="listener"/>
        <Connector name="sends" from="player:can" to="bus:nodes"/><Connector from="listener:can" to="bus:nodes"/>
        <signal.Constant name="c"/><scenario.Check name="fine" always="{c:out} &lt; 5"/>)",
         "5 s");
    const auto goTo = [&](Duration time, bool back = false) {
        back ? session->run()->rewind(Time() + time) : session->runUntil(Time() + time);
        rest();
        return present().messages.at("sends");
    };
    CHECK(goTo(5_s) == 4);
    CHECK(goTo(1500_ms, true) == 2);
    CHECK(goTo(5_s) == 4);
    const QPlainTextEdit& log = find<QPlainTextEdit>("log");
    waitFor([&] { return log.toPlainText().contains("fine at"); });
    CHECK(goTo(500_ms, true) == 1);
    session->set("c:value", "1");
    CHECK(goTo(2500_ms) == 3);
    waitFor([&] { return log.toPlainText().contains("branched at 0.5 s"); });
    CHECK(log.toPlainText().count("fine at") == 1);
}

TEST_CASE_FIXTURE(Scratch, "a new model is named after its first file") {
    const std::unique_ptr<Editor> editor = Editor::blank(runtime());
    editor->save(path("station.xml"));
    editor->save(path("copy.xml"));
    CHECK_CONTAINS(read("copy.xml"), R"(name="station")");
}
