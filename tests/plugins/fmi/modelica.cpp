#include "fmus.hpp"

#include <vtb/text.hpp>

#include <fmt/core.h>

using namespace vtb;
using namespace vtb::test;

namespace {

const std::string tanks = R"(package Tanks "Not a model; end Tanks;"
  type Level = Real(unit = "m");
  connector Flow = input Real(unit = "m3/s");
  partial model Vessel
    parameter Real area(unit = "m2") = 1 "Of its floor" annotation(Dialog(group = "a; b"));
    output Level level(start = 0, fixed = true);
  end Vessel;
  model Watch
    parameter Real rate = 1;
    Real reading = rate * time;
  end Watch;
  model Tank
    extends Vessel(area(min = 0) = 2);
    // input Real commented;
    Flow inflow;
    Watch watch;
    parameter Real brim = 0.25, spare[2] = {1, 2};
    output Integer flushes(start = 0, fixed = true);
    output Real flushedAt(start = 0, fixed = true);
  protected
    Real secret = 2 * level;
  equation
    area * der(level) = inflow;
    when level > brim then
      reinit(level, 0);
      flushes = pre(flushes) + 1;
      flushedAt = time;
    end when;
    annotation(experiment(StopTime = 1, Interval = 0.5));
  end Tank;
end Tanks;)";

}  // namespace

TEST_CASE_FIXTURE(Scratch, "a Modelica model's members are read from its file with no compiler") {
    write("Tanks.mo", tanks);
    const auto modelWith = [&](const std::string& attributes) {
        return modelOf(R"(<fmi.Modelica name="t" file="Tanks.mo" compiler="absent" )" + attributes + "/>",
                       path("m.xml"));
    };
    Simulation simulation(runtime(), modelWith(R"(model="Tanks.Tank" inflow="60 L/s" outputs="secret")"));
    Texts names;
    for (const Member& member : simulation.database().root().firstChild()->classInfo().members().last(9))
        names.push_back(member.name);
    CHECK(names == Texts{"area", "level", "inflow", "brim", "spare[1]", "spare[2]", "flushes", "flushedAt", "secret"});
    CHECK(realAt(simulation, "t:area") == 2);
    CHECK_NEAR(realAt(simulation, "t:inflow"), 0.06, 1e-15);
    CHECK(simulation.database().property("t:area").member().help == "Of its floor");
    CHECK(simulation.database().property("t:level").member().format.unit.symbol() == "m");
    CHECK(valueAt(simulation, "t:period").as<Period>() == Period(500_ms));
    CHECK_ERROR(simulation.start(), "needs OpenModelica, and there is no program 'absent'");
    CHECK_CONTAINS(findingsIn(modelWith("")), "set 'model' to one of Tanks.Tank, Tanks.Vessel");
    CHECK_CONTAINS(findingsIn(modelWith(R"(model="Tanks.Tank" aera="1")")), "did you mean 'area'?");
    CHECK_CONTAINS(findingsIn(modelWith(R"(model="Tanks.Tank" libraries="a;b")")), "is not a plain Modelica name");
}

TEST_CASE_FIXTURE(Scratch,
                  "a Modelica model inherits from the other files of its package, and says what it cannot see") {
    write("P/package.mo", "package P type Mode = enumeration(off, low \"Slow\", high); end P;");
    write("P/Parts/package.mo", "within P; package Parts end Parts;");
    write("P/Parts/Base.mo", "within P.Parts; partial model Base input Real u(start = 4); end Base;");
    write("P/G.mo", R"(within P; model G
      extends Parts.Base; extends Modelica.Blocks.Interfaces.SO; extends Modelica.Icons.Example;
      parameter Mode mode = Mode.high "How fast";
      parameter Integer m = 2, n = m + 1;
      parameter Real c[2] = {5, 6} "Weights";
      output Real z[n];
    end G;)");
    const auto modelWith = [&](const std::string& attributes) {
        return modelOf(R"(<fmi.Modelica name="g" file="P/G.mo" )" + attributes + "/>", path("m.xml"));
    };
    const Simulation simulation(runtime(), modelWith(""));
    CHECK(realAt(simulation, "g:u") == 4);
    CHECK(realAt(simulation, "g:c[2]") == 6);
    CHECK(realAt(simulation, "g:mode") == 3);
    CHECK(realAt(Simulation(runtime(), modelWith(R"(mode="low")")), "g:mode") == 2);
    CHECK_ERROR(Simulation(runtime(), modelWith(R"(n="0")")), "g:n: only parameters and inputs can be set");
    const std::string findings = findingsIn(modelWith(""));
    CHECK_CONTAINS(findings, "what P.G inherits from Modelica.Blocks.Interfaces.SO");
    CHECK_CONTAINS(findings, "the elements of 'z', whose size is computed; name those that you need in 'inputs'");
    CHECK(findings.find("Icons") == std::string::npos);
}

