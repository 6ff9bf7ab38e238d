#include "../hydraulics/plant.hpp"

#include <vtb/catalog/catalog.hpp>
#include <vtb/files.hpp>
#include <vtb/scene/stage.hpp>

using namespace vtb;
using namespace vtb::test;

namespace {

/// A catalog of another domain.
struct Lamps : Scratch {
    Lamps() {
        write(
            "parts/Lamp/type.xml",
            R"xml(<Type><Attribute name="ratedPower" unit="W" default="60"/><Attribute name="tint" type="text" default="white"/>
            <Input name="on" default="1"/><Malfunction name="blown"/>
            <signal.Constant name="light" value="$(ratedPower * on * (1 - blown))" unit="W"/><Port name="power" of="light:out"/>
            <scene.Look name="bulb" form="sphere" at="0 0 1" colour="$(tint)"/></Type>)xml");
        write(
            "parts/Spot/type.xml",
            R"(<Type parent="Lamp"><Attribute name="ratedPower" default="100"/><scene.Look name="bulb" form="cone" at="1 0 0"/></Type>)");
        write("parts/Pair/type.xml",
              R"xml(<Type><Input name="on" default="1"/><catalog.Component name="a" type="Lamp" on="$(on)"/>
            <catalog.Component name="b" type="Spot" at="0 2 0"/></Type>)xml");
    }
    Document with(const std::string& attributes) const {
        return modelOf("<catalog.Component name='c' catalog='" + path("parts") + "' " + attributes + "/>");
    }
};

const std::string uuid = "3f2b8c1e-7a54-4d09-b6e3-91c0a5d7e00";

std::string specificationWith(const std::string& ofTank) {
    return R"({"components": [{"uuid": ")" + uuid + R"(1", "type": "Tank", "position": [0, 0, 2])" + ofTank +
           R"(}, {"uuid": ")" + uuid + R"(2", "type": "Drain", "position": [1, 1, 0]}]})";
}

}  // namespace

TEST_CASE_FIXTURE(Lamps, "an attribute comes from the element or the data sheet or the type or its parent") {
    write("parts/Lamp/bright.sheet",
          encodeText("# comment\r\nRated power: 0.2 kW  # measured\r\ntint = #ff0000\r\nMaker = nobody\r\n",
                     {"UTF-16LE", true}));
    CHECK(Plant(with("type='Lamp'"))["c:power"] == 60);
    CHECK(Plant(with("type='Spot'"))["c:power"] == 100);
    CHECK(Plant(with("type='Spot' sheet='bright'"))["c:power"] == 200);
    CHECK(Plant(with("type='Spot' sheet='bright' ratedPower='7 W'"))["c:power"] == 7);
    CHECK(scene::captureStage(Plant(with("type='Lamp' sheet='bright'")).database()).items.at(0).colour.green == 0);
    CHECK_CONTAINS(findingsIn(with("type='Lamp' sheet='bright'")),
                   "bright.sheet:4: warning: 'Lamp' has no attribute 'Maker'");
}

TEST_CASE_FIXTURE(Lamps, "parts have their own malfunctions and places and follow the inputs of the whole") {
    const Document model = with("type='Pair' at='5 0 0' rollPitchYaw='0 0 90 deg'");
    Plant pair(model);
    CHECK(pair.set("c:on", 0.5)["c/a:power"] == 30);
    CHECK(pair.set("c/b:blown", 1)["c/b:power"] == 0);
    const std::vector<scene::Item> items = scene::captureStage(pair.database()).items;
    REQUIRE(items.size() == 2);
    CHECK(items[1].form == scene::Form::Cone);
    CHECK(norm(items[1].position - Vector3{3, 1, 0}) < 1e-12);
    checkTimeTravel(model, {0_s, 500_ms});
}

TEST_CASE_FIXTURE(Lamps, "mistakes in types and data sheets are named with their lines") {
    const auto findings = [&](const std::string& type) {
        write("parts/Bad/type.xml", type);
        return findingsIn(with("type='Bad'"));
    };
    CHECK_CONTAINS(findingsIn(with("type='Lmap'")), "the catalog has no type 'Lmap'; did you mean 'Lamp'?");
    CHECK_CONTAINS(findingsIn(with("type='Lamp' sheet='dim'")), "the type 'Lamp' has no data sheet 'dim'");
    CHECK_CONTAINS(findingsIn(with("type='Lamp' blown='2'")), "at most 1");
    CHECK_CONTAINS(findingsIn(with("type='Pipe'")), "'Pipe' is a type for a catalog.Route");
    write("parts/Lamp/odd.sheet", "\nratedPower = 3 kg");
    CHECK_CONTAINS(findingsIn(with("type='Lamp' sheet='odd'")), "odd.sheet:2: ratedPower:");
    write("parts/Lamp/blank.sheet", "# nothing yet");
    CHECK_CONTAINS(findingsIn(with("type='Lamp' sheet='blank'")), "blank.sheet: warning: it gives no attribute");
    CHECK_CONTAINS(findings("<Type parent='Bad'/>"), "'Bad' is its own ancestor");
    CHECK_CONTAINS(findings("<Type><catalog.Component type='Bad'/></Type>"), "'Bad' is among its own parts");
    CHECK_CONTAINS(findings("<Type><Attribute name='size'/></Type>"), "needs 'size'");
    CHECK_CONTAINS(findings("<Type parent='Lamp'>\n<signal.Constant value='$(ratedPowr)'/></Type>"),
                   "type.xml:2: the type 'Bad' has no 'ratedPowr'; did you mean 'ratedPower'?");
    CHECK_CONTAINS(findings("<Type parent='Lamp'>\n<signal.Integrator period='$(on)'/></Type>"),
                   "type.xml:2: 'period' is fixed");
}

