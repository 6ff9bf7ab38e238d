#include <simulate.hpp>

#include <running/session.hpp>

#include <fmt/core.h>

#include <thread>

using namespace vtb;
using namespace vtb::gui;
using namespace vtb::test;

namespace {

constexpr const char* ramp =
    R"(<Model stop="10 s"><signal.Constant name="c" value="2"/><signal.Integrator name="i" period="1 s"/>
    <Connector from="c:out" to="i:in"/><scenario.Check name="low" always="{i:out} &lt; 30"/></Model>)";

struct Bench {
    Bench() {
        session.onLog([this](const LogLine& line) { told += line.text + "\n"; });
    }
    void open(const std::string& text, std::size_t largeFrom = Editor::largeModel) {
        session.open(std::make_unique<Editor>(runtime(), Document::parse(text, "model.xml"), "", largeFrom));
    }
    void pollUntil(const std::function<bool()>& done) {
        for (int i = 0; i < 100'000 && !done(); ++i) {
            std::this_thread::sleep_for(std::chrono::milliseconds(2));
            session.poll();
        }
        REQUIRE(done());
    }
    void rest() {
        pollUntil([&] { return session.isAtRest(); });
    }
    void runTo(Duration time) {
        session.runUntil(Time() + time);
        rest();
    }
    double traced(double time) const { return valueAt(session.record().traces.at("i:out"), time); }

    Session session{runtime()};
    const RunPresent& present = session.record().present;
    std::string told;
};

}  // namespace

TEST_CASE_FIXTURE(Bench, "a run steps, runs until a time, finishes with its verdicts, and resets") {
    open(ramp);
    session.watch(this, {"i:out"});
    session.step();
    rest();
    CHECK((present.now == Time() + 1_s && present.state == RunState::Paused));
    runTo(4_s);
    CHECK(present.values.at("i:out") == "8");
    runTo(99_s);
    CHECK((present.now == Time() + 10_s && present.state == RunState::Finished));
    CHECK((present.verdicts.at(0).passed == true));
    CHECK((session.record().periods == std::vector<Period>{1_s}));
    CHECK(session.record().eventCounts.back().value == static_cast<double>(present.events));
    session.attach(nullptr);
    CHECK((present.state == RunState::None && present.now == Time()));
}

