// FMI 1 and 3, Model Exchange, isolation and sources.
#include "fmus.hpp"

#include <vtb/files.hpp>

#include <filesystem>

using namespace vtb;
using namespace vtb::test;

namespace {

// From 1 m under 10 m/s2, keeping 0.8 of its speed.
const double firstBounce = std::sqrt(0.2);
const double secondBounce = firstBounce * 2.6;

const std::string ballOfFmi2 = R"(<fmiModelDescription fmiVersion="2.0" guid="ball" numberOfEventIndicators="1">
    <ModelExchange modelIdentifier="Ball"/><DefaultExperiment stepSize="0.25" tolerance="1e-9"/><ModelVariables>
    <ScalarVariable name="h" valueReference="1" causality="output"><Real/></ScalarVariable>
    <ScalarVariable name="v" valueReference="2" causality="output"><Real/></ScalarVariable>
    <ScalarVariable name="g" valueReference="5" causality="input"><Real start="10"/></ScalarVariable>
    <ScalarVariable name="bouncedAt" valueReference="7" causality="output"><Real/></ScalarVariable>
    <ScalarVariable name="alarmedAt" valueReference="9" causality="output"><Real/></ScalarVariable></ModelVariables>
    <ModelStructure><Derivatives><Unknown index="1"/><Unknown index="2"/></Derivatives></ModelStructure></fmiModelDescription>)";

/// The times at which a property has changed.
std::shared_ptr<Array> changesOf(Simulation& simulation, const std::string& path) {
    auto times = std::make_shared<Array>();
    Property& property = simulation.database().property(path);
    property.owner().keep(
        property.subscribe([&simulation, times](Property&) { times->push_back(seconds(simulation.now())); }));
    return times;
}

void checkBall(const std::string& element, double bound) {
    INFO(element);
    Simulation simulation(runtime(), modelOf(element));
    const auto bounces = changesOf(simulation, "ball:bouncedAt");
    const auto alarms = changesOf(simulation, "ball:alarmedAt");
    simulation.runUntil(Time() + 1250_ms);
    REQUIRE(bounces->size() == 2);
    CHECK_NEAR(bounces->at(0), firstBounce, bound);
    CHECK_NEAR(bounces->at(1), secondBounce, bound);
    CHECK(*alarms == Array{0.3, 0.6, 0.9, 1.2});
    const double flight = 1.25 - secondBounce;
    CHECK_NEAR(realAt(simulation, "ball:h"), (6.4 * firstBounce * flight) - (5 * flight * flight), 10 * bound);
}

}  // namespace

TEST_CASE("an FMU of FMI 1 starts from its initial inputs and follows its closed form") {
    for (const std::string isolate : {"false", "true"}) {
        Simulation simulation(runtime(), modelOf(fmu("Lag1", R"(name="lag" tau="0.5" fmi.isolate=")" + isolate + "\"") +
                                                 R"(<signal.Constant name="c" value="4"/>)" + wire("c:out", "lag:u")));
        const Array y = sample(simulation, "lag:y", 1_s, 1_s);
        CHECK(y[0] == 2);
        CHECK_NEAR(y[1], 4 - (2 * std::exp(-2)), 1e-12);
        CHECK(realAt(simulation, "lag:minusY") == -y[1]);
        CHECK(valueAt(simulation, "lag:isHigh") == Value(true));
    }
    CHECK_ERROR(sample(fmu("Lag1", R"(name="lag" tau="0")"), "lag:y", 1_s, 1_s),
                "fmiInitializeSlave returned fmiError: it starts once");
}

TEST_CASE("every type of FMI 3 passes in and out, also to a child process") {
    const std::vector<std::pair<std::string, std::string>> given{{"float32", "0.5"},
                                                                 {"float64", "0.1"},
                                                                 {"int8", "-128"},
                                                                 {"uint8", "255"},
                                                                 {"int16", "-32768"},
                                                                 {"uint16", "65535"},
                                                                 {"int32", "-2147483648"},
                                                                 {"uint32", "4294967295"},
                                                                 {"int64", "-9007199254740993"},
                                                                 {"uint64", "9007199254740993"},
                                                                 {"boolean", "true"},
                                                                 {"string", "a b"},
                                                                 {"binary", "00 ff"},
                                                                 {"mode", "fast"},
                                                                 {"vector", "1.5 -2"},
                                                                 {"int16s", "-1; 300"},
                                                                 {"booleans", "false; true"},
                                                                 {"strings", "a b; c"}};
    for (std::string attributes : {R"(name="t")", R"(name="t" fmi.isolate="true")"}) {
        for (const auto& [name, text] : given) attributes += " " + name + "In=\"" + text + "\"";
        Simulation simulation(runtime(), modelOf(fmu("Types", attributes)));
        simulation.run();
        for (const auto& [name, text] : given) {
            const Property& output = simulation.database().property("t:" + name + "Out");
            CHECK(output.member().format.format(output.get()) == text);
        }
        const std::string resources = valueAt(simulation, "t:resources").as<std::string>();
        CHECK((resources.starts_with("/") && resources.ends_with("/resources/")));
    }
    CHECK_CONTAINS(findingsIn(modelOf(fmu("Types", R"(int8In="128")"))), "at most 127");
    CHECK_ERROR(sample(fmu("Types", R"(name="t" int16sIn="1 40000")"), "t:int8Out", 1_s, 0_s), "40000 is out of range");
    CHECK_ERROR(sample(fmu("Types", R"(name="t" float32In="3.5e38")"), "t:float32Out", 1_s, 0_s),
                "3.5e+38 is out of range for Float32");
}

