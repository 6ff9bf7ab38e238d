#include <simulate.hpp>

using namespace vtb;
using namespace vtb::test;

namespace {

constexpr const char* spied = R"(
  <signal.Step name="a" at="1" before="1" after="2" unit="km"/>
  <Node name="box"><Port name="in" of="g:in"/><signal.Gain name="g" unit="m"/></Node>
  <signal.Gain name="late"/>
  <mediation.Pack name="pack" fields="x room[text]" room="hall"/><mediation.Unpack name="unpack" fields="x"/>
  <Connector name="first" from="a:out" to="box:in"/>
  <Connector from="a:out" to="pack:x"/>
  <Connector from="pack:out" to="unpack:in"/>
  <scenario.Action at="2" connect="a:out" to="late:in"/>)";

}  // namespace

TEST_CASE("--spy prints the signals and messages that cross the matching connectors") {
    const Scratch scratch;
    scratch.model("m.xml", spied);
    const auto spy = [&](const std::string& pattern) {
        return shell(scratch, "vtb run m.xml --until 3 --spy '" + pattern + "'");
    };
    for (const char* pattern : {"first", "box:in", "box/g", "box/**", "**/g:i*", "first box/*"})
        CHECK(spy(pattern).out == "0 s  a:out -> box/g:in  1000 m\n1 s  a:out -> box/g:in  2000 m\n");
    CHECK_CONTAINS(spy("unpack").out, "0 s  pack:out -> unpack:in  row of 0 s: x=1 room='hall'\n");
    CHECK_CONTAINS(spy("unpack").out, "1 s  pack:out -> unpack:in  row of 1 s: x=2 room='hall'\n");
    CHECK(spy("late:in").out == "2 s  a:out -> late:in  2\n");
    CHECK(spy("a:otu").status == 2);
    CHECK_CONTAINS(spy("a:otu").err, "'a:otu' matches no connector and no port; did you mean 'a:out'?");
}

TEST_CASE("--spy changes neither the hash nor the results") {
    const Scratch scratch;
    const auto run = [&](const std::string& options) {
        const Outcome outcome = shell(scratch, "vtb run '" + sourceFolder() + "/models/heater.xml' --out - " + options);
        CHECK(outcome.status == 0);
        CHECK((outcome.err.find("room:T -> pid/invert:in") != std::string::npos) == !options.empty());
        return outcome.out + outcome.err.substr(outcome.err.rfind("; hash"));
    };
    const bool same = run("") == run("--spy '**'");
    CHECK(same);
}
