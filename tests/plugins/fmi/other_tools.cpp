#include "fmus.hpp"

#include <vtb/files.hpp>
#include <vtb/text.hpp>

#include <nlohmann/json.hpp>

#include <cmath>

using namespace vtb;
using namespace vtb::test;

TEST_CASE_FIXTURE(
    Scratch, "a loop around an FMU from OpenModelica matches the analytic solution and its faulty restore is found") {
    const std::string tool = toolFolder("omcompiler");
    if (tool.empty()) {
        skip("OpenModelica (omcompiler from conda-forge)");
        return;
    }
    write("Lag.mo", R"(model Lag
          parameter Real tau(unit="s") = 1;
          input Real u;
          output Real y(start=0, fixed=true);
        equation
          tau * der(y) = u - y;
        end Lag;)");
    write(
        "export.mos",
        R"(setCommandLineOptions("-d=fmuExperimental"); loadFile("Lag.mo"); buildModelFMU(Lag, version="2.0", fmuType="me_cs", platforms={"static"}); getErrorString();)");
    const Outcome exported = shell(*this, "micromamba run -p '" + tool + "' omc -n=1 export.mos && test -f Lag.fmu");
    REQUIRE_MESSAGE(exported.status == 0, exported.out, exported.err);

    // u = 4 (1 - y) and 2 dy/dt = u - y, so y = 0.8 (1 - exp(-2.5 t)).
    const Document loop = modelOf(R"(<fmi.Fmu name="plant" file="Lag.fmu" tau="2000 ms"/>
        <signal.Gain name="minus" k="-1"/><signal.Sum name="error" a="1"/><signal.Gain name="gain" k="4"/>
        <Connector from="plant:y" to="minus:in"/><Connector from="minus:out" to="error:b"/>
        <Connector from="error:out" to="gain:in"/><Connector from="gain:out" to="plant:u"/>)",
                                  path("loop.xml"));
    for (const double h : {1e-2, 1e-3, 1e-4}) {
        Simulation simulation(runtime(), loop, {{"plant:period", formatNumber(h), ""}});
        const Array y = sample(simulation, "plant:y", 100_ms, 2_s);
        // Forward Euler, which the FMU uses, errs by at most 0.8 * 2.5 h / (2 e), or 0.37 h, to first order.
        for (std::size_t i = 0; i < y.size(); ++i)
            CHECK(std::abs(y[i] - (0.8 * (1 - std::exp(-0.25 * static_cast<double>(i))))) < 0.4 * h);
    }

    // As Model Exchange only the held input errs, so u(k) = 4 (1 - y(k)) gives an exact recurrence.
    Simulation exchanged(runtime(), loop, {{"plant:period", "0.1", ""}, {"plant:fmi.interface", "ModelExchange", ""}});
    double exact = 0;
    for (const double y : sample(exchanged, "plant:y", 100_ms, 2_s)) {
        CHECK_NEAR(y, exact, 1e-4);
        exact += ((4 * (1 - exact)) - exact) * (1 - std::exp(-0.05));
    }

    // Its restore corrupts real parameters, and reports success.
    loop.save(path("loop.xml"));
    const Outcome verified = shell(*this, "vtb run loop.xml --set plant:period=0.01 --verify");
    CHECK(verified.status == 1);
    CHECK_CONTAINS(verified.err, "plant differs at 0.04 s: ");
    CHECK(shell(*this, "vtb run loop.xml --set plant:period=0.01 --set plant:fmi.restore=false --verify").status == 0);
}

