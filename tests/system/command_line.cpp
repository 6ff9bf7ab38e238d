#include <support.hpp>

#include <vtb/csv.hpp>
#include <vtb/files.hpp>
#include <vtb/text.hpp>

#include <cmath>

using namespace vtb;
using namespace vtb::test;

namespace {

struct Cli : Scratch {
    Cli() {
        model("m.xml",
              R"(<signal.Step name="s" at="0.5"/><signal.Gain name="g" k="2"/><Connector from="s:out" to="g:in"/>)");
    }
    Outcome run(const std::string& command) const { return shell(*this, command); }
    void checkRefused(const std::string& command, const std::string& words) const {
        const Outcome outcome = run(command);
        CAPTURE(command);
        CHECK(outcome.status == 2);
        CHECK_CONTAINS(outcome.err, words);
    }
};

double numberAt(const CsvTable& table, std::size_t row, std::size_t column) {
    return parseNumber(table.rows.at(row).numbers.at(column)).value_or(NAN);
}

constexpr const char* samplePlugins = "export VTB_PLUGIN_PATH=$BUILD/tests/core/plugin/samples/plugins; ";
constexpr const char* endless = R"(<signal.Ramp name="r" period="1 ms"/><Recorder select="r:out" every="1 s"/>)";
/// Waits until the run has written part of its results.
constexpr const char* onceWriting =
    "& pid=$!; until find . -name '.out.csv*' -size +1k | grep -q . || ! kill -0 $pid; do sleep 0.05; done; ";

}  // namespace

TEST_CASE_FIXTURE(Cli, "the heater example settles at its demand") {
    REQUIRE(run("vtb run $SOURCE/models/heater.xml --out out.csv").status == 0);
    const CsvTable table = readCsvTable(path("out.csv"));
    REQUIRE(table.rows.size() == 601);
    CHECK(table.header.at(2) == "room:T");
    CHECK(numberAt(table, 5, 2) == doctest::Approx(288.15).epsilon(1e-9));
    CHECK(std::abs(numberAt(table, 200, 2) - 293.15) < 0.5);
    // At rest the heater makes up for 40 W/K over 15 K, and for 100 W/K with the window open.
    for (const auto& [airing, power] : {std::pair("never", 600), std::pair("30", 1500)}) {
        run(std::string("vtb run $SOURCE/models/heater.xml --until 120 --record pid:out --every 120 --out rest.csv "
                        "--set airing:at=") +
            airing);
        CHECK(std::abs(numberAt(readCsvTable(path("rest.csv")), 1, 1) - power) < 1);
    }

    run("vtb run $SOURCE/models/heater.xml --out broken.csv --set pid/gain:k=0");
    CHECK(numberAt(readCsvTable(path("broken.csv")), 600, 2) < 289);
}

TEST_CASE_FIXTURE(Cli, "options override the model") {
    CHECK(run("vtb run m.xml --out -").out == "time,s:out,g:out\n0,0,0\n0.5,1,2\n");
    CHECK(run("vtb run --set g:k=3 --set 's:at=1500 ms' m.xml --until 2 --record g:out --record s:out --every '1 Hz' "
              "--out -")
              .out == "time,g:out,s:out\n0,0,0\n1,0,0\n2,3,1\n");
    CHECK(list() == Texts{"m.xml"});
}

TEST_CASE_FIXTURE(Cli, "the summary has a hash that follows the seed and not the recording") {
    model("noise.xml", R"(<signal.Noise name="n" period="10 ms"/>)");
    const auto hash = [&](const std::string& options) {
        return run("vtb run noise.xml --summary - " + options + " | grep hash").out;
    };
    CHECK(hash("") == hash("--out new/folder/r.csv --every 3ms"));
    CHECK(hash("") != hash("--seed 5"));
    run("vtb run noise.xml --summary s.json");
    for (const char* words :
         {R"("status": "completed")", R"("simulated_s": 1.0)", R"("wall_s")", R"("events": 100)", R"("checks": [])"}) {
        CHECK_CONTAINS(read("s.json"), words);
    }
}

