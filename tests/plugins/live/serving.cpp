#include "raw.hpp"

#include <vtb/files.hpp>
#include <vtb/journal.hpp>

#include <fmt/core.h>

#include <csignal>
#include <filesystem>

using namespace vtb;
using namespace vtb::literals;
using namespace vtb::test;
using live::Phase;

namespace {

std::string hashOf(const Outcome& outcome) {
    REQUIRE_MESSAGE(outcome.err.find("hash ") != std::string::npos, outcome.err);
    return outcome.err.substr(outcome.err.find("hash ") + 5, 16);
}

bool hasNode(const Visitor& client, const std::string& path) {
    return std::ranges::count(client.nodes(), path, &live::RemoteNode::path) != 0;
}

constexpr const char* noisyModel = R"(<Model stop="1000 s" seed="4">
  <signal.Noise name="n" period="10 ms" sigma="1"/><signal.Gain name="g" k="1"/><signal.Integrator name="i" period="10 ms"/>
  <Connector from="n:out" to="g:in"/><Connector from="g:out" to="i:in"/>
  <scene.Look name="box" form="box"/><scene.Visitor name="guest"/></Model>)";

}  // namespace

TEST_CASE("a command changes the values at every client") {
    const ServedRun run(rampModel);
    Visitor first(run.url);
    Visitor second(run.url);
    first.done(first.watch({"g:out", "c:value"}));
    second.done(second.watch({"*:out"}));
    CHECK(first.number("g:out") == 6);
    CHECK(first.present().values.at("g:out").unit == "m");
    CHECK_FALSE(first.present().values.at("g:out").writable);
    CHECK(first.present().values.at("c:value").writable);
    CHECK(first.present().hello.model == "ramp");

    first.done(first.post({Command::set("c:value", "50 cm")}));
    CHECK(first.number("g:out") == 1.5);
    second.hearUntil([&] { return second.number("g:out") == 1.5; });
    CHECK_FALSE(second.heard.readings.back().values.contains("i:out"));

    CHECK_CONTAINS(first.answer(first.post({Command::set("g:k", 7), Command::set("g:out", 1)})).error, "is an output");
    CHECK_CONTAINS(first.answer(first.post({Command::set("g:kk", 7)})).error, "did you mean 'k'");
    CHECK(first.number("g:out") == 1.5);
}

TEST_CASE("clients run, step and rewind, and the run ends at its stop") {
    ServedRun run(rampModel, {"--paused", "--until", "30 s"});
    Visitor client(run.url);
    client.done(client.watch({"i:out"}));
    client.runTo(20_s);
    CHECK(client.number("i:out") == 120);
    CHECK(client.present().status.checks.at(0).passed == false);
    CHECK(client.present().status.checks.at(0).time == Time() + 17_s);

    CHECK(client.done(client.step()).time == Time() + 21_s);
    client.done(client.rewind(Time() + 5_s));
    CHECK(client.number("i:out") == 30);
    const live::Status status = client.present().status;
    CHECK((status.course == 1 && status.branchedAt == Time() + 5_s && status.frontier == Time() + 21_s));
    CHECK_FALSE(status.checks.at(0).passed);
    CHECK(status.hash == hashOf(shell(run, "vtb run model.xml --until 5")));
    CHECK_CONTAINS(client.answer(client.rewind(Time() + 22_s)).error, "cannot be rewound to 22 s");
    CHECK_CONTAINS(client.answer(client.setSpeed(-1)).error, "the speed must be");

    client.done(client.post({Command::set("g:k", 1)}));
    client.run();
    CHECK(run.finish() == 0);
    client.hearUntil([&] { return !client.present().connected; });
    CHECK(client.present().status.phase == Phase::Finished);
    CHECK(client.number("i:out") == 30 + (2 * 25));
}

TEST_CASE("being watched changes nothing, and Ctrl-C ends a served run") {
    ServedRun run(noisyModel,
                  {"--paused", "--stay", "--until", "2 s", "--realtime", "20", "--summary", "summary.json"});
    Visitor client(run.url);
    client.watch({"**"}, 120);
    client.followStages(120);
    client.done(client.run());
    client.hearUntil([&] { return client.present().status.phase == Phase::Finished; });
    run.program->signal(SIGINT);
    CHECK(run.finish() == 0);
    CHECK(run.hashInSummary() == hashOf(shell(run, "vtb run model.xml --until 2")));

    for (const Texts& options : {Texts{"--paused"}, Texts{}}) {
        run.start(rampModel, options);
        run.program->signal(SIGTERM);
        CHECK(run.finish() == 130);
    }
}