TEST_CASE_FIXTURE(Scratch, "a Modelica model is compiled by OpenModelica once and its events are found") {
    const std::string tool = toolFolder("omcompiler");
    if (tool.empty()) {
        skip("OpenModelica (omcompiler from conda-forge)");
        return;
    }
    write("counted", "#!/bin/sh\necho >>'" + path("calls") + "'\nexec micromamba run -p '" + tool + "' omc \"$@\"\n");
    write("a b/Tanks.mo", tanks);
    model("m.xml",
          R"(<fmi.Modelica name="t" file="a b/Tanks.mo" model="Tanks.Tank" compiler="./counted" inflow="1.5"
        outputs="watch.reading" parameters="watch.rate" watch.rate="3"/>)");
    const auto run = [&](const std::string& options) {
        return shell(*this, "chmod +x counted; VTB_CACHE=cache vtb run m.xml --record t:flushedAt --out - " + options);
    };
    // It fills in 0.25 * area / 1.5 s.
    for (const double area : {2.2, 4.0}) {
        const Outcome outcome = run("--set t:area=" + formatNumber(area));
        REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
        const std::vector<std::string_view> cells = split(outcome.out, ",\n");
        REQUIRE(cells.size() >= 6);
        CHECK_NEAR(*parseNumber(cells[4]), area / 6, 1e-5);
        CHECK_NEAR(*parseNumber(cells[5]), area / 6, 1e-5);
    }
    CHECK_CONTAINS(run("--record t:watch.reading --every 1 --set t:fmi.interface=CoSimulation").out, ",3\n");
    CHECK_CONTAINS(run("--set 't:outputs=watch.raeding'").err,
                   "'watch.raeding' is not a variable of the compiled model");
    CHECK(read("calls") == "\n");
    write("a b/Tanks.mo", replaced(tanks, "= inflow;", "= inflwo;"));
    CHECK_CONTAINS(run("").err, "Variable inflwo not found");
}

TEST_CASE_FIXTURE(Scratch, "a Modelica file opens as a model that runs its experiment") {
    write("A.mo",
          "// As pasted\rmodel A\r output\u00a0Real x = time; annotation(experiment(StartTime = 2, StopTime = 5)); end "
          "A;");
    const Simulation simulation(runtime(), openModel(runtime(), path("A.mo")));
    CHECK(simulation.database().root().stop() == Time() + 3_s);
    CHECK(realAt(simulation, "fmu:fmi.startTime") == 2);
    CHECK(simulation.database().property("fmu:x").member().role == Role::Output);
    CHECK_ERROR(openModel(runtime(), write("Tanks.mo", tanks)), "in a model file with <fmi.Modelica");
}

TEST_CASE_FIXTURE(Scratch, "a class that is inherited twice counts once and one that is too far away is named") {
    std::string classes = "model C0 output Real y; end C0;";
    for (int i = 1; i <= 51; ++i) classes += fmt::format("model C{0} extends C{1}; extends C{1}; end C{0};", i, i - 1);
    write("C.mo", classes);
    const auto findings = [&](const std::string& name) {
        return findingsIn(modelOf("<fmi.Modelica name='m' file='C.mo' model='" + name + "'/><Recorder select='m:y'/>",
                                  path("m.xml")));
    };
    CHECK(findings("C50") == "");
    CHECK_CONTAINS(findings("C51"), "no members for C0, which is more than 50 base classes away");
}
