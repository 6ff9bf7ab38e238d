// Other tools' files, and the smaller formats of plugins.
#include "../../plugins/catalog/component_type.hpp"
#include "../../plugins/fmi/ssp_files.hpp"
#include "../../plugins/sweep/values.hpp"
#include "target.hpp"

#include <vtb/files.hpp>
#include <vtb/model.hpp>
#include <vtb/scene/playback.hpp>

#include <filesystem>

namespace vtb::fuzz {
namespace {

void takeInp(std::string_view input) {
    buildWithoutRunning(openModel(runtimeWith({"scene", "hydraulics"}), scratchFile("fuzzed.inp", input)));
}

Texts inpSamples() {
    return {R"([TITLE]
Sample
[JUNCTIONS]
A 10 5 day ;note
B 12 0
C 8 2
[RESERVOIRS]
R 20
[TANKS]
T 40 2 0 5 10 0 shape
[PIPES]
P1 A T 100 200 120 0 Open
P2 A B 50 150 120 0.5 CV
[PUMPS]
U R A HEAD lift SPEED 1
[VALVES]
V B C 100 PRV 15 0
[DEMANDS]
B 1 day
[EMITTERS]
C 0.1
[STATUS]
U Open
[PATTERNS]
day 1 1.2 0.8
[CURVES]
lift 20 30
shape 0 0
shape 5 400
[CONTROLS]
LINK U CLOSED IF NODE T ABOVE 4
LINK U OPEN AT TIME 2:30
LINK V 10 AT CLOCKTIME 6 PM
[RULES]
RULE 1
IF TANK T LEVEL < 1
AND SYSTEM CLOCKTIME >= 8 AM
THEN PUMP U STATUS IS OPEN
ELSE VALVE V SETTING IS 12
PRIORITY 2
[TIMES]
Duration 24:00
Hydraulic Timestep 30 MIN
Pattern Timestep 2
Start ClockTime 12 am
[OPTIONS]
Units LPS
Headloss H-W
Trials 40
Demand Model PDA
Required Pressure 10
[ENERGY]
Global Efficiency 75
[COORDINATES]
A 1 2
[VERTICES]
P1 3 4
[END]
)"};
}

/// Form feeds part the package's files. The model is not built, since that would open the FMU's binary or sources.
void takeSsp(std::string_view input) {
    std::vector<ArchiveEntry> entries;
    for (const char* name : {"SystemStructure.ssd", "a.ssv", "a.ssm"})
        entries.push_back({name, std::string(takePiece(input, '\f'))});
    const std::string file = scratchFile("fuzzed.ssp", "");
    writeArchive(file, {{"modelDescription.xml", std::string(input)}});
    entries.push_back({"a.fmu", readFile(file)});
    writeArchive(file, entries);
    const std::string model = fmi::importSsp({runtimeWith({}), file, "fuzzed.ssp"});
    require(accepts([&] { Document::parse(model, "imported.xml"); }), "an import is well-formed");
}

Texts sspSamples() {
    return {R"(<SystemStructureDescription name="s" version="1.0"><System name="top">
<Connectors><Connector name="y" kind="output"><Real unit="span"/></Connector></Connectors>
<Elements><Component name="a" source="a.fmu"><ParameterBindings><ParameterBinding source="a.ssv">
<ParameterMapping source="a.ssm"/></ParameterBinding></ParameterBindings></Component>
<System name="sub"><Connectors><Connector name="u" kind="input"/></Connectors>
<Elements><Component name="b" source="a.fmu"/></Elements>
<Connections><Connection startConnector="u" endElement="b" endConnector="in"/></Connections></System></Elements>
<Connections><Connection startElement="a" startConnector="out" endElement="sub" endConnector="u">
<LinearTransformation factor="3" offset="2"/></Connection>
<Connection startElement="a" startConnector="out" endConnector="y"/></Connections></System>
<Units><Unit name="span"><BaseUnit m="1" factor="0.25"/></Unit></Units>
<DefaultExperiment startTime="1" stopTime="3"/></SystemStructureDescription>)"
            "\f"
            R"(<ParameterSet version="1.0" name="p"><Parameters>
<Parameter name="g"><Real value="2" unit="m"/></Parameter></Parameters></ParameterSet>)"
            "\f"
            R"(<ParameterMapping version="1.0"><MappingEntry source="g" target="k"/></ParameterMapping>)"
            "\f"
            R"(<fmiModelDescription fmiVersion="2.0" modelName="a" guid="1"><CoSimulation modelIdentifier="a"/>
<UnitDefinitions><Unit name="m"><BaseUnit m="1"/></Unit></UnitDefinitions><DefaultExperiment stepSize="0.1"/>
<ModelVariables><ScalarVariable name="in" valueReference="0" causality="input"><Real start="0"/></ScalarVariable>
<ScalarVariable name="out" valueReference="1" causality="output"><Real unit="m"/></ScalarVariable>
<ScalarVariable name="k" valueReference="2" causality="parameter" variability="fixed"><Real start="1"/></ScalarVariable>
</ModelVariables><ModelStructure><Outputs><Unknown index="2" dependencies="1"/></Outputs></ModelStructure>
</fmiModelDescription>)"};
}

