#include <simulate.hpp>

#include <vtb/connector.hpp>
#include <vtb/files.hpp>

#include <diagram/diagram.hpp>
#include <editing/editor.hpp>

#include <algorithm>
#include <filesystem>
#include <random>

using namespace vtb;
using namespace vtb::gui;
using namespace vtb::test;

namespace {

constexpr const char* chain = R"(<Model stop="1 s">
  <!-- a remark -->
  <signal.Step name='step'   at="0.5 s" after="2"/>
  <signal.Gain name="gain" k="3"/>
  <signal.Integrator name="sum" period="100 ms"/>
  <Connector from="step:out" to="gain:in"/>
  <Connector from="gain:out" to="sum:in"/>
  <Node name="tests">
    <scenario.Check name="low" always="{../gain:out} &lt; 7"/>
  </Node>
  <Set path="gain:k" value="3"/>
  <Recorder select="gain:out sum:*"/>
</Model>
)";

Editor editorOf(const std::string& text, std::size_t largeFrom = Editor::largeModel) {
    return {runtime(), Document::parse(text, "model.xml"), "model.xml", largeFrom};
}

/// The chain integrates 2 * 3 for half a second.
void checkChainRuns(const Editor& editor, const std::string& output) {
    INFO(editor.document().text());
    REQUIRE(findingsIn(editor.document()) == "");
    Simulation simulation(runtime(), editor.document());
    simulation.run();
    CHECK(realAt(simulation, output) == doctest::Approx(3));
}

std::vector<std::string> exampleFiles() {
    std::vector<std::string> files;
    for (const auto& entry : std::filesystem::directory_iterator(sourceFolder() + "/models")) {
        if (entry.path().extension() == ".xml") files.push_back(entry.path());
    }
    std::sort(files.begin(), files.end());
    return files;
}

class RandomUser {
public:
    RandomUser(Editor& editor, unsigned seed) : editor_(editor), random_(seed) {}

    /// False if it was refused, which must leave no trace.
    bool edit() {
        const std::string before = editor_.document().text();
        try {
            tryEdit();
            return editor_.document().text() != before;
        } catch (const Error&) {
            const bool unchanged = editor_.document().text() == before;
            CHECK(unchanged);
            return false;
        }
    }

private:
    Node& node() {
        std::vector<Node*> nodes;
        Node& root = editor_.design().root();
        for (Node* each = &root; each != nullptr; each = each->nextUnder(root)) nodes.push_back(each);
        std::ranges::sort(nodes, {}, &Node::path);
        return *nodes[random_() % nodes.size()];
    }

    std::string member(Node& of, Role role) {
        std::vector<std::string> names;
        for (const Member& each : of.classInfo().members()) {
            if (each.role == role && each.type().kind == Kind::Real) names.push_back(each.name);
        }
        return names.empty() ? "none" : names[random_() % names.size()];
    }

    void tryEdit() {
        Node& first = node();
        Node& second = node();
        const std::string key = keyOf(first);
        const std::string parent = second.parent() != nullptr ? second.parent()->path() : "";
        switch (random_() % 13) {
            case 0: editor_.add(parent, random_() % 2 == 0 ? "signal.Gain" : "signal.Sum"); break;
            case 1: editor_.remove({key}); break;
            case 2: editor_.rename(key, "n <" + std::to_string(random_() % 1000) + "> é"); break;
            case 3: editor_.reparent({key}, parent); break;
            case 4: editor_.group({key, keyOf(first.nextSibling() != nullptr ? *first.nextSibling() : first)}); break;
            case 5: editor_.paste(parent, editor_.copy({key})); break;
            case 6: editor_.place(key, Position{static_cast<int>(random_() % 900), 40}); break;
            case 7: editor_.set(key, member(first, Role::Parameter), std::to_string(1 + (random_() % 9))); break;
            case 8: editor_.undo(); break;
            case 9: editor_.redo(); break;
            default:
                editor_.connect(key + ":" + member(first, Role::Output),
                                second.path() + ":" + member(second, Role::Input));
        }
    }

    Editor& editor_;
    std::mt19937 random_;
};