TEST_CASE_FIXTURE(Bench, "a paced run is never ahead of the wall clock, and pauses") {
    open(ramp);
    session.setSpeed(2);
    const auto start = std::chrono::steady_clock::now();
    session.runUntil(Time::never());
    pollUntil([&] { return present.now >= Time() + 500_ms; });
    CHECK(seconds(present.now) <= 2 * std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    session.run()->pause();
    rest();
    CHECK((present.state == RunState::Paused));
}

TEST_CASE_FIXTURE(Bench, "a signal that is plotted late gets its past, and a change after a rewind makes a branch") {
    open(ramp);
    runTo(8_s);
    const std::string hash = present.hash;
    session.trace({"i:out"});
    rest();
    CHECK(present.hash == hash);
    for (const double time : {0.0, 3.0, 8.0}) CHECK(traced(time) == 2 * time);
    runTo(3_s);
    runTo(5_s);
    CHECK(session.record().traces.at("i:out").size() == 9);
    CHECK(session.record().earlier.empty());

    session.set("c:value", "10");
    CHECK_FALSE(session.isStale());
    runTo(10_s);
    CHECK(traced(8) == 10 + (3 * 10));
    REQUIRE(session.record().earlier.size() == 1);
    CHECK(valueAt(session.record().earlier[0].traces.at("i:out"), 8) == 16);
    CHECK((present.verdicts.at(0).passed == false));
    CHECK_CONTAINS(session.editor().document().text(), R"(value="10")");
}

TEST_CASE_FIXTURE(Bench, "the tutorial's loop settles where it says, after its branch and after its fault") {
    open(R"(<Model stop="10 s"><signal.Step name="s" at="1 s" after="1"/><signal.Sum name="sum"/>
        <signal.Integrator name="i" period="10 ms"/><signal.Gain name="gain" k="-1"/>
        <Connector from="s:out" to="sum:a"/><Connector from="sum:out" to="i:in"/>
        <Connector from="i:out" to="gain:in"/><Connector from="gain:out" to="sum:b"/>
        <scenario.Check from="8 s" always="abs({i:out} - 1) &lt; 0.01"/></Model>)");
    session.trace({"i:out"});
    runTo(10_s);
    runTo(3_s);
    session.set("gain:k", "-2");
    runTo(10_s);
    CHECK(traced(10) == doctest::Approx(0.5));
    session.attempt([&] { session.editor().undo(); });
    runTo(10_s);
    CHECK((present.verdicts.at(0).passed == true));
    runTo(5_s);
    session.post({Command::create("f", "scenario.Fault", {{"port", "gain:in"}, {"kind", "offset"}, {"value", "0.2"}})});
    runTo(10_s);
    CHECK(std::abs(traced(10) - 0.8) < 0.2 * std::exp(-5));
    CHECK((present.verdicts.at(0).passed == false));
}

TEST_CASE_FIXTURE(Bench, "a fixed parameter makes the next run start afresh, and moving a box does not") {
    open(ramp);
    session.trace({"i:out"});
    runTo(5_s);
    session.attempt([&] { session.editor().place("c", Position{10, 10}); });
    CHECK_FALSE(session.isStale());
    session.set("i:initial", "100");
    CHECK(session.isStale());
    runTo(2_s);
    CHECK(traced(2) == 104);
    CHECK(session.record().earlier.size() == 1);
}

TEST_CASE_FIXTURE(Bench, "a failing run is a message, and can be rewound") {
    open(R"(<Model stop="10 s"><signal.Gain name="a"/><signal.Gain name="b"/><Connector from="a:out" to="b:in"/>
        <scenario.Action at="5 s" connect="b:out" to="a:in"/></Model>)");
    runTo(10_s);
    CHECK((present.state == RunState::Failed));
    CHECK_CONTAINS(told, "the run has failed: ");
    session.run()->rewind(Time() + 2_s);
    rest();
    CHECK((present.state == RunState::Paused && present.now == Time() + 2_s));
}

TEST_CASE_FIXTURE(Bench, "a large model is checked as a whole after an edit, in the background") {
    open(R"(<Model><signal.Gain name="a"/><signal.Gain name="b"/><Connector from="a:out" to="b:in"/></Model>)", 0);
    session.attempt([&] { session.editor().connect("b:out", "a:in"); });
    pollUntil([&] { return !session.editor().needsCheck(); });
    REQUIRE(session.design().problems().size() == 1);
    CHECK_CONTAINS(session.design().problems()[0].diagnostic.message, "loop");
}

TEST_CASE_FIXTURE(Bench, "CAN frames and SpaceWire packets are heard once, and decoded") {
    open(
        R"(<Model stop="10 ms"><can.Bus name="bus"/><can.Source name="s" frame="120#03F5" period="4 ms"/><can.Controller name="r"/>
        <Connector from="s:can" to="bus:nodes"/><Connector from="r:can" to="bus:nodes"/>
        <spacewire.Source name="a" start="1 ms" period="1 s" address="fe" size="9"/><spacewire.Sink name="b"/>
        <Connector from="a:spw" to="b:spw"/></Model>)");
    runTo(9_ms);
    runTo(2_ms);
    runTo(10_ms);
    Texts heard;
    for (const Traffic& each : session.traffic()) {
        const DecodedMessage decoded = each.wire->decode(each.message);
        heard.push_back(
            fmt::format("{} {} {} {}", each.wire->protocol, each.wire->from, decoded.name, decoded.data.size()));
    }
    CHECK(heard == Texts{"CAN s 120 2", "SpaceWire a:spw packet 10", "CAN s 120 2", "CAN s 120 2"});
}

TEST_CASE("a column keeps a spike of one sample among a million") {
    Trace trace;
    for (int i = 0; i < 1'000'000; ++i) trace.push_back({i * 1e-6, i == 654'321 ? 9.0 : 0.0});
    const std::vector<Column> columns = columnsOf(trace, {0, 1}, 1000);
    for (std::size_t i = 0; i < columns.size(); ++i) REQUIRE(columns[i].range.high == (i == 654 ? 9 : 0));
    CHECK(ticksIn({-0.3, 1.1}, 4) == Array{0, 0.5, 1});
}

TEST_CASE("the record of a run keeps only its latest messages, lines and samples") {
    RunUpdate update;
    for (std::int64_t ns = 0; ns < 200'010; ++ns) {
        update.traffic.push_back({.time = Time{ns}});
        update.announcements.push_back({.time = Time{ns}});
    }
    RunRecord record;
    record.apply(update);
    CHECK(record.traffic.front().time == Time{10});
    CHECK(record.announcements.front().time == Time{180'010});
    for (int million = 0; million < 9; ++million) {
        RunUpdate more;
        Trace& samples = more.samples["x"];
        for (int i = 0; i < 1'000'000; ++i) samples.push_back({(million * 1e6) + i, 1.0 * i});
        record.apply(std::move(more));
        CHECK(record.traces.at("x").size() <= 8'000'000);
    }
    CHECK(record.traces.at("x").back().time == 8'999'999);
}
