#include "raw.hpp"

using namespace vtb;
using namespace vtb::literals;
using namespace vtb::test;

namespace {

std::string exercise() {
    return sourceFolder() + "/models/training.xml";
}

Json entryWith(const Json& report, const std::string& words) {
    for (const Json& entry : report) {
        if (entry["text"].get<std::string>().find(words) != std::string::npos) return entry;
    }
    FAIL(words, " is not in ", report.dump());
    return {};
}

}  // namespace

TEST_CASE("a trainee works only the controls that the model marks") {
    const ServedRun run(exercise(), {"--paused", "--token", "teach", "--trainee-token", "learn"});
    Visitor trainee(run.url, {.token = "learn"});
    trainee.done(trainee.watch({"lab/valve:flow", "lab/valve:turns"}));
    CHECK(trainee.present().hello.operable == Texts{"lab/valve:turns", "lab/sink:opening", "lab/pump:speed"});
    CHECK(trainee.number("lab/valve:flow") > 1e-5);
    trainee.done(trainee.post({Command::set("lab/valve:turns", 0)}));
    CHECK(std::abs(trainee.number("lab/valve:flow")) < 1e-8);
    for (const char* path : {"lab/valve:stuck", "lab/valve/gate:opening", "stuck-valve:value", "nothing:there"})
        CHECK_CONTAINS(trainee.answer(trainee.post({Command::set(path, 1)})).error, "is not one of the controls");
    CHECK_CONTAINS(trainee.answer(trainee.post({Command::remove("rules")})).error,
                   "cannot change the model's structure");
    CHECK_CONTAINS(trainee.answer(trainee.rewind(Time())).error, "only an instructor");
    CHECK_CONTAINS(trainee.answer(trainee.request(R"({"type":"inject","name":"worn-pump"})")).error,
                   "only an instructor");

    const std::string entities = run.url + "/ngsi-ld/v1/entities";
    const std::string valve = Json::parse(http("GET", entities + "?token=learn&q=name==%22valve%22").body).at(0)["id"];
    const Json outcome =
        Json::parse(http("PATCH", entities + "/" + valve + "/attrs?token=learn", R"({"turns":2,"stuck":1})").body);
    CHECK(outcome["updated"] == Json{"turns"});
    CHECK(outcome["notUpdated"][0]["attributeName"] == "stuck");
}

TEST_CASE("no route shows a trainee or a viewer a malfunction") {
    const ServedRun run(exercise());
    Visitor instructor(run.url);
    for (const std::string role : {"trainee", "viewer"}) {
        instructor.done(instructor.post({Command::set("lab/valve:stuck", 0)}));
        RawSocket pupil(run.url + "/ws?role=" + role);
        pupil.ask(R"({"type":"structure"})");
        pupil.ask(R"({"type":"watch","paths":["**:*","lab/valve:stuck","lab/valve/gate:stuck","**:stuck","secret:out",
                                              "lab/network:leaked","stuck-valve:label","secret/../lab/tank:level"]})");
        const std::string all = run.url + "/ngsi-ld/v1/entities?attrs=name&limit=0&count=true&role=" + role;
        const std::string valves =
            run.url + "/ngsi-ld/v1/entities?type=HandValve,Component,Fault&limit=99&role=" + role;
        const std::string count = http("GET", all).headers.at("ngsild-results-count");
        const std::string entities = http("GET", valves).body;
        const std::string before = pupil.transcript();

        // None of these has a symptom yet.
        instructor.done(instructor.request(R"({"type":"inject","name":"stuck-valve"})"));
        instructor.done(instructor.post(
            {Command::create("secret-" + role, "scenario.Fault",
                             {{"port", "lab/pump:speed"}, {"kind", "gain"}, {"value", "0.5"}, {"start", "99 s"}}),
             Command::create("secret-source-" + role, "signal.Constant")}));
        pupil.ask(R"({"type":"presence"})");
        CHECK(pupil.transcript().substr(before.size()) == R"({"id":3,"time":0.0,"type":"reply"})");
        CHECK(http("GET", all).headers.at("ngsild-results-count") == count);
        CHECK(http("GET", valves).body == entities);
        CHECK(http("GET", valves + "&q=stuck").body == "[]");
        for (const char* word : {"stuck-valve", "Malfunction", "secret", ":stuck", ":leaked", "serving at", "hash"})
            CHECK_MESSAGE(before.find(word) == std::string::npos, word);
        CHECK_CONTAINS(before, "lab/valve/gate:flow");
        CHECK(before.find("lab/feed/middle") == std::string::npos);
    }
    instructor.done(instructor.watch({"lab/valve:stuck", "secret-viewer:active"}));
    CHECK(instructor.number("lab/valve:stuck") == 1);
    CHECK(instructor.present().values.size() == 2);
    CHECK(instructor.present().hello.malfunctions.size() == 4);
}

