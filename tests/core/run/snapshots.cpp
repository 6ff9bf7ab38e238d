#include <simulate.hpp>

#include <vtb/connector.hpp>
#include <vtb/forecast.hpp>
#include <vtb/table.hpp>

#include <random>

using namespace vtb;
using namespace vtb::test;

namespace {

const std::string busyModel = R"(<test.Counter name="clock" every="70 ms"/>
    <test.Task name="fast" period="60 Hz" k="0.5" sigma="1"/><test.Task name="slow" period="300 ms" k="0.5" sigma="1"/>
    <test.Affine name="sum"/><test.Hoarder name="hoard" period="50 ms" saves="true"/>
    <Node name="box" uuid="6ba7b810-9dad-11d1-80b4-00c04fd430c8"><test.Device name="device" partner="../fast"/></Node>
    <Table name="table" columns="x:real" rows="3"/>
    <Connector from="clock:out" to="sum:a"/><Connector from="fast:out" to="sum:b"/>
    <Connector from="sum:out" to="slow:in"/><Connector from="slow:out" to="fast:in"/><Connector from="sum:out" to="hoard:in"/>)";

Time at(Duration time) {
    return Time() + time;
}

Command randomCommand(std::mt19937& random) {
    const std::string name = "made" + std::to_string(random() % 3);
    const std::string number = std::to_string(random() % 9);
    switch (random() % 12) {
        case 0: return Command::set("slow:offset", number);
        case 1: return Command::call("clock:add", number);
        case 2:
            return Command::create(name, "test.Task",
                                   {{"period", random() % 2 != 0 ? "300 ms" : "11 ms"}, {"sigma", "1"}});
        case 3: return Command::create(name, "test.Affine", {{"offset", number}, {"unit", "m"}});
        case 4: return Command::create(name, "test.Counter");
        case 5: return Command::remove(name);
        case 6: return Command::disconnect("fast:out", "sum:b");
        case 7: return Command::connect(name + ":out", "sum:b");
        case 8: return Command::set("box/device:partner", name);
        case 9: return Command::remove(random() % 4 == 0 ? "clock" : name);
        case 10: return Command::create("clock", "test.Counter", {{"every", "33 ms"}});
        default: return Command::set(":seed", number);
    }
}

std::string describeRun(Simulation& simulation) {
    std::string text = std::to_string(simulation.hash()) + " " + std::to_string(simulation.scheduler().eventCount());
    Database& database = simulation.database();
    for (Node* node = &database.root(); node != nullptr; node = node->nextUnder(database.root()))
        text += " " + node->path() + node->uuid().toString();
    const Property& partner = database.property("box/device:partner");
    return text + " partner " + database.format(partner.member(), partner.get());
}

struct Frame3 {
    int id = 0;
    Bytes data;
    NodeId from;

    static void describe(Record<Frame3>& r) {
        r.name("Frame3").field("id", &Frame3::id).field("data", &Frame3::data).field("from", &Frame3::from);
    }
};

/// Runs ahead in steps of its own, sends records, cancels a timer, and makes a child as it prepares.
class Roamer final : public Runner {
public:
    static void describe(Class<Roamer>& c) {
        c.input("in", &Roamer::in_, "");
        c.output("out", &Roamer::out_, "");
        c.state("timer", &Roamer::timer_, "").unhashed();
        c.method("take", &Roamer::take, "");
        c.method("never", &Roamer::never, "");
    }
    void prepare() override { database().create(*this, "test.Counter", "child"); }
    Time advance(Time limit) override {
        out_ = (*out_ / 2) + *in_;
        return std::min(limit, now() + 37_ms);
    }
    void stopped() override {
        after(90_ms, &Roamer::take, Frame3{static_cast<int>(*out_), {1, 2, 3}, id()});
        cancel(*timer_);
        timer_ = after(50_ms, &Roamer::never);
    }

private:
    void take(const Frame3& frame) { out_ = *out_ + frame.id + frame.data.at(2) + (frame.from == id() ? 1 : 100); }
    void never() { throw Error("a cancelled event has run"); }

    Input<double> in_;
    Output<double> out_;
    State<EventHandle> timer_;
};

/// Between its two bursts of events, only the last that it scheduled is pending.
class Burster final : public Component {
public:
    static void describe(Class<Burster>& c) {
        c.output("out", &Burster::out_, "");
        c.method("count", &Burster::count, "");
        c.method("burst", &Burster::burst, "");
    }
    void initialize() override {
        burst();
        after(500_ms, &Burster::burst);
    }

private:
    void burst() {
        for (int i = 1; i <= 1000 + *out_; ++i) after(10_us * i, &Burster::count);
    }
    void count() { out_ = *out_ + 1; }

