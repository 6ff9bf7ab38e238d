#include <simulate.hpp>

using namespace vtb;
using namespace vtb::test;

namespace {

const std::string actors =
    R"(<signal.Constant name="c" value="1" unit="m"/><signal.Gain name="g"/><test.Counter name="n" every="1"/>)";

Array after(const std::string& actions, const std::string& path) {
    checkTimeTravel(modelOf(actors + actions, "model.xml"), {0_s, 600_ms, 1_s});
    return sample(actors + actions, path, 1_s, 5_s);
}

}  // namespace

TEST_CASE("an action sets and calls at its time") {
    CHECK(after(R"(<scenario.Action at="2 s" set="c:value" value="300 cm"/>)", "c:out") == Array{1, 1, 3, 3, 3, 3});
    CHECK(after(R"(<scenario.Action at="0" set="g:in" value="4"/>)", "g:out") == Array{4, 4, 4, 4, 4, 4});
    CHECK(after(R"(<scenario.Action at="1.5" call="n:add" value="10"/>)", "n:out") == Array{0, 1, 12, 13, 14, 15});
}

TEST_CASE("an action ramps from where the value is") {
    CHECK(after(R"(<scenario.Action at="0.5" ramp="c:value" value="9" over="4 s"/>)", "c:out")[5] == 9);
    CHECK(after(R"(<scenario.Action at="1" ramp="c:value" value="9" over="4 s"/>)", "c:out") ==
          Array{1, 1, 3, 5, 7, 9});
    CHECK(after(R"(<scenario.Action at="0" ramp="c:value" value="6" over="2.5" period="2"/>)", "c:out") ==
          Array{1, 1, 5, 6, 6, 6});
}

TEST_CASE("an action connects and disconnects") {
    CHECK(
        after(
            R"(<scenario.Action at="0.5" connect="n:out" to="g:in"/><scenario.Action at="3.5" disconnect="n:out" to="g:in"/>)",
            "g:out") == Array{0, 1, 2, 3, 3, 3});
}

TEST_CASE("an action waits for its condition") {
    CHECK(after(R"(<scenario.Action when="{n:out} >= 3" set="c:value" value="7"/>)", "c:out") ==
          Array{1, 1, 1, 7, 7, 7});
    CHECK(after(R"(<scenario.Action when="{n:out} >= 1" delay="2" set="c:value" value="7"/>)", "c:out") ==
          Array{1, 1, 1, 7, 7, 7});
    CHECK(after(R"(<scenario.Action at="4" when="{n:out} >= 1" set="c:value" value="7"/>)", "c:out") ==
          Array{1, 1, 1, 1, 7, 7});
    const std::string odd = R"(<scenario.Action name="a" when="mod({n:out}, 2) == 1" set="c:value" value="7" )";
    CHECK(after(odd + "/>", "a:count") == Array{0, 1, 1, 1, 1, 1});
    CHECK(after(odd + "repeat='true'/>", "a:count") == Array{0, 1, 1, 2, 2, 3});
}

TEST_CASE("the time of an action can be changed during the run") {
    Simulation simulation(runtime(), modelOf(actors + R"(<scenario.Action name="a" at="1" set="c:value" value="7"/>)"));
    simulation.post(Command::set("a:at", "3 s"));
    CHECK(sample(simulation, "c:out", 1_s, 4_s) == Array{1, 1, 1, 7, 7});
}

TEST_CASE("a wrong action is refused before the run") {
    const auto findings = [](const std::string& attributes) {
        return findingsIn(
            modelOf(actors + "<Connector from='c:out' to='g:in'/>\n<scenario.Action at='1' " + attributes + "/>"));
    };
    CHECK_CONTAINS(findings(""), "model.xml:3: scenario.Action needs one of 'set', 'ramp'");
    CHECK_CONTAINS(findings("set='c:valeu' value='1'"), "did you mean 'value'?");
    CHECK_CONTAINS(findings("set='c:value' value='1 s'"), "the value for c:value");
    CHECK_CONTAINS(findings("set='c:value'"), "needs 'value'");
    CHECK_CONTAINS(findings("set='c:unit' value='s'"), "is fixed");
    CHECK_CONTAINS(findings("set='c:out' value='1'"), "override it with a scenario.Fault");
    CHECK_CONTAINS(findings("set='g:in' value='1'"), "g:in is connected");
    CHECK_CONTAINS(findings("set='g:k' call='n:add' value='1'"), "exclude each other");
    CHECK_CONTAINS(findings("ramp='g:k' value='1'"), "'ramp' and 'over' go together");
    CHECK_CONTAINS(findings("call='n:add' value='11'"), "at most 10");
    CHECK_CONTAINS(findings("connect='c:out'"), "needs the other port");
    CHECK_CONTAINS(findings("when='time > 3' set='g:k' value='1'"), "'time' in 'time > 3' is no operand");
}

TEST_CASE("an action that the node refuses fails the run by name") {
    Simulation simulation(
        runtime(),
        modelOf(R"(<signal.Limiter name="l" max="1"/><scenario.Action name="a" at="0.5" set="l:min" value="2"/>)"));
    CHECK_ERROR(simulation.run(), "a at 0.5 s: min (2) is above max (1)");
}

TEST_CASE("an action waits for an event, which a recorder sees each time") {
    const std::string odd = R"(<scenario.Action name="odd" when="mod({n:out}, 2) == 1" repeat="true" label="odd"
                                                set="g:in" value="1"/>)";
    const std::string hearing = odd + R"(<scenario.Action name="a" on="odd:marked" set="c:value" value="7" )";
    CHECK(after(hearing + "/>", "c:out") == Array{1, 7, 7, 7, 7, 7});
    CHECK(after(hearing + "/>", "a:count") == Array{0, 1, 1, 1, 1, 1});
    CHECK(after(hearing + "repeat='true'/>", "a:count") == Array{0, 1, 1, 2, 2, 3});
    CHECK(after(hearing + "repeat='true' at='2'/>", "a:count") == Array{0, 0, 0, 1, 1, 2});
    CHECK_CONTAINS(findingsIn(modelOf(actors + R"(<scenario.Action on="n:out" set="c:value" value="7"/>)")),
                   "n:out is not an event");

    const Scratch scratch;
    Simulation simulation(runtime(), modelOf(actors + odd));
    simulation.record(openResults(runtime(), scratch.path("events.csv")), {{"odd:marked"}});
    simulation.runUntil(Time() + 5_s);
    simulation.finish();
    CHECK(scratch.read("events.csv") == "time,odd:marked\n0,\n1,odd\n3,odd\n5,odd\n");
}