void takeStage(std::string_view input) {
    scene::Stage stage = scene::decodeStage(input);
    scene::encode(stage);
    scene::Playback playback;
    playback.add(stage);
    stage.time = stage.time + Duration{1'000'000'000};
    playback.add(stage);
    playback.showAt(seconds(stage.time) - 0.5);
}

Texts stageSamples() {
    const scene::Crowd crowd{.clips = {"walk"},
                             .ids = {1, 2},
                             .positions = {0, 0, 0, 1, 1, 0},
                             .sizes = {1},
                             .states = {0, 0},
                             .partners = {1, -1}};
    return {
        scene::encode({.items = {{}}, .crowds = {crowd}, .controls = {{}}, .signs = {{.text = "a"}}, .scales = {{}}})};
}

void takeSheet(std::string_view input) {
    static const catalog::ComponentType pump = catalog::readType("Pump", sourceFile("models/catalog"));
    catalog::ComponentType type = pump;
    catalog::applySheet(type, scratchFile("fuzzed.sheet", input));
}

Texts sheetSamples() {
    return {readFile(sourceFile("models/catalog/Pump/lab-15.sheet"))};
}

void takeType(std::string_view input) {
    const std::filesystem::path folder = std::filesystem::path(scratchFile("typed.xml", "")).parent_path();
    std::filesystem::create_directories(folder / "catalog/Part");
    scratchFile("catalog/Part/type.xml", input);
    buildWithoutRunning(Document::parse(R"(<Model format="1"><hydraulics.Network/>
        <catalog.Component name="p" type="Part" catalog="catalog"/></Model>)",
                                        folder / "typed.xml"));
}

Texts typeSamples() {
    return {readFile(sourceFile("models/catalog/Pump/type.xml")),
            readFile(sourceFile("tests/compatibility/1.0/catalog/Fan/type.xml"))};
}

void takePlant(std::string_view input) {
    buildWithoutRunning(
        openModel(runtimeWith({"signal", "scene", "hydraulics", "catalog"}), scratchFile("fuzzed.json", input)));
}

Texts plantSamples() {
    return {R"({"format": 1, "stop": "60 s", "components": [
{"uuid": "3f2b8c1e-7a54-4d09-b6e3-91c0a5d7e001", "name": "t", "type": "Tank", "position": [0, 0, 1],
 "attributes": {"capacity": "20 L"},
 "connections": [{"from": "outlet", "to": "3f2b8c1e-7a54-4d09-b6e3-91c0a5d7e002", "port": "inlet"}]},
{"uuid": "3f2b8c1e-7a54-4d09-b6e3-91c0a5d7e002", "type": "Pump", "sheet": "lab-15", "rotation": [0, 0, 90]}]})"};
}

void takeVary(std::string_view input) {
    for (const bool whole : {false, true}) {
        const sweep::Values values = sweep::parseValues(input, whole);
        for (const double share : {1e-9, 0.5, 1 - 1e-9}) {
            if (values.count == 0) values.quantile(share);
        }
        if (values.count == 0) continue;
        values.at(0);
        values.at(values.count - 1);
    }
}

Texts varySamples() {
    return {"20,30,40 s",          "40..50",     "uniform(-12,12) deg/s", "normal(1,0.1,0,2)", "linspace(0,1,5)",
            "geomspace(1,1000,4)", "0..1..0.25", "loguniform(1,9)",       "triangular(0,1,3)", "choice(a,b)",
            R"("a,b",c)"};
}

}  // namespace

void addImportTargets(Targets& targets) {
    targets["inp"] = {takeInp, inpSamples};
    targets["ssp"] = {takeSsp, sspSamples};
    targets["stage"] = {takeStage, stageSamples};
    targets["sheet"] = {takeSheet, sheetSamples};
    targets["type"] = {takeType, typeSamples};
    targets["plant"] = {takePlant, plantSamples};
    targets["vary"] = {takeVary, varySamples};
}

}  // namespace vtb::fuzz