/// Its nodes with their parameters, and its wires, in no order.
std::multiset<std::string> contentOf(const Design& design) {
    std::multiset<std::string> lines;
    for (Node* node = design.root().firstChild(); node != nullptr; node = node->nextUnder(design.root())) {
        if (auto* connector = dynamic_cast<Connector*>(node)) {
            for (const Wire& wire : connector->wires()) lines.insert(wire.from().path() + " > " + wire.to().path());
            continue;
        }
        std::string line = keyOf(*node);
        for (const Member& member : node->classInfo().members()) {
            if (member.role == Role::Parameter)
                line += " " + design.database().format(member, node->property(member).get());
        }
        lines.insert(line);
    }
    return lines;
}

bool crossesBox(Position a, Position b, const Box& box) {
    return std::max(a.x, b.x) > box.at.x && std::min(a.x, b.x) < box.at.x + box.width &&
           std::max(a.y, b.y) > box.at.y && std::min(a.y, b.y) < box.at.y + box.height;
}

Diagram laidOut(const Design& design, Node& level) {
    Diagram diagram = makeDiagram(
        design, level, {.widthOf = [](const std::string& text, bool) { return 7 * static_cast<int>(text.size()); }});
    layOut(diagram);
    route(diagram);
    return diagram;
}

void checkReadable(const Diagram& diagram) {
    int overlaps = 0;
    int slanted = 0;
    int hidden = 0;
    for (const Box& box : diagram.boxes) {
        for (const Box& other : diagram.boxes) overlaps += &box != &other && box.overlaps(other, gridStep) ? 1 : 0;
    }
    for (const Link& link : diagram.links) {
        CHECK((link.route.front() == diagram.pinAt(link.from) && link.route.back() == diagram.pinAt(link.to)));
        for (std::size_t i = 1; i < link.route.size(); ++i) {
            slanted += link.route[i].x != link.route[i - 1].x && link.route[i].y != link.route[i - 1].y ? 1 : 0;
            for (const Box& box : diagram.boxes) hidden += crossesBox(link.route[i - 1], link.route[i], box) ? 1 : 0;
        }
    }
    // No empty strip runs across it.
    for (const Box& box : diagram.boxes) {
        const auto isAbove = [&](const Box& other) { return other.at.y < box.at.y; };
        const auto isJustAbove = [&](const Box& other) {
            return isAbove(other) && other.at.y + other.height + 100 > box.at.y;
        };
        CHECK(std::ranges::any_of(diagram.boxes, isAbove) == std::ranges::any_of(diagram.boxes, isJustAbove));
    }
    CHECK(overlaps == 0);
    CHECK(slanted == 0);
    CHECK(hidden == 0);
}

}  // namespace

TEST_CASE("an edit changes only its own line, and a wrong value nothing") {
    Editor editor = editorOf(chain);
    CHECK_ERROR(editor.set("step", "at", "3 kg"), "step:at");
    CHECK_ERROR(editor.set("gain", "in", "1"), "is connected");
    CHECK_FALSE(editor.isModified());
    editor.set("step", "after", "5");
    std::string expected = chain;
    CHECK(editor.document().text() == expected.replace(expected.find("after=\"2\""), 9, "after=\"5\""));
    CHECK(editor.isModified());
    editor.undo();
    CHECK_FALSE(editor.isModified());
}

TEST_CASE("renaming, moving and grouping keep connections, formulas, patterns and Sets") {
    for (const std::size_t largeFrom : {Editor::largeModel, std::size_t{0}}) {
        Editor editor = editorOf(chain, largeFrom);
        CHECK_ERROR(editor.rename("gain", "sum"), "taken");
        CHECK(editor.rename("gain", "the gain") == "the\\ gain");
        CHECK_CONTAINS(editor.document().text(), R"(always="{../the\ gain:out} &lt; 7")");
        checkChainRuns(editor, "sum:out");
        CHECK(editor.reparent({"the\\ gain"}, "tests") == Texts{"tests/the\\ gain"});
        CHECK_CONTAINS(editor.document().text(), R"(select="tests/the\ gain:out sum:*")");
        checkChainRuns(editor, "sum:out");
        CHECK_ERROR(editor.reparent({"tests"}, "tests/low"), "into itself");
        CHECK(editor.group({"tests", "sum"}) == "group");
        CHECK_CONTAINS(editor.document().text(), R"(<Connector from="step:out" to="group:in"/>)");
        checkChainRuns(editor, "group/sum:out");
        editor.rename("group:in", "demand");
        CHECK_CONTAINS(editor.document().text(), R"(to="group:demand")");
        checkChainRuns(editor, "group/sum:out");
    }
}

