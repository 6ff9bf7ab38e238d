#include <simulate.hpp>

#include <cmath>

using namespace vtb;
using namespace vtb::test;

namespace {

/// At 100 kHz, so a clock takes 10 us. Each of `nodes` is connected to the bus.
Document onBus(const std::string& body, const Texts& nodes) {
    std::string text = "<serial.I2cBus name='bus'/>" + body;
    for (const std::string& node : nodes) text += "<Connector from='" + node + ":i2c' to='bus:nodes'/>";
    return modelOf(text);
}

Bytes bytesOf(const Simulation& simulation, const std::string& path) {
    return simulation.database().property(path).get().as<Bytes>();
}

double after(const std::string& body, const Texts& nodes, const std::string& path) {
    Simulation simulation(runtime(), onBus(body, nodes));
    simulation.run();
    return realAt(simulation, path);
}

const std::string eeprom = "<serial.I2cDevice name='d' address='0x50' size='4' initial='a0 a1 a2 a3'/>";
const std::string reader = "<serial.I2cReader name='r' address='0x50' type='uint16' period='2'/>";

}  // namespace

TEST_CASE("writes set the pointer and reads go on from it and both wrap") {
    const Document model = onBus(eeprom + R"(<serial.I2cController name="c" address="0x50"/>
        <scenario.Action at="0" call="c:write" value="03 b3 b0"/><scenario.Action at="0" call="c:read" value="5"/>)",
                                 {"c", "d"});
    Simulation simulation(runtime(), model);
    simulation.run();
    CHECK(bytesOf(simulation, "c:data") == Bytes{0xa1, 0xa2, 0xb3, 0xb0, 0xa1});
    // A start, four bytes and a stop; then a start, six bytes and a stop.
    CHECK(realAt(simulation, "c:lastArrival") == 940e-6);
    CHECK(realAt(simulation, "bus:bytes") == 8);
    CHECK(realAt(simulation, "bus:load") == 1);
    checkTimeTravel(model, {90_us, 185_us, 380_us, 600_us});
}

TEST_CASE("a register read takes its clocks and any stretch and a second address byte") {
    CHECK(after(eeprom + reader, {"r", "d"}, "r:out") == 0xa0a1);
    CHECK(after(eeprom + reader, {"r", "d"}, "r:latency") == 480e-6);
    CHECK(after("<serial.I2cDevice name='d' address='0x50' stretch='1 ms'/>" + reader, {"r", "d"}, "r:latency") ==
          1480e-6);
    CHECK(after("<serial.I2cDevice name='d' address='0x250' size='512'/><serial.I2cReader name='r' address='0x250' "
                "type='uint16' period='2' "
                "pointerBytes='2'/>",
                {"r", "d"}, "r:lastArrival") == 660e-6);
}

TEST_CASE("an absent target is not acknowledged and two at one address answer together") {
    CHECK(after(reader, {"r"}, "r:nacks") == 1);
    CHECK(after(reader, {"r"}, "r:latency") == 110e-6);
    CHECK(after(reader, {}, "r:dropped") == 1);
    CHECK(after(eeprom + reader + "<serial.I2cDevice name='e' address='0x50' initial='f0 0f'/>", {"r", "d", "e"},
                "r:out") == 0xa001);
}

TEST_CASE("the lower address wins the bus and a babbler starves the rest") {
    const std::string two = eeprom + reader +
                            "<serial.I2cDevice name='e' address='0x10'/><serial.I2cReader name='s' address='0x10' "
                            "type='uint16' period='2'/>";
    const Texts all{"r", "d", "s", "e"};
    CHECK(after(two, all, "s:latency") == 480e-6);
    CHECK(after(two, all, "r:latency") == 960e-6);
    CHECK(after(two, all, "bus:lostArbitrations") == 1);
    // Its transfers of 11 clocks end at 50.05 ms.
    CHECK(
        after(two + "<Set path='s:babbling' value='true'/><scenario.Action at='50 ms' set='s:babbling' value='false'/>",
              all, "r:latency") == doctest::Approx(0.05005 + 960e-6));
}

TEST_CASE("registers scale and saturate and take writes") {
    Simulation simulation(runtime(), onBus(R"(<serial.I2cDevice name="d" address="0x50" size="10">
          <serial.I2cRegister name="t" type="int16" scale="0.0625" unit="degC" in="248.15 K"/>
          <serial.I2cRegister name="high" address="2" in="300"/>
          <serial.I2cRegister name="f" address="3" type="float32" byteOrder="little" in="1"/>
          <serial.I2cRegister name="speed" address="7" type="int24" scale="0.5" writable="true"/></serial.I2cDevice>
        <serial.I2cWriter name="w" address="0x50" register="7" type="int24" scale="0.5" in="-1"/>
        <serial.I2cWriter name="vandal" address="0x50" register="2" in="9"/>)",
                                           {"d", "w", "vandal"}));
    simulation.run();
    CHECK(bytesOf(simulation, "d:memory") == Bytes{0xfe, 0x70, 0xff, 0x00, 0x00, 0x80, 0x3f, 0xff, 0xff, 0xfe});
    CHECK(realAt(simulation, "d/speed:out") == -1);
    CHECK(realAt(simulation, "d/t:out") == -25);
}