TEST_CASE("a structural parameter sizes arrays before and during a run") {
    Simulation simulation(runtime(), modelOf(fmu("Types", R"(name="t" n="3" vectorIn="1 2 3" factor="2")")));
    simulation.runUntil(Time() + 500_ms);
    CHECK(valueAt(simulation, "t:vectorOut").as<Array>() == Array{2, 4, 6});
    simulation.post({Command::set("t:n", "1"), Command::set("t:vectorIn", "5"), Command::set("t:gain", 3.0)});
    simulation.run();
    CHECK(valueAt(simulation, "t:vectorOut").as<Array>() == Array{15});
    CHECK_ERROR(sample(fmu("Types", R"(name="t" vectorIn="1 2 3")"), "t:int8Out", 1_s, 0_s),
                "'vectorIn' has 3 elements, but the FMU takes 2");
}

TEST_CASE("the default period is a multiple of a fixed internal step and another is warned of") {
    const Simulation simulation(runtime(), modelOf(fmu("Types", R"(name="t")")));
    CHECK(valueAt(simulation, "t:period").as<Period>() == Period(250_ms));
    CHECK(findingsIn(modelOf(fmu("Types", R"(period="0.75")"))).empty());
    CHECK_CONTAINS(findingsIn(modelOf(fmu("Types", R"(period="0.3")"))),
                   "no multiple of the FMU's fixed internal step of 0.25 s");
}

TEST_CASE_FIXTURE(Fmus, "state and time events happen at their own times") {
    checkBall(fmu("Ball", R"(name="ball")"), 1e-9);
    checkBall(fmu("Ball", R"(name="ball" fmi.isolate="true")"), 1e-9);
    checkBall(fmu("Ball", R"(name="ball" fmi.interface="ModelExchange")"), 1e-6);
    checkBall(fmu("Ball", R"(name="ball" fmi.interface="ModelExchange" fmi.isolate="true")"), 1e-6);
    checkBall(fmu(redescribed("Ball", ballOfFmi2), R"(name="ball")"), 1e-6);
    CHECK_ERROR(sample(fmu("Ball", R"(name="ball" restless="1")"), "ball:h", 1_s, 1_s),
                "has not settled after 1000 passes");
    // Its bounces come ever sooner, and have a limit at 9 times the first.
    CHECK_ERROR(sample(fmu("Ball", R"(name="ball")"), "ball:h", 5_s, 5_s), "the FMU chatters");
}

TEST_CASE_FIXTURE(Fmus, "Model Exchange takes a command at a tick, runs with no states, and names what a build lacks") {
    Simulation simulation(runtime(), modelOf(fmu("Ball", R"(name="ball" fmi.interface="ModelExchange" h="100")")));
    simulation.runUntil(Time() + 500_ms);
    simulation.post(Command::set("ball:g", 2.0));
    simulation.run();
    CHECK_NEAR(realAt(simulation, "ball:v"), -6, 1e-6);
    const std::string stateless = replaced(ballOfFmi2, R"(<Unknown index="1"/><Unknown index="2"/>)", "");
    CHECK(sample(fmu(redescribed("Ball", stateless), R"(name="ball")"), "ball:alarmedAt", 500_ms, 500_ms) ==
          Array{0, 0.3});
    CHECK(sample(fmu(redescribed("Ball", stateless), R"(name="ball" period="1 ms")"), "ball:alarmedAt", 500_ms,
                 500_ms) == Array{0, 0.3});

    std::filesystem::create_directory(path("plugins"));
    std::filesystem::create_symlink(buildFolder() + "/lib/vtb/plugins/fmi.so", path("plugins/fmi.so"));
    Runtime without({path("plugins")});
    CHECK(Simulation(without, modelOf(fmu("Ball", ""))).run() == RunStatus::Reached);
    CHECK_ERROR(Simulation(without, modelOf(fmu("Ball", R"(fmi.interface="ModelExchange")"))),
                "install libsundials-dev");
}