TEST_CASE_FIXTURE(Scratch,
                  "a specification makes the simulation and the scene with a pipe routed between the sockets") {
    Plant plant(openModel(
        runtime(),
        write("plant.json", specificationWith(R"(, "attributes": {"capacity": "20 L"}, "connections": [{"to": ")" +
                                              uuid + R"(2"}])"))));
    CHECK(plant.database().find(Uuid::parse(uuid + "1"))->name() == "Tank1");
    const double radius = std::sqrt(0.08 / std::numbers::pi);
    CHECK(2 * plant["Pipe1/first:length"] == within(1e-9, (1 - radius) + 1 + 2.03));
    CHECK(plant["Pipe1/second:minorLoss"] == within(1e-12, 2 * 0.9));
    double drawn = 0;
    for (const scene::Item& item : scene::captureStage(plant.database()).items)
        drawn += plant.database().find(item.look)->name() == "tube" ? item.size.z - item.size.x : 0;
    CHECK(drawn == within(1e-9, 2 * plant["Pipe1/first:length"]));
    CHECK(plant.until(60)["network:consumed"] == within(1e-9, 0.02));
}

TEST_CASE_FIXTURE(Scratch, "a model exports to a specification that makes the same plant") {
    const Outcome outcome =
        shell(*this, "vtb convert $SOURCE/models/water-lab.xml lab.json && vtb convert lab.json again.json");
    CHECK_CONTAINS(outcome.err, "these are left out, or lose their settings: forecast, operator/shut");
    CHECK_CONTAINS(read("lab.json"),
                   R"("settings": {"hydraulics.Network":{"friction":"darcyWeisbach","maxStep":"0.25 s"}})");
    CHECK(read("lab.json") == read("again.json"));
    CHECK_CONTAINS(read("lab.json"), R"("name":"pump","type":"Pump","sheet":"lab-15","position":[0.25,0,0.12])");

    model(
        "m.xml",
        R"(<hydraulics.Network name="network" friction="darcyWeisbach"/><catalog.Component name="a/b" type="Tank" at="0 0 1" rollPitchYaw="10 20 130 deg" leak="0.5"/>
        <catalog.Component name="d" type="Drain" bore="1 cm"/><catalog.Route name="p" type="Pipe" bore="9 mm" roughness="5e-5" from="a\/b:outlet" to="d:inlet"/>
        <catalog.Component name="m" type="Motor"/><Connector from="m:turning" to="d:blockage"/><Set path="m:speed" value="0.5"/>)");
    CHECK(shell(*this, "vtb convert m.xml m.json").err.find("left out") == std::string::npos);
    Plant first(openModel(runtime(), path("m.xml")));
    Plant second(openModel(runtime(), path("m.json")));
    for (const char* total : {"network:consumed", "network:leaked"})
        CHECK(second.until(5)[total] == within(1e-7, first.until(5)[total]));
}

TEST_CASE_FIXTURE(Scratch, "mistakes in a specification name the component") {
    const auto refusal = [&](const std::string& text) {
        return errorOf([&] { openModel(runtime(), write("p.json", text)); });
    };
    CHECK_CONTAINS(refusal("{\n\"components\": [,]}"), "p.json: parse error at line 2");
    CHECK_CONTAINS(refusal(R"({"settings": {"Network": {}}, )" + specificationWith("").substr(1)),
                   "settings for 'Network', which none of its types needs; they need hydraulics.Network");
    CHECK_CONTAINS(refusal("[]"), "it is no specification of a plant");
    CHECK_CONTAINS(refusal(R"({"components": [{"name": "t", "type": "Tank"}]})"),
                   R"(the component "t": "uuid" is missing)");
    CHECK_CONTAINS(refusal(specificationWith(R"(, "rotation": [1, 2])")), R"("rotation" must be three numbers)");
    CHECK_CONTAINS(refusal(specificationWith(R"(, "attributes": {"capacty": 1})")), "did you mean 'capacity'?");
    CHECK_CONTAINS(refusal(specificationWith(R"(, "pose": 1)")), "'pose' is none of uuid, name, type");
    CHECK_CONTAINS(refusal(specificationWith(R"(, "connections": [{"to": ")" + uuid + R"(3"}])")),
                   "which no component has as its UUID");
}

