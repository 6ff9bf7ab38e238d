#include <simulate.hpp>

#include <vtb/verify.hpp>

using namespace vtb;
using namespace vtb::test;

namespace {

/// The ramp is the time in whole seconds.
Document checked(const std::string& attributes, const std::string& more = "") {
    return Document::parse(
        R"(<Model format="1" stop="10"><signal.Ramp name="r" period="1" unit="K"/><test.Device name="d"/>)" + more +
            "<scenario.Check name='c' " + attributes + "/></Model>",
        "model.xml");
}

std::string verdictIn(Simulation& simulation) {
    simulation.run();
    simulation.finish();
    const Verdict verdict = simulation.verdicts().at(0);
    if (!verdict.passed) return "undecided";
    return (*verdict.passed ? "passed at " : "failed at ") + toString(verdict.time) +
           (*verdict.passed ? "" : ": " + verdict.reason);
}

/// It must be the same in a run that is saved and resumed.
std::string verdictOf(const std::string& attributes, const std::string& more = "") {
    const Document model = checked(attributes, more);
    Simulation first(runtime(), model);
    first.runUntil(Time() + 4_s);
    const auto second = resumed(first, model);
    std::string verdict = verdictIn(first);
    CHECK(verdictIn(*second) == verdict);
    return verdict;
}

}  // namespace

TEST_CASE("always and never watch their window with both its ends") {
    CHECK(verdictOf("always='{r:out} >= 0'") == "passed at 10 s");
    CHECK(verdictOf("always='4 > {r:out}'") == "failed at 4 s: '4 > {r:out}' is false, where r:out = 4 K");
    CHECK(verdictOf("always='4 > {r:out}' to='3.5'") == "passed at 3.5 s");
    CHECK(verdictOf("always='4 > {r:out}' to='4'").starts_with("failed at 4 s"));
    CHECK(verdictOf("never='{r:out} == 2' from='2.5'") == "failed at 2.5 s: '{r:out} == 2' is true, where r:out = 2 K");
    CHECK(verdictOf("never='{r:out} == 2' from='3'") == "passed at 10 s");
    CHECK(verdictOf("never='{r:out} == 10'").starts_with("failed at 10 s"));
    CHECK(verdictOf("always='true' to='11'") == "undecided");
    CHECK(verdictOf("always='false' from='11'") == "undecided");
    CHECK(verdictOf("always='{d:position.z} == 3 and {d:on}'") == "passed at 10 s");
}

TEST_CASE("eventually must come within its window") {
    CHECK(verdictOf("eventually='{r:out} > 5'") == "passed at 6 s");
    CHECK(verdictOf("eventually='{r:out} > 5' to='5.5'") ==
          "failed at 5.5 s: '{r:out} > 5' has not held since 0 s, where r:out = 5 K");
    CHECK(verdictOf("eventually='{r:out} > 50'").starts_with("failed at 10 s"));
    CHECK(verdictOf("eventually='{r:out} > 50' to='20'") == "undecided");
    Simulation cutShort(runtime(), checked("eventually='{r:out} > 5'"), {{":stop", "3", ""}});
    CHECK(verdictIn(cutShort) == "undecided");
    CHECK(verdictOf("eventually='{r:out} > 5' from='2' within='3'").starts_with("failed at 5 s"));
}

TEST_CASE("each trigger must be answered in time") {
    const std::string triggered = "when='mod({r:out}, 4) == 1' ";
    CHECK(verdictOf(triggered + "eventually='mod({r:out}, 4) == 3' within='2' to='8'") == "passed at 8 s");
    CHECK(verdictOf(triggered + "eventually='mod({r:out}, 4) == 3' within='2'") == "undecided");
    CHECK(verdictOf(triggered + "eventually='{r:out} == 3' within='2.5'") ==
          "failed at 7.5 s: '{r:out} == 3' has not held within 2.5 s of the trigger at 5 s, where r:out = 7 K");
    CHECK(verdictOf(triggered + "eventually='{r:out} == 4' within='3' to='2'") == "passed at 4 s");
    CHECK(verdictOf("when='false' eventually='false' within='1'") == "passed at 10 s");
}

TEST_CASE("a check sees no glitch within an instant") {
    CHECK(verdictOf("always='{a:out} == {b:out}'", "<signal.Step name='a' at='1'/><signal.Step name='b' at='1'/>") ==
          "passed at 10 s");
}

TEST_CASE("an undefined or deleted operand fails a check") {
    CHECK(verdictOf("never='{e:out} > 1'", "<signal.Expression name='e' expression='sqrt(-1)'/>") ==
          "failed at 0 s: '{e:out} > 1' is undefined, where e:out is undefined");
    Simulation simulation(runtime(), checked("always='{r:out} >= 0'"));
    simulation.runUntil(Time() + 1500_ms);
    simulation.post(Command::remove("r"));
    CHECK(verdictIn(simulation).starts_with("failed at 1.5 s"));
}

TEST_CASE("a check changes nothing and an interrupted run leaves it open and a rewind takes it back") {
    Simulation watched(runtime(), checked("always='4 > {r:out}' from='0.5'"));
    Simulation other(runtime(), checked("always='true'"));
    watched.keepHistory();
    watched.run();
    other.run();
    CHECK(watched.hash() == other.hash());
    CHECK(watched.verdicts().at(0).passed == false);
    watched.rewind(Time() + 2_s);
    watched.finish();
    CHECK(!watched.verdicts().at(0).passed);
}

TEST_CASE("a check that has changed since the snapshot looks on from there") {
    Simulation first(runtime(), checked("always='2 > {r:out}'"));
    first.runUntil(Time() + 4_s);
    CHECK(verdictIn(*resumed(first, checked("always='{r:out} > 3' to='6.5'"))) == "passed at 6.5 s");
    CHECK(verdictIn(*resumed(first, checked("always='{r:out} > 4'"))).starts_with("failed at 4 s"));
}

TEST_CASE("a wrong check is refused before the run") {
    CHECK_CONTAINS(findingsIn(checked("")), "needs one of 'always', 'never', 'eventually'");
    CHECK_CONTAINS(findingsIn(checked("always='{r:otu} > 0'")), "did you mean 'out'?");
    CHECK_CONTAINS(findingsIn(checked("always='{d:position} > 0'")), "name a part");
    CHECK_CONTAINS(findingsIn(checked("always='true' within='1'")), "go with 'eventually'");
    CHECK_CONTAINS(findingsIn(checked("always='true' from='2' to='1'")), "closes before it opens");
}

TEST_CASE("a check on a node that cannot be made adds no error of its own") {
    const std::string found = findingsIn(modelOf(R"(<absent.Pump name="p"/>
        <scenario.Check name="c" always="1 > { p:flow }"/>)"));
    CHECK_CONTAINS(found, "the plugin 'absent' is not installed");
    CHECK(found.find('\n') == found.size() - 1);
}

TEST_CASE("checks and conditions survive rewinding and verifying in a model whose structure changes") {
    const Document model = checked("when='mod({r:out}, 2) == 1' eventually='{late:out} == {r:out}' within='0.9'", R"(
        <signal.Delay name="late" delay="0.3"/><scenario.Action when="{r:out} > 0" connect="r:out" to="late:in"/>)");
    checkTimeTravel(model, {5_s, 500_ms});
    Simulation simulation(runtime(), model);
    const auto difference = verify(simulation, Time() + 10_s).difference;
    CHECK_MESSAGE(!difference, difference.value_or(Difference()).message);
}