TEST_CASE("a trainee's values lie within the control's or the training's range") {
    const ServedRun run(exercise());
    Visitor trainee(run.url, {.role = "trainee"});
    const auto refusalOf = [&](const char* path, const Value& value) {
        return trainee.answer(trainee.post({Command::set(path, value)})).error;
    };
    CHECK_CONTAINS(refusalOf("lab/valve:turns", 6.5), "from 0 to 6");
    CHECK_CONTAINS(refusalOf("lab/valve:turns", "-1"), "from 0 to 6");
    CHECK_CONTAINS(refusalOf("lab/pump:speed", 1e308), "from 0 to 1");
    CHECK(refusalOf("lab/valve:turns", 6).empty());
    const std::string entities = run.url + "/ngsi-ld/v1/entities";
    const std::string pump = Json::parse(http("GET", entities + "?q=name==%22pump%22").body).at(0)["id"];
    CHECK(http("PATCH", entities + "/" + pump + "/attrs/speed?role=trainee", R"({"value":2})").status == 403);
    CHECK(http("PATCH", entities + "/" + pump + "/attrs/speed", R"({"value":2})").status == 204);
    RawSocket raw(run.url + "/ws?role=trainee");
    raw.ask(R"({"type":"watch","paths":["lab/valve:turns"]})");
    CHECK(raw.messages("watching").at(0)["members"]["lab/valve:turns"]["high"] == 6);
    trainee.done(trainee.watch({"lab/pump:speed"}));
    CHECK(trainee.present().values.at("lab/pump:speed").low == 0);
    CHECK(trainee.present().values.at("lab/pump:speed").high == 1);
}

TEST_CASE("during a pause, a malfunction changes only what a trainee could measure") {
    for (const std::string name : {"stuck-valve", "blocked-feed", "burst-filler", "worn-pump"}) {
        const ServedRun run(exercise());
        Visitor instructor(run.url);
        Visitor trainee(run.url, {.role = "trainee"});
        instructor.runTo(3_s);
        trainee.done(trainee.watch({"**:*"}));
        const auto before = trainee.present().values;
        instructor.done(instructor.request(R"({"type":"inject","name":")" + name + R"("})"));
        trainee.done(trainee.followStructure());
        Texts changed;
        for (const auto& [path, reading] : trainee.present().values) {
            if (reading.value != before.at(path).value &&
                !std::isnan(reading.value.kind() == Kind::Real ? reading.value.as<double>() : 0))
                changed.push_back(path);
        }
        CHECK(changed.empty() == (name == "stuck-valve"));
        for (const std::string& path : changed) {
            const Texts symptoms{"flow", "pressure", "gauge", "power"};
            CHECK_MESSAGE(std::ranges::count(symptoms, path.substr(path.find(':') + 1)) == 1, name, " shows in ", path);
        }
    }
}

TEST_CASE("a trainee's stage has only the operable controls, and nothing that the instructor has made") {
    const ServedRun run(exercise(), {"--paused", "--set", "rules:operable=lab/valve:turns"});
    Visitor instructor(run.url);
    Visitor trainee(run.url, {.role = "trainee"});
    instructor.done(instructor.post({Command::create("marker", "scene.Look", {{"form", "box"}})}));
    for (Visitor* client : {&instructor, &trainee}) {
        client->followStages();
        client->hearUntil([&] { return !client->heard.stages.empty(); });
    }
    const scene::Stage& whole = instructor.heard.stages.front();
    const scene::Stage& seen = trainee.heard.stages.front();
    CHECK(seen.items.size() == whole.items.size() - 1);
    CHECK(std::ranges::none_of(seen.paths, [](const auto& entry) { return entry.second == "marker"; }));
    CHECK(whole.controls.size() > 1);
    CHECK((seen.controls.size() == 1 && seen.controls.at(0).sets == "lab/valve:turns"));
}

