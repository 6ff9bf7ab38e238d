#include <simulate.hpp>

#include <vtb/class.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <random>

using namespace vtb;
using namespace vtb::test;

namespace {

/// out = slope * in + 1, but only before time 0.
struct Starter final : TaskStep {
    static void describe(Class<Starter>& c) {
        c.parameter("slope", &Starter::slope, "");
        c.input("in", &Starter::in, "");
        c.output("out", &Starter::out, "");
        c.initialFeedThrough({"in"}, {"out"}, &Starter::follow);
    }
    void follow() { out = (*slope * *in) + 1; }
    void calculate(Duration /*step*/) override {}

    Parameter<double> slope;
    Input<double> in;
    Output<double> out;
};

/// Two separate paths through one node.
struct TwoLanes final : Component {
    static void describe(Class<TwoLanes>& c) {
        c.input("in1", &TwoLanes::in1, "");
        c.input("in2", &TwoLanes::in2, "");
        c.output("out1", &TwoLanes::out1, "");
        c.output("out2", &TwoLanes::out2, "");
        c.feedThrough({"in2"}, {"out2"}, &TwoLanes::second);
        c.feedThrough({"in1"}, {"out1"}, &TwoLanes::first);
    }
    void first() { out1 = *in1 + 1; }
    void second() { out2 = *in2 * 10; }

    Input<double> in1, in2;
    Output<double> out1, out2;
};

/// Steps its children itself, one after another, so that a value crosses them all in one step.
struct Sequence final : TaskStep {
    void prepare() override {
        for (Node* child : children()) {
            if (auto* task = dynamic_cast<TaskStep*>(child)) tasks.emplace_back(task)->leaveToAncestor();
        }
    }
    void calculate(Duration /*step*/) override {}
    void load() override { ++loads; }
    void save() override {
        for (TaskStep* task : tasks) {
            task->latchInputs();
            task->calculate(1_s);
            task->publishOutputs();
        }
    }

    std::vector<TaskStep*> tasks;
    int loads = 0;
};

/// Integrates its input, and stops early where the integral reaches 1.
template <Runner::LateInput Policy>
struct Filler final : Runner {
    Filler() : Runner(Policy) {}
    static void describe(Class<Filler>& c) {
        c.input("rate", &Filler::rate, "");
        c.output("level", &Filler::level, "");
        c.state("poked", &Filler::poked, "");
        c.method("poke", &Filler::poke, "");
    }
    void initialize() override { after(2100_ms, &Filler::poke); }
    Time advance(Time limit) override {
        from = now();
        before = *level;
        if (*rate > 0 && *level < 1) limit = std::min(limit, now() + fromSeconds((1 - *level) / *rate));
        rollBack(limit);
        return limit;
    }
    void rollBack(Time time) override { level = before + (*rate * seconds(time - from)); }
    void poke() { poked = now(); }

    Input<double> rate;
    Output<double> level;
    State<Time> poked;
    Time from;
    double before = 0;
};

struct Local : Runtime {
    Local() {
        addTestClasses(*this);
        add<Starter>("Starter");
        add<TwoLanes>("TwoLanes");
        add<Sequence>("Sequence");
        add<Filler<Runner::LateInput::Waits>>("Waits");
        add<Filler<Runner::LateInput::RollsBack>>("RollsBack");
    }
};

std::string connect(const std::string& from, const std::string& to) {
    return fmt::format(R"(<Connector from="{}" to="{}"/>)", from, to);
}

}  // namespace

TEST_CASE("a task loads at the start of its interval and saves at the end") {
    const std::string model = R"(<test.Counter name="c" every="100 ms"/><test.Task name="slow" period="300 ms"/>
        <test.Task name="fast" period="100 ms"/>)" +
                              connect("c:out", "slow:in") + connect("slow:out", "fast:in");
    CHECK(sample(model, "slow:out", 100_ms, 1_s) == Array{0, 0, 0, 0, 0, 0, 3, 3, 3, 6, 6});
    CHECK(sample(model, "fast:out", 100_ms, 1_s) == Array{0, 0, 0, 0, 0, 0, 0, 3, 3, 3, 6});
}

