#include <simulate.hpp>

#include <cmath>
#include <numeric>

using namespace vtb;
using namespace vtb::test;

namespace {

/// The source is the time in seconds, in metres; `cm` gets it in centimetres.
const std::string wiring =
    R"(<signal.Ramp name="s" period="1" unit="m"/><signal.Gain name="m" unit="m"/><signal.Gain name="cm" unit="cm"/>
    <signal.Gain name="free" in="5"/><Connector from="s:out" to="m:in"/><Connector from="s:out" to="cm:in"/>)";

std::string fault(const std::string& attributes) {
    return "<scenario.Fault " + attributes + "/>";
}

Array under(const std::string& faults, const std::string& path) {
    checkTimeTravel(Document::parse("<Model format='1' stop='6'>" + wiring + faults + "</Model>", "m.xml"),
                    {1_s, 2500_ms, 4_s});
    return sample(wiring + faults, path, 1_s, 6_s);
}

}  // namespace

TEST_CASE("each kind of fault acts from its start until its end") {
    const auto seen = [](const std::string& kind) {
        return under(fault("port='s:out' start='1.5' end='4.5' " + kind), "m:out");
    };
    CHECK(seen("kind='stuck'") == Array{0, 1, 1, 1, 1, 5, 6});
    CHECK(seen("kind='stuck' value='900 cm'") == Array{0, 1, 9, 9, 9, 5, 6});
    CHECK(seen("kind='offset' value='50 cm'") == Array{0, 1, 2.5, 3.5, 4.5, 5, 6});
    CHECK(seen("kind='gain' value='-2'") == Array{0, 1, -4, -6, -8, 5, 6});
    CHECK(seen("kind='delay' value='1.5 s'") == Array{0, 1, 1, 1, 2, 5, 6});
    CHECK(seen("kind='dropout'") == Array{0, 1, 1, 1, 1, 5, 6});
    CHECK(seen("kind='dropout' value='0'") == Array{0, 1, 0, 0, 0, 5, 6});
    const Array noisy = seen("kind='noise' value='1'");
    for (int i = 0; i <= 6; ++i) CHECK((noisy[i] != i) == (i >= 2 && i <= 4));
}

TEST_CASE("a fault on an output reaches all its inputs and one on an input only that in its own unit") {
    const std::string atOutput = fault("name='f' port='s:out' kind='offset' value='1'");
    CHECK(under(atOutput, "cm:out")[2] == 300);
    CHECK(under(atOutput, "s:out")[2] == 2);
    CHECK(under(atOutput, "f:out")[2] == 3);
    const std::string atInput = fault("port='cm:in' kind='offset' value='1'");
    CHECK(under(atInput, "cm:out")[2] == 201);
    CHECK(under(atInput, "m:out")[2] == 2);
}

TEST_CASE("faults on one port follow each other and reach later connections") {
    const std::string two =
        fault("port='s:out' kind='delay' value='1' start='0.5'") + fault("port='s:out' kind='gain' value='10'");
    CHECK(under(two, "m:out") == Array{0, 0, 10, 20, 30, 40, 50});
    CHECK(under(two + "<scenario.Action at='2.5' connect='s:out' to='free:in'/>", "free:out") ==
          Array{5, 5, 5, 20, 30, 40, 50});
}

TEST_CASE("a fault on a free input gives way to what it has been set to") {
    const std::string faults = fault("port='free:in' kind='gain' value='2' start='1' end='5'") +
                               fault("port='free:in' kind='offset' value='1' start='2' end='4'");
    CHECK(under(faults + "<scenario.Action at='3' set='free:in' value='7'/>", "free:out") ==
          Array{5, 10, 11, 15, 14, 7, 7});
}

TEST_CASE("noise and dropouts have their statistics") {
    constexpr double count = 20'000;
    const Array noise =
        sample(wiring + fault("port='free:in' kind='noise' value='2' period='1 ms'"), "free:out", 1_ms, 20_s);
    const double mean = std::accumulate(noise.begin(), noise.end(), 0.0) / count;
    const double variance = std::accumulate(noise.begin(), noise.end(), 0.0,
                                            [](double sum, double x) { return sum + ((x - 5) * (x - 5)); }) /
                            count;
    // Four standard errors.
    CHECK(std::abs(mean - 5) < 4 * 2 / std::sqrt(count));
    CHECK(std::abs(variance - 4) < 4 * 4 * std::sqrt(2 / count));
    const Array kept = sample(wiring + fault("port='free:in' kind='dropout' value='0' probability='0.3' period='1 ms'"),
                              "free:out", 1_ms, 20_s);
    CHECK(std::abs((static_cast<double>(std::count(kept.begin(), kept.end(), 0)) / count) - 0.3) <
          4 * std::sqrt(0.21 / count));
}

