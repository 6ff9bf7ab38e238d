#include <simulate.hpp>

using namespace vtb;
using namespace vtb::test;

namespace {

/// A level that rises by `rate`, and must stay below 10.
Document rising(const std::string& more, const std::string& ofForecast = "") {
    return modelOf(
        R"(<Set path=":stop" value="20"/><signal.Constant name="rate"/><signal.Integrator name="level" period="0.125"/>
        <Connector from="rate:out" to="level:in"/><scenario.Check name="low" label="it spills" always="{level:out} &lt; 10"/>
        <scenario.Forecast name="f" latency="0.5" horizon="30" )" +
        ofForecast + "/>" + more);
}

std::string textAt(const Simulation& simulation, const std::string& path) {
    const Value value = simulation.database().property(path).get();
    return value.as<std::string>();
}

}  // namespace

TEST_CASE("a forecast follows a command by its latency and says what then happens") {
    Simulation simulation(runtime(), rising(""));
    simulation.runUntil(Time() + 2_s);
    CHECK(realAt(simulation, "f:warns") == 0);
    simulation.post(Command::set("rate:value", 0.8));
    simulation.runUntil(Time() + 2499_ms);
    CHECK(realAt(simulation, "f:warns") == 0);
    simulation.runUntil(Time() + 2500_ms);
    CHECK(textAt(simulation, "f:warning") == "it spills in 12 s");
    CHECK(textAt(simulation, "f:check") == "low");
    simulation.run();
    CHECK(realAt(simulation, "f:failsAt") == seconds(simulation.verdicts().at(0).time));

    const std::uint64_t hash = simulation.hash();
    simulation.rewind(Time() + 2200_ms);
    simulation.run();
    CHECK(simulation.hash() == hash);
}

TEST_CASE("a forecast knows of actions and faults only once they have happened") {
    const Document model = rising(
        R"(<scenario.Action at="1" set="rate:value" value="1"/><scenario.Action at="3" set="rate:value" value="0"/>
        <scenario.Fault port="level:in" kind="stuck" value="2" start="5" end="6"/>)");
    Simulation simulation(runtime(), model);
    const double never = std::numeric_limits<double>::infinity();
    CHECK(sample(simulation, "f:failsAt", 1_s, 7_s) == Array{never, never, 11, 11, never, never, 9, never});
    checkTimeTravel(model, {0_s, 1_s, 1200_ms, 1500_ms, 5100_ms});
}

TEST_CASE("a forecast repeats each period and sees no further than its horizon") {
    Simulation simulation(runtime(), rising("<Set path='rate:value' value='0.25'/>", "period='4'"));
    CHECK(sample(simulation, "f:warns", 4_s, 16_s) == Array{0, 0, 0, 0, 1});
    CHECK(realAt(simulation, "f:timeLeft") == 40 - 12.5);
    CHECK(realAt(simulation, "f:count") == 4);
}

TEST_CASE("what happens during a forecast starts another as that one ends") {
    Simulation simulation(runtime(), rising("<scenario.Action at='0.25' set='rate:value' value='1'/>"));
    CHECK(sample(simulation, "f:warns", 500_ms, 1_s) == Array{0, 0, 1});
}

TEST_CASE("a check that must fail passes by failing and is still forecast") {
    for (const bool rises : {true, false}) {
        Simulation simulation(
            runtime(), rising(std::string("<Set path='low:mustFail' value='true'/><Set path='rate:value' value='") +
                              (rises ? "1'/>" : "0'/>")));
        simulation.run();
        simulation.finish();
        CHECK(simulation.verdicts().at(0).passed == rises);
        CHECK(realAt(simulation, "f:warns") == (rises ? 1 : 0));
    }
}

TEST_CASE("a forecast warns again of a check that has failed before but not while that failure lasts") {
    // The level passes 10 at 2.5 s, is back at 4 from 6 s on, and from 8 s rises by 1 each second.
    const Document model =
        rising(R"(<Set path="rate:value" value="4"/><scenario.Action at="4" set="rate:value" value="-6"/>
        <scenario.Action at="6" set="rate:value" value="0"/><scenario.Action at="8" set="rate:value" value="1"/>)");
    Simulation simulation(runtime(), model);
    int warnings = 0;
    const Listener listener = simulation.onLog(
        [&](const Diagnostic& said) { warnings += said.message.find("it spills") != std::string::npos ? 1 : 0; });
    const double never = std::numeric_limits<double>::infinity();
    CHECK(sample(simulation, "f:failsAt", 2500_ms, 10_s) == Array{never, 2.5, never, never, 14});
    CHECK(warnings == 2);
    CHECK(simulation.verdicts().at(0).time == Time() + 2500_ms);
    checkTimeTravel(model, {4200_ms, 8200_ms});
}

TEST_CASE("a forecast warns again of a trigger that will go unanswered") {
    Simulation simulation(runtime(), rising(R"(<signal.Constant name="alarm"/>
        <scenario.Check name="answered" when="{alarm:out} > 0" eventually="{rate:out} > 0" within="2"/>
        <scenario.Action at="1" set="alarm:value" value="1"/><scenario.Action at="5" set="alarm:value" value="0"/>
        <scenario.Action at="9" set="alarm:value" value="1"/>)"));
    const double never = std::numeric_limits<double>::infinity();
    CHECK(sample(simulation, "f:failsAt", 2_s, 10_s) == Array{never, 3, 3, never, never, 11});
}

TEST_CASE("a forecast's saved state is refused if it is cut off") {
    Simulation simulation(runtime(), rising(""));
    simulation.runUntil(Time() + 100_ms);
    Node& forecast = *simulation.database().root().findChild("f");
    PrivateState state;
    forecast.saveState(state);
    REQUIRE(state.bytes.size() > 1);
    while (state.bytes.size() > 1) {
        state.bytes.pop_back();
        CHECK_ERROR(forecast.restoreState(state), "damaged");
    }
}
