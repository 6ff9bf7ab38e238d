#include <simulate.hpp>

#include <vtb/repair.hpp>

using namespace vtb;
using namespace vtb::test;

namespace {

// A detour of three bridges is registered before the chain of two.
const std::string bridges = R"(
  <mediation.Bridge name="a" takes="gauge" gives="x" expression="in"/>
  <mediation.Bridge name="b" takes="x" gives="absolute" expression="in"/>
  <mediation.Bridge name="addAir" takes="gauge" gives="absolute" expression="in + 1" inUnit="bar" outUnit="bar"/>
  <mediation.Bridge name="piston" takes="absolute" gives="force" expression="in * 0.01" inUnit="Pa" outUnit="N"/>)";

const std::string ends = R"(
  <signal.Constant name="sensor" value="200" unit="kPa"/>  <!-- stays -->
  <signal.Gain name="load" k="1" unit="kN"/>
  <mediation.Meaning port="sensor:out" is="gauge"/>
  <mediation.Meaning port="load:in" is="force"/>
  <Connector from="sensor:out" to="load:in"/>
)";

}  // namespace

TEST_CASE("vtb check names the shortest chain of bridges, and --fix writes it into the file") {
    const Scratch scratch;
    scratch.model("bridges.xml", bridges);
    scratch.model("m.xml", "<Include name='known' file='bridges.xml'/>" + ends);
    const std::string before = scratch.read("m.xml");
    const Outcome checked = shell(scratch, "vtb check m.xml");
    CHECK(checked.status == 2);
    CHECK_CONTAINS(checked.err,
                   "m.xml:7: sensor:out means 'gauge', but load:in means 'force'; the shortest chain of bridges is "
                   "known/addAir, then known/piston");
    CHECK_CONTAINS(checked.err, "--fix can mend 1");
    CHECK(shell(scratch, "vtb run m.xml --until 1").status == 2);
    CHECK(scratch.read("m.xml") == before);

    const Outcome fixed = shell(scratch, "vtb check m.xml --fix");
    CHECK(fixed.status == 0);
    CHECK_CONTAINS(fixed.err, "m.xml:7: fixed: put addAir and piston between sensor:out and load:in");
    const std::string after = scratch.read("m.xml");
    CHECK(after.starts_with(before.substr(0, before.find("to=\"load:in\""))));
    CHECK(shell(scratch, "vtb check m.xml --fix").status == 0);
    CHECK(scratch.read("m.xml") == after);
    Simulation simulation(runtime(), Document::read(scratch.path("m.xml")));
    simulation.start();
    CHECK(realAt(simulation, "load:out") == doctest::Approx(3));  // 3 bar on 0.01 m2, in kN
}

TEST_CASE("without a chain it says so, and --fix leaves the file alone") {
    const Scratch scratch;
    scratch.model("m.xml", "<mediation.Bridge takes='force' gives='gauge' expression='in'/>" + ends);
    const std::string before = scratch.read("m.xml");
    const Outcome outcome = shell(scratch, "vtb check m.xml --fix");
    CHECK(outcome.status == 2);
    CHECK_CONTAINS(outcome.err, "no chain of bridges leads from one to the other");
    CHECK(scratch.read("m.xml") == before);
}

TEST_CASE("--fix writes no chain that cannot work") {
    for (const std::string bridge :
         {"expression='foo'", "file='portless.xml'", "expression='in' inUnit='kg' outUnit='N'"}) {
        const Scratch scratch;
        scratch.model("portless.xml", "");
        scratch.model("m.xml", "<mediation.Bridge takes='gauge' gives='force' " + bridge + "/>" + ends);
        const std::string before = scratch.read("m.xml");
        const Outcome outcome = shell(scratch, "vtb check m.xml --fix");
        CHECK(outcome.status == 2);
        CHECK_CONTAINS(outcome.err, "not fixed: to put ");
        CHECK(outcome.err.find("--fix can mend") == std::string::npos);
        CHECK(scratch.read("m.xml") == before);
    }
}

TEST_CASE("repairs find their connectors in unnamed groups, take free names, and are undone one by one") {
    Document document = modelOf(bridges + ends + "<Node/><Node>" + ends + "</Node>");
    const std::string before = document.text();
    const BuiltModel model = buildModel(runtime(), document);
    const std::vector<Repair> repairs = findRepairs(runtime(), document, *model.database);
    REQUIRE(repairs.size() == 2);
    CHECK(repairs[0].outcome == "put addAir2 and piston2 between sensor:out and load:in");
    CHECK(model.database->find(repairs[1].node)->path() == "Node2/Connector1");
    CHECK_CONTAINS(findingsIn(document), repairs[1].problem.text());
    CHECK(repairs[1].apply(document).size() == 5);  // three connectors and two bridges
    repairs[0].apply(document);
    CHECK(findingsIn(document).empty());
    CHECK((document.undo() && document.undo()));
    CHECK(document.text() == before);
}

TEST_CASE("a connector in an included file is reported there, and not fixed from outside") {
    const Scratch scratch;
    scratch.model("inner.xml", ends);
    scratch.model("m.xml", bridges + "<Include file='inner.xml'><Connector from='sensor:out' to='no:in'/></Include>");
    const std::string before = scratch.read("m.xml");
    const Outcome outcome = shell(scratch, "vtb check m.xml --fix");
    CHECK(outcome.status == 2);
    CHECK_CONTAINS(outcome.err, "inner.xml:7: Include1/sensor:out means 'gauge'");
    CHECK(scratch.read("m.xml") == before);
}

TEST_CASE("a bridge can be a model file, and so can translate rows") {
    const Scratch scratch;
    scratch.model(
        "rename.xml",
        "<Port name='in' of='map:in'/><Port name='out' of='map:out'/><mediation.Map name='map' names='t = T'/>");
    scratch.model("m.xml", R"(
      <mediation.Bridge name="the vendor" takes="theirs" gives="ours &amp; more" file="rename.xml"/>
      <mediation.Pack name="p" fields="t" t="4"/><mediation.Unpack name="u" fields="T"/>
      <mediation.Meaning port="p:out" is="theirs"/><mediation.Meaning port="u:in" is="ours &amp; more"/>
      <Connector from="p:out" to="u:in"/>)");
    CHECK(shell(scratch, "vtb check m.xml --fix").status == 0);
    CHECK(shell(scratch, "vtb run m.xml --until 1 --record u:T --out -").out == "time,u:T\n0,4\n");
}

TEST_CASE("wrong tags and bridges are refused") {
    const std::string gain = "<signal.Gain name='g'/>";
    CHECK_CONTAINS(findingsIn(modelOf(gain + "<mediation.Meaning port='g:inn' is='a'/>")), "did you mean 'in'");
    CHECK_CONTAINS(findingsIn(modelOf(gain + "<mediation.Meaning port='g:k' is='a'/>")), "is not an input");
    CHECK_CONTAINS(
        findingsIn(modelOf(gain + "<mediation.Meaning port='g:in' is='a'/><mediation.Meaning port='g:in' is='b'/>")),
        "g:in means 'a' already");
    CHECK_CONTAINS(findingsIn(modelOf("<mediation.Bridge takes='a' gives='b' expression='x'/>")), "the input is 'in'");
    CHECK_CONTAINS(findingsIn(modelOf("<mediation.Bridge takes='a' gives='b'/>")), "either 'expression' or 'file'");
}
