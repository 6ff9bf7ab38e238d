#include <simulate.hpp>

#include <fmt/core.h>

using namespace vtb;
using namespace vtb::test;

namespace {

struct Library : Scratch {
    Library() {
        write("lib/inner.xml", R"(<Model stop="9" seed="9">
            <Port name="in" of="first:a"/><Port name="out" of="second:out"/>
            <test.Affine name="first" k="2" uuid="123e4567-e89b-12d3-a456-426614174000"/>
            <test.Affine name="second" k="3"/>
            <test.Device name="device" partner="first"/>
            <Connector from="first:out" to="second:a"/>
            <Recorder select="first:out"/></Model>)");
        model(
            "lib/outer.xml",
            R"(<Include name="inner" file="inner.xml"><Set path="first:k" value="5"/><Set path=":in" value="1"/></Include>
            <Port name="out" of="inner:out"/>)");
    }
    std::unique_ptr<Simulation> start(const std::string& body, const std::vector<Override>& overrides = {}) const {
        auto simulation = std::make_unique<Simulation>(runtime(), modelOf(body, path("top.xml")), overrides);
        simulation->start();
        return simulation;
    }
    std::string findings(const std::string& body) const { return findingsIn(modelOf(body, path("top.xml"))); }
};

}  // namespace

TEST_CASE("unnamed nodes get their class's name and ordinal") {
    const Simulation simulation(
        runtime(), modelOf(R"(<test.Affine/><Node/><test.Affine name="Affine3"/><test.Affine/><test.Affine/>)"));
    Texts names;
    for (const Node* node : simulation.database().root().children()) names.push_back(node->name());
    CHECK(names == Texts{"Affine1", "Node1", "Affine3", "Affine3_", "Affine4"});
}

TEST_CASE_FIXTURE(Library, "outer overrides beat inner ones and the command line beats all") {
    const std::string plain = R"(<Include name="o" file="lib/outer.xml"/>)";
    const std::string changed =
        R"(<Include name="o" file="lib/outer.xml"><Set path="inner/first:k" value="7"/></Include>)";
    CHECK(realAt(*start(plain), "o:out") == 15);
    CHECK(realAt(*start(changed), "o:out") == 21);
    CHECK(realAt(*start(changed, {{"o/inner/first:k", "10", "--set"}}), "o:out") == 30);
    CHECK(realAt(*start(plain + R"(<test.Affine name="s" offset="4"/><Connector from="s:out" to="o/inner:in"/>)"),
                 "o:out") == 60);
}

TEST_CASE_FIXTURE(Library, "an include's stop and seed and recorders are ignored and its UUIDs are its own") {
    const auto simulation =
        start(R"(<Include name="a" file="lib/inner.xml"/><Include name="b" file="lib/inner.xml"/>)");
    const Database& database = simulation->database();
    Node& root = database.root();
    CHECK(database.root().stop() == Time() + 1_s);
    CHECK(database.root().seed() == 0);
    CHECK(root.firstChild()->findChild("Recorder1") == nullptr);
    CHECK(database.resolveNode("a/first", root).uuid() ==
          root.firstChild()->uuid().derive("123e4567-e89b-12d3-a456-426614174000"));
    CHECK(database.resolveNode("a/first", root).uuid() != database.resolveNode("b/first", root).uuid());
}

TEST_CASE_FIXTURE(Library, "Replace keeps the connections by port name") {
    const auto simulation = start(R"(<Include name="o" file="lib/outer.xml"><Set path="inner/second/core:k" value="-1"/>
        <Replace path="inner/second"><Node><test.Affine name="core"/><Port name="a" of="core:a"/><Port name="out" of="core:out"/></Node></Replace></Include>)");
    CHECK(realAt(*simulation, "o:out") == -5);
    CHECK_CONTAINS(
        findings(R"(<Include file="lib/inner.xml"><Replace path="second"><test.Counter/></Replace></Include>)"),
        "has no member 'a'");
}

TEST_CASE_FIXTURE(Library, "Remove takes the included connections along but not the outer ones") {
    const std::string removing =
        R"(<Include name="i" file="lib/inner.xml"><Remove path="first"/><Set path="second:a" value="2"/></Include>)";
    const auto simulation = start(removing);
    CHECK(realAt(*simulation, "i:out") == 6);
    CHECK(simulation->database().property("i/device:partner").get() == Value(NodeId()));
    CHECK_CONTAINS(findings(removing + R"(<Connector from="i:out" to="i/first:a"/>)"),
                   "top.xml:2: there is no node 'first' in 'i'");
}