    Output<double> out_;
};

}  // namespace

TEST_CASE("a snapshot holds loaded inputs and pending events and random streams and private state") {
    checkTimeTravel(modelOf(busyModel), {0_s, 1_ns, 70_ms, 300_ms, 451_ms, 1_s});
}

TEST_CASE("a snapshot holds runners that are ahead and records in flight and nodes that others have made") {
    runtime().add<Roamer>("test.Roamer");
    checkTimeTravel(modelOf(R"(<test.Roamer name="r" quantum="100 ms"/><test.Counter name="c" every="30 ms"/>
        <Connector from="c:out" to="r:in"/>)"),
                    {0_s, 20_ms, 37_ms, 100_ms, 555_ms});
}

TEST_CASE("a run that is restored between two bursts of events has room for the second") {
    runtime().add<Burster>("test.Burster");
    const Document model = modelOf(R"(<test.Burster name="b"/>)");
    checkTimeTravel(model, {5_ms, 300_ms});
    Simulation simulation(runtime(), model);
    simulation.runUntil(at(300_ms));
    Simulation resumed(runtime(), model);
    resumed.restore(simulation.snapshot());
    resumed.run();
    CHECK(resumed.database().property("b:out").get() == Value(3000.0));
}

TEST_CASE("with random commands that change the structure every way back leads to the same run") {
    const Document model = modelOf(busyModel);
    for (unsigned seed = 0; seed < 12; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        Simulation simulation(runtime(), model);
        if (seed % 3 != 0) simulation.keepHistory({.every = 45_ms});
        std::vector<std::pair<Snapshot, std::string>> stations;
        for (Time time; time < at(1_s); time = time + (10_ms * (1 + (random() % 5)))) {
            simulation.post(randomCommand(random), [](const CommandResult&) {});
            simulation.runUntil(simulation.now());
            stations.emplace_back(simulation.snapshot(), describeRun(simulation));
            simulation.runUntil(time + 1_ms);
        }
        simulation.run();
        const std::string end = describeRun(simulation);
        std::shuffle(stations.begin(), stations.end(), random);
        stations.erase(stations.begin() + 5, stations.end());
        for (const auto& [snapshot, expected] : stations) {
            simulation.rewind(snapshot.time());
            CHECK(describeRun(simulation) == expected);
            Simulation fresh(runtime(), model);
            fresh.restore(Snapshot::parse(snapshot.bytes(), "saved"));
            CHECK(describeRun(fresh) == expected);
            const auto branch = simulation.branch();
            branch->run();
            CHECK(describeRun(*branch) == end);
        }
        simulation.run();
        CHECK(describeRun(simulation) == end);
    }
}

TEST_CASE("a restored structure does not need running again") {
    const Document model = modelOf(busyModel);
    Simulation simulation(runtime(), model);
    simulation.post({Command::create("extra", "test.Task", {{"period", "1 ms"}}), Command::remove("clock")});
    simulation.runUntil(at(500_ms));
    // No journal has this, so only the snapshot's own state can bring it back.
    auto& table = static_cast<Table&>(simulation.database().resolveNode("table", simulation.database().root()));
    table.addRows(2);
    table.column<double>("x")[4] = 7;
    const auto copy = resumed(simulation, model);
    CHECK(copy->database().property("table:x").get() == Value(Array{0, 0, 0, 0, 7}));
    CHECK(copy->database().root().findChild("clock") == nullptr);
    CHECK(copy->hash() == simulation.hash());
}

TEST_CASE("a node that only repeats is run again and one that is busy falls back on an earlier state") {
    const Document repeating = modelOf(R"(<test.Repeater name="r" period="100 ms"/>)");
    Simulation simulation(runtime(), repeating);
    simulation.runUntil(at(200_ms));
    simulation.post(Command::set("r:in", 10));
    simulation.runUntil(at(500_ms));
    CHECK(simulation.snapshot().facts().stateTime == Time());
    const auto copy = resumed(simulation, repeating);
    copy->run();
    CHECK(realAt(*copy, "r:out") == 2 + (8 * 11));

    const Document busy = modelOf(R"(<test.Hoarder name="r" period="100 ms" saves="true" busyFrom="450 ms"/>)");
    Simulation other(runtime(), busy);
    other.keepHistory({.every = 100_ms});
    other.runUntil(at(800_ms));
    CHECK(other.snapshot().facts().stateTime == at(400_ms));
    CHECK(realAt(*resumed(other, busy), "r:out") == 8);
}

