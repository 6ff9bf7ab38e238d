#include <simulate.hpp>

#include <vtb/run_option.hpp>

#include <sys/resource.h>

using namespace vtb;
using namespace vtb::test;

namespace {

const std::string everyType =
    R"(<signal.Ramp name="r" period="0.5" unit="K"/><Node name="a b"><test.Device name="$end"/></Node>
    <signal.Join name="j" size="2" in2="4"/><Node name="time"><signal.StateMachine name="m"><signal.State name="two words"/></signal.StateMachine></Node>)";

void recordTo(const Scratch& scratch, const std::string& file, bool detour = false) {
    Simulation simulation(runtime(), modelOf(everyType));
    simulation.record(openResults(runtime(), scratch.path(file)));
    if (detour) {
        simulation.post(Command::set("r:slope", 1));
        simulation.run();
        simulation.rewind(Time() + 500_ms);
    }
    simulation.runUntil(Time() + 500_ms);
    simulation.post(Command::set("r:slope", 4));
    simulation.run();
    simulation.finish();
}

long peakKilobytes() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

}  // namespace

TEST_CASE_FIXTURE(Scratch, "h5py reads the values and their units") {
    if (shell(*this, "/usr/bin/python3 -c 'import h5py'").status != 0) {
        skip("h5py (python3-h5py)");
        return;
    }
    recordTo(*this, "out.h5", true);
    const Outcome read = shell(*this, R"(/usr/bin/python3 -c '
import h5py
f = h5py.File("out.h5")
print(f["time"][:].tolist(), f["time"].attrs["unit"], f["r:out"][:].tolist(), f["r:out"].attrs["unit"])
d = f["a\\ b"]
print(d["$end:position"][1].tolist(), d["$end:position"].attrs["units"], d["$end:on"][0], f["j:out"][0].tolist())
print([(v.attrs["path"], v.asstr()[0]) for k, v in f.items() if k.startswith("column") and v.dtype == object])'
vtb run $SOURCE/models/heater.xml --out heater.h5 && /usr/bin/python3 -c '
import h5py
f = h5py.File("heater.h5")
print(f["room:T"].shape, f["room:T"][0], f["room:T"].attrs["unit"], f["pid/law:out"].attrs["unit"])')");
    CHECK_MESSAGE(read.out ==
                      "[0.0, 0.5, 1.0] s [0.0, 0.5, 4.0] K\n[1.0, 2.0, 3.0] m 1 [0.0, 4.0]\n[('time/m:stateName', 'two "
                      "words')]\n(601,) 288.15 K W\n",
                  read.err);
}

TEST_CASE_FIXTURE(Scratch, "a value change dump has scopes and only the changes") {
    recordTo(*this, "out.vcd");
    CHECK_CONTAINS(read("out.vcd"),
                   "$timescale 1 ns $end\n$scope module a\\040b $end\n$scope module \\044end $end\n$var real 64 B "
                   "position.x $end\n");
    CHECK_CONTAINS(read("out.vcd"),
                   "$enddefinitions $end\n#0\nr0 A\nr1 B\nr2 C\nr3 D\n1E\ns0\\0404 F\nb0 G\nstwo\\040words "
                   "H\n#500000000\nr0.5 A\n#1000000000\nr4 A\n");
    if (shell(*this, "command -v vcd2fst").status != 0) {
        skip("GTKWave (gtkwave)");
        return;
    }
    const Outcome again = shell(*this, "vcd2fst out.vcd out.fst && fst2vcd out.fst");
    CHECK_CONTAINS(again.out, "position.x $end");
    CHECK_CONTAINS(again.out, "#1000000000\nr4 ");
}

TEST_CASE_FIXTURE(Scratch, "every format holds the same after a rewind as without") {
    recordTo(*this, "straight.csv");
    for (const std::string file : {"out.csv", "out.h5", "out.vcd"}) {
        recordTo(*this, file, true);
        const Outcome compared =
            shell(*this, "vtb compare --abs 0 --rel 0 " + file + " straight.csv && vtb compare straight.csv " + file);
        CHECK_MESSAGE(compared.status == 0, file, compared.out, compared.err);
        CHECK_CONTAINS(compared.out, "at 3 times");
    }
}

TEST_CASE_FIXTURE(Scratch, "a million rows of ten values take constant memory in every format and in the report") {
    std::string body;
    for (int i = 0; i < 10; ++i) body += "<signal.Sine period='1 ms' frequency='" + std::to_string(i + 1) + ".37'/>";
    Simulation simulation(runtime(), modelOf(body));
    for (const char* file : {"out.csv", "out.h5", "out.vcd"}) simulation.record(openResults(runtime(), path(file)));
    const auto report = runtime().extension<RunOption>("--report FILE")->attach(simulation, {}, path("out.html"));
    simulation.runUntil(Time() + 100_s);
    const long before = peakKilobytes();
    simulation.runUntil(Time() + 1000_s);
    CHECK(peakKilobytes() - before < 4000);  // the values alone would take 72,000
    simulation.finish();
    report->finish({RunSummary::Status::Completed, {}, simulation.now()});
    CHECK(read("out.html").size() < 7'000'000);
}

TEST_CASE_FIXTURE(Scratch, "a full disk leaves every old file whole") {
    model("m.xml", "<signal.Noise period='10 us'/>");
    for (const std::string option :
         {"--out old.csv", "--out old.h5", "--out old.vcd", "--report old.html", "--save old.snapshot"}) {
        const std::string file = option.substr(option.find(' ') + 1);
        write(file, "old");
        const Outcome outcome = shell(*this, "(ulimit -f " + std::string(file == "old.snapshot" ? "0" : "200") +
                                                 "; vtb run m.xml " + option + ") 2>&1 | cat; exit ${PIPESTATUS[0]}");
        CHECK_MESSAGE(outcome.status == 3, option);
        CHECK_CONTAINS(outcome.out, file + ": cannot be written: File too large");
        CHECK(read(file) == "old");
    }
    CHECK(list() == Texts{"m.xml", "old.csv", "old.h5", "old.html", "old.partial.csv", "old.partial.vcd",
                          "old.snapshot", "old.vcd"});
}