TEST_CASE("the structure and its changes reach a client") {
    const ServedRun run(rampModel);
    RawSocket raw(run.url + "/ws");
    raw.ask(R"({"type":"structure"})");
    const Json whole = raw.messages("structure").at(0);
    CHECK(whole["reset"] == true);
    CHECK(whole["added"][2]["class"] == "signal.Gain");
    CHECK(whole["added"][4]["to"] == "g:in");
    CHECK_CONTAINS(whole["classes"][whole["added"][2]["shape"].get<std::string>()].dump(), R"("name":"k")");

    Visitor client(run.url);
    client.followStructure();
    client.watch({"extra:out"});
    client.done(client.post({Command::create("extra", "signal.Gain", {{"k", "5"}}),
                             Command::connect("g:out", "extra:in"), Command::remove("i")}));
    CHECK((hasNode(client, "extra") && !hasNode(client, "i")));
    CHECK(client.number("extra:out") == 30);
    await([&] { return raw.messages("structure").size() == 2; });
    CHECK(raw.messages("structure").back()["added"].size() == 2);
    CHECK(raw.messages("structure").back()["removed"].size() == 2);
}

TEST_CASE("a table comes as binary columns") {
    const ServedRun run(
        R"(<Model stop="1 s"><Table name="t" rows="3" columns="at:vector[m] age:integer=7 tag:text"/></Model>)");
    RawSocket raw(run.url + "/ws");
    raw.ask(R"({"type":"commands","commands":[{"path":"t:at","value":[[1,2,3],[4,5,6],[7,8,9]]}]})");
    CHECK_CONTAINS(raw.refusalOf(R"({"type":"tables","tables":[{"path":"u"}]})"), "no table 'u'");
    Visitor client(run.url);
    client.followTables({"t"});
    client.hearUntil([&] { return !client.heard.tables.empty(); });
    const live::RemoteTable& table = client.heard.tables.back();
    CHECK(table.rows == 3);
    CHECK(table.columns.at("at") == Array{1, 2, 3, 4, 5, 6, 7, 8, 9});
    CHECK(table.columns.at("age") == Array{7, 7, 7});
    CHECK(table.columns.size() == 3);
}

TEST_CASE("a stage's glTF files are served with their side files, and nothing else of the disk") {
    ServedRun run;
    run.write("my part.gltf",
              R"({"buffers":[{"uri":"part%20data.bin"},{"uri":"../outside.bin"}],"images":[{"uri":"data:,"}]})");
    run.write("part data.bin", "numbers");
    run.write("secret.txt", "secret");
    run.start(R"(<Model stop="1 s"><scene.Look name="part" file="my part.gltf" at="1 2 3"/></Model>)", {"--paused"});
    Visitor client(run.url);
    client.followStages();
    client.hearUntil([&] { return !client.heard.stages.empty(); });
    const scene::Item item = client.heard.stages.front().items.at(0);
    CHECK(item.position == Vector3{1, 2, 3});
    CHECK(readFile(item.file) == run.read("my part.gltf"));
    CHECK(readFile(std::filesystem::path(item.file).replace_filename("part data.bin")) == "numbers");

    RawSocket raw(run.url + "/ws");
    raw.ask(R"({"type":"stages"})");
    await([&] { return !raw.messages("binary").empty(); });
    const std::string bytes = raw.transcript();
    CHECK(bytes.find(run.path("")) == std::string::npos);
    const std::string folder = run.url + bytes.substr(bytes.find("/files/"), 42);
    CHECK(http("GET", folder).body == R"(["my part.gltf","part data.bin"])");
    for (const char* other : {"secret.txt", "../0/secret.txt", "%2e%2e/outside.bin", "model.xml"})
        CHECK(http("GET", folder + other).status == 404);
    CHECK(http("GET", run.url + "/files/0/my%20part.gltf").status == 404);
}

TEST_CASE("a drag is merged into few commands, of which the last counts") {
    ServedRun run(rampModel, {"--paused", "--journal", "journal"});
    Visitor client(run.url);
    client.watch({"g:k"});
    std::uint64_t last = 0;
    for (int i = 1; i <= 500; ++i) last = client.drag("g:k", i);
    client.done(last);
    CHECK(client.number("g:k") == 500);
    const auto merged = std::ranges::count(client.heard.replies, true, &live::Reply::merged);

    client.drag("g:k", 1);
    client.drag("g:k", 2);
    client.done(client.post({Command::set("g:k", 3), Command::set("c:value", 1)}));
    CHECK(client.number("g:k") == 3);
    client.request(R"({"type":"end"})");
    CHECK(run.finish() == 0);
    CHECK(merged > 400);
    CHECK(std::ssize(Journal::read(run.path("journal")).entries()) <= 503 - merged);
}

