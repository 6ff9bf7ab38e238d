// What people type, and the core reads.
#include "target.hpp"

#include <vtb/csv.hpp>
#include <vtb/csv_texts.hpp>
#include <vtb/expression.hpp>
#include <vtb/model.hpp>
#include <vtb/path.hpp>

namespace vtb::fuzz {
namespace {

void takeModel(std::string_view input) {
    buildWithoutRunning(Document::parse(std::string(input), sourceFile("models/fuzzed.xml")));
}

Texts modelSamples() {
    return {R"(<?xml version="1.0" encoding="UTF-8"?><!-- a --><Model format="1" name="m" stop="1 s" seed="3">
        <Node name="a&amp;b"><Table name="t" columns="position:vector[m] label:text" rows="2"/></Node></Model>)",
            R"(<Model format="1"><Include name="p" file="lib/pid.xml"><Set path="law:kp" value="2"/></Include>
        <Include name="q" file="lib/pid.xml"><Replace path="gain"><signal.Gain k="2"/></Replace></Include>
        <Include name="r" file="lib/pid.xml"><Remove path="invert"/></Include></Model>)",
            R"(<Model format="1" threads="2"><signal.Sine name="s" period="1/60 s" amplitude="2 mm" unit="m"/>
        <Node name="n"><signal.Gain name="g" unit="km" uuid="11111111-1111-4111-8111-111111111111"/>
        <Port name="in" of="g:in"/><Port name="both"><Port name="y" of="g:out"/></Port></Node>
        <Connector from="s:out" to="n:in"/><Set path="n/g:k" value="3"/><Recorder select="**:out" every="1 s"/></Model>)",
            R"(<Model format="1"><can.Bus name="b" bitrate="1 Mbit/s"/><can.Source name="s" frame="123#AB" period="1"/>
        <Connector from="s:can" to="b:nodes"/><Pacing factor="2"/><serial.Uart name="u" parity="even"/></Model>)"};
}

/// The text, and on a second line the unit that it is wanted in.
void takeQuantity(std::string_view input) {
    const std::string_view text = takePiece(input, '\n');
    const Unit unit = Unit::parse(input);
    bool isValue = accepts([&] { parseQuantity(text, unit, true); });
    for (const Type* type : {&typeOf<double>(), &typeOf<int>(), &typeOf<std::uint8_t>(), &typeOf<std::int64_t>(),
                             &typeOf<bool>(), &typeOf<Duration>(), &typeOf<Time>(), &typeOf<Period>(),
                             &typeOf<Vector3>(), &typeOf<Quaternion>(), &typeOf<Array>(), &typeOf<Bytes>()}) {
        const ValueFormat format{type, unit};
        std::string written;
        if (!accepts([&] { written = format.format(format.parse(text)); })) continue;
        require(accepts([&] { format.parse(written); }), "'" + written + "' reads back as " + type->name);
        isValue = true;
    }
    if (!isValue) throw Error("it is no value of any type");
}

Texts quantitySamples() {
    return {"1.5e3 km/h\nm/s", "20 degC\nK", "1/60 s\n", "60 Hz\n", "2.5 ms\n",    "1 2 3 mm\nm",
            "0x1F\n",          "never\n",    "01 fe\n",  "true\n",  "90 deg\nrad", "500 kbit/s\nbit/s",
            "3 kg.m2/s^2\nJ",  "1 0 0 0\n"};
}

void takeExpression(std::string_view input) {
    Expression expression(input);
    for (double& operand : expression.values()) operand = 2;
    expression.evaluate();
}

Texts expressionSamples() {
    return {"abs({room:T} - limit) < 0.5 and not x", "x > 1 ? min(x, 2e3) : -sin(y)^2"};
}

void takePath(std::string_view input) {
    static const BuiltModel built = buildModel(runtimeWith({}), Document::parse(R"(<Model format="1" name="m">
        <Node name="a"><Node name="b c"/><Table name="t" columns="p:vector[m] n:text" rows="2"/></Node></Model>)",
                                                                                "paths.xml"));
    const Database& database = *built.database;
    require(unescapeName(escapeName(input)) == input, "an escaped name reads back");
    bool finds = false;
    for (const std::string_view path : splitPaths(input)) {
        for (Node* start : {static_cast<Node*>(&database.root()), database.root().findChild("a")}) {
            finds |= accepts([&] { database.resolveNode(path, *start); });
            finds |= accepts([&] { database.resolveEndpoint(path, *start); });
            finds |= accepts([&] { database.select(path, *start); });
        }
    }
    if (!finds) throw Error("it finds nothing");
}

Texts pathSamples() {
    return {"a/t:rows", "/a/./b\\ c/../t", "**/t*:* a/*:r*", "a/t:p[1] :stop"};
}

void takeCsv(std::string_view input) {
    const std::string file = scratchFile("table.csv", input);
    accepts([&] { readCsvTexts(file, [](const std::string& cell) { return cell.starts_with('t'); }); });
    const CsvTable table = readCsvTable(file);
    for (const CsvTable::Row& row : table.rows) {
        require(row.numbers.size() == table.header.size(), "a row has a number for each column");
        timeOf(row, table, file);
    }
}

Texts csvSamples() {
    return {"time [ms],x [m],note\n0,1.5,\"a \"\"b\"\"\"\n10,2e3,c\n",
            "Title\r\n\r\ntime;x\r\ns;m\r\n0;1.234,5\r\n1;2,5\r\n", "\xEF\xBB\xBF# note\ntime\tx\n0\tTRUE\n1\t\n"};
}

}  // namespace

void addTextTargets(Targets& targets) {
    targets["model"] = {takeModel, modelSamples};
    targets["quantity"] = {takeQuantity, quantitySamples};
    targets["expression"] = {takeExpression, expressionSamples};
    targets["path"] = {takePath, pathSamples};
    targets["csv"] = {takeCsv, csvSamples};
}

}  // namespace vtb::fuzz
