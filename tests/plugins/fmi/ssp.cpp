#include "fmus.hpp"

#include <vtb/files.hpp>

#include <nlohmann/json.hpp>

#include <filesystem>

using namespace vtb;
using namespace vtb::test;

namespace {

/// The probe gives out = gain * in + 1, and takes its input in half metres.
struct Packages : Scratch {
    std::string pack(const std::string& system, const std::string& version = "1.0",
                     std::vector<std::pair<std::string, std::string>> entries = {}) const {
        entries.emplace_back(
            "SystemStructure.ssd",
            R"(<ssd:SystemStructureDescription name="s" version=")" + version + R"("><ssd:System name="top">)" +
                system +
                R"(</ssd:System><ssd:Units><ssc:Unit name="span"><ssc:BaseUnit m="1" factor="0.25"/></ssc:Unit></ssd:Units>
            <ssd:DefaultExperiment startTime="1" stopTime="3"/></ssd:SystemStructureDescription>)");
        entries.emplace_back("resources/a probe.fmu", readFile(fmuFile("Probe")));
        entries.emplace_back("resources/Types.fmu", readFile(fmuFile("Types")));
        return zip("s.ssp", entries);
    }

    static std::unique_ptr<Simulation> run(const std::string& file) {
        auto simulation = std::make_unique<Simulation>(runtime(), openModel(runtime(), file));
        simulation->run();
        return simulation;
    }

    static std::string probeNamed(const std::string& name, const std::string& body = "") {
        return R"(<ssd:Component name=")" + name + R"(" source="resources/a%20probe.fmu">)" + body + "</ssd:Component>";
    }

    static std::string inlineValues(const std::string& parameters) {
        return "<ParameterBindings><ParameterBinding><ParameterValues><ParameterSet><Parameters>" + parameters +
               "</Parameters></ParameterSet></ParameterValues></ParameterBinding></ParameterBindings>";
    }
};

}  // namespace

TEST_CASE_FIXTURE(Packages, "nested systems connect through units and linear transformations") {
    const std::string file = pack(
        R"(<Connectors><Connector name="result" kind="output"/></Connectors><Elements>)" +
        probeNamed("a",
                   R"(<Connectors><Connector name="out" kind="output"><Real unit="m"/></Connector></Connectors>)") +
        probeNamed("raw") +
        R"(<System name="sub"><Connectors><Connector name="u" kind="input"><Real unit="span"/></Connector><Connector name="y" kind="output"/></Connectors>
           <Elements>)" +
        probeNamed("b") + R"(</Elements><Connections>
             <Connection startConnector="u" endElement="b" endConnector="body.r[1]"/>
             <Connection startConnector="y" endElement="b" endConnector="out"/></Connections></System></Elements>
        <Connections>
          <Connection startElement="a" startConnector="out" endElement="sub" endConnector="u"><LinearTransformation factor="3" offset="2"/></Connection>
          <Connection startElement="a" startConnector="out" endElement="raw" endConnector="body.r[1]" suppressUnitConversion="true"/>
          <Connection startElement="sub" startConnector="y" endConnector="result"/>
          <Connection startElement="a" startConnector="notFlag" endElement="raw" endConnector="flag">
            <BooleanMappingTransformation><MapEntry source="true" target="false"/></BooleanMappingTransformation></Connection>
        </Connections>)");
    const auto simulation = run(file);
    // 1 m is 4 spans, which become 3 * 4 + 2 = 14 spans, or 7 half metres.
    CHECK(realAt(*simulation, "sub/b:body.r[1]") == 7);
    CHECK(realAt(*simulation, ":result") == 15);
    CHECK(realAt(*simulation, "raw:body.r[1]") == 1);
    CHECK(valueAt(*simulation, "raw:flag") == Value(false));
    CHECK_NEAR(realAt(*simulation, "a:elapsed"), 3, 1e-12);
    CHECK(shell(*this, "vtb convert s.ssp sub/m.xml && cmp <(vtb run sub/m.xml --out -) <(vtb run s.ssp --out -)")
              .status == 0);
}

