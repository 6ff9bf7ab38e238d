#include <simulate.hpp>

#include <vtb/entities/entities.hpp>
#include <vtb/scene/stage.hpp>

#include <fmt/core.h>

#include <thread>

using namespace vtb;
using namespace vtb::test;

namespace {

using Ids = std::vector<std::int64_t>;

std::string worldWith(const std::string& more, const std::string& initial = "3") {
    return R"(<entities.World name="w" period="1 s">
        <entities.Component name="P" columns="x:real[m]"/>
        <entities.Component name="V" columns="x:real[m/s]=2"/>
        <entities.Component name="Tag"/>
        <entities.Type name="moving" components="P V" values="P.x = 10 * index" initial=")" +
           initial + R"("/>
        <entities.Type name="still" components="P" initial="2" values="P.x = -1"/>)" +
           more + "</entities.World>";
}
const char* const moveSystem = R"(<entities.System name="move" reads="V" updates="P" do="P.x += V.x * dt"/>)";

template <class T = Array>
T columnAt(const Simulation& simulation, const std::string& path) {
    return simulation.database().property(path).get().as<T>();
}

CommandResult callAt(Simulation& simulation, const std::string& method, const Value& argument) {
    CommandResult result;
    simulation.post(Command::call(method, argument), [&](const CommandResult& given) { result = given; });
    simulation.runUntil(simulation.now());
    return result;
}

class Mass final : public entities::ComponentTable {
public:
    static void describe(Class<Mass>& c) { c.change("columns").initially("kg:real[kg]=5 at:vector[m]=1,2,3"); }
};

/// Waits a while for another to be inside `apply` too.
class Meeter final : public entities::System {
public:
    static void describe(Class<Meeter>& c) { c.change("reads").initially("Mass"); }
    void apply(const entities::Rows& rows) override {
        total = 0;
        for (const double kg : rows.read<double>("Mass.kg")) total += kg;
        ++inside;
        for (int i = 0; i < 5000 && inside < 2; ++i) std::this_thread::sleep_for(std::chrono::milliseconds(1));
        met = inside >= 2;
        refusal = errorOf([&] { rows.write<double>("Mass.kg"); });
    }

    static inline std::atomic<int> inside = 0;
    double total = 0;
    bool met = false;
    std::string refusal;
};

}  // namespace

TEST_CASE("a system applies to every entity that has its components") {
    Simulation simulation(runtime(), modelOf(worldWith(moveSystem)));
    simulation.runUntil(Time() + 4_s);
    CHECK(columnAt(simulation, "w/P:x") == Array{8, 18, 28, -1, -1});
    CHECK(columnAt<Ids>(simulation, "w/V:ids") == Ids{0, 1, 2});
    CHECK(realAt(simulation, "w:count") == 5);
}

