#include "../plugins/live/served_run.hpp"
#include "desk.hpp"

#include <running/remote_run.hpp>

#include <QAction>
#include <QComboBox>
#include <QInputDialog>
#include <QLabel>

using namespace vtb;
using namespace vtb::gui;
using namespace vtb::literals;
using namespace vtb::test;

TEST_CASE("a session shows and steers a remote run") {
    std::string model = rampModel;
    model.insert(model.rfind('<'), R"(<scene.Look name="box" form="box" at="1 2 3"/>)");
    const ServedRun run(model);
    Session session(runtime());
    session.open(Editor::open(runtime(), run.path("model.xml")));
    session.watch(&session, {"g:out"});
    session.trace({"i:out", "box:at.y"});
    session.watchLooks(true);
    session.attach(attachToRemoteRun(run.url, "ramp"));
    const RunRecord& record = session.record();
    const auto pollUntil = [&](const std::function<bool()>& condition) {
        await([&] {
            session.poll();
            return session.isAtRest() && condition();
        });
    };
    pollUntil([&] { return record.present.scenery.stage != nullptr; });
    CHECK(record.present.values.at("g:out") == "6 m");
    CHECK(record.present.scenery.looks.at(0).look == "box");

    Visitor other(run.url);
    other.done(other.watch({"g:k"}));
    CHECK(other.present().status.speed == 1);
    session.setSpeed(0);
    session.runUntil(Time() + 20_s);
    pollUntil([&] { return valueAt(record.traces.at("i:out"), 20) == 120; });
    CHECK(valueAt(record.traces.at("box:at.y"), 20) == 2);
    CHECK(record.present.verdicts.at(0).passed == false);

    session.runUntil(Time() + 5_s);
    pollUntil([&] { return session.now() == Time() + 5_s; });
    CHECK(valueAt(record.traces.at("i:out"), 20) == 30);
    session.set("g:k", "4");
    other.hearUntil([&] { return other.number("g:k") == 4; });
    pollUntil([&] { return record.present.values.at("g:out") == "8 m"; });
}

TEST_CASE("the Run menu attaches to a remote run") {
    const ServedRun run(rampModel, {"--paused", "--viewer-token", "look"});
    Desk desk;
    Desk::whenAsked([&](QWidget& dialog) {
        dynamic_cast<QInputDialog&>(dialog).setTextValue(QString::fromStdString(run.url + "/?token=look"));
        dynamic_cast<QInputDialog&>(dialog).accept();
    });
    desk.window->findChild<QAction*>("Attach to a served run")->trigger();
    Desk::waitFor([&] { return desk.told.find("attached to 'ramp' as viewer") != std::string::npos; });
    Desk::waitFor([&] { return desk.told.find("the served model is 'ramp', but") != std::string::npos; });
    CHECK_CONTAINS(desk.find<QLabel>("status").text().toStdString(), "Remote run of 'ramp', as viewer");
    CHECK(desk.find<QComboBox>("speed").currentText() == "Real time");
    desk.session->step();
    Desk::waitFor([&] { return desk.told.find("only an instructor") != std::string::npos; });
    desk.session->attach(nullptr);
    CHECK(desk.find<QComboBox>("speed").currentText() == "As fast as possible");
}