TEST_CASE_FIXTURE(Scratch, "a command after a rewind discards the later journal and rows") {
    const Document model = modelOf(R"(<test.Counter name="c" every="1 ms"/><test.Device name="d" />)");
    const auto play = [&](const std::string& name, bool detour, const RecordOptions& options) {
        Simulation simulation(runtime(), model, {{":stop", "20 s", ""}});
        simulation.keepHistory();
        simulation.keepJournal(path(name + ".journal"));
        simulation.record(openResults(runtime(), path(name + ".csv")), options);
        simulation.post(Command::set("d:note", "two\nlines, \"quoted\""));
        if (detour) {
            simulation.runUntil(at(15_s));
            simulation.post({Command::call("c:add", 5), Command::remove("d")});
            simulation.run();
            simulation.rewind(at(3_s));
            CHECK(simulation.mode() == RunMode::Replaying);
            CHECK(simulation.frontier() == at(20_s));
        }
        simulation.runUntil(at(7_s));
        simulation.post(Command::call("c:add", 2));
        simulation.run();
        CHECK(simulation.mode() == RunMode::Live);
        simulation.finish();
        return read(name + ".csv") + read(name + ".journal");
    };
    for (const Period every : {Period(), Period(7_ms)}) {
        const bool same = play("a", true, {{"c:out d:note"}, every}) == play("b", false, {{"c:out d:note"}, every});
        CHECK(same);
    }
}

TEST_CASE("running on after a rewind repeats the journal and writes no row twice") {
    const auto play = [](bool rewinds) {
        const Scratch scratch;
        Simulation simulation(runtime(), modelOf(busyModel));
        simulation.record(openResults(runtime(), scratch.path("out.csv")));
        simulation.runUntil(at(500_ms));
        simulation.post(Command::remove("clock"));
        simulation.runUntil(at(800_ms));
        if (rewinds) simulation.rewind(at(100_ms));
        simulation.run();
        CHECK(simulation.mode() == RunMode::Live);
        simulation.finish();
        return scratch.read("out.csv");
    };
    CHECK(play(true) == play(false));
}

