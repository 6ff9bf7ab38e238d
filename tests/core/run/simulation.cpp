#include <simulate.hpp>

#include <thread>

using namespace vtb;
using namespace vtb::test;

namespace {

constexpr const char* counting =
    R"(<test.Counter name="c" every="0.4"/><test.Affine name="f" k="0.1" unit="m"/><Connector from="c:out" to="f:a"/>)";
constexpr const char* noisy =
    R"(<test.Counter name="c" every="7 ms"/><test.Task name="t" period="60 Hz" sigma="1"/><Connector from="c:out" to="t:in"/>)";

std::string csv(const std::string& body, const RecordOptions& options = {}) {
    Simulation simulation(runtime(), modelOf(body));
    return csvOf(simulation, options);
}

std::uint64_t hashOf(const std::string& body, const std::vector<Override>& overrides = {}) {
    Simulation simulation(runtime(), modelOf(body), overrides);
    simulation.run();
    return simulation.hash();
}

struct Commanded {
    /// Returns why it was refused.
    std::string apply(const std::vector<Command>& batch) {
        simulation.post(batch, [this](const CommandResult& outcome) { result = outcome; });
        simulation.runUntil(simulation.now());
        return result.error;
    }

    Simulation simulation{runtime(), modelOf(counting)};
    CommandResult result;
};

}  // namespace

TEST_CASE("without a recorder every output gets a row for each change") {
    CHECK(csv(counting) == "time,c:out,f:out\n0,0,0\n0.4,1,0.1\n0.8,2,0.2\n");
}

TEST_CASE("rows on a grid reach the stop time") {
    CHECK(csv(counting, {{"f:out", "c"}, 500_ms}) == "time,f:out,c:out\n0,0,0\n0.5,0.1,1\n1,0.2,2\n");
    CHECK(csv(counting, {{"c:out"}, 400_ms}) == "time,c:out\n0,0\n0.4,1\n0.8,2\n1,2\n");
}

TEST_CASE("the model's recorders share a table and options replace them") {
    const std::string body =
        std::string(counting) + R"(<Recorder select="f:out" every="1 s"/><Recorder select="c:out f:out"/>)";
    CHECK(csv(body) == "time,f:out,c:out\n0,0,0\n0.4,0.1,1\n0.8,0.2,2\n1,0.2,2\n");
    CHECK(csv(body, {.every = 1_s}) == "time,f:out,c:out\n0,0,0\n1,0.2,2\n");
    CHECK(csv(body, {{"f:k"}}) == "time,f:k\n0,0.1\n");
}

TEST_CASE("values of every type are written and text stays text") {
    CHECK(csv(R"x(<test.Device name="=cmd" label="@SUM(1,&quot;2&quot;)"/><test.Affine name="u" k="0" a="inf"/>)x",
              {{"=cmd", "=cmd:label", "u:out"}}) ==
          "time,'=cmd:position.x,'=cmd:position.y,'=cmd:position.z,'=cmd:on,'=cmd:label,u:out\n0,1,2,3,1,\"'@SUM(1,"
          "\"\"2\"\")\",\n");
}

TEST_CASE("the hash follows the run and not how it is watched") {
    const std::uint64_t plain = hashOf(noisy);
    CHECK(hashOf(R"(<Recorder every="3 ms"/>)" + std::string(noisy)) == plain);
    CHECK(hashOf(noisy, {{"t:failsAt", "5 s", ""}}) == plain);
    CHECK(hashOf(noisy, {{":seed", "2", ""}}) != plain);
    CHECK(hashOf(noisy, {{"c:every", "7.001 ms", ""}}) != plain);  // the same final state, through other events

    Simulation watched(runtime(), modelOf(noisy));
    const auto view = watched.view({"**"});
    for (int i = 0; i < 50; ++i) watched.step();
    watched.runUntil(Time() + 777_ms);
    csvOf(watched, {.every = 1_ms});
    CHECK(watched.hash() == plain);
}

TEST_CASE("simulations in one process do not touch each other") {
    std::uint64_t other = 0;
    runtime();
    std::thread second([&] { other = hashOf(noisy); });
    const std::uint64_t own = hashOf(noisy);
    second.join();
    CHECK(own == other);
}

TEST_CASE_FIXTURE(Commanded, "a command is stamped with the time at which it is applied") {
    Time stamped;
    const Listener listener = simulation.onCommands([&](Time time, const std::vector<Command>&) { stamped = time; });
    simulation.runUntil(Time() + 500_ms);
    CHECK(apply({Command::set("f:offset", "20 cm"), Command::call("c:add", "2")}).empty());
    CHECK(result.value == Value(3.0));
    CHECK(stamped == Time() + 500_ms);
    CHECK(realAt(simulation, "f:out") == doctest::Approx(0.5));
}