TEST_CASE_FIXTURE(Cli, "bad input exits with 2 and leaves an existing result alone") {
    write("out.csv", "precious");
    model("bad.xml", "<signal.Gian/>\n<signal.Gain kk=\"1\"/>");
    model("stale.xml", "<stale.Thing/>");
    write("endless.xml", "<Model/>");
    zip("windows.fmu",
        {{"modelDescription.xml",
          R"(<fmiModelDescription fmiVersion="2.0"><CoSimulation modelIdentifier="x"/></fmiModelDescription>)"},
         {"binaries/win64/x.dll", ""}});
    for (const char* command : {"vtb check bad.xml", "vtb run bad.xml --out out.csv"}) {
        checkRefused(command,
                     "bad.xml:2: there is no class 'signal.Gian'; did you mean 'signal.Gain'?\nbad.xml:3: signal.Gain "
                     "has no member 'kk'");
    }
    checkRefused("vtb run none.xml --out out.csv", "none.xml: cannot be read: No such file");
    checkRefused("vtb run windows.fmu --out out.csv", "windows.fmu: has binaries only for win64");
    checkRefused("vtb run stale.xml --out out.csv",
                 "stale.xml:2: there is no class 'stale.Thing', because the plugin 'stale' is not installed");
    checkRefused(std::string(samplePlugins) + "vtb run stale.xml --out out.csv",
                 "stale.xml:2: the plugin 'stale' cannot be loaded: it is stale");
    checkRefused("vtb run endless.xml --out out.csv", "no stop time");
    checkRefused("vtb run m.xml --out out.csv --record g:otu", "did you mean 'out'?");
    checkRefused("vtb run m.xml --out out.csv --set g:in=1", "--set g:in: g:in is connected");
    checkRefused("vtb run m.xml --out out.csv --set k", "write NODE:MEMBER=VALUE");
    checkRefused("vtb run m.xml --out out.csv --until=-1", "--until");
    checkRefused("vtb run m.xml --out out.csv --every 0", "--every");
    checkRefused("vtb run m.xml --out out.csv --summary m.xml/s.json", "cannot be written");
    checkRefused("vtb run m.xml --out out.csv --untill 3", "did you mean '--until'?");
    checkRefused("vtb run m.xml --out out.xyz", "use .csv");
    checkRefused("vtb run m.xml --summary m.xml", "is the model");
    model("outer.xml", R"(<Include file="m.xml"/>)");
    checkRefused("vtb run outer.xml --summary m.xml", "m.xml: is read by the model");
    checkRefused("vtb rnu m.xml", "did you mean 'run'?");
    checkRefused("vtb", "Usage");
    CHECK(read("out.csv") == "precious");
    CHECK(run("ls -A | grep -c vtb-").out == "0\n");
}

TEST_CASE_FIXTURE(Cli, "a failed run exits with 3 and keeps the results so far") {
    model(
        "loop.xml",
        R"(<signal.Ramp name="r" period="0.25"/><signal.StateMachine name="m"><signal.State name="a"/><signal.State name="b"/><signal.State name="c"/>
        <signal.Transition from="a" to="b" after="0.6"/><signal.Transition from="b" to="c"/><signal.Transition from="c" to="b"/></signal.StateMachine>)");
    const Outcome outcome = run("vtb run loop.xml --record r:out --out out.csv --summary s.json");
    CHECK(outcome.status == 3);
    CHECK_CONTAINS(outcome.err, "at 0.6 s");
    CHECK(read("out.csv") == "time,r:out\n0,0\n0.25,0.25\n0.5,0.5\n");
    CHECK_CONTAINS(read("s.json"), R"("status": "failed")");
}

TEST_CASE_FIXTURE(Cli, "a full disk ends the run and keeps whole rows") {
    model("long.xml", endless);
    const Outcome outcome = run("ulimit -f 100; vtb run long.xml --until 1e6 --every 1ms --out out.csv");
    CHECK(outcome.status == 3);
    CHECK_CONTAINS(outcome.err, "out.csv: cannot be written");
    CHECK(read("out.csv").ends_with('\n'));
    CHECK(readCsvTable(path("out.csv")).rows.size() > 1000);
}

TEST_CASE_FIXTURE(Cli, "Ctrl-C exits with 130 and keeps the results so far") {
    model("long.xml", endless);
    CHECK(run(std::string("vtb run long.xml --until 1e9 --out out.csv --summary s.json ") + onceWriting +
              "kill -INT $pid; wait $pid")
              .status == 130);
    const CsvTable table = readCsvTable(path("out.csv"));
    CHECK(table.rows.size() > 100);
    CHECK(table.rows.back().numbers[0] == table.rows.back().numbers[1]);
    CHECK_CONTAINS(read("s.json"), R"("status": "interrupted")");
}

TEST_CASE_FIXTURE(Cli, "a kill leaves the old results whole and the next run tidies up") {
    model("long.xml", endless);
    write("out.csv", "precious");
    run(std::string("vtb run long.xml --until 1e9 --out out.csv ") + onceWriting + "kill -KILL $pid; wait $pid");
    CHECK(read("out.csv") == "precious");
    run("vtb run m.xml --out out.csv");
    CHECK(list() == Texts{"long.xml", "m.xml", "out.csv"});
}

TEST_CASE_FIXTURE(Cli, "a terminal gets a progress bar and a pipe does not") {
    model("long.xml", endless);
    run(R"(script -qefc 'echo $$ > pid; exec vtb run long.xml --until 1e9' screen > /dev/null & terminal=$!
           until grep -qs 'of 1e+09 s' screen || ! kill -0 $terminal; do sleep 0.05; done; kill -INT $(cat pid); wait)");
    CHECK_CONTAINS(read("screen"), "]   0 %");
    CHECK(run("vtb run long.xml --until 5000").err.starts_with("completed at 5000 s"));
}