TEST_CASE_FIXTURE(Packages,
                  "parameter sets apply inline or from files, with prefixes and mappings, the outermost last") {
    const std::string inner = inlineValues(
        R"(<Parameter name="gain"><Real value="1"/></Parameter><Parameter name="mode"><Enumeration value="fast"/></Parameter>
        <Parameter name="name"><String value="a &quot;b&quot;"/></Parameter><Parameter name="unknown"><Real value="1"/></Parameter>)");
    const auto simulation = run(pack(
        R"(<Connectors><Connector name="k" kind="parameter"><Real/></Connector></Connectors><ParameterBindings>
          <ParameterBinding source="resources/v.ssv" prefix="a."/>
          <ParameterBinding source="resources/v.ssv"><ParameterMapping source="resources/m.ssm"/></ParameterBinding>
        </ParameterBindings><Elements>)" +
            probeNamed("a", inner) + probeNamed("b", inner) + probeNamed("c") +
            R"(<Component name="sub" type="application/x-ssp-definition" source="resources/sub.ssd"/></Elements>
        <Connections><Connection startConnector="k" endElement="c" endConnector="gain"/></Connections>)",
        "1.0",
        {{"resources/v.ssv",
          R"(<ssv:ParameterSet><ssv:Parameters><ssv:Parameter name="gain"><ssv:Real value="3"/></ssv:Parameter>
            <ssv:Parameter name="length"><ssv:Real value="200" unit="cm"/></ssv:Parameter></ssv:Parameters></ssv:ParameterSet>)"},
         {"resources/m.ssm",
          R"(<ParameterMapping><MappingEntry source="length" target="b.body.r[1]"/><MappingEntry source="gain" target="k"/>
            <MappingEntry source="gain" target="sub.d.gain"><LinearTransformation factor="-1" offset="0.5"/></MappingEntry></ParameterMapping>)"},
         {"resources/sub.ssd",
          R"(<SystemStructureDescription><System name="x"><Elements><Component name="d" source="a%20probe.fmu"/></Elements></System></SystemStructureDescription>)"}}));
    CHECK(realAt(*simulation, "a:gain") == 3);
    CHECK(realAt(*simulation, "b:out") == 5);
    CHECK(realAt(*simulation, "b:mode") == 10);
    CHECK(valueAt(*simulation, "b:echo") == Value("a \"b\"!"));
    CHECK(realAt(*simulation, "c:gain") == 3);
    CHECK(realAt(*simulation, "sub/d:gain") == -2.5);
}

TEST_CASE_FIXTURE(Packages, "SSP 2 passes arrays and the types of FMI 3") {
    const auto simulation = run(pack(
        R"(<Elements><Component name="a" source="resources/Types.fmu" implementation="CoSimulation">)" +
            inlineValues(
                R"(<Parameter name="vectorIn"><Float64 value="1 2"/><Dimension size="2"/></Parameter><Parameter name="uint8In"><UInt8 value="200"/></Parameter>
                        <Parameter name="stringsIn"><String><Value value="x"/><Value value="y"/></String></Parameter>)") +
            R"(</Component><Component name="b" source="resources/Types.fmu"/></Elements><Connections>
        <Connection startElement="a" startConnector="vectorOut" endElement="b" endConnector="vectorIn"><LinearTransformation factor="10"/></Connection>
        <Connection startElement="a" startConnector="uint8Out" endElement="b" endConnector="int64In"/>
        <Connection startElement="a" startConnector="modeOut" endElement="b" endConnector="modeIn">
          <EnumerationMappingTransformation><MapEntry source="slow" target="fast"/></EnumerationMappingTransformation></Connection></Connections>)",
        "2.0"));
    CHECK(valueAt(*simulation, "b:vectorOut").as<Array>() == Array{10, 20});
    CHECK(realAt(*simulation, "b:int64Out") == 200);
    CHECK(realAt(*simulation, "b:modeOut") == 10);
    CHECK(valueAt(*simulation, "a:stringsOut").as<Texts>() == Texts{"x", "y"});
}

