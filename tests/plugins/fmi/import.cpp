#include <simulate.hpp>

#include <vtb/archive.hpp>

#include <cmath>
#include <cstdlib>
#include <filesystem>

using namespace vtb;
using namespace vtb::test;

namespace {

std::string probeFile() {
    return buildFolder() + "/tests/plugins/fmi/fmus/Probe.fmu";
}

std::string probe(const std::string& attributes, const std::string& file = probeFile()) {
    return R"(<fmi.Fmu file=")" + file + R"(" )" + attributes + "/>";
}

/// The probe with other words in its description, and its library under another name.
struct Repacked : Scratch {
    std::string repack(const std::string& from, const std::string& to,
                       const std::string& entry = "binaries/linux64/Probe.so", const std::string& library = {}) const {
        const Archive original(probeFile());
        std::string description = original.read("modelDescription.xml");
        description.replace(description.find(from), from.size(), to);
        return zip("Other.fmu", {{"modelDescription.xml", description},
                                 {entry, library.empty() ? original.read("binaries/linux64/Probe.so") : library}});
    }
};

}  // namespace

TEST_CASE("an FMU's variables of every type are members with units and start values") {
    Simulation simulation(
        runtime(),
        modelOf(probe(R"(name="p" period="0.5" mode="fast" count="5" flag="true" var.name="hi" var.period="4")") +
                R"(<signal.Constant name="c" value="3" unit="m"/><Connector from="c:out" to="p:body.r[1]"/>)"));
    CHECK(simulation.database().property("p:gain").get() == Value(2.0));
    CHECK(csvOf(simulation, {{"p", "p:twice p:elapsed"}}) ==
          "time,p:out,p:count,p:notFlag,p:echo,p:twice,p:elapsed\n0,13,5,0,hi!,8,0\n0.5,13,15,0,hi!,8,0.5\n1,13,25,0,"
          "hi!,8,1\n");
    CHECK_CONTAINS(findingsIn(modelOf(probe(R"(gain="6")"))), "must be at most 5");
    CHECK_CONTAINS(findingsIn(modelOf(probe(R"(gian="1")"))), "did you mean 'gain'?");
}

TEST_CASE("a local variable can be read in mid-run without changing the hash") {
    const Document model = modelOf(probe(R"(name="p" period="0.25")"));
    Simulation watched(runtime(), model);
    Simulation unwatched(runtime(), model);
    watched.runUntil(Time() + 600_ms);
    CHECK(realAt(watched, "p:elapsed") == 0.5);
    watched.run();
    unwatched.run();
    CHECK(realAt(watched, "p:elapsed") == 1);
    CHECK(watched.hash() == unwatched.hash());
}

TEST_CASE("a tunable parameter reaches the FMU and a fixed one is refused") {
    Simulation simulation(runtime(),
                          modelOf(probe(R"(name="p" period="1")") + R"(<Set path="p:body.r[1]" value="1"/>)"));
    std::string refusal;
    simulation.post(Command::set("p:gain", 4.0));
    simulation.post(Command::set("p:mode", "fast"), [&](const CommandResult& result) { refusal = result.error; });
    CHECK(sample(simulation, "p:out", 1_s, 1_s) == Array{3, 5});
    CHECK_CONTAINS(refusal, "is fixed");
}

TEST_CASE("initial values pass through FMUs in dependency order and round a cycle") {
    const std::string chain =
        probe(R"(name="a")") + probe(R"(name="b")") + R"(<Connector from="b:out" to="a:body.r[1]"/>)";
    CHECK(sample(chain, "a:out", 1_s, 0_s) == Array{3});
    // x = 0.5 y + 1 and y = 0.5 x + 1.
    CHECK(
        sample(
            chain +
                R"(<Connector from="a:out" to="b:body.r[1]"/><Set path="a:gain" value="0.5"/><Set path="b:gain" value="0.5"/>)",
            "a:out", 1_s, 0_s) == Array{2});
}

TEST_CASE_FIXTURE(Repacked, "the period is the FMU's step size or a 500th of the run") {
    CHECK(sample(probe(R"(name="p")"), "p:count", 1_s, 1_s).back() == 500);
    const std::string file =
        repack("<ModelVariables>",
               R"(<DefaultExperiment startTime="2" stopTime="5" stepSize="0.016666666666666666"/><ModelVariables>)");
    Simulation simulation(runtime(), openModel(runtime(), file));
    simulation.run();
    CHECK(realAt(simulation, "fmu:count") == 180);
    CHECK(realAt(simulation, "fmu:elapsed") == doctest::Approx(5).epsilon(1e-14));
}