TEST_CASE_FIXTURE(Cli, "convert rewrites a model without loss and imports an FMU") {
    CHECK(
        run("cp -r $SOURCE/models/heater.xml . && vtb convert heater.xml copy.xml && cmp heater.xml copy.xml").status ==
        0);
    CHECK(run("cp $BUILD/share/vtb/Room.fmu Mine.fmu && vtb convert Mine.fmu sub/room.xml").status == 0);
    CHECK_CONTAINS(read("sub/room.xml"), R"(<fmi.Fmu name="fmu" file="../Mine.fmu"/>)");
    CHECK(run("vtb run sub/room.xml --out -").out == run("vtb run Mine.fmu --out -").out);
    CHECK_CONTAINS(run("vtb convert sub/room.xml moved/away/room.xml").err, "warning: fmu:file: there is no file");
    checkRefused("vtb convert m.xml m.docx", "ends in .xml");
}

TEST_CASE_FIXTURE(Cli, "inspect and classes and doctor describe what is there") {
    CHECK_CONTAINS(run("vtb check m.xml").out, "no errors in 3 nodes");
    CHECK_CONTAINS(run("vtb inspect m.xml").out, R"(  g (signal.Gain) k="2")");
    CHECK_CONTAINS(run("vtb inspect m.xml --json").out, R"("class": "signal.Step")");
    CHECK_CONTAINS(run("vtb inspect $BUILD/share/vtb/Room.fmu").out, "Room: FMI 2.0 Co-Simulation");
    CHECK_CONTAINS(run("vtb inspect $BUILD/share/vtb/Room.fmu --json").out, R"("unit": "K")");
    CHECK_CONTAINS(run("vtb classes").out, "signal.Integrator");
    CHECK_CONTAINS(run("vtb classes signal.Noise").out, "Standard deviation (at least 0)");
    checkRefused("vtb classes signal.Nois", "did you mean 'signal.Noise'?");
    const std::string doctor = run(std::string(samplePlugins) + "vtb doctor").out;
    CHECK_CONTAINS(doctor, "ok       fmi");
    CHECK_CONTAINS(doctor, "missing  stale");
}

TEST_CASE_FIXTURE(Cli, "the class reference is up to date") {
    INFO("run: build/bin/vtb classes --markdown > docs/classes.md");
    CHECK(run("unset VTB_PLUGIN_PATH; vtb classes --markdown | diff - $SOURCE/docs/classes.md").out.empty());
    CHECK_CONTAINS(readFile(sourceFolder() + "/docs/classes.md"), "## signal.Gain");
}

TEST_CASE_FIXTURE(Cli, "plugins add importers and result formats and subcommands") {
    write("x.toy", "");
    const Outcome outcome = run(std::string(samplePlugins) + "vtb run x.toy --every 1 --out r.count --verify");
    CHECK(outcome.status == 0);
    CHECK_CONTAINS(outcome.err, "'--verify LEVEL' is left out, since its name is taken");
    CHECK(read("r.count") == "3 rows");
    CHECK(run(std::string(samplePlugins) + "vtb words --a b c d e").status == 5);
    CHECK_CONTAINS(run(std::string(samplePlugins) + "vtb --help").out, "Counts its arguments");
}

TEST_CASE_FIXTURE(Cli, "a plugin of at most 30 lines builds and runs outside the source tree") {
    const std::string source = readFile(sourceFolder() + "/tests/system/outside_plugin/lag.cpp");
    CHECK(std::count(source.begin(), source.end(), '\n') <= 30);
    CHECK_CONTAINS(readFile(sourceFolder() + "/docs/plugins.md"), source);
    model("lag.xml", R"(<demo.Lag name="lag" period="10 ms" tau="500 ms" in="1"/>)");
    for (const char* build : {"cmake -S demo -B made -G Ninja -DCMAKE_PREFIX_PATH=$BUILD && cmake --build made",
                              "mkdir -p made/plugins && c++ -shared -fPIC demo/lag.cpp -o made/plugins/demo.so "
                              "$(PKG_CONFIG_PATH=$BUILD/lib/pkgconfig pkg-config --cflags --libs vtb)"}) {
        const Outcome outcome =
            run(std::string("rm -rf made demo out.csv; cp -r $SOURCE/tests/system/outside_plugin demo && ") + build +
                " && VTB_PLUGIN_PATH=made/plugins vtb run lag.xml --every 1 --out out.csv");
        REQUIRE_MESSAGE(outcome.status == 0, outcome.out, outcome.err);
        CHECK(numberAt(readCsvTable(path("out.csv")), 1, 1) == doctest::Approx(1 - std::exp(-2)).epsilon(1e-12));
    }
}

TEST_CASE_FIXTURE(Cli, "--profile lists nodes, and leaves the run as it is") {
    model("m.xml", R"(<signal.Ramp name="r" period="10 ms"/>)");
    const Outcome outcome = run("vtb run m.xml --profile");
    CHECK_CONTAINS(outcome.err, "r (signal.Ramp)\n");
    CHECK_CONTAINS(outcome.err, "outside nodes");
    const std::string plain = run("vtb run m.xml").err;
    CHECK_CONTAINS(outcome.err, plain.substr(plain.find("hash")));
}
