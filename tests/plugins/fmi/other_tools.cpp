#include <simulate.hpp>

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
