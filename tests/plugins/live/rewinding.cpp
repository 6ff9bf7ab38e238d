#include "raw.hpp"

using namespace vtb;
using namespace vtb::literals;
using namespace vtb::test;
using live::Phase;

namespace {

constexpr const char* hallModel = R"(<Model stop="1000 s">
  <signal.Constant name="c" value="1"/><signal.Integrator name="i" period="1 s"/><Connector from="c:out" to="i:in"/>
  <scene.Visitor name="one"/><scene.Visitor name="two"/></Model>)";

bool isPresent(const Visitor& client, const std::string& visitor) {
    return client.present().values.at(visitor + ":present").value.as<bool>();
}

void checkReplay(ServedRun& run, Visitor& client, const std::string& model) {
    const live::Status status = client.present().status;
    client.request(R"({"type":"end"})");
    run.finish();
    const Outcome replay =
        shell(run, "vtb run '" + model + "' --replay journal --until '" + toString(status.time) + "'");
    CHECK_CONTAINS(replay.err, "hash " + status.hash);
}

}  // namespace

TEST_CASE("a rewind reviews whoever moves, and a retry discards the later commands") {
    ServedRun run(hallModel, {"--paused", "--stay", "--journal", "journal"});
    Visitor client(run.url);
    client.done(client.watch({"i:out", "one:present"}));
    client.runTo(5_s);
    client.done(client.post({Command::set("c:value", 3)}));
    client.runTo(10_s);
    CHECK(client.number("i:out") == 20);

    client.done(client.rewind(Time() + 2_s));
    client.presence(Vector3{1, 2, 3});
    client.runTo(9_s);
    CHECK(client.present().status.reviewing);
    CHECK(client.number("i:out") == 17);
    CHECK_FALSE(isPresent(client, "one"));
    client.runTo(12_s);
    CHECK_FALSE(client.present().status.reviewing);
    CHECK(isPresent(client, "one"));

    client.done(client.retry(Time() + 2_s));
    CHECK(client.present().status.frontier == Time() + 2_s);
    CHECK(isPresent(client, "one"));
    client.runTo(10_s);
    CHECK(client.number("i:out") == 10);

    client.done(client.rewind(Time() + 4_s));
    client.done(client.post({Command::set("c:value", 2)}));
    CHECK_FALSE(client.present().status.reviewing);
    client.runTo(10_s);
    CHECK(client.number("i:out") == 16);
    checkReplay(run, client, "model.xml");
}

TEST_CASE("after a restore, the visitors are those of the clients that are there") {
    const ServedRun run(hallModel);
    Visitor client(run.url);
    client.done(client.watch({"one:present", "two:present", "two:position"}));
    {
        Visitor gone(run.url);
        gone.presence(Vector3{1, 1, 1});
        client.hearUntil([&] { return isPresent(client, "one"); });
        client.done(client.request(R"({"type":"save","name":"start"})"));
        client.runTo(1_s);
        client.presence(Vector3{2, 2, 2});
        client.hearUntil([&] { return isPresent(client, "two"); });
    }
    client.hearUntil([&] { return !isPresent(client, "one"); });
    client.done(client.request(R"({"type":"restore","name":"start"})"));
    CHECK_FALSE(isPresent(client, "one"));
    CHECK(isPresent(client, "two"));
    CHECK(client.present().values.at("two:position").value == Value(Array{2, 2, 2}));
}

TEST_CASE("a command on which the run fails is taken back, and the others of its instant stay") {
    const std::string model = sourceFolder() + "/models/training.xml";
    ServedRun run(model, {"--paused", "--journal", "journal", "--set", "rules:operable=lab/pump:speed"});
    Visitor client(run.url);
    Visitor trainee(run.url, {.role = "trainee"});
    client.done(client.watch({"lab/pump:speed", "lab/valve:turns"}));
    client.done(client.post({Command::set("lab/pump/grip:high", 1e308)}));  // the lever would bound a trainee
    const Command fatal = Command::set("lab/pump:speed", 1e308);
    for (const int turns : {2, 3}) {
        client.done(client.post({Command::set("lab/valve:turns", turns)}));
        CHECK_CONTAINS(client.answer(client.post({fatal})).error, "has been taken back: ");
        CHECK(trainee.answer(trainee.post({fatal})).error.ends_with("has been taken back"));
        client.done(client.pause());
        CHECK(client.present().status.phase == Phase::Paused);
        CHECK(client.number("lab/pump:speed") == 1);
        CHECK(client.number("lab/valve:turns") == turns);
        client.runTo(1_s * turns);
    }
    client.done(client.setSpeed(1));
    const Time start = client.done(client.run()).time;
    CHECK_CONTAINS(client.answer(client.post({fatal})).error, "has been taken back");
    client.hearUntil([&] { return client.present().status.time > start + 200_ms; });
    client.done(client.pause());
    checkReplay(run, client, model);
}

TEST_CASE("a retry leaves out the command that has made the run fail later") {
    const ServedRun run(R"(<Model stop="10 s"><signal.Constant name="c"/><signal.Gain name="g"/>
        <scenario.Action at="5 s" disconnect="c:out" to="g:in"/><Connector from="c:out" to="g:in"/></Model>)");
    Visitor client(run.url);
    client.runTo(1_s);
    client.done(client.post({Command::disconnect("c:out", "g:in")}));
    client.runTo(10_s);
    CHECK_CONTAINS(client.answer(client.run()).error, R"("retry": true)");
    client.done(client.retry(Time()));
    client.runTo(10_s);
    CHECK(client.present().status.phase == Phase::Finished);
}

TEST_CASE("under run-ahead, a new watch gets the display's values and starts no course") {
    const ServedRun run(hallModel, {"--run-ahead", "500 s"});
    Visitor other(run.url);
    other.followStages();
    other.hearUntil([&] { return other.present().status.frontier > Time() + 400_s; });
    Visitor viewer(run.url, {.role = "viewer"});
    for (int i = 0; i < 3; ++i) {
        viewer.done(viewer.watch({"i:out"}));
        viewer.hearUntil([&] { return !viewer.present().values.at("i:out").value.empty(); });
        CHECK(viewer.number("i:out") == std::floor(seconds(viewer.heard.readings.back().time)));
        CHECK(viewer.number("i:out") < 200);
    }
    other.done(other.followStructure());
    CHECK(other.present().status.course == 0);
    CHECK(std::ranges::is_sorted(other.heard.stages, {}, &scene::Stage::time));
    other.done(other.post({Command::set("c:value", 2)}));
    CHECK(other.present().status.course == 1);
}