TEST_CASE("ungrouping leads connections past the Ports, and gives names that are free") {
    for (const std::size_t largeFrom : {Editor::largeModel, std::size_t{0}}) {
        Editor editor = editorOf(chain, largeFrom);
        CHECK_ERROR(editor.ungroup("gain"), "only a plain Node");
        CHECK(editor.group({"gain", "sum"}) == "group");
        editor.add("", "signal.Constant", {{"name", "gain"}});
        const std::string grouped(editor.document().text());
        CHECK(editor.ungroup("group") == Texts{"gain2", "sum"});
        CHECK(editor.design().find("group") == nullptr);
        CHECK_CONTAINS(editor.document().text(), R"(<Connector from="step:out" to="gain2:in"/>)");
        CHECK_CONTAINS(editor.document().text(), "{../gain2:out}");
        checkChainRuns(editor, "sum:out");
        editor.undo();
        CHECK(editor.document().text() == grouped);
    }
    Editor namesake = editorOf(R"(<Model><Node name="g"><signal.Gain name="g"/><Port name="y" of="g:out"/></Node>
        <Recorder select="g:y g/g:in"/></Model>)");
    CHECK(namesake.ungroup("g") == Texts{"g"});
    CHECK_CONTAINS(namesake.document().text(), R"(select="g:out g:in")");
    Editor shared = editorOf(R"(<Model><Node name="n"><signal.Gain name="a"/><signal.Gain name="b"/>
        <Port name="in" of="a:in b:in"/></Node></Model>)");
    CHECK_ERROR(shared.ungroup("n"), "'in' does not stand for one port");
    CHECK_FALSE(shared.isModified());
}

TEST_CASE("grouping and ungrouping keep the order of neighbours, their places, and the names of other nodes") {
    Editor editor = editorOf(R"(<Model><signal.Gain name="a" diagram="10 20"/><signal.Gain name="b"/>
        <signal.Gain k="2"/><Node/></Model>)");
    const auto order = [&] {
        Texts paths;
        const Node& root = editor.design().root();
        for (const Node* node = root.firstChild(); node != nullptr; node = node->nextUnder(root))
            paths.push_back(node->name());
        return paths;
    };
    const Texts before = order();
    editor.group({"a", "b"});
    CHECK(order() == Texts{"group", "a", "b", before[2], before[3]});
    editor.ungroup("group");
    CHECK(order() == before);
    CHECK_CONTAINS(editor.document().text(), R"(name="a" diagram="10 20")");
}

TEST_CASE("deleting takes along what leads to a node, and shifts no other node's name") {
    Editor editor = editorOf(R"(<Model><signal.Gain/><signal.Gain k="2"/><signal.Constant name="c"/>
        <Node name="g"><Port name="in" of="../Gain1:in"/></Node><Set path="Gain1:k" value="4"/><Recorder select="Gain1:out c:out"/>
        <Connector from="c:out" to="g:in"/><Connector from="c:out" to="Gain2:in"/></Model>)");
    editor.remove({"Gain1"});
    CHECK(findingsIn(editor.document()) == "");
    CHECK(editor.design().database().property("Gain2:in").isDriven());
    CHECK_CONTAINS(editor.document().text(), R"(select="c:out")");
}

TEST_CASE("pasted nodes get free names, and keep the connections among them") {
    Editor editor = editorOf(chain);
    CHECK(editor.paste("", editor.copy({"step", "gain"})) == Texts{"step2", "gain2"});
    CHECK_CONTAINS(editor.document().text(), R"(<Connector from="step2:out" to="gain2:in"/>)");
    CHECK(findingsIn(editor.document()) == "");
    CHECK_ERROR(editor.paste("", "some prose"), "holds no nodes");
}

TEST_CASE("a wrong connection is refused with its reason") {
    Editor editor = editorOf(
        R"(<Model><signal.Gain name="a" unit="m"/><signal.Gain name="b" unit="m"/><signal.Gain name="c" unit="s"/></Model>)");
    CHECK_CONTAINS(editor.refusal("a:out", "b:out"), "from an output to an input");
    CHECK_CONTAINS(editor.refusal("a:out", "c:in"), "cannot connect");
    editor.connect("b:in", "a:out");
    CHECK_CONTAINS(editor.document().text(), R"(from="a:out" to="b:in")");
    CHECK_ERROR(editor.connect("b:out", "a:in"), "loop");
}