TEST_CASE("an attribute beyond its bounds is named") {
    const auto findings = [](const std::string& attributes) {
        return findingsIn(plantOf("<catalog.Component name='c' " + attributes + "/>"));
    };
    for (const auto& [attributes, name] :
         {std::pair("type='Container' capacity='-5 L'", "capacity"),
          std::pair("type='Tap' ratedFlow='-1'", "ratedFlow"), std::pair("type='GateValve' travel='0'", "travel")}) {
        CHECK_CONTAINS(findings(attributes), name);
        CHECK_CONTAINS(findings(attributes), "it must be above 0");
    }
}

TEST_CASE("an input's default can follow an attribute") {
    const auto positionOf = [](const std::string& attributes) {
        return Plant("<catalog.Component name='v' type='GateValve' travel='10' " + attributes +
                     "/>")["v/gate:position"];
    };
    CHECK(positionOf("") == 1);
    CHECK(positionOf("turns='6'") == 0.6);
    Plant driven(
        "<catalog.Component name='v' type='GateValve'/><signal.Constant name='k' value='3'/><Connector from='k:out' "
        "to='v:turns'/>");
    CHECK(driven["v/gate:position"] == 0.5);
    CHECK(driven.apply(Command::disconnect("k:out", "v:turns")).until(1)["v/gate:position"] >= 0.5);
}

TEST_CASE("an input that gets an undefined pressure is named with the remedy") {
    const auto reading = [](const std::string& output) {
        return "<catalog.Component name='p' type='Pump'/><catalog.Component name='m' type='Motor'/>"
               "<signal.Expression name='law' expression='1 - bar / 1e5'/><Connector from='p:" +
               output + "' to='law:bar'/><Connector from='law:out' to='m:speed'/>";
    };
    CHECK_ERROR(Plant(reading("pressure")).until(1), "its input 'speed' is undefined");
    CHECK_ERROR(Plant(reading("pressure")).until(1), "read the part's 'gauge' instead");
    CHECK(Plant(reading("gauge")).until(1)["m:turning"] == 1);
}

TEST_CASE_FIXTURE(Lamps, "a newer format of a type or data sheet or specification is refused by its number") {
    const std::string newer = "this file has format '2', but this vtb reads format 1; use a newer vtb";
    write("parts/New/type.xml", "<Type format='2' novelty='1'/>");
    CHECK_CONTAINS(findingsIn(with("type='New'")), "type.xml:1: " + newer);
    write("parts/Lamp/new.sheet", "Format = 2\nsome new kind of line");
    CHECK_CONTAINS(findingsIn(with("type='Lamp' sheet='new'")), "new.sheet:1: " + newer);
    CHECK_ERROR(openModel(runtime(), write("p.json", R"({"format": 2, "parts": []})")), "p.json: " + newer);

    write("parts/Lamp/now.sheet", "format = 1 # today's\nrated power = 5");
    CHECK(findingsIn(with("type='Lamp' sheet='now'")) == "");
    write("parts/Lamp/paper.sheet", "Format: A4\nrated power = 5");
    CHECK(Plant(with("type='Lamp' sheet='paper'"))["c:power"] == 5);
    write("parts/New/type.xml", "<Type><Attribute name='format' default='2'/></Type>");
    CHECK_CONTAINS(findingsIn(with("type='New'")), "kept for a data sheet's format");
}

TEST_CASE_FIXTURE(Lamps, "the limits of ancestors and of parts are named") {
    write("parts/Heir0/type.xml", "<Type/>");
    write("parts/Whole0/type.xml", "<Type/>");
    for (int i = 1; i <= 51; ++i) {
        write(fmt::format("parts/Heir{}/type.xml", i), fmt::format("<Type parent='Heir{}'/>", i - 1));
        write(fmt::format("parts/Whole{}/type.xml", i),
              fmt::format("<Type><catalog.Component type='Whole{}'/></Type>", i - 1));
    }
    CHECK(findingsIn(with("type='Heir50'")) == "");
    CHECK_CONTAINS(findingsIn(with("type='Heir51'")), "'Heir51' has more than 50 ancestors");
    CHECK(findingsIn(with("type='Whole20'")) == "");
    CHECK_CONTAINS(findingsIn(with("type='Whole21'")), "parts are nested more than 20 deep");
    write("parts/Bad/type.xml", "<Type><Node><catalog.Component type='Bad'/></Node></Type>");
    CHECK_CONTAINS(findingsIn(with("type='Bad'")), "'Bad' is among its own parts");
}