TEST_CASE_FIXTURE(Library, "names of files and paths start where they are written") {
    write("mine.dat", "");
    const auto simulation = start(R"(<test.Affine name="late" offset="2"/><Include name="i" file="lib/inner.xml">
        <Set path="device:data" value="mine.dat"/><Set path="device:partner" value="../late"/></Include>
        <Set path="i/Connector1:from" value="late:out"/>)");
    const Database& database = simulation->database();
    CHECK(database.property("i/device:data").get() == Value(path("mine.dat")));
    CHECK(database.property("i/device:partner").get() == Value(database.root().firstChild()->id()));
    CHECK(realAt(*simulation, "i:out") == 6);
}

TEST_CASE("former names and older class versions keep opening") {
    const Simulation simulation(
        runtime(), modelOf(R"(<test.Gadget name="a" caption="x" classVersion="2"/><test.Device name="b" title="y"/>)"));
    CHECK(simulation.database().property("a:label").get() == Value("x"));
    CHECK(simulation.database().property("b:label").get() == Value("migrated y"));
    CHECK_CONTAINS(findingsIn(modelOf(R"(<test.Device classVersion="3"/>)")),
                   "version 3 of test.Device, but version 2 is installed");
    CHECK_CONTAINS(findingsIn(Document::parse(R"(<Model format="2"/>)", "m.xml")), "use a newer vtb");
}

TEST_CASE("all of a file's errors are listed at once and none twice") {
    const std::string found =
        findingsIn(modelOf(R"(<test.Afine name="typo"><test.Task name="inside" period="1" kk="1"/></test.Afine>
<Connector from="typo:out" to="m:b"/>
<test.Affine name="m" unit="m"
   k="101"/>
<test.Affine name="s" unit="s"/>
<Connector from="m:out" to="s:a"/>
<Connector from="s:otu" to="s:b"/>
<test.Task name="t"/>
<test.Affine name="s"/>
<Set path="m:out" value="1"/>
<test.Affine name="x"/><test.Affine name="y"/><Connector from="x:out" to="y:a"/>
<Connector from="y:out" to="x:a"/>
<Set path="y:a" value="1"/>
<Node>3</Node>
<Recorder select="xx:out"/>)"));
    CHECK(found == R"(model.xml:2: there is no class 'test.Afine'; did you mean 'test.Affine'?
model.xml:2: test.Task has no member 'kk'; did you mean 'k'?
model.xml:5: m:k: 101 is out of range; it must be at least -100 and at most 100
model.xml:7: cannot connect m:out to s:a: m does not convert to s: their dimensions differ
model.xml:8: 's' (test.Affine) has no member 'otu'; did you mean 'out'?
model.xml:9: test.Task needs 'period', such as period="10 ms"
model.xml:10: the name 's' is taken by a sibling
model.xml:11: m:out: only parameters and inputs can be set, and this is an output
model.xml:13: feed-through loop: x:out -> y:a -> y:out -> x:a -> x:out; break it with a task or a delay, whose output does not follow its input at once
model.xml:14: y:a is connected to x:out, so it cannot be set
model.xml:15: Node holds text; values belong in attributes
model.xml:16: there is no node 'xx' in the model; did you mean 'x'?
)");
}

TEST_CASE("differing units that meet in a block without one get a warning") {
    const std::string body =
        R"(<test.Affine name="m" unit="m"/><test.Affine name="other" unit="{}"/><test.Affine name="sum"/>
        <Connector from="m:out" to="sum:a"/><Connector from="other:out" to="sum:b"/>)";
    CHECK_CONTAINS(findingsIn(modelOf(fmt::format(fmt::runtime(body), "ft"))),
                   "model.xml:3: warning: sum has no unit, so m:out (in m) and other:out (in ft)");
    CHECK(findingsIn(modelOf(fmt::format(fmt::runtime(body), "metre"))).empty());
}

TEST_CASE_FIXTURE(Library, "a cycle or a broken include is named") {
    model("a.xml", R"(<Include file="b.xml"/>)");
    model("b.xml", R"(<Include file="./a.xml"/>)");
    write("torn.xml", "<Model>\n<");
    const std::string found = findings(
        R"(<Include file="a.xml"/><Include name="t" file="torn.xml"/><Include file="none.xml"/><Connector from="t:x" to="t:y"/>)");
    CHECK_CONTAINS(found, fmt::format("b.xml:2: include cycle: {0} -> {1} -> {0}", path("a.xml"), path("b.xml")));
    CHECK_CONTAINS(found, "torn.xml:2: malformed XML");
    CHECK_CONTAINS(found, "top.xml:2: there is no file 'none.xml'");
    CHECK(std::count(found.begin(), found.end(), '\n') == 3);
}