TEST_CASE("an edit inside an include becomes an override") {
    Editor editor = editorOf(R"(<Model><Include name="pid" file="lib/pid.xml"/></Model>)");
    editor.set("pid/gain", "k", "4");
    CHECK_CONTAINS(editor.document().text(), R"(<Set path="gain:k" value="4"/>)");
    const Given given = editor.design().given(editor.design().get("pid/gain"), "k");
    CHECK((given.overridesInclude && given.text == "4" && given.otherwise == "1"));
    CHECK_ERROR(editor.rename("pid/gain", "g"), "pid.xml");
    editor.set("pid/gain", "k", std::nullopt);
    CHECK_FALSE(editor.design().isOverridden(editor.design().get("pid/gain")));
    editor.remove({"pid/invert"});
    CHECK_CONTAINS(editor.document().text(), R"(<Remove path="invert"/>)");
}

TEST_CASE_FIXTURE(Scratch, "saving keeps the encoding, and in another folder still finds the model's files") {
    write("a/steps.csv", "time,x\n0,1\n");
    const std::string head =
        "<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?>\r\n<Model>\r\n\t<signal.Table name=\"caf\xE9\" file=\"";
    const auto editor = Editor::open(runtime(), write("a/m.xml", head + "steps.csv\"/>\r\n</Model>"));
    CHECK(editor->copyOfDocument()().root().firstChild()->attribute("name") == "café");
    CHECK_ERROR(editor->save(write("plain", "") + "/m.xml"), "plain");
    CHECK_FALSE(editor->isModified());
    editor->save(path("b/m.xml"));
    CHECK(read("b/m.xml") == head + "../a/steps.csv\"/>\r\n</Model>");
    CHECK(editor->design().problems().empty());
}

TEST_CASE("a position is ignored by a run, and a bad one by the diagram") {
    for (const char* text : {"10 20", " 10,20 ", "10.0, 2e1"}) CHECK((Position::parse(text) == Position{10, 20}));
    for (const char* text : {"", "10", "a b", "1 2 3", "inf 0", "1e99 0"})
        CHECK_FALSE(Position::parse(text).has_value());
    CHECK(findingsIn(modelOf(R"(<signal.Gain diagram="nonsense"/>)")) == "");
}

TEST_CASE("random edits of every model, fully undone, restore the file byte for byte") {
    for (const std::string& file : exampleFiles()) {
        INFO(file);
        const auto editor = Editor::open(runtime(), file);
        RandomUser user(*editor, 7);
        int made = 0;
        for (int i = 0; i < 2000 && made < 30; ++i) made += user.edit() ? 1 : 0;
        CHECK(made == 30);
        while (editor->redo()) {
        }
        const std::string edited = editor->document().text();
        while (editor->undo()) {
        }
        const Scratch scratch;
        editor->document().save(scratch.path("undone.xml"));
        CHECK(scratch.read("undone.xml") == readFile(file));
        while (editor->redo()) {
        }
        CHECK(editor->document().text() == edited);
    }
}

TEST_CASE("a large model's design follows random edits as a full build would") {
    int patched = 0;
    for (unsigned seed = 1; seed <= 12; ++seed) {
        Editor editor = editorOf(R"(<Model><signal.Constant name="c"/><signal.Gain name="a"/><signal.Sum name="s"/>
            <Node name="g"><signal.Gain name="b"/><Port name="in" of="b:in"/></Node>
            <Connector from="c:out" to="a:in"/><Connector from="a:out" to="g:in"/></Model>)",
                                 0);
        RandomUser user(editor, seed);
        for (int i = 0; i < 150; ++i) {
            if (!user.edit() || !editor.needsCheck()) continue;
            const Design built(runtime(), editor.document(), Editor::largeModel);
            if (!built.problems().empty() || !editor.design().problems().empty()) {
                editor.design().rebuild();  // as the background check has it done
                continue;
            }
            ++patched;
            REQUIRE_MESSAGE((contentOf(editor.design()) == contentOf(built)), editor.undoName(),
                            editor.document().text());
        }
    }
    CHECK(patched > 200);
}