TEST_CASE("entities are made, deleted and recomposed by commands, and keep their ids and values") {
    Simulation simulation(runtime(), modelOf(worldWith(moveSystem)));
    CHECK(callAt(simulation, "w:delete", 1).error == "");
    CHECK(callAt(simulation, "w:add", "4 V Tag").error == "");
    CHECK(callAt(simulation, "w:remove", "0 V").error == "");
    CHECK(callAt(simulation, "w:set", "4 V.x = 36 km/h").error == "");
    CHECK(callAt(simulation, "w/moving:create", 1).value == Value(5));
    simulation.runUntil(Time() + 1_s);
    CHECK(callAt(simulation, "w:inspect", 0).value.as<std::string>() == "P.x = 0 m");
    CHECK(callAt(simulation, "w:inspect", 2).value.as<std::string>() == "P.x = 22 m; V.x = 2 m/s");
    CHECK(callAt(simulation, "w:inspect", 4).value.as<std::string>() == "P.x = 9 m; V.x = 10 m/s; Tag");
    CHECK_CONTAINS(callAt(simulation, "w:inspect", 1).error, "there is no entity 1");
    CHECK_CONTAINS(callAt(simulation, "w:set", "3 V.x = 1").error, "have no V");
    CHECK_CONTAINS(callAt(simulation, "w/moving:create", 1'000'000'000).error, "at most 100000000");
    CHECK(realAt(simulation, "w/moving:count") == 3);
}

TEST_CASE("systems make, delete and recompose entities, and snapshots hold that") {
    const std::string body = worldWith(std::string(moveSystem) + R"(<entities.System name="cull" reads="P V"
        do="create still if P.x == 12; delete if P.x > 23; add Tag if P.x == 4; remove V if P.x == 6"/>)");
    Simulation simulation(runtime(), modelOf(body));
    simulation.runUntil(Time() + 5_s);
    CHECK(columnAt<Ids>(simulation, "w:ids") == Ids{1, 0, 3, 4, 5});
    CHECK(columnAt(simulation, "w/P:x") == Array{20, 6, -1, -1, -1});
    CHECK(columnAt<Ids>(simulation, "w/Tag:ids") == Ids{0});
    checkTimeTravel(Document::parse("<Model format='1' stop='9 s'>" + body + "</Model>", "m.xml"), {1_s, 2500_ms, 7_s});
}

TEST_CASE("declarations order systems: writers, then updaters, then readers") {
    const std::string body = worldWith(R"(
        <entities.System name="sum" reads="V" do="total += V.x"/>
        <entities.System name="double" updates="V" do="V.x = 2 * V.x"/>
        <entities.System name="reset" writes="V" do="V.x = speed" speed="7"/>)");
    CHECK(sample(body, "w/sum:total", 1_s, 2_s) == Array{0, 42, 42});
}

TEST_CASE("systems run at the start, at their own period, on new data and at the stop") {
    Simulation simulation(runtime(), modelOf(worldWith(R"(
        <entities.System name="first" runs="start" updates="V" do="V.x += 1"/>
        <entities.System name="slow" period="2 s" updates="V" do="V.x += dt"/>
        <entities.System name="eager" runs="data" reads="V" updates="P" do="P.x += 1"/>
        <entities.System name="last" runs="stop" reads="V" do="total += V.x"/>)")));
    std::string log;
    const Listener listener = simulation.onLog([&](const Diagnostic& message) { log += message.message; });
    simulation.runUntil(Time() + 5_s);
    CHECK(columnAt(simulation, "w/V:x") == Array{7, 7, 7});
    CHECK(columnAt(simulation, "w/P:x")[0] == 3);
    CHECK(log == "");
    simulation.finish();
    CHECK_CONTAINS(log, "total = 21");
}

TEST_CASE("components and systems are declared in C++, and independent systems run side by side") {
    Runtime own;
    own.load("entities");
    own.add<Mass>("my.Mass");
    own.add<Meeter>("my.Meeter");
    Simulation simulation(own, modelOf(R"(<entities.World name="w" period="1 s"><my.Mass name="Mass"/>
        <entities.Type name="t" components="Mass" initial="4000"/><my.Meeter name="a"/><my.Meeter name="b"/>
        </entities.World>)"),
                          {{":threads", "2"}});
    simulation.runUntil(Time() + 1_s);
    for (const char* name : {"w/a", "w/b"}) {
        const auto& system =
            dynamic_cast<Meeter&>(simulation.database().resolveNode(name, simulation.database().root()));
        CHECK(system.met);
        CHECK(system.total == 20'000);
        CHECK_CONTAINS(system.refusal, "list Mass in its 'writes' or 'updates'");
    }
    CHECK(columnAt<std::vector<Vector3>>(simulation, "w/Mass:at")[3999] == Vector3{1, 2, 3});
}

TEST_CASE("a million entities step") {
    Simulation simulation(runtime(), modelOf(worldWith(moveSystem, "1000000")));
    simulation.runUntil(Time() + 2_s);
    CHECK(columnAt(simulation, "w/P:x")[999'999] == 9'999'994);
}

TEST_CASE("columns are recorded like any state") {
    Simulation simulation(
        runtime(), Document::parse("<Model format='1' stop='1 s'>" + worldWith(moveSystem) + "</Model>", "m.xml"));
    CHECK(csvOf(simulation, {{"w/P:x"}}) == "time,w/P:x\n0,0 10 20 -1 -1\n1,2 12 22 -1 -1\n");
}

TEST_CASE("a type mirrors exported entities in its own units, with defaults for what is missing") {
    Simulation simulation(runtime(), modelOf(worldWith(R"(<entities.System name="move" reads="V" updates="P"
            do="P.x += V.x * dt; delete if P.x == 14"/>)") +
                                             R"(
        <entities.Export name="out" type="w/moving" period="1 s"/>
        <entities.World name="far"><entities.Component name="P" columns="y:real=7 x:real[cm]"/>
          <entities.Component name="Seen"/><entities.Type name="guests" components="P"/>
          <entities.System name="mark" runs="data" reads="P" do="add Seen if P.x &lt; 100"/></entities.World>
        <Connector from="out:out" to="far/guests:in"/>)"));
    simulation.runUntil(Time() + 3_s);
    CHECK(columnAt(simulation, "far/P:x") == Array{2400, 400});
    CHECK(columnAt(simulation, "far/P:y") == Array{7, 7});
    CHECK(columnAt<Ids>(simulation, "far/Seen:ids") == Ids{std::int64_t{1} << 48});
}

TEST_CASE("a look shows each entity that has its components") {
    Simulation simulation(runtime(), modelOf(worldWith(std::string(moveSystem) + R"(
        <entities.Look reads="P V" form="sphere" colour="red" x="P.x" z="1" size="V.x / 4" maxShown="2"/>)")));
    simulation.runUntil(Time() + 1_s);
    const scene::Crowd crowd = scene::captureStage(simulation.database()).crowds.at(0);
    CHECK(crowd.ids == Ids{0, 1});
    CHECK(std::vector(crowd.positions.begin() + 3, crowd.positions.end()) == std::vector<float>{12, 0, 1});
    CHECK(crowd.sizes == std::vector{0.5F});
    CHECK(crowd.form == scene::Form::Sphere);
    CHECK(crowd.colour.green == 0);
    CHECK(crowd.states.empty());
    CHECK(crowd.partners.empty());
}

TEST_CASE("wrong declarations are refused with their cause") {
    const auto findings = [](const std::string& more) { return findingsIn(modelOf(worldWith(more))); };
    CHECK_CONTAINS(findings(R"(<entities.System reads="Tagg"/>)"), "no component 'Tagg'; did you mean 'Tag'?");
    CHECK_CONTAINS(findings(R"(<entities.System reads="P" do="P.x = 1"/>)"), "list P in its 'writes' or 'updates'");
    CHECK_CONTAINS(findings(R"(<entities.System writes="P" do="P.x = V.x"/>)"), "list V in its 'reads' or 'updates'");
    CHECK_CONTAINS(findings(R"(<entities.System updates="P" do="P.y = 1"/>)"), "P has no column 'y'");
    CHECK_CONTAINS(findings(R"(<entities.System updates="P" do="P.x"/>)"), "is no statement");
    CHECK_CONTAINS(findings(R"(<entities.System updates="P" do="delete when P.x"/>)"), "'delete if CONDITION'");
    CHECK_CONTAINS(findings(R"(<entities.Component name="N" columns="a:text"/>)"), "a component is plain data");
    CHECK_CONTAINS(findings(R"(<entities.Component name="a b"/>)"), "cannot name a component");
    CHECK_CONTAINS(findingsIn(modelOf("<entities.Component/>")), "must stand directly in an entities.World");
}

TEST_CASE("the shapes model passes, and fails on the moon") {
    const Scratch scratch;
    const std::string run = "vtb run " + sourceFolder() + "/models/shapes.xml";
    CHECK(shell(scratch, run + " --verify").status == 0);
    const Outcome broken = shell(scratch, run + " --set 'world/Gravity:columns=g:real[m/s2]=1.62'");
    CHECK(broken.status == 1);
    CHECK_CONTAINS(broken.err, "check 'falls-at-g' failed");
}

TEST_CASE("a generated project compiles and runs, and generating again keeps the user's code") {
    const Scratch scratch;
    const auto writeModel = [&](const std::string& more) {
        scratch.write("m.xml", "<Model format='1' name='my toy' stop='2 s'>" +
                                   worldWith(R"(<entities.System name="move" reads="V" updates="P"/>)" + more) +
                                   "</Model>");
    };
    writeModel("");
    CHECK_CONTAINS(shell(scratch, "vtb run m.xml").err, "'vtb generate' makes a project");
    REQUIRE(shell(scratch, "vtb generate m.xml toy").status == 0);
    std::string code = scratch.read("toy/systems/move.cpp");
    code.insert(code.find("// Work on"), "columns.P_x[i] += columns.V_x[i] * columns.rows.dt();  ");
    scratch.write("toy/systems/move.cpp", code);

    writeModel(R"(<entities.System name="delete" reads="Tag"/>)");
    CHECK_CONTAINS(shell(scratch, "vtb generate m.xml toy").out, "kept  toy/systems/move.cpp");
    CHECK(scratch.read("toy/systems/move.cpp") == code);
    const Outcome run = shell(
        scratch,
        fmt::format("(cmake -S toy -B b -DCMAKE_BUILD_TYPE=Debug -DCMAKE_PREFIX_PATH='{}' && cmake --build b) >&2 && "
                    "VTB_PLUGIN_PATH=b/plugins vtb run m.xml --record w/P:x --every 2 --out -",
                    buildFolder()));
    CHECK_MESSAGE(run.out == "time,w/P:x\n0,0 10 20 -1 -1\n2,4 14 24 -1 -1\n", run.err);

    const std::string edited = scratch.read("toy/generated/plugin.cpp") + "// mine\n";
    scratch.write("toy/generated/plugin.cpp", edited);
    CHECK_CONTAINS(shell(scratch, "vtb generate m.xml toy").err, "holds changes that generating would lose");
    CHECK(scratch.read("toy/generated/plugin.cpp") == edited);
}

TEST_CASE("a column is set only as a whole, and ids not at all") {
    const Scratch scratch;
    const auto run = [&](const std::string& path, const std::string& value) {
        scratch.model("m.xml", worldWith(moveSystem) +
                                   fmt::format("<scenario.Action at='1.5' set='{}' value='{}'/>", path, value));
        return shell(scratch, "vtb run m.xml --until 2 --record w/P:x --every 2 --out -");
    };
    CHECK_CONTAINS(run("w/P:x", "1 2 3 4 5").out, "\n2,3 4 5 4 5\n");
    for (const char* value : {"0", "1 2 3 4 5 6"}) {
        const Outcome outcome = run("w/P:x", value);
        CHECK(outcome.status == 3);
        CHECK_CONTAINS(outcome.err, "the column P.x needs a value for each of its 5 entities");
    }
    for (const char* path : {"w:ids", "w/P:ids", "w:nextId"}) CHECK_CONTAINS(run(path, "0").err, "is fixed");

    Simulation simulation(runtime(), modelOf(worldWith(moveSystem)));
    std::string refusal;
    simulation.start();
    simulation.post(Command::set("w/P:x", Array{0}), [&](const CommandResult& result) { refusal = result.error; });
    simulation.runUntil(Time() + 1_s);
    CHECK_CONTAINS(refusal, "but is given 1");
    CHECK(columnAt(simulation, "w/P:x") == Array{2, 12, 22, -1, -1});
    simulation.database().property("w/P:x").publish(Array{0});
    CHECK_ERROR(simulation.runUntil(Time() + 2_s), "but is given 1");
}

TEST_CASE("entities that a system makes are new data, though not to their maker") {
    const std::string body = worldWith(R"(<entities.Type name="tags" components="Tag"/>
        <entities.System name="make" reads="V" do="create tags if t == 1"/>
        <entities.System name="breed" runs="data" reads="Tag" do="create tags"/>
        <entities.System name="count" runs="data" reads="Tag" do="seen += 1"/>)");
    CHECK(sample(body, "w/count:seen", 1_s, 2_s) == Array{0, 6, 6});
}

TEST_CASE("a mirror that cannot work is found before the run") {
    const auto findings = [](const std::string& columns) {
        return findingsIn(modelOf(fmt::format(R"(<entities.World name="far"><entities.Component name="P" columns="{}"/>
            <entities.Type name="guests" components="P"/></entities.World><Connector from="out:out" to="far/guests:in"/>
            <entities.Export name="out" type="w/moving" period="1 s"/>{})",
                                              columns, worldWith(""))));
    };
    CHECK(findings("x:real[km]") == "");
    CHECK_CONTAINS(findings("x:real[kg]"), "P.x arrives in m, which does not convert to kg");
    CHECK_CONTAINS(findings("x:integer"), "P.x arrives as real, but is of type integer here");
    CHECK_CONTAINS(findings("y:real"), "'far/guests' shares no column with 'w/moving'");
}

TEST_CASE("namesakes in two worlds share their IDL if their columns differ in unit, but not in type") {
    const Scratch scratch;
    CHECK(shell(scratch, "vtb generate $SOURCE/models/radar.xml radar").status == 0);
    CHECK_CONTAINS(scratch.read("radar/generated/entities.idl"), "Position_x;  // [km or m]");
    scratch.model("m.xml",
                  worldWith("") + "<entities.World><entities.Component name='P' columns='x:vector'/></entities.World>");
    CHECK_CONTAINS(shell(scratch, "vtb generate m.xml m").err,
                   "P.x is of type real in one world and vector in another");
}

TEST_CASE("IDL compiles when names differ only by case") {
    const Scratch scratch;
    if (shell(scratch, "command -v idlc").status != 0) return skip("idlc, of cyclonedds-tools");
    scratch.model("m.xml", worldWith(R"(<entities.Component name="Ship" columns="x:real X:real"/>
        <entities.Type name="ship" components="Ship"/>)"));
    const Outcome outcome =
        shell(scratch, R"(vtb generate m.xml m && idlc m/generated/entities.idl && idlc m/generated/entities2.idl &&
        echo '#include "entities2.h"' | cat - entities.c | cc -I. -x c -fsyntax-only -)");
    REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
    CHECK_CONTAINS(scratch.read("entities.c"), "\"vtb::ship\"");
    CHECK_CONTAINS(scratch.read("entities2.c"), "\"vtb::Ship\"");
}

TEST_CASE("generating names the code of a system that has been renamed") {
    const Scratch scratch;
    scratch.model("m.xml", worldWith(R"(<entities.System name="old" reads="V"/>)"));
    CHECK(shell(scratch, "vtb generate m.xml toy && touch toy/systems/helper.cpp && vtb generate m.xml toy").err == "");
    scratch.model("m.xml", worldWith(R"(<entities.System name="young" reads="V"/>)"));
    CHECK_CONTAINS(shell(scratch, "vtb generate m.xml toy").err, "toy/systems/old.cpp: warning: no system 'old'");
    CHECK_CONTAINS(scratch.read("toy/systems/old.cpp"), "run_old");
}

TEST_CASE("statements are read as people type them") {
    const auto after = [](const std::string& statements) {
        Simulation simulation(
            runtime(),
            modelOf(worldWith(R"(<entities.System reads="V" updates="P" do=")" + statements + R"("/>)", "2")));
        simulation.runUntil(Time() + 1_s);
        return columnAt(simulation, "w/P:x");
    };
    for (const char* spelling : {"P.x+=1", "P.x + = 1", " P.x += 1; ", "P.x -= 1 - 2", "P.x-=-1;;"})
        CHECK(after(spelling) == Array{1, 11, -1, -1});
    CHECK(after("P.x *= 1 + 1") == Array{0, 20, -1, -1});
    CHECK(after("P.x /= 1 + 1") == Array{0, 5, -1, -1});
    CHECK(after("delete if(P.x > 5)") == Array{0, -1, -1});
    CHECK_ERROR(after("total *= 2"), "is no statement");
}

TEST_CASE("the 64th component is refused for that cause alone") {
    std::string more;
    for (int i = 4; i <= 64; ++i) more += fmt::format(R"(<entities.Component name="C{}"/>)", i);
    const std::string refusal = errorOf([&] { Simulation(runtime(), modelOf(worldWith(more))); });
    CHECK_CONTAINS(refusal, "at most 63 components");
    CHECK(refusal.find("running") == std::string::npos);
}