TEST_CASE("an FMU that terminates ends the run normally and one that fails is named") {
    const auto run = [](const char* ending) {
        Simulation simulation(
            runtime(), modelOf(probe(std::string(R"(name="p" period="0.25" endsAt="0.5" ending=")") + ending + "\"")));
        return simulation.run() == RunStatus::Stopped ? realAt(simulation, "p:count") : -1;
    };
    CHECK(run("1") == 2);
    CHECK_ERROR(run("2"), "p at 0.5 s: fmi2DoStep returned fmi2Discard");
    CHECK_ERROR(run("3"), "p at 0.5 s: fmi2DoStep returned fmi2Error: the model fails in the step from 0.25");
}

TEST_CASE_FIXTURE(Repacked, "an FMU that allows one instance gets a private copy for each") {
    const auto second = [](const std::string& file) {
        return sample(probe(R"(name="a")", file) + probe(R"(name="b")", file), "b:instances", 1_s, 0_s);
    };
    CHECK(second(probeFile()) == Array{2});
    CHECK(second(repack(R"(OncePerProcess="false")", R"(OncePerProcess="true")")) == Array{1});
}

TEST_CASE_FIXTURE(Scratch, "resources are given as an encoded URI and nothing stays behind") {
    std::filesystem::create_directory(path("a b"));
    setenv("TMPDIR", path("a b").c_str(), 1);
    Simulation simulation(runtime(), modelOf(probe(R"(name="p")")));
    CHECK(list("a b").empty());
    simulation.start();
    unsetenv("TMPDIR");
    CHECK(simulation.database().property("p:resources").get() ==
          Value("file://" + path("a%20b/") + list("a b").front() + "/resources"));
    simulation.finish();
    CHECK(list("a b").empty());
}

TEST_CASE_FIXTURE(Repacked, "an FMU that cannot run says why") {
    const auto findings = [](const std::string& file) { return findingsIn(modelOf(probe("", file))); };
    CHECK_CONTAINS(findings(repack("", "", "binaries/win64/Probe.dll")),
                   "has binaries only for win64, and this platform is linux64");
    CHECK_CONTAINS(findings(repack("", "", "sources/all.c")), "has no binaries");
    CHECK_CONTAINS(findings(repack("", "", "../Probe.so")), "would leave the archive's folder");
    CHECK_CONTAINS(findings(repack("", "", "binaries/win64/Probe.dll")), "export it again with 64-bit Linux");
    CHECK_CONTAINS(findings(repack("<CoSimulation", "<Other")), "offers neither Co-Simulation nor Model Exchange");
    CHECK_CONTAINS(findings(repack("</ModelVariables>", "")), "modelDescription.xml:32: malformed XML");
    CHECK_CONTAINS(findings(zip("empty.fmu", {{"readme", ""}})), "has no modelDescription.xml");
    const std::string entry = "binaries/linux64/Probe.so";
    std::string head = Archive(probeFile()).head(entry, 64);
    CHECK_CONTAINS(findings(repack("", "", entry, "MZ, as a Windows library starts")), "is not a Linux library");
    CHECK_CONTAINS(findings(repack("", "", entry, std::string(head).replace(18, 1, "\x08"))),
                   "is for another processor");
    // Checking loads no binary, so only the run finds this one cut off.
    const std::string broken = repack("", "", entry, head);
    CHECK(findings(broken).empty());
    CHECK_ERROR(Simulation(runtime(), modelOf(probe("", broken))).start(),
                "cannot be loaded: binaries/linux64/Probe.so");
}

TEST_CASE("the room warms as its closed form says and stepping it allocates nothing") {
    Simulation simulation(runtime(), modelOf(R"(<fmi.Fmu name="room" file="Room.fmu" power="1 kW" mass="2 t"/>)"));
    simulation.runUntil(Time() + 1_s);
    const std::size_t before = allocationCount();
    simulation.runUntil(Time() + 50_s);
    CHECK(allocationCount() == before);
    CHECK(realAt(simulation, "room:T") == doctest::Approx(303.15 - (15 * std::exp(-1))).epsilon(1e-12));
}