TEST_CASE("presence claims a visitor, which is free again when its client goes") {
    const ServedRun run(noisyModel);
    Visitor other(run.url);
    other.done(other.watch({"guest:present", "guest:position"}));
    const auto isPresent = [&] { return other.present().values.at("guest:present").value.as<bool>(); };
    {
        Visitor walker(run.url);
        for (const double x : {1, 2, 3}) walker.presence(Vector3{x, 0, 1.7});
        other.hearUntil([&] { return other.present().values.at("guest:position").value == Value(Array{3, 0, 1.7}); });
        CHECK(isPresent());
        walker.hearUntil([&] { return walker.present().visitor == "guest"; });
        RawSocket late(run.url + "/ws");
        late.ask(R"({"type":"presence","position":[0,0,0]})");
        CHECK(late.messages("visitor").at(0)["path"].is_null());
        CHECK_CONTAINS(late.refusalOf(R"({"type":"presence","position":[0,"a"]})"), "three numbers");
    }
    other.hearUntil([&] { return !isPresent(); });
    other.presence(Vector3());
    other.hearUntil([&] { return other.present().visitor == "guest"; });
}

TEST_CASE("a client that reads nothing skips frames, and does not hold the run up") {
    const ServedRun run(R"(<Model stop="1000 s"><Table name="t" rows="200000" columns="at:vector"/>
        <signal.Noise name="n" period="1 ms"/></Model>)",
                        {"--stay"});
    RawSocket slow(run.url + "/ws");
    slow.stopReading();
    slow.send(R"({"type":"tables","tables":[{"path":"t"}],"rate":120})");
    Visitor quick(run.url);
    quick.watch({"n:out"}, 120);
    quick.hearUntil([&] { return quick.heard.readings.size() > 60; });
    const Time end = quick.done(quick.pause()).time;

    slow.readOn();
    await([&] { return slow.messages("status").back()["time"] == seconds(end); });
    CHECK(slow.closure().empty());
    quick.done(quick.watch({"t:at"}));
    CHECK(quick.present().values.at("t:at").value == Value(R"({"length":200000})"));
    CHECK(slow.messages("binary").size() < 20);
}

TEST_CASE("a dropped client connects again and catches up") {
    ServedRun run(rampModel);
    Visitor client(run.url);
    client.followStructure();
    client.done(client.watch({"g:out"}));
    CHECK_CONTAINS(client.heard.log.at(0).text, "serving at");
    const std::string firstRun = client.present().hello.run;
    CHECK(RawSocket(run.url + "/ws?log=1").transcript().find("serving at") == std::string::npos);

    run.program.reset();
    client.hearUntil([&] { return !client.present().connected; });
    CHECK_CONTAINS(client.answer(client.post({Command::set("g:k", 1)})).error, "there is no connection");
    run.start(R"(<Model stop="1 s"><signal.Constant name="g" value="9"/></Model>)", {"--paused"}, run.url.substr(7));
    client.hearUntil([&] { return !hasNode(client, "c") && client.heard.readings.size() == 2; });
    CHECK(client.number("g:out") == 9);
    CHECK(client.present().hello.run != firstRun);
}

TEST_CASE("a client keeps the name that a run has given it, and sends nothing to a server of a newer protocol") {
    std::mutex mutex;
    Texts names;
    Texts requests;
    const Texts greetings{R"({"type":"hello","protocol":1,"run":"a","name":"client 7"})",
                          R"({"type":"hello","protocol":1,"run":"b","name":"client 7"})",
                          R"({"type":"hello","protocol":2,"run":"b","name":"client 1"})"};
    const auto upgrade = [&](const live::Request& request, live::SocketEvents& events) {
        const std::scoped_lock lock(mutex);
        const std::size_t visit = names.size();
        names.push_back(request.target.substr(request.target.find("name=")));
        events.onOpen = [&, visit](const std::shared_ptr<live::Socket>& socket) {
            socket->sendText(greetings.at(std::min<std::size_t>(visit, 2)));
            if (visit == 0) socket->close();
        };
        events.onMessage = [&, visit](std::string_view text, bool) {
            const std::scoped_lock held(mutex);
            if (visit > 0) requests.emplace_back(text);
            return true;
        };
        events.onClose = [](const std::string&) {};
        return live::Response{101};
    };
    live::Network server;
    Visitor client("127.0.0.1:" + server.listen({.address = {"127.0.0.1", "0"}, .onUpgrade = upgrade}).port);
    client.followStructure();
    client.hearUntil([&] { return client.present().problem.starts_with("the server speaks protocol 2"); });
    CHECK_FALSE(client.present().connected);
    CHECK(client.present().hello.name == "client 7");
    CHECK_CONTAINS(client.answer(client.pause()).error, "use a newer vtb");
    server.stop();
    names.resize(3);
    CHECK(names == Texts{"name=&log=0", "name=client%207&log=0", "name=&log=0"});
    CHECK(requests.empty());
}