TEST_CASE_FIXTURE(Commanded, "a wrong command is refused and the run goes on") {
    CHECK_CONTAINS(apply({Command::set("f:a", 1.0)}), "is connected");
    CHECK_CONTAINS(apply({Command::set("f:out", 1.0)}), "is an output");
    CHECK_CONTAINS(apply({Command::set("f:unit", "s")}), "is fixed");
    CHECK_CONTAINS(apply({Command::set("f:k", 13.0)}), "k is unlucky");
    CHECK_CONTAINS(apply({Command::call("c:add", 11.0)}), "out of range");
    CHECK_CONTAINS(apply({Command::connect("f:out", "f:b")}), "feed-through loop: f:out -> f:b -> f:out");
    CHECK_CONTAINS(apply({Command::create("t", "test.Task")}), "needs 'period'");
    CHECK_CONTAINS(apply({Command::set("f:offset", 1.0), Command::disconnect("c:out", "f:a"),
                          Command::call("c:add", 1.0), Command::remove("nobody")}),
                   "there is no node 'nobody'");
    simulation.run();
    CHECK(realAt(simulation, "f:out") == 0.2);
    CHECK(apply({Command::set("f:k", 13.0), Command::set("f:offset", 13.0)}).empty());
}

TEST_CASE_FIXTURE(Commanded, "nodes and connections can come and go during a run") {
    int changes = 0;
    const Listener listener = simulation.onStructureChanged([&] { ++changes; });
    const Scratch scratch;
    simulation.record(openResults(runtime(), scratch.path("r.csv")), {{"f:out"}});
    simulation.runUntil(Time() + 450_ms);
    CHECK(apply({Command::create("t", "test.Task", {{"period", "100 ms"}, {"offset", "9"}}),
                 Command::connect("t:out", "f:b"), Command::disconnect("c:out", "f:a")})
              .empty());
    simulation.runUntil(Time() + 900_ms);
    CHECK(apply({Command::remove("f"), Command::remove("t")}).empty());
    simulation.run();
    simulation.finish();
    CHECK(scratch.read("r.csv") == "time,f:out\n0,0\n0.4,0.1\n0.6,1\n0.9,\n");
    CHECK(changes == 2);
}

TEST_CASE("another thread watches and commands and interrupts a run") {
    Simulation simulation(runtime(), modelOf(counting));
    const auto view = simulation.view({"c:out", "f:out", "f:k"});
    RunStatus status = RunStatus::Reached;
    std::vector<bool> running;
    const Listener listener = simulation.onRunning([&](bool now) { running.push_back(now); });
    std::thread runner([&] { status = simulation.runUntil(Time::never()); });
    simulation.post(Command::set("f:k", 2.0));
    int inconsistent = 0;
    for (int seen = 0; seen < 200; std::this_thread::yield()) {
        const View::Frame& frame = view->latest();
        if (frame.values.empty() || frame.values[2].as<double>() != 2) continue;
        inconsistent += frame.values[1].as<double>() == 2 * frame.values[0].as<double>() ? 0 : 1;
        ++seen;
    }
    simulation.interrupt();
    runner.join();
    CHECK(inconsistent == 0);
    CHECK(status == RunStatus::Interrupted);
    CHECK(view->latest().time == simulation.now());
    CHECK(running == std::vector{true, false});
}

TEST_CASE("stepping and recording allocate nothing") {
    Simulation simulation(runtime(),
                          modelOf(std::string(noisy) + R"(<test.Affine name="f"/><Connector from="t:out" to="f:a"/>)"));
    simulation.record(openResults(runtime(), "/dev/null"));
    simulation.runUntil(Time() + 1_s);
    const std::size_t before = allocationCount();
    simulation.runUntil(Time() + 300_s);
    CHECK(allocationCount() == before);
}

TEST_CASE_FIXTURE(Commanded, "a refused batch leaves no trace in the run") {
    simulation.runUntil(Time() + 300_ms);
    CHECK_FALSE(apply({Command::set("f:b", 5.0), Command::set("nobody:x", 1.0)}).empty());
    CHECK_FALSE(result.applied);
    simulation.run();
    CHECK(simulation.hash() == hashOf(counting));
}

TEST_CASE("stepping ends once the last task is deleted") {
    Simulation simulation(runtime(), modelOf(R"(<test.Task name="t" period="1"/>)"));
    CHECK(simulation.step());
    CHECK(simulation.now() == Time() + 1_s);
    simulation.post(Command::remove("t"));
    CHECK_FALSE(simulation.step());
}