TEST_CASE_FIXTURE(Packages, "a package that cannot run says why") {
    const std::string two =
        "<Elements>" +
        probeNamed("a", R"(<Connectors><Connector name="out"><Real unit="kg"/></Connector></Connectors>)") +
        probeNamed("b") + "</Elements>";
    const auto connected = [&](const std::string& from, const std::string& to) {
        return pack(two + R"(<Connections><Connection startElement="a" startConnector=")" + from +
                    R"(" endElement="b" endConnector=")" + to + R"("/></Connections>)");
    };
    CHECK_ERROR(run(connected("otu", "flag")),
                "s.ssp/SystemStructure.ssd:1: 'a' has no variable 'otu'; did you mean 'out'?");
    CHECK_ERROR(run(connected("out", "body.r[1]")), "kg does not convert to step");
    CHECK_ERROR(run(connected("out", "out")), "one must give a value and the other take it");
    CHECK_ERROR(run(pack(R"(<Elements><Component name="a" source="gone.fmu"/></Elements>)")),
                "there is no file 'gone.fmu'");
    CHECK_ERROR(
        run(pack(R"(<Elements><Component name="a" source="bad.fmu"/></Elements>)", "1.0", {{"bad.fmu", "text"}})),
        "s.ssp/bad.fmu: cannot be opened");
    CHECK_ERROR(run(pack(R"(<Elements><SignalDictionaryReference name="d"/></Elements>)")),
                "'d' is a SignalDictionaryReference, which is not supported");
    CHECK_ERROR(
        run(pack(
            R"(<Elements><Component name="a" type="application/x-ssp-definition" source="SystemStructure.ssd"/></Elements>)")),
        "does a file name itself?");
    std::string many;
    for (int i = 0; i < 100'000; ++i) many += "<System/>";
    CHECK_ERROR(run(pack("<Elements>" + many + "</Elements>")), "more than 100000 systems and components");
    CHECK_ERROR(run(zip("empty.ssp", {{"readme", ""}})), "has no SystemStructure.ssd");
}

TEST_CASE_FIXTURE(Packages, "SSP files from other tools are read") {
    if (conformanceData().empty()) {
        skip("the conformance data (VTB_CONFORMANCE_DATA)");
        return;
    }
    const std::string data = conformanceData() + "/fmi/";
    int files = 0;
    for (const auto& entry : std::filesystem::directory_iterator(data)) {
        if (!extensionOf(entry.path()).starts_with(".ss")) continue;
        ++files;
        const auto json = nlohmann::json::parse(shell(*this, "vtb inspect --json '" + entry.path().string() + "'").out);
        for (const auto& [list, tag] : {std::pair("components", "Component"),
                                        {"connections", "Connection"},
                                        {"parameters", "Parameter"},
                                        {"mappings", "MappingEntry"}}) {
            if (!json.contains(list)) continue;
            const std::string count =
                "grep -cE '<((ssd|ssv|ssm):)?" + std::string(tag) + " ' '" + entry.path().string() + "'";
            CHECK_MESSAGE(std::to_string(json[list].size()) + "\n" == shell(*this, count).out, entry.path().string(),
                          " ", std::string(list));
        }
    }
    CHECK(files >= 7);

    // libcosim's example, with a stand-in for its FMU, which is not among the files.
    std::filesystem::create_directory(path("fmi1"));
    const std::string identity =
        replaced(replaced(descriptionOf("Probe"), "body.r[1]", "realIn"), R"(name="out")", R"(name="realOut")");
    zip("fmi1/identity.fmu",
        {{"modelDescription.xml", identity},
         {"binaries/linux64/Probe.so", Archive(fmuFile("Probe")).read("binaries/linux64/Probe.so")}});
    write("a/b/initial_values.ssv", readFile(data + "ecos_initialValues_chassis.ssv"));
    write("a/b/initial_values2.ssv", readFile(data + "embrace_RAPID_Systems_2021-03-29_Test_1.ssv"));
    CHECK(realAt(*run(write("a/b/s.ssd", readFile(data + "libcosim_linear_transformation.ssd"))), "identity2:realIn") ==
          51.3);
}