TEST_CASE("clocks tick as scheduler events and one FMU's clock takes another back to its time") {
    const std::string body = fmu("Ticker", R"(name="t")") + fmu("Ball", R"(name="ball")") +
                             wire("ball:bounced", "t:trigger") + wire("ball:v", "t:given");
    Simulation simulation(runtime(), modelOf(body));
    const auto periodic = changesOf(simulation, "t:periodicAt");
    const auto changing = changesOf(simulation, "t:changingAt");
    const auto countdown = changesOf(simulation, "t:countdownAt");
    simulation.run();
    CHECK(*periodic == Array{0.1, 0.4, 0.7, 1});
    CHECK(*changing == Array{0.125, 0.375, 0.875});
    CHECK(realAt(simulation, "t:periodic") == 4);
    CHECK(realAt(simulation, "ball:bounced") == 1);
    CHECK_NEAR(realAt(simulation, "t:triggerAt"), firstBounce, 1e-9);
    CHECK_NEAR(realAt(simulation, "t:sampled"), 8 * firstBounce, 1e-9);
    REQUIRE(countdown->size() == 1);
    CHECK_NEAR(countdown->front(), firstBounce + 0.01, 1e-9);
    checkTimeTravel(modelOf(body), {0_s, 420_ms, 450_ms, 500_ms});
    // One that cannot go back hears of it at its next stop.
    CHECK(sample(replaced(body, R"(name="t")", R"(name="t" fmi.restore="false")"), "t:triggerAt", 1_s, 1_s).back() ==
          0.5);
}

TEST_CASE_FIXTURE(Fmus, "with its events turned off an FMU handles them itself and is a plain task") {
    const std::string clock =
        R"(<Clock name="bounced" valueReference="10" causality="output" intervalVariability="triggered"/>)";
    const std::string file =
        redescribed("Ball", replaced(descriptionOf("Ball"), clock, R"(<Float64 name="unused" valueReference="10"/>)"));
    Simulation simulation(runtime(), modelOf(fmu(file, R"(name="ball" fmi.events="false")")));
    const auto bounces = changesOf(simulation, "ball:bouncedAt");
    simulation.run();
    CHECK(*bounces == Array{0.5});
    CHECK_NEAR(realAt(simulation, "ball:bouncedAt"), firstBounce, 1e-12);
}

TEST_CASE("FMUs with events are saved and restored between their stops") {
    for (const char* how : {"", R"(fmi.interface="ModelExchange")", R"(fmi.isolate="true")"}) {
        const Document model = modelOf(fmu("Ball", how));
        checkTimeTravel(model, {250_ms, 440_ms, 460_ms});
        Simulation simulation(runtime(), model);
        simulation.runUntil(Time() + 440_ms);
        CHECK(simulation.snapshot().facts().stateTime == simulation.now());
    }
}

TEST_CASE("a rejected step is taken back and tried in halves") {
    const std::string mass = R"(name="m" period="0.5" x="1" c="3" longestStep="0.1")";
    CHECK_ERROR(sample(fmu("Mass", mass), "m:x", 1_s, 1_s), "try a shorter period, or fmi.retry=\"true\"");
    CHECK_NEAR(sample(fmu("Mass", mass + R"( fmi.retry="true")"), "m:x", 1_s, 1_s).back(), std::cos(2), 1e-12);
    const std::string stubborn = R"(name="m" period="0.5" fmi.retry="true" longestStep="7e-6")";  // below 0.5 / 2^16
    CHECK_ERROR(sample(fmu("Mass", stubborn), "m:x", 1_s, 1_s), "the FMU rejects the step");
    CHECK_CONTAINS(findingsIn(modelOf(fmu("Probe", R"(fmi.retry="true")"))), "needs an FMU that can restore its state");
}

TEST_CASE_FIXTURE(Scratch, "an isolated FMU that crashes or hangs ends the run and keeps its results") {
    const auto run = [&](const std::string& attributes, const std::string& words) {
        model("m.xml", fmu("Probe", R"(name="p" period="0.25" endsAt="0.75" fmi.isolate="true" )" + attributes));
        const Outcome outcome = shell(*this,
                                      "rm -f out.csv; ulimit -c 0; mkdir -p t; ASAN_OPTIONS=handle_segv=0 "
                                      "TMPDIR=$PWD/t vtb run m.xml --record p:count --out out.csv");
        CHECK(outcome.status == 3);
        CHECK_CONTAINS(outcome.err, words);
        CHECK_CONTAINS(read("out.csv"), "time,p:count\n0,0\n0.25,1\n0.5,2\n");
        CHECK(list("t").empty());
    };
    run(R"(ending="4")", "p at 0.75 s: in fmi2DoStep, the FMU's process was killed by signal 11");
    run(R"(ending="5" fmi.timeout="2 s")", "p at 0.75 s: in fmi2DoStep, the FMU's process did not answer within 2 s");
    run(R"(ending="3")", "p at 0.75 s: fmi2DoStep returned fmi2Error: the model fails");
}