TEST_CASE_FIXTURE(Scratch, "the declarations agree with the standard's headers") {
    const std::string tool = toolFolder("fmilib");
    if (tool.empty()) {
        skip("the FMI headers (fmilib from conda-forge)");
        return;
    }
    write("compare.cpp", R"(#include <fmi2FunctionTypes.h>
        #include <fmi2.hpp>
        #include <type_traits>
        using namespace vtb::fmi2;
        // Our types, with each replaced by the standard's.
        template <class T> struct Theirs { using Type = T; };
        template <> struct Theirs<Status> { using Type = fmi2Status; };
        template <> struct Theirs<Interface> { using Type = fmi2Type; };
        template <> struct Theirs<StatusKind> { using Type = fmi2StatusKind; };
        template <> struct Theirs<const Callbacks*> { using Type = const fmi2CallbackFunctions*; };
        template <class R, class... A> struct Theirs<R(A...)> { using Type = typename Theirs<R>::Type(typename Theirs<A>::Type...); };
        #define SAME(ours, theirs) static_assert(std::is_same_v<Theirs<ours>::Type, fmi2##theirs##TYPE>);
        SAME(Instantiate, Instantiate) SAME(FreeInstance, FreeInstance) SAME(SetupExperiment, SetupExperiment)
        SAME(ChangeMode, EnterInitializationMode) SAME(ChangeMode, ExitInitializationMode) SAME(ChangeMode, Terminate)
        SAME(Get<double>, GetReal) SAME(Get<int>, GetInteger) SAME(Get<Boolean>, GetBoolean) SAME(Get<const char*>, GetString)
        SAME(Set<double>, SetReal) SAME(Set<int>, SetInteger) SAME(Set<Boolean>, SetBoolean) SAME(Set<const char*>, SetString)
        SAME(HandleState, GetFMUstate) SAME(HandleState, FreeFMUstate) SAME(SetState, SetFMUstate)
        SAME(SerializedStateSize, SerializedFMUstateSize) SAME(SerializeState, SerializeFMUstate)
        SAME(DeserializeState, DeSerializeFMUstate)
        SAME(DoStep, DoStep) SAME(GetBooleanStatus, GetBooleanStatus)
        #define EQUAL(ours, theirs) static_assert(int(ours) == theirs && sizeof(ours) == sizeof(theirs));
        EQUAL(Status::Ok, fmi2OK) EQUAL(Status::Warning, fmi2Warning) EQUAL(Status::Discard, fmi2Discard)
        EQUAL(Status::Error, fmi2Error) EQUAL(Status::Fatal, fmi2Fatal) EQUAL(Status::Pending, fmi2Pending)
        EQUAL(Interface::CoSimulation, fmi2CoSimulation) EQUAL(StatusKind::Terminated, fmi2Terminated)
        #define AT(ours, theirs) static_assert(offsetof(Callbacks, ours) == offsetof(fmi2CallbackFunctions, theirs));
        AT(logger, logger) AT(allocateMemory, allocateMemory) AT(freeMemory, freeMemory) AT(stepFinished, stepFinished)
        AT(environment, componentEnvironment))");
    const Outcome compiled =
        shell(*this, "c++ -std=c++20 -fsyntax-only -I'" + tool + "/include/FMI2' -I$SOURCE/plugins/fmi compare.cpp");
    CHECK_MESSAGE(compiled.status == 0, compiled.err);

    write("first.cpp", R"(#include <fmiPlatformTypes.h>
        #define MODEL_IDENTIFIER m
        #include <fmiFunctions.h>
        #include <fmi1.hpp>
        #include <cstddef>
        #include <type_traits>
        using namespace vtb::fmi1;
        template <class T> struct Theirs { using Type = T; };
        template <> struct Theirs<Status> { using Type = fmiStatus; };
        template <> struct Theirs<Callbacks> { using Type = fmiCallbackFunctions; };
        template <class R, class... A> struct Theirs<R(A...)> { using Type = typename Theirs<R>::Type(typename Theirs<A>::Type...); };
        #define SAME(ours, theirs) static_assert(std::is_same_v<Theirs<ours>::Type, decltype(theirs)>);
        SAME(Instantiate, fmiInstantiateSlave) SAME(Initialize, fmiInitializeSlave) SAME(DoStep, fmiDoStep)
        SAME(vtb::fmi2::Get<Boolean>, fmiGetBoolean) SAME(vtb::fmi2::Set<double>, fmiSetReal)
        #define AT(name) static_assert(offsetof(Callbacks, name) == offsetof(fmiCallbackFunctions, name));
        AT(logger) AT(allocateMemory) AT(freeMemory) AT(stepFinished))");
    // Declaring each function again is an error unless it agrees; the layouts and constants are printed and compared.
    write("again.cpp",
          "#include <fmi2Functions.h>\n#include <fmi3Functions.h>\n#include <headers/fmi2Functions.h>\n#include "
          "<headers/fmi3Functions.h>\n");
    write("layout.cpp", R"(#include <fmi2Functions.h>
        #include <fmi3Functions.h>
        #include <cstdio>
        #include <typeinfo>
        int main() {
            std::printf("%zu %zu %zu %d %d %d %d %s", sizeof(fmi2CallbackFunctions), offsetof(fmi2EventInfo, nextEventTimeDefined),
                offsetof(fmi2EventInfo, nextEventTime), fmi2Pending, fmi3Fatal, fmi3Dependent, fmi3IntervalChanged,
                typeid(void(fmi3GetBinaryTYPE*, fmi3DoStepTYPE*, fmi3SetClockTYPE*, fmi3SetStringTYPE*, fmi3Float32, fmi3Int8, fmi3UInt16, fmi3Int32,
                            fmi3UInt64, fmi2SetBooleanTYPE*, fmi2SetIntegerTYPE*, fmi2SerializeFMUstateTYPE*)).name());
        })");
    const Outcome others = shell(*this, "set -e; T='" + tool + R"(/include'; O=$SOURCE/plugins/fmi
        c++ -std=c++20 -fsyntax-only -I"$T/FMI1" -I$O first.cpp
        c++ -fsyntax-only -I"$T/FMI2" -I"$T/FMI3" -I$O again.cpp
        c++ -I"$T/FMI2" -I"$T/FMI3" layout.cpp -o theirs; c++ -I$O/headers layout.cpp -o ours; diff <(./theirs) <(./ours))");
    CHECK_MESSAGE(others.status == 0, others.out, others.err);
}