TEST_CASE("every level of every model lays out with no overlap, and no wire through a box") {
    for (const std::string& file : exampleFiles()) {
        const auto editor = Editor::open(runtime(), file);
        Node& root = editor->design().root();
        for (Node* level = &root; level != nullptr; level = level->nextUnder(root)) {
            INFO(file, ": ", level->path());
            if (level->firstChild() != nullptr && !isPortNode(*level)) checkReadable(laidOut(editor->design(), *level));
        }
    }
}

TEST_CASE("a chain is laid out along its flow with straight wires, and around a box that is placed") {
    Editor editor = editorOf(chain);
    const Diagram first = laidOut(editor.design(), editor.design().root());
    REQUIRE(first.links.size() == 2);
    for (const Link& link : first.links) CHECK((link.route.size() == 2 && link.route[0].x < link.route[1].x));
    editor.place("tests", first.boxes[1].at);
    const Diagram second = laidOut(editor.design(), editor.design().root());
    CHECK((second.boxes[3].at == first.boxes[1].at));
    checkReadable(second);
}

TEST_CASE_FIXTURE(Scratch, "a copy keeps the values that Sets give, its files, and its paths into itself") {
    write("a/part.xml", R"(<Model><signal.Gain name="inner" k="1"/></Model>)");
    write("a/m.xml", R"(<Model stop="1 s"><signal.Gain name="g" k="2"/>
        <Node name="group"><Include name="part" file="part.xml"/><signal.Gain name="x"/>
          <scenario.Check name="c" always="{/group/x:out} == 0"/></Node>
        <Set path="g:k" value="5"/><Set path="group/part/inner:k" value="7"/></Model>)");
    write("m.xml", R"(<Model stop="1 s"><Node name="group"/></Model>)");
    const auto source = Editor::open(runtime(), path("a/m.xml"));
    const auto target = Editor::open(runtime(), path("m.xml"));
    target->paste("", source->copy({"g", "group"}));
    target->paste("", source->copy({"group/part/inner"}));
    REQUIRE(findingsIn(target->document()) == "");
    const Simulation simulation(runtime(), target->document());
    CHECK(realAt(simulation, "g:k") == 5);
    CHECK(realAt(simulation, "group2/part/inner:k") == 7);
    CHECK(realAt(simulation, "inner:k") == 7);
    CHECK_CONTAINS(target->document().text(), R"(file="a/part.xml")");
    CHECK_CONTAINS(target->document().text(), "{/group2/x:out}");
}

TEST_CASE("a node that leaves a pattern stays selected") {
    Editor editor = editorOf(R"(<Model stop="1 s"><signal.Gain name="pumpA"/><signal.Gain name="pumpB"/>
        <signal.Gain name="pumpC"/><Recorder select="pump*:out"/></Model>)");
    editor.group({"pumpA"});
    editor.rename("pumpB", "pumpD");
    editor.rename("pumpD", "fan");
    CHECK_CONTAINS(editor.document().text(), R"(select="pump*:out fan:out group/pumpA:out")");
}

TEST_CASE("a pattern gets no path for what it never found, and goes once nothing is left for it") {
    Editor editor = editorOf(R"(<Model><signal.Gain name="a"/><signal.Gain name="b"/><signal.Gain name="c"/>
        <Connector from="a:out" to="b:in"/><Recorder select="*:out"/><Recorder select="a* **:in"/></Model>)");
    editor.group({"a", "b"});
    CHECK(findingsIn(editor.document()) == "");
    CHECK_CONTAINS(editor.document().text(), R"(select="*:out group/a:out group/b:out")");
    CHECK_CONTAINS(editor.document().text(), R"(select="group/a **:in")");
}

