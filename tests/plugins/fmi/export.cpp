#include "fmus.hpp"

#include <vtb/text.hpp>

#include <filesystem>

using namespace vtb;
using namespace vtb::test;

namespace {

/// A loop with an include, a table, a library's FMU, noise and ports.
struct Exports : Scratch {
    Exports() {
        write(
            "lib/gain.xml",
            R"(<Model><signal.Gain name="gain" k="300"/><Port name="in" of="gain:in"/><Port name="out" of="gain:out"/></Model>)");
        write("m/extra.csv", "time,power\n0,0\n2,500\n");
        write("m/loop.xml", R"(<Model format="1" name="loop" stop="5 s" seed="3">
            <fmi.Fmu name="room" file="Room.fmu" period="0.1"/><Include name="control" file="../lib/gain.xml"/>
            <signal.Table name="table" file="extra.csv"/><signal.Noise name="noise" period="0.5" sigma="1"/>
            <signal.Gain name="minus" k="-1"/><signal.Sum name="error" a="295"/><signal.Sum name="total"/>
            <Connector from="room:T" to="minus:in"/><Connector from="minus:out" to="error:b"/><Connector from="error:out" to="control:in"/>
            <Connector from="control:out" to="total:a"/><Connector from="table:power" to="total:b"/><Connector from="total:out" to="room:power"/>
            <Port name="demand" of="error:a"/><Port name="T" of="room:T"/><Port name="hiss" of="noise:out"/></Model>)");
    }

    /// The rows after the header.
    static std::vector<Array> rowsOf(const std::string& csv) {
        std::vector<Array> rows;
        for (const std::string_view line : split(std::string_view(csv).substr(csv.find('\n') + 1), "\n")) {
            rows.emplace_back();
            for (const std::string_view cell : split(line, ",")) rows.back().push_back(parseNumber(cell).value_or(-1));
        }
        return rows;
    }

    std::vector<Array> ownResults() const {
        return rowsOf(shell(*this,
                            "vtb run m/loop.xml --set error:a=300 --set control/gain:k=200 --record room:T --record "
                            "noise:out --every 0.5 --out -")
                          .out);
    }
};

}  // namespace

TEST_CASE_FIXTURE(Exports, "FMPy validates an exported FMU and gets the product's results") {
    const std::string tool = toolFolder("fmpy-base");
    if (tool.empty()) {
        skip("FMPy (fmpy-base from conda-forge)");
        return;
    }
    const std::vector<Array> expected = ownResults();
    write("run.py", R"(import fmpy, fmpy.validation
assert fmpy.validation.validate_fmu("loop.fmu") == [], fmpy.validation.validate_fmu("loop.fmu")
print("time,T,hiss")
for row in fmpy.simulate_fmu("loop.fmu", output_interval=0.5, start_values={"demand": 300, "control.gain.k": 200}):
    print(*(repr(float(x)) for x in row), sep=",")
)");
    const Outcome outcome =
        shell(*this, "vtb convert m/loop.xml loop.fmu && rm -r m lib && '" + tool + "/bin/python' run.py");
    REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
    REQUIRE(expected.size() == 11);
    CHECK(rowsOf(outcome.out) == expected);
}

TEST_CASE_FIXTURE(Scratch, "FMPy runs an exported model that has a computer") {
    const std::string tool = toolFolder("fmpy-base");
    if (tool.empty() || !std::filesystem::exists(buildFolder() + "/share/vtb/firmware")) {
        skip("FMPy (fmpy-base from conda-forge), and the firmware");
        return;
    }
    write("run.py", R"(import fmpy
print(fmpy.simulate_fmu("robot.fmu", stop_time=0.1, output_interval=0.05)["time"][-1])
)");
    const Outcome outcome = shell(
        *this, "vtb convert '" + sourceFolder() + "/models/blink.xml' robot.fmu && '" + tool + "/bin/python' run.py");
    REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
    CHECK(outcome.out.ends_with("0.1\n"));
}

TEST_CASE_FIXTURE(Exports, "an exported FMU takes inputs and tunable parameters during a run") {
    REQUIRE(shell(*this, "vtb convert m/loop.xml loop.fmu").status == 0);
    Simulation exported(runtime(), modelOf(fmu(path("loop.fmu"), R"(name="f")")));
    Simulation own(runtime(), Document::read(path("m/loop.xml")));
    CHECK(exported.database().property("f:T").member().format.unit.symbol() == "K");
    for (Simulation* each : {&exported, &own}) each->runUntil(Time() + 1_s);
    exported.post({Command::set("f:demand", 280.0), Command::set("f:control.gain.k", 100.0)});
    own.post({Command::set("error:a", 280.0), Command::set("control/gain:k", 100.0)});
    for (Simulation* each : {&exported, &own}) each->runUntil(Time() + 3_s);
    CHECK(realAt(exported, "f:T") == realAt(own, "room:T"));
    CHECK(shell(*this, "vtb convert m/loop.xml again/loop.fmu && cmp loop.fmu again/loop.fmu").status == 0);
}

TEST_CASE_FIXTURE(Scratch, "a model without Ports exports its signals, and a wrong one exports nothing") {
    model("m.xml", R"(<signal.Integrator name="sum" period="0.25" in="2"/>)");
    CHECK(shell(*this, "vtb convert m.xml m.fmu && vtb run m.fmu --every 1 --out -").out ==
          "time,fmu:sum.out\n0,0\n1,2\n");
    CHECK_CONTAINS(shell(*this, "vtb convert m.fmu m.fmu").err, "is the file to read");
    model("bad.xml", "<signal.Gian/>");
    model("absolute.xml", fmu("Probe", ""));
    CHECK(shell(*this, "vtb convert bad.xml out.fmu").status == 2);
    CHECK_CONTAINS(shell(*this, "vtb convert absolute.xml out.fmu").err, "by an absolute path");
    CHECK(list() == Texts{"absolute.xml", "bad.xml", "m.fmu", "m.xml"});
}