TEST_CASE("a parameter that changes within an interval counts from the next") {
    Simulation simulation(runtime(), modelOf(R"(<test.Task name="t" period="1 s" offset="1"/>)"));
    simulation.runUntil(Time() + 500_ms);
    simulation.post(Command::set("t:offset", 2.0));
    CHECK(sample(simulation, "t:out", 1_s, 2_s) == Array{0, 1, 2});
}

TEST_CASE("all tasks save before any notification runs") {
    Simulation simulation(
        runtime(),
        modelOf(R"(<test.Task name="a" period="1 s" offset="1"/><test.Task name="b" period="0.5 Hz" offset="2"/>)"));
    simulation.runUntil(Time() + 1_s);
    simulation.post(Command::set("a:offset", 5.0));
    double seen = 0;
    const Subscription watch =
        simulation.database().property("a:out").subscribe([&](Property&) { seen = realAt(simulation, "b:out"); });
    simulation.runUntil(Time() + 2_s);
    CHECK(seen == 2);
}

TEST_CASE("a task at 60 Hz steps 216000 times an hour") {
    Simulation simulation(runtime(), modelOf(R"(<test.Task period="60 Hz"/>)"));
    simulation.runUntil(Time() + 3600_s);
    CHECK(simulation.scheduler().eventCount() == 216'000);
}

TEST_CASE("shuffling the nodes in the file changes no result") {
    for (unsigned seed = 1; seed <= 10; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        Texts elements;
        RecordOptions all;
        constexpr unsigned count = 12;
        for (unsigned i = 0; i < count; ++i) {
            constexpr std::array periods{"10 ms", "25 ms", "60 Hz", "100 ms"};
            elements.push_back(fmt::format(R"(<test.Task name="t{}" period="{}" k="0.4" sigma="1"/>)", i,
                                           periods.at(random() % periods.size())));
            elements.push_back(fmt::format(R"(<test.Affine name="f{}" k="0.7"/>)", i));
            elements.push_back(connect(fmt::format("t{}:out", random() % count), fmt::format("f{}:a", i)));
            if (i > 0) elements.push_back(connect(fmt::format("f{}:out", random() % i), fmt::format("f{}:b", i)));
            elements.push_back(connect(fmt::format("f{}:out", random() % count), fmt::format("t{}:in", i)));
            all.patterns.push_back(fmt::format("t{0}:out f{0}:out f{0}:evaluations", i));
        }
        const auto results = [&] {
            std::string body;
            for (const std::string& element : elements) body += element;
            Simulation simulation(runtime(), modelOf(body));
            return csvOf(simulation, all);
        };
        const std::string ordered = results();
        std::shuffle(elements.begin(), elements.end(), random);
        CHECK(ordered.size() > 10'000);
        CHECK(results() == ordered);
    }
}

TEST_CASE("a ladder of 1000 diamonds evaluates each node once for a wave") {
    std::string body = R"(<test.Counter name="c" every="1 s"/>)";
    for (int i = 999; i >= 0; --i) {
        const std::string source = i == 0 ? "c:out" : fmt::format("s{}:out", i - 1);
        body +=
            fmt::format(R"(<test.Affine name="s{0}" k="0.5"/><test.Affine name="l{0}"/><test.Affine name="r{0}"/>)", i);
        for (const char side : {'l', 'r'}) {
            body += connect(source, fmt::format("{}{}:a", side, i)) +
                    connect(fmt::format("{}{}:out", side, i), fmt::format("s{}:{}", i, side == 'l' ? 'a' : 'b'));
        }
    }
    Simulation simulation(runtime(), modelOf(body));
    simulation.runUntil(Time() + 3_s);
    CHECK(realAt(simulation, "s999:out") == 3);
    const std::vector<Selection> counts = simulation.database().select("*:evaluations", simulation.database().root());
    CHECK(std::count_if(counts.begin(), counts.end(),
                        [](const Selection& each) { return each.property->get() == Value(4); }) == 3000);
}

TEST_CASE("a chain of 100000 feed-throughs needs no recursion") {
    Simulation simulation(runtime());
    Database& database = simulation.database();
    for (int i = 0; i < 100'000; ++i) {
        database.create(database.root(), "test.Affine", std::to_string(i), {{"offset", 1}});
        if (i > 0) database.connect(fmt::format("{}:out", i), fmt::format("{}:a", i - 1));
    }
    simulation.post(Command::set("99999:a", 0.5));
    simulation.runUntil({});
    CHECK(realAt(simulation, "0:out") == 100'000.5);
    CHECK(realAt(simulation, "0:evaluations") == 2);
}

TEST_CASE_FIXTURE(Local, "feed-through counts for each pair of ports") {
    Simulation simulation(*this, modelOf(R"(<TwoLanes name="n" in1="2"/>)" + connect("n:out1", "n:in2")));
    simulation.start();
    CHECK(realAt(simulation, "n:out2") == 30);
    CHECK_ERROR(
        Simulation(*this, modelOf(R"(<TwoLanes name="n"/>)" + connect("n:out1", "n:in2") + connect("n:out2", "n:in1"))),
        "feed-through loop: n:out2 -> n:in1 -> n:out1 -> n:in2 -> n:out2");
}

TEST_CASE("waves that restart each other stop the run by name") {
    Simulation simulation(runtime(), modelOf(R"(<test.Affine name="f" offset="1"/>)"));
    Database& database = simulation.database();
    const Subscription back =
        database.property("f:out").subscribe([&](const Property& out) { database.property("f:a").set(out.get()); });
    CHECK_ERROR(simulation.start(), "the loop through f lets");
}

TEST_CASE_FIXTURE(Local, "initial values propagate in order and iterate round a cycle") {
    const auto start = [&](const char* slope, std::string& log) {
        Simulation simulation(
            *this, modelOf(fmt::format(R"(<test.Affine name="after" k="2"/><Starter name="s" period="1" slope="{}"/>
            <test.Affine name="f"/>)",
                                       slope) +
                           connect("s:out", "f:a") + connect("f:out", "s:in") + connect("f:out", "after:a")));
        const Listener listener = simulation.onLog([&](const Diagnostic& message) { log += message.text(); });
        simulation.start();
        CHECK(realAt(simulation, "after:evaluations") == 1);
        return realAt(simulation, "after:out");
    };
    std::string log;
    CHECK(start("0.5", log) == 4);
    CHECK(log.empty());
    start("-1.5", log);
    CHECK_CONTAINS(log, "around f, s still change after 100 iterations");
}

TEST_CASE_FIXTURE(Local, "a node can step its descendants itself") {
    Simulation simulation(
        *this,
        modelOf(R"(<Sequence name="s" period="1 s"><test.Task name="a" offset="1"/><test.Task name="b" offset="1"/>)" +
                connect("a:out", "b:in") + "</Sequence>"));
    simulation.runUntil(Time() + 1_s);
    CHECK(realAt(simulation, "s/b:out") == 2);
    CHECK(dynamic_cast<Sequence&>(*simulation.database().root().firstChild()).loads == 1);
}

TEST_CASE_FIXTURE(Local, "a runner's early stop is an event and its outputs change only then") {
    Simulation simulation(*this, modelOf(R"(<Waits name="r" quantum="1 s" rate="4"/>)"));
    CHECK(csvOf(simulation) == "time,r:level\n0,0\n0.25,1\n1,4\n");
}

TEST_CASE_FIXTURE(Local, "late input waits for a runner or rolls it back") {
    for (const std::string policy : {"Waits", "RollsBack"}) {
        Simulation simulation(*this, modelOf("<" + policy + R"( name="r" quantum="1 s" rate="-1"/>)"));
        simulation.runUntil(Time() + 250_ms);
        simulation.post(Command::set("r:rate", -3.0));
        simulation.runUntil(Time() + 2_s);
        CHECK(realAt(simulation, "r:level") == (policy == "Waits" ? -1 - 3 : -0.25 - (3 * 1.75)));
        simulation.runUntil(Time() + 4_s);
        CHECK(realAt(simulation, "r:poked") == (policy == "Waits" ? 3 : 2.1));
    }
}

TEST_CASE("a failing task is named with the time") {
    Simulation simulation(runtime(),
                          modelOf(R"(<Node name="g"><test.Task name="t" period="0.1" failsAt="0.3"/></Node>)"));
    CHECK_ERROR(simulation.run(), "g/t at 0.3 s: it breaks");
    CHECK_ERROR(simulation.run(), "this run is over");
}