TEST_CASE("patterns that lead through a group find the same once it is dissolved") {
    const auto modelWith = [](const std::string& inside, const std::string& outside) {
        return R"(<Model><Node name="g"><signal.Gain name="a"/><Node name="n"><signal.Gain name="b"/></Node>
            <Connector from="a:out" to="n/b:in"/><Port name="y" of="n/b:out"/>)" +
               inside + "</Node>" + outside + "</Model>";
    };
    const auto check = [](const std::string& model, const std::string& expected) {
        CAPTURE(model);
        Editor editor = editorOf(model);
        editor.ungroup("g");
        CHECK(findingsIn(editor.document()) == "");
        CHECK_CONTAINS(editor.document().text(), "select='" + expected + "'");
    };
    for (const auto& [pattern, expected] : std::map<std::string, std::string>{{"g/*:out", "a:out"},
                                                                              {"g/**:out", "a:out n/b:out"},
                                                                              {"g:*", "n/b:out"},
                                                                              {"g", "n/b:out"},
                                                                              {"*/n/*:*", "n/b:*"},
                                                                              {"**:out", "**:out"}})
        check(modelWith("", "<Recorder select='" + pattern + "'/>"), expected);
    check(modelWith("<Recorder select='*:out'/>", ""), "a:out");

    Editor referring = editorOf(modelWith("", R"(<test.Device name="d" partner="g"/>)"));
    CHECK_ERROR(referring.ungroup("g"), "'partner' of 'd' names the group itself");
    CHECK_FALSE(referring.isModified());
}

TEST_CASE("a group is not dissolved while trainees are kept from seeing it") {
    Editor editor = editorOf(R"(<Model><Node name="g"><signal.Gain name="a"/><signal.Gain name="leak"/>
        <Port name="y" of="a:out"/></Node><live.Training name="t" hidden="g"/></Model>)");
    CHECK_ERROR(editor.ungroup("g"), "'hidden' of 't' names the group itself");
}

TEST_CASE("what trainees may operate keeps its range wherever it goes") {
    Editor editor = editorOf(R"(<Model><signal.Gain name="p1"/><signal.Gain name="p2"/>
        <Node name="g"><signal.Gain name="a"/><Port name="u" of="a:in"/><Port name="v" of="a:k"/></Node>
        <live.Training operable="p*:k=0..1 g:u=-1..2 g:v=3..4"/></Model>)");
    editor.group({"p1"});
    editor.remove({"g:v"});
    editor.ungroup("g");
    CHECK(findingsIn(editor.document()) == "");
    CHECK_CONTAINS(editor.document().text(), R"(operable="p*:k=0..1 group/p1:k=0..1 a:in=-1..2")");
}

TEST_CASE("what was recorded through the Ports of a dissolved group still is") {
    Editor editor = editorOf(R"(<Model><Node name="g"><signal.Gain name="a"/><Port name="flow rate" of="a:out"/>
        <Port name="k" of="a:k"/></Node><Recorder select="g"/><Recorder select="*:*"/></Model>)");
    editor.ungroup("g");
    CHECK(findingsIn(editor.document()) == "");
    CHECK_CONTAINS(editor.document().text(), R"(select="a:out")");
    CHECK_CONTAINS(editor.document().text(), R"(select="*:* a:k")");
}

TEST_CASE("a recorder of all outputs stays outside a new group") {
    Editor editor = editorOf(R"(<Model><signal.Gain name="a"/><signal.Gain name="c"/><Recorder name="r"/></Model>)");
    editor.group({"a", "r"});
    Simulation simulation(runtime(), editor.document(), {{":stop", "1 s"}});
    CHECK(csvOf(simulation).starts_with("time,group/a:out,c:out\n"));
}

TEST_CASE("a Set that leads nowhere can be deleted") {
    Editor editor = editorOf(
        "<Model stop='1 s'><signal.Gain name='g'/>\n<Set path='g:k' value='2'/>\n"
        "<Set path='gone:k' value='3'/>\n</Model>");
    REQUIRE(editor.repairs().size() == 1);
    editor.apply(editor.repairs().front());
    CHECK(editor.design().problems().empty());
    CHECK_CONTAINS(editor.document().text(), "g:k");
}

TEST_CASE("an element is written for its class's present version once it is added or edited") {
    Editor editor = editorOf(R"(<Model><test.Device name="old" title="y"/></Model>)");
    editor.set(editor.add("", "test.Device", {{"name", "new"}}), "label", "fresh");
    editor.set("old", "partner", "new");
    CHECK_CONTAINS(editor.document().text(), R"(name="old" classVersion="2" label="migrated y" partner="new")");
    const Simulation simulation(runtime(), editor.document());
    CHECK(simulation.database().property("old:label").get() == Value("migrated y"));
    CHECK(simulation.database().property("new:label").get() == Value("fresh"));
    CHECK_CONTAINS(editor.document().text(), R"(name="new" classVersion="2")");
    editor.undo();
    CHECK_CONTAINS(editor.document().text(), R"(<test.Device name="old" title="y"/>)");
}