TEST_CASE_FIXTURE(Scratch, "FMPy validates the project's FMUs of FMI 1 and 3 and agrees with their runs") {
    const std::string tool = toolFolder("fmpy-base");
    if (tool.empty()) {
        skip("FMPy (fmpy-base from conda-forge)");
        return;
    }
    write("run.py", R"(import sys, fmpy, fmpy.validation
path = lambda name: sys.argv[1].replace("NAME", name)
for name in "Lag1", "Types", "Ball", "Ticker", "Mass":
    problems = fmpy.validation.validate_fmu(path(name))
    assert not problems, (name, problems)
print(fmpy.simulate_fmu(path("Lag1"), stop_time=1, output_interval=0.125, start_values={"u": 4})["y"][-1])
print(fmpy.simulate_fmu(path("Ball"), fmi_type="CoSimulation", use_event_mode=True, early_return_allowed=True, output=["h"])["h"][-1])
)");
    const Outcome outcome = shell(*this, "'" + tool + "/bin/python' run.py '" + fmuFile("NAME") + "'");
    REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
    const std::vector<std::string_view> theirs = split(outcome.out);
    CHECK_NEAR(sample(fmu("Lag1", R"(name="f" u="4")"), "f:y", 1_s, 1_s).back(), *parseNumber(theirs.at(0)), 1e-12);
    CHECK_NEAR(sample(fmu("Ball", R"(name="f")"), "f:h", 1_s, 1_s).back(), *parseNumber(theirs.at(1)), 1e-12);
}

TEST_CASE_FIXTURE(Scratch, "an FMU from PythonFMU runs here and in a child process") {
    const std::string tool = toolFolder("pythonfmu");
    if (tool.empty()) {
        skip("PythonFMU (pythonfmu from conda-forge)");
        return;
    }
    write("total.py", R"(from pythonfmu import Fmi2Causality, Fmi2Slave, Real
class Total(Fmi2Slave):
    def __init__(self, **arguments):
        super().__init__(**arguments)
        self.u = 0.0
        self.y = 0.0
        self.register_variable(Real("u", causality=Fmi2Causality.input))
        self.register_variable(Real("y", causality=Fmi2Causality.output))
    def do_step(self, time, step):
        self.y += self.u * step
        return True
)");
    REQUIRE(shell(*this, "'" + tool + "/bin/python' -m pythonfmu build -f total.py --handle-state --serialize-state")
                .status == 0);
    model("m.xml", R"(<fmi.Fmu name="f" file="Total.fmu" period="0.25" u="3"/>)");
    const std::string run =
        "export PYTHONHOME='" + tool + "' ASAN_OPTIONS=detect_leaks=0; vtb run m.xml --every 0.5 --out -";
    CHECK_CONTAINS(shell(*this, run).err, "name the library that has it in 'fmi.preload'");
    for (const std::string isolate : {"false", "true"}) {
        const Outcome outcome = shell(
            *this,
            run + " --set f:fmi.preload=$(ls \"$PYTHONHOME\"/lib/libpython3.*.so) --set f:fmi.isolate=" + isolate);
        CHECK_MESSAGE(outcome.status == 0, outcome.err);
        CHECK(outcome.out == "time,f:y\n0,0\n0.5,1.5\n1,3\n");
    }
}

TEST_CASE_FIXTURE(Scratch, "model descriptions from many tools are read as FMPy reads them") {
    const std::string data = conformanceData();
    if (data.empty()) {
        skip("the conformance data (VTB_CONFORMANCE_DATA)");
        return;
    }
    const std::string table = readFile(data + "/fmi/expected.tsv");
    const std::vector<std::string_view> lines = split(table, "\r\n");
    REQUIRE(lines.size() > 1);
    for (const std::string_view line : std::span(lines).subspan(1)) {
        const std::string file(split(line, "\t").front());
        const auto json = nlohmann::json::parse(shell(*this, "vtb inspect --json '" + data + "/fmi/" + file + "'").out);
        const auto count = [&](const char* causality) {
            return std::to_string(std::count_if(json["variables"].begin(), json["variables"].end(),
                                                [&](const auto& each) { return each["causality"] == causality; }));
        };
        CHECK(join({file, json["fmiVersion"], json["modelName"], std::to_string(json["variables"].size()),
                    count("input"), count("output")},
                   "\t") == line);
    }
}