TEST_CASE("a run that fails tells its clients, and can be rewound if it stays") {
    ServedRun run(R"(<Model stop="10 s"><signal.Constant name="c"/><signal.Gain name="g"/>
        <scenario.Action at="5 s" disconnect="c:out" to="g:in"/><Connector from="c:out" to="g:in"/></Model>)");
    Visitor client(run.url);
    client.watch({"g:out"});
    client.runTo(1_s);
    client.done(client.post({Command::disconnect("c:out", "g:in")}));
    client.runTo(10_s);
    CHECK(client.present().status.phase == Phase::Failed);
    CHECK_CONTAINS(client.present().status.failure, "not connected");
    CHECK_CONTAINS(client.answer(client.run()).error, "rewind it first");
    client.done(client.rewind(Time()));
    client.done(client.post({Command::set("c:value", 4)}));
    client.runTo(10_s);
    CHECK(client.present().status.phase == Phase::Finished);
    CHECK(client.number("g:out") == 4);
}

TEST_CASE("an action during run-ahead gives the hash of a straight run, and its journal replays") {
    ServedRun run(noisyModel, {"--run-ahead", "5 s", "--stay", "--until", "60 s", "--journal", "journal"});
    Visitor first(run.url);
    Visitor second(run.url);
    first.followStages();
    first.watch({"i:out"});
    first.hearUntil([&] {
        const live::Status status = first.present().status;
        return status.time > Time() + 200_ms && status.frontier > status.time + 3_s;
    });
    const live::Status before = first.present().status;
    CHECK(first.heard.readings.back().time < before.time + 2_s);

    const Time at = first.done(first.post({Command::set("g:k", 3)}, before.time)).time;
    CHECK((at >= before.time && at < before.frontier));
    CHECK(first.present().status.course > before.course);
    CHECK(first.present().status.branchedAt == at);
    first.heard.stages.clear();
    first.hearUntil([&] { return first.heard.stages.size() > 5; });
    CHECK(first.heard.stages.front().time < before.frontier);

    // The second client's display is behind, but the first one's command stands.
    const Time later = second.done(second.post({Command::set("n:sigma", 2)}, Time())).time;
    CHECK(later >= at);
    first.runTo(60_s);
    const std::string hash = first.present().status.hash;
    first.request(R"({"type":"end"})");
    CHECK(run.finish() == 0);

    const auto straight = [&](const std::string& options) {
        return hashOf(shell(run, "vtb run model.xml " + options));
    };
    straight(fmt::format("--until '{}' --save one", toString(at)));
    straight(fmt::format("--resume one --set g:k=3 --until '{}' --save two", toString(later)));
    CHECK(straight("--resume two --set n:sigma=2 --until 60") == hash);
    CHECK(straight("--replay journal --until 60") == hash);
    CHECK(straight("--until 60") != hash);
}

TEST_CASE("pausing a run that is ahead takes it back to the display") {
    const ServedRun run(rampModel, {"--run-ahead", "500 s"});
    Visitor client(run.url);
    client.watch({"i:out"});
    client.hearUntil([&] { return client.present().status.frontier > Time() + 400_s; });
    CHECK_FALSE(client.present().status.checks.at(0).passed);
    const Time shown = client.done(client.pause()).time;
    CHECK(shown < Time() + 100_s);
    CHECK(client.number("i:out") == 6 * std::floor(seconds(shown)));
}

TEST_CASE("a model with a node that cannot save goes without run-ahead") {
    ServedRun run;
    run.start(R"(<Model stop="1 s"><bridge.Serial name="port" pty="line"/></Model>)",
              {"--run-ahead", "1 s", "--paused"});
    Visitor client(run.url);
    CHECK_CONTAINS(client.answer(client.rewind(Time())).error, "live external node");
    CHECK((client.present().hello.ahead == Duration() && !client.present().hello.rewinds));
    CHECK_CONTAINS(run.program->output(), "goes without --run-ahead");
}