TEST_CASE_FIXTURE(Scratch, "an FMU that ships only sources is compiled once") {
    const auto pack = [&](const std::string& body) {
        zip("s.fmu",
            {{"modelDescription.xml", R"(<fmiModelDescription fmiVersion="2.0"><CoSimulation modelIdentifier="s">
                <SourceFiles><File name="all.c"/></SourceFiles></CoSimulation><ModelVariables>
                <ScalarVariable name="y" valueReference="0" causality="output"><Real/></ScalarVariable></ModelVariables></fmiModelDescription>)"},
             {"binaries/win64/s.dll", "MZ"},
             {"sources/all.c", R"(#define FMI2_FUNCTION_PREFIX s_
                #include "fmi2Functions.h"
                static double y;
                void* fmi2Instantiate(fmi2String a, fmi2Type b, fmi2String c, fmi2String d, const fmi2CallbackFunctions* e, int f, int g) { return &y; }
                void fmi2FreeInstance(void* c) {}
                fmi2Status fmi2Terminate(void* c) { return fmi2OK; }
                fmi2Status fmi2SetupExperiment(void* c, int a, double b, double d, int e, double f) { return fmi2OK; }
                fmi2Status fmi2EnterInitializationMode(void* c) { return fmi2OK; }
                fmi2Status fmi2ExitInitializationMode(void* c) { return fmi2OK; }
                fmi2Status fmi2GetReal(void* c, const unsigned* r, size_t n, double* v) { *v = y; return fmi2OK; }
                fmi2Status fmi2DoStep(void* c, double t, double h, int n) { )" +
                                   body + "; return fmi2OK; }"}});
    };
    const std::string run = " VTB_CACHE=cache $BUILD/bin/vtb run s.fmu --every 1 --out -";
    pack("y += 2");
    CHECK(shell(*this, "VTB_CACHE=cache vtb check s.fmu && test ! -e cache").status == 0);
    CHECK_CONTAINS(shell(*this, "PATH=" + run).err, "install gcc");
    CHECK(shell(*this, run).out == "time,fmu:y\n0,0\n1,1000\n");
    CHECK(shell(*this, "PATH=" + run).out == "time,fmu:y\n0,0\n1,1000\n");
    pack("y += undeclared");
    CHECK_CONTAINS(shell(*this, run).err, "undeclared");

    const std::string source = readFile(sourceFolder() + "/tests/plugins/fmi/fmus/Types/model.cpp");
    zip("s.fmu",
        {{"modelDescription.xml", descriptionOf("Types")},
         {"sources/code/model.cpp", replaced(replaced(source, "headers/", ""), "Gain, 0, 1.0", "Gain, 0, USUAL_GAIN")},
         {"sources/buildDescription.xml",
          R"(<fmiBuildDescription><BuildConfiguration modelIdentifier="Types"><SourceFileSet>
                    <SourceFile name="code/model.cpp"/><PreprocessorDefinition name="USUAL_GAIN" value="7.0"/>
                    </SourceFileSet></BuildConfiguration></fmiBuildDescription>)"}});
    CHECK_CONTAINS(shell(*this, run + " --record fmu:vectorOut").out, "1,7 7");
}

TEST_CASE_FIXTURE(Fmus, "what is not supported is refused by name") {
    const auto findings = [&](const char* name, const std::string& description, const char* attributes = "") {
        return findingsIn(modelOf(fmu(redescribed(name, description), attributes)));
    };
    CHECK_CONTAINS(findings("Types", replaced(descriptionOf("Types"), "<CoSimulation", "<ScheduledExecution")),
                   "only Scheduled Execution");
    CHECK_CONTAINS(findings("Types", replaced(descriptionOf("Types"), "\"3.0\"", "\"4.0\"")), "is an FMU of FMI 4.0");
    CHECK_CONTAINS(findings("Types", replaced(descriptionOf("Types"), "<Int8", "<Int128")), "the type Int128");
    CHECK_CONTAINS(findings("Types", descriptionOf("Types"), R"(fmi.interface="ModelExchange")"),
                   "does not offer Model Exchange");
    CHECK_CONTAINS(findings("Ball", descriptionOf("Ball"), R"(fmi.events="false")"),
                   "the clock 'bounced' needs event mode");
    CHECK_CONTAINS(findings("Lag1", R"(<fmiModelDescription fmiVersion="1.0" modelIdentifier="Lag1"/>)"),
                   "only Model Exchange of FMI 1.0");
    CHECK_CONTAINS(findingsIn(modelOf(fmu(write("cut.fmu", readFile(fmuFile("Ball")).substr(0, 900)), ""))),
                   "cut.fmu: cannot be opened as a ZIP archive");
}