TEST_CASE("faults work on Booleans and vectors and text") {
    Simulation simulation(runtime(), modelOf(R"(<test.Device name="d"/><signal.Split name="v"/><signal.Gain name="b"/>
        <signal.StateMachine name="m"><signal.State name="idle"/></signal.StateMachine>
        <Connector from="d:position" to="v:in"/><Connector from="d:on" to="b:in"/>)" +
                                             fault("port='d:position' kind='offset' value='10 20 30'") +
                                             fault("port='d:on' kind='stuck' value='false'") +
                                             fault("port='m:stateName' kind='stuck' value='broken'")));
    simulation.run();
    CHECK(realAt(simulation, "v:z") == 33);
    CHECK(realAt(simulation, "b:out") == 0);
}

TEST_CASE("a fault can be made and moved and deleted during the run") {
    Simulation simulation(runtime(), modelOf(wiring));
    simulation.runUntil(Time() + 1500_ms);
    simulation.post(Command::create("f", "scenario.Fault", {{"port", "m:in"}, {"kind", "stuck"}, {"start", "100"}}));
    simulation.post(Command::set("f:start", "2.5"));
    simulation.runUntil(Time() + 4_s);
    CHECK(realAt(simulation, "m:out") == 2);
    CHECK(resumed(simulation, modelOf(wiring))->hash() == simulation.hash());
    simulation.post(Command::remove("f"));
    simulation.runUntil(Time() + 4_s);
    CHECK(realAt(simulation, "m:out") == 4);
}

TEST_CASE("a wrong fault is refused before the run") {
    const auto findings = [](const std::string& attributes) { return findingsIn(modelOf(wiring + fault(attributes))); };
    CHECK_CONTAINS(findings("port='m:k'"), "m:k is a parameter, not a signal port");
    CHECK_CONTAINS(findings("port='m:in' kind='ofset'"), "did you mean 'offset'?");
    CHECK_CONTAINS(findings("port='m:in' kind='offset'"), "needs 'value'");
    CHECK_CONTAINS(findings("port='m:in' kind='offset' value='1 s'"), "the value of the fault on m:in");
    CHECK_CONTAINS(findings("port='m:in' kind='delay' value='0'"), "above 0");
    CHECK_CONTAINS(findings("port='m:in' start='2' end='1'"), "ends before it starts");
}

TEST_CASE("the true value of a free input survives a set to the false one and a ramp") {
    CHECK(
        under(fault("port='free:in' value='0' start='2' end='4'") + "<scenario.Action at='3' set='free:in' value='0'/>",
              "free:out") == Array{5, 5, 0, 0, 0, 0, 0});
    CHECK(under(fault("port='free:in' kind='offset' value='100' start='2' end='4'") +
                    "<scenario.Action at='3' ramp='free:in' value='9' over='4'/>",
                "free:out") == Array{5, 5, 105, 105, 6, 7, 8});
}

TEST_CASE("a change at the very start of a fault is affected wherever its source stands") {
    const std::string step = "<signal.Step name='step' at='2'/><Connector from='step:out' to='free:in'/>";
    const std::string stuck = fault("port='step:out' start='2' end='4'");
    CHECK(under(step + stuck, "free:out") == Array{0, 0, 0, 0, 1, 1, 1});
    CHECK(under(stuck + step, "free:out") == Array{0, 0, 0, 0, 1, 1, 1});
    CHECK(under(fault("port='s:out' kind='dropout' start='2' end='4'"), "m:out") == Array{0, 1, 1, 1, 4, 5, 6});
    CHECK(under(fault("port='s:out' kind='delay' value='1' start='2'"), "m:out") == Array{0, 1, 1, 2, 3, 4, 5});
}

TEST_CASE("faults on an output that drives nothing still follow each other") {
    CHECK(under(fault("port='m:out' kind='offset' value='10' start='1'") +
                    fault("name='f' port='m:out' kind='gain' value='2'"),
                "f:out") == Array{0, 22, 24, 26, 28, 30, 32});
}