TEST_CASE("history stays within its budget and views and listeners follow a rewind") {
    Simulation simulation(runtime(), modelOf(busyModel), {{":stop", "100 s", ""}});
    simulation.keepHistory({.budget = 30'000, .every = 10_ms});
    const auto view = simulation.view({"clock:out"});
    int restores = 0;
    const Listener listener = simulation.onRestored([&] { ++restores; });
    for (int second = 1; second <= 100; ++second) {
        simulation.runUntil(at(1_s * second));
        CHECK(simulation.historySize() <= 30'000);
    }
    CHECK(simulation.historySize() > 10'000);
    simulation.post(Command::remove("clock"));
    simulation.run();
    simulation.rewind(at(7_s));
    CHECK(view->latest().values.at(0) == Value(100.0));
    CHECK(restores == 1);
    CHECK_ERROR(simulation.rewind(at(101_s)), "cannot be rewound to 101 s");
}

TEST_CASE("a failed run can be rewound and put right") {
    Simulation simulation(runtime(), modelOf(R"(<test.Task name="t" period="100 ms" offset="4" failsAt="500 ms"/>)"));
    simulation.keepHistory();
    CHECK_ERROR(simulation.run(), "it breaks");
    simulation.rewind(at(300_ms));
    simulation.post(Command::set("t:failsAt", "never"));
    CHECK(simulation.run() == RunStatus::Reached);
    CHECK(realAt(simulation, "t:out") == 4);
}

TEST_CASE("forecasts on other threads leave the original alone") {
    Simulation undisturbed(runtime(), modelOf(busyModel));
    undisturbed.run();
    Simulation simulation(runtime(), modelOf(busyModel));
    simulation.runUntil(at(350_ms));
    Forecast same(simulation, {}, at(1_s));
    Forecast changed(simulation, {Command::call("clock:add", 10)}, at(1_s), {{"clock:out"}, 500_ms});
    Forecast refused(simulation, {Command::set("nobody:k", 1)}, at(1_s));
    Forecast endless(simulation, {}, Time::never(), {{"clock:out"}, 1000_s});
    simulation.run();
    CHECK(simulation.hash() == undisturbed.hash());
    CHECK(same.wait().hash == undisturbed.hash());
    CHECK(changed.wait().times == std::vector{at(350_ms), at(500_ms), at(1_s)});
    CHECK(changed.wait().columns.at(0) == std::vector<Value>{15.0, 17.0, 24.0});
    CHECK(changed.isDone());
    CHECK_ERROR(refused.wait(), "there is no node 'nobody'");
    endless.cancel();
    CHECK(endless.wait().status == RunStatus::Interrupted);
    CHECK(simulation.branch()->mode() == RunMode::Branch);
}

TEST_CASE("a damaged or truncated or newer snapshot is refused with the cause") {
    Simulation simulation(runtime(), modelOf(R"(<test.Counter name="c"/>)"));
    const std::string bytes = simulation.snapshot().bytes();
    const std::size_t formatAt = bytes.find('\n') + 1;
    for (std::size_t at = formatAt + 4; at < bytes.size(); ++at) {
        std::string flipped = bytes;
        flipped[at] ^= 0x10;
        CHECK_ERROR(Snapshot::parse(flipped, "s"), "s: is damaged");
        CHECK_ERROR(Snapshot::parse(bytes.substr(0, at), "s"), "s: is truncated");
    }
    CHECK_ERROR(Snapshot::parse(std::string(bytes).replace(formatAt, 1, "\2"), "s"),
                "has format 2, but this vtb reads format 1");
    CHECK_ERROR(Snapshot::parse("time,a\n", "s"), "is not a vtb snapshot");
}

TEST_CASE("a snapshot of another model is refused and changes nothing") {
    const std::string a = R"(<test.Counter name="a"/>)";
    const std::string b = R"(<test.Task name="b" period="1"/>)";
    Simulation saved(runtime(), modelOf(a + b));
    const Snapshot snapshot = Snapshot::parse(saved.snapshot().bytes(), "s");
    for (const auto& [body, cause] : std::vector<std::pair<std::string, std::string>>{
             {a, "its model has 'b', which this one lacks"},
             {a + b + "<Node name='c'/>", "this model has 'c', which its model lacks"},
             {a + "<test.Affine name='b'/>", "'b' is a test.Task there, but a test.Affine here"},
             {a + "<test.Task name='b' period='2'/>", "b:period starts as '1 s' there, but as '2 s' here"},
             {a + "<test.Task name='b' period='1' in='3'/>", "b:in starts as '0' there, but as '3' here"},
             {b + a, "'b' comes after 'a' there"}}) {
        Simulation other(runtime(), modelOf(body));
        other.runUntil(at(500_ms));
        const std::string expected = "s: it is a snapshot of another model, 'model': " + cause;
        CHECK_ERROR(other.restore(snapshot), expected);
        CHECK(other.now() == at(500_ms));
        CHECK(other.run() == RunStatus::Reached);
    }
    Simulation watched(runtime(), modelOf("<Recorder/>" + a + b), {{":stop", "5", ""}});
    CHECK(watched.restore(snapshot) == RunStatus::Reached);
}

TEST_CASE("a snapshot opens after its class has renamed and widened and added and dropped members") {
    const auto describe = [](Runtime& host, int version) {
        ClassBuilder type("demo.Thing", host.get("Node"));
        type.version(version, nullptr);
        if (version == 1) {
            type.add(Role::State, "dropped", typeOf<std::string>(), "").initially("gone");
            type.add(Role::State, "count", typeOf<std::int16_t>(), "");
        } else {
            type.add(Role::State, "added", typeOf<double>(), "").initially(4.0);
            type.add(Role::State, "total", typeOf<double>(), "").formerly("count");
        }
        host.add(type.finish());
    };
    Runtime old;
    Runtime present;
    describe(old, 1);
    describe(present, 2);
    Simulation before(old, modelOf("<demo.Thing name='t'/>"));
    before.post(Command::set("t:count", -3));
    before.run();
    Simulation after(present, modelOf("<demo.Thing name='t'/>"));
    after.restore(Snapshot::parse(before.snapshot().bytes(), "s"));
    CHECK(realAt(after, "t:total") == -3);
    CHECK(realAt(after, "t:added") == 4);
    CHECK_ERROR(before.restore(after.snapshot()), "it holds version 2 of demo.Thing, but version 1 is installed");
}