TEST_CASE("a value that changes between its bytes is not torn") {
    const std::string changing =
        R"(<serial.I2cDevice name="d" address="0x50"><serial.I2cRegister name="x" type="uint16" in="255"/></serial.I2cDevice>
        <scenario.Action at="300 us" set="d/x:in" value="256"/>)";
    CHECK(after(changing + reader, {"r", "d"}, "r:out") == 255);
    CHECK(after(changing + reader, {"r", "d"}, "d/x:out") == 256);
}

TEST_CASE("faults on the bus and on a device") {
    const std::string polling = eeprom + "<serial.I2cReader name='r' address='0x50' period='1 ms' queue='4'/>";
    const auto during = [&](const std::string& parameter, const std::string& bad, const std::string& good,
                            const std::string& path) {
        return after(polling + "<scenario.Action at='99.9 ms' set='" + parameter + "' value='" + bad +
                         "'/><scenario.Action at='199.9 ms' set='" + parameter + "' value='" + good + "'/>",
                     {"r", "d"}, path);
    };
    CHECK(during("bus:connected", "false", "true", "r:nacks") == 100);
    CHECK(during("d:responds", "false", "true", "r:nacks") == 100);
    CHECK(during("bus:dropRate", "1", "0", "bus:dropped") == 100);
    CHECK(during("bus:bitErrorRate", "1", "0", "bus:bitErrors") == 700);
    CHECK(during("bus:jammed", "true", "false", "r:dropped") == 97);
    CHECK(during("bus:jammed", "true", "false", "r:transfers") == 903);
}

TEST_CASE("a controller that is unplugged in mid-transfer frees the bus") {
    const std::string body = eeprom + reader + R"(<serial.I2cReader name="s" address="0x50" period="0.6"/>
        <scenario.Action at="150 us" disconnect="r:i2c" to="bus:nodes"/>)";
    CHECK(after(body, {"r", "s", "d"}, "s:transfers") == 2);
    CHECK(after(body, {"r", "s", "d"}, "r:dropped") == 1);
}

TEST_CASE("a wrong register map is refused") {
    const auto findings = [](const std::string& inside) {
        return findingsIn(modelOf("<serial.I2cDevice address='1' size='4'>" + inside + "</serial.I2cDevice>"));
    };
    CHECK_CONTAINS(findings("<serial.I2cRegister address='3' type='int16'/>"),
                   "ends at byte 5, but the memory has only 4");
    CHECK_CONTAINS(findings("<serial.I2cRegister name='a' type='int16'/><serial.I2cRegister address='1'/>"),
                   "overlaps 'a'");
    CHECK_CONTAINS(findings("<serial.I2cRegister scale='0'/>"), "other than 0");
    CHECK_CONTAINS(findingsIn(modelOf("<serial.I2cRegister/>")), "belongs inside a serial.I2cDevice");
}

TEST_CASE_FIXTURE(Scratch, "the example's reading arrives 2.48 ms after each change and its checks can fail") {
    const Outcome outcome = shell(*this, "vtb run $SOURCE/models/sensor-i2c.xml --record computer:out --out -");
    CHECK(outcome.status == 0);
    CHECK_CONTAINS(outcome.out, "\n0.00248,20\n0.01248,20.25\n0.02248,20.5\n");
    CHECK_CONTAINS(shell(*this, "vtb run $SOURCE/models/sensor-i2c.xml --set bus:bitrate=90000").err,
                   "check 'arrives' failed");
    CHECK_CONTAINS(shell(*this, "vtb run $SOURCE/models/sensor-i2c.xml --set bus:bitrate=400000").err,
                   "check 'takes-its-time' failed");
    CHECK_CONTAINS(shell(*this, "vtb run $SOURCE/models/sensor-i2c.xml --set sensor:address=0x49").err,
                   "check 'acknowledged' failed");
}

TEST_CASE("a writer and a triggered reader make up for a failed transfer") {
    const std::string outage =
        R"(<scenario.Action at="5 ms" call="bus:cut"/><scenario.Action at="50 ms" call="bus:restore"/>
        <serial.I2cDevice name="d" address="0x50"><serial.I2cRegister name="x" type="uint8"/>
        <serial.I2cRegister name="setting" address="1" type="uint8" writable="true"/></serial.I2cDevice>)";
    const auto written = [&](const std::string& attributes) {
        return after(outage + "<serial.I2cWriter name='w' address='0x50' register='1' type='uint8' " + attributes +
                         "/><scenario.Action at='7 ms' set='w:in' value='9'/>",
                     {"w", "d"}, "d/setting:out");
    };
    CHECK(written("") == 9);
    CHECK(written("retry='0'") == 0);
    CHECK(after(outage + R"(<serial.I2cWriter name="w" address="0x50" register="1" type="uint8" queue="1"/>
        <scenario.Action at="1 us" set="w:in" value="4"/>)",
                {"w", "d"}, "d/setting:out") == 4);
    CHECK(after(outage + R"(<serial.I2cReader name="r" address="0x50" type="uint8"/>
        <Connector from="d:ready" to="r:trigger"/><scenario.Action at="7 ms" set="d/x:in" value="3"/>)",
                {"r", "d"}, "r:out") == 3);
}