TEST_CASE_FIXTURE(Library, "includes that multiply or nest too deep are refused before they are expanded") {
    for (int i = 0; i < 120; ++i) {
        model(fmt::format("twice{}.xml", i),
              i == 60 ? "" : fmt::format(R"(<Include file="twice{0}.xml"/><Include file="twice{0}.xml"/>)", i + 1));
        model(fmt::format("deep{}.xml", i), i == 119 ? "" : fmt::format(R"(<Include file="deep{}.xml"/>)", i + 1));
    }
    const std::size_t before = allocationCount();
    CHECK_CONTAINS(findings(R"(<Include file="twice0.xml"/>)"), "more than the limit of 5000000 nodes");
    CHECK(allocationCount() - before < 100'000);
    CHECK_CONTAINS(findings(R"(<Include file="deep0.xml"/>)"), "deeper than the limit of 100 files");
    CHECK(findings(R"(<Include file="deep30.xml"/>)").empty());
}

TEST_CASE_FIXTURE(Library, "a Port keeps the targets that are not removed") {
    model("two.xml", R"(<Port name="in" of="a:a b:a"/><test.Affine name="a" k="2"/><test.Affine name="b" k="3"/>)");
    model("mid.xml",
          R"(<test.Affine name="c" offset="1"/><Include name="i" file="two.xml"/><Connector from="c:out" to="i:in"/>)");
    CHECK(realAt(*start(R"(<Include name="m" file="mid.xml"><Remove path="i/a"/></Include>)"), "m/i/b:out") == 3);
    CHECK(realAt(*start(R"(<Include name="m" file="mid.xml"><Remove path="i/b"/></Include>)"), "m/i/a:out") == 2);
}

TEST_CASE_FIXTURE(Library, "an outer Set wins wherever it stands") {
    const std::string include = R"(<Include name="o" file="lib/outer.xml"/>)";
    CHECK(realAt(*start(R"(<Node><Set path="../o/inner/first:k" value="7"/></Node>)" + include), "o:out") == 21);
    CHECK(realAt(*start(R"(<Include name="i" file="lib/inner.xml"><Set path="second:offset" value="5"/></Include>
        <Replace path="i/second"><test.Affine/></Replace>)"),
                 "i:out") == 5);
    model("timed.xml", R"(<Set path=":stop" value="7"/>)");
    CHECK(start(R"(<Include file="timed.xml"/>)")->database().root().stop() == Time() + 1_s);
}

TEST_CASE_FIXTURE(Library, "no mistake passes in silence or hides another") {
    CHECK(
        findings(
            R"(<test.Affine name="c"/><Node name="n"><Port name="in" of=":in"/></Node><Connector from="c:out" to="n:in"/>)") ==
        path("top.xml") + ":2: the Port 'in' stands for itself; give it a child's port\n");
    const std::string found =
        findings(R"(<test.Affine name="g" a="4"/><test.Affine name="h"/><Connector from="h:out" to="g:a"/>
        <Recorder select="no:out g:oot"/><Connector from="g:ott" to="g:bb"/><test.Affine k="x" unit="zork"/>)");
    for (const char* words :
         {"warning: g:a is connected to h:out", "'no'", "'oot'", "'ott'", "'bb'", "'x' is not a number", "'zork'"})
        CHECK_CONTAINS(found, words);
    CHECK_CONTAINS(findings(R"(<Include file="lib/inner.xml"><Replace path="second"><Node/></Replace></Include>)"),
                   "'second' is replaced at " + path("top.xml:2"));
    write("typo.xml", R"(<Model stpo="1"/>)");
    CHECK_CONTAINS(findings(R"(<Include file="typo.xml"/>)"), "typo.xml:1: Model has no member 'stpo'");
    CHECK_ERROR(modelOf(R"(<Node name="a&k;"/>)"), "the entity '&k;' is unknown");
}

TEST_CASE("differing units are noticed through a row of blocks without one") {
    CHECK_CONTAINS(
        findingsIn(modelOf(
            R"(<test.Affine name="m" unit="m"/><test.Affine name="km" unit="km"/><test.Affine name="g"/><test.Affine name="sum"/>
        <Connector from="m:out" to="g:a"/><Connector from="km:out" to="sum:a"/><Connector from="g:out" to="sum:b"/>)")),
        "m:out (in m) and km:out (in km) meet");
}

TEST_CASE_FIXTURE(Scratch, "directives reach into a replacement whatever their order") {
    model("inner.xml", R"(<Node name="i"><test.Affine name="g"/></Node><Port name="p" of="i/g:a"/>)");
    const Simulation simulation(runtime(), Document::read(model("outer.xml", R"(<Include name="x" file="inner.xml">
        <Replace path="i/g"><test.Affine k="7"/></Replace>
        <Replace path="i"><Node><test.Affine name="g" k="2"/></Node></Replace></Include>)")));
    CHECK(realAt(simulation, "x/i/g:k") == 7);
    CHECK(simulation.database().select("x/**g:out", simulation.database().root()).at(0).path == "x/i/g:out");
    CHECK_CONTAINS(findingsIn(Document::read(model("outer.xml", R"(<Include name="x" file="inner.xml">
        <Remove path="p"/><Set path=":p" value="1"/></Include>)"))),
                   "the Port 'p' has been removed");
}