TEST_CASE("an instructor starts from a snapshot, and the report has each trainee's actions beside the alarms") {
    ServedRun run;
    REQUIRE(shell(run, "vtb run '" + exercise() + "' --until 20 --save points/warm.vtbsnap").status == 0);
    run.start(exercise(), {"--paused", "--start-points", "points", "--training-report", "report.html"});
    Visitor instructor(run.url, {.name = "Teacher"});
    Visitor ann(run.url, {.name = "Ann <b>", .role = "trainee"});
    Visitor bo(run.url, {.name = "Bo", .role = "trainee"});
    CHECK_CONTAINS(instructor.answer(instructor.request(R"({"type":"restore","name":"../warm"})")).error,
                   "no snapshot");
    CHECK(instructor.done(instructor.request(R"({"type":"restore","name":"warm"})")).time == Time() + 20_s);
    instructor.done(instructor.request(R"({"type":"save","name":"start"})"));
    CHECK(instructor.present().status.snapshots == Texts{"start", "warm"});
    instructor.runTo(25_s);
    bo.done(bo.post({Command::set("lab/pump:speed", 0)}));
    instructor.done(instructor.rewind(Time() + 22_s));
    instructor.done(instructor.request(R"({"type":"inject","name":"blocked-feed"})"));
    instructor.runTo(30_s);
    for (const double opening : {0.5, 0.8, 1.0}) ann.done(ann.drag("lab/sink:opening", opening));
    bo.answer(bo.post({Command::set("lab/feed:blockage", 0)}));
    instructor.runTo(90_s);

    const Json report = Json::parse(instructor.done(instructor.request(R"({"type":"report"})")).value);
    CHECK(entryWith(report, "lab/pump:speed")["undone"] == true);
    CHECK(entryWith(report, "lab/sink:opening") == Json::parse(R"({"time":30,"until":30,"kind":"action","who":"Ann <b>",
        "role":"trainee","undone":false,"text":"set lab/sink:opening to 1"})"));
    CHECK(entryWith(report, "work lab/feed:blockage").contains("refusal"));
    CHECK(entryWith(report, "Something lodges in the feed (set lab/feed:blockage to 1)")["who"] == "Teacher");
    const Json dry = entryWith(report, "lab/pump:dry comes on");
    CHECK(entryWith(report, "lab/forecast:warns comes on")["time"] < dry["time"]);
    CHECK(entryWith(report, "pump-stays-wet fails")["time"] == dry["time"]);

    CHECK_CONTAINS(http("GET", run.url + "/report").body, "<th>Bo (trainee)</th>");
    CHECK_CONTAINS(http("GET", run.url + "/report").body, "overflow-wrap:anywhere");
    const std::string longName(63, 'a');
    CHECK(RawSocket(run.url + "/ws?name=" + longName + "%C3%A9").messages("hello").at(0)["name"] == longName);
    instructor.request(R"({"type":"end"})");
    CHECK(run.finish() == 1);
    CHECK_CONTAINS(run.read("report.html"), "<th>Ann &lt;b&gt; (trainee)</th>");
}

TEST_CASE("the rules of a training are checked with the model") {
    const Scratch scratch;
    const auto refusalOf = [&](const std::string& node) {
        return shell(scratch, "vtb check " + scratch.model("m.xml", R"(<signal.Gain name="g"/>)" + node)).err;
    };
    CHECK_CONTAINS(refusalOf(R"(<live.Training operable="g:kk"/>)"), "did you mean 'k'");
    CHECK_CONTAINS(refusalOf(R"(<live.Training operable="g:out"/>)"), "cannot be operated");
    for (const std::string range : {"", "1", "2..1", "0..", "a..b", "nan..1", "0,5..1"})
        CHECK_CONTAINS(refusalOf(R"(<live.Training operable="g:k=)" + range + R"("/>)"), "is no range");
    CHECK(refusalOf(R"(<live.Training operable="g:k=-1.5..2e3"/>)").empty());
    CHECK_CONTAINS(refusalOf(R"(<live.Training alarms="g:out"/>)"), "is no Boolean");
    CHECK_CONTAINS(refusalOf(R"(<live.Malfunction set="g:out" value="1"/>)"), "cannot be set");
    CHECK_CONTAINS(refusalOf(R"(<live.Malfunction set="g:k" value="much"/>)"), "much");
}

TEST_CASE("the exercise fails its checks if the valve is left shut") {
    const Outcome outcome = shell(Scratch(), "vtb run '" + exercise() + "' --set lab/valve:turns=0");
    CHECK(outcome.status == 1);
    CHECK_CONTAINS(outcome.err, "pump-survives' failed");
}
