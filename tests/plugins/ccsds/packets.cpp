#include <simulate.hpp>

#include <fmt/core.h>

#include <cmath>

using namespace vtb;
using namespace vtb::test;

namespace {

const std::string definitions = R"(<Packets>
  <Telecommand name="Aim" apid="0x123" secondaryHeader="true">
    <Field name="code" type="uint8" value="0x2a"/>
    <Field name="mode" type="uint3" labels="off coarse=4 fine"/>
    <Field name="trim" type="int9" scale="0.5" offset="10" unit="deg"/>
    <Spare bits="4"/>
    <Field name="gain" type="float32"/>
  </Telecommand>
  <Telecommand name="Ping" apid="1"/>
  <Telemetry name="Hot" apid="7"><Field name="kind" type="uint4" value="1"/><Field name="T" type="int12" scale="0.25" unit="degC"/></Telemetry>
  <Telemetry name="Far" apid="7"><Field name="kind" type="uint4" value="2"/><Spare bits="4"/><Field name="r" type="float64" unit="km"/></Telemetry>
</Packets>)";

/// The ground `g`, whose serial link ends at the terminal `craft`.
struct Station : Scratch {
    Document stationModel(const std::string& packets, const std::string& more = "") const {
        return modelOf("<ccsds.Ground name='g' file='" + write("p.xml", packets) + R"('/><ccsds.SerialLink name="link"/>
            <serial.Uart name="craft"/><Connector from="g:packets" to="link:packets"/><Connector from="link:uart" to="craft:uart"/>)" +
                       more);
    }
    void open(const std::string& packets = definitions) { simulation.emplace(runtime(), stationModel(packets)); }
    /// The error, if it is refused.
    std::string call(const std::string& method, const std::string& text) {
        std::string error;
        simulation->post(Command::call(method, text), [&](const CommandResult& result) { error = result.error; });
        simulation->runUntil(simulation->now() + 20_ms);
        return error;
    }
    void downlink(const std::string& packet) { call("craft:writeBytes", "1a cf fc 1d " + packet); }
    std::string uplinked() const {
        std::string text;
        const Value data = simulation->database().property("craft:data").get();
        for (const std::uint8_t byte : data.as<Bytes>()) text += fmt::format("{:02x} ", byte);
        return text;
    }
    double real(const std::string& path) const { return realAt(*simulation, path); }

    std::optional<Simulation> simulation;
};

}  // namespace

TEST_CASE_FIXTURE(Station, "a telecommand has the standard's header and its fields bit by bit") {
    open();
    CHECK(call("g:Aim", "mode=fine; trim=-0.5 deg; gain=1.5").empty());
    // 5 in three bits is 101, and -21 in nine is 111101011. 1.5 is 3fc00000 in IEEE 754.
    CHECK(uplinked() == "1a cf fc 1d 19 23 c0 00 00 06 2a be b0 3f c0 00 00 ");
    CHECK(real("craft:lastArrival") == doctest::Approx(169.5 / 115200).epsilon(1e-5));
    call("g:Ping", "");
    call("g:Aim", "gain = -2");
    CHECK(uplinked().ends_with("1d 10 01 c0 00 00 00 00 1a cf fc 1d 19 23 c0 01 00 06 2a be b0 c0 00 00 00 "));
    CHECK(real("g:count.Aim") == 2);
}

TEST_CASE_FIXTURE(Station, "tshark reads a telecommand's header") {
    if (shell(*this, "command -v tshark text2pcap").status != 0) return skip("tshark");
    open();
    call("g:Aim", "");
    call("g:Aim", "");
    write("packet.txt", "0 " + uplinked().substr(std::size_t{3} * (17 + 4)) + "00 00 00\n");
    CHECK(shell(*this,
                "text2pcap -q -u 5000,5000 packet.txt p.pcap >&2 && tshark -r p.pcap -d udp.port==5000,ccsds -T fields "
                "-e ccsds.version -e ccsds.type -e ccsds.secheader -e ccsds.apid -e ccsds.seqflag -e ccsds.seqnum -e "
                "ccsds.length")
              .out == "0\t1\t1\t291\t3\t1\t6\n");
}

TEST_CASE_FIXTURE(Station, "error control is the CRC that Python calls crc_hqx") {
    open(R"(<Packets errorControl="crc16"><Telecommand name="Ping" apid="1"/>
        <Telemetry name="T" apid="2"><Field name="x" type="uint8"/></Telemetry></Packets>)");
    const auto sealed = [&](const std::string& hex) {
        return shell(*this, "python3 -c \"import binascii; b = bytes.fromhex('" + hex +
                                "'); print((b + binascii.crc_hqx(b, 0xffff).to_bytes(2, 'big')).hex(' '), end=' ')\"")
            .out;
    };
    call("g:Ping", "");
    CHECK(uplinked() == "1a cf fc 1d " + sealed("10 01 c0 00 00 01"));
    downlink(sealed("00 02 c0 00 00 02 63"));
    downlink("00 02 c0 01 00 02 64 00 00");
    CHECK(real("g:T.x") == 99);
    CHECK(real("g:damaged") == 1);
}

TEST_CASE_FIXTURE(Station, "telemetry is told apart by its constants and is undefined until it comes") {
    open();
    call("craft:writeBytes", "00 1a 1a cf");
    CHECK(std::isnan(real("g:Hot.T")));
    downlink("00 07 ff ff 00 01 1f f6");
    downlink("00 07 c0 03 00 08 20 40 09 00 00 00 00 00 00");
    CHECK(real("g:Hot.T") == -2.5);
    CHECK(real("g:Far.r") == 3.125);
    CHECK(real("g:missed") == 3);
    CHECK(real("link:skipped") == 4);

    downlink("00 07 c0 04 00 00 30");
    downlink("07 ff c0 00 00 00 00");
    downlink("00 07 c0 05 00 00 10");
    downlink("00 07 c0 06 ff ff");
    downlink("00 07 c0 06 00 01 10 04");
    CHECK(Array{real("g:received"), real("g:unknown"), real("g:damaged"), real("g:Hot.T")} == Array{3, 1, 1, 1});
}

TEST_CASE_FIXTURE(Station, "a telecommand that is wrong is refused and changes nothing") {
    open();
    CHECK_CONTAINS(call("g:Aim", "gain=3; trim=200"),
                   "200 does not fit in the field 'trim', which holds -118 to 137.5 deg");
    CHECK_CONTAINS(call("g:Aim", "gian=3"), "'Aim' has no field 'gian' to give; did you mean 'gain'?");
    CHECK_CONTAINS(call("g:Aim", "mode=fin"), "did you mean 'fine'?");
    CHECK_CONTAINS(call("g:Aim", "trim=3 kg"), "kg");
    CHECK_CONTAINS(call("g:Aim", "fine"), "write 'fine' as FIELD=VALUE");
    CHECK(uplinked().empty());
    CHECK(real("g:Aim.gain") == 0);
}

TEST_CASE_FIXTURE(Station, "wrong definitions are named with their line") {
    const auto findings = [&](const std::string& field) {
        return findingsIn(stationModel("<Packets><Telemetry name='T' apid='1'>\n" + field + "</Telemetry></Packets>"));
    };
    CHECK_CONTAINS(findings("<Field name='x' type='uint65'/>"), "p.xml:2: 'uint65' is no type");
    CHECK_CONTAINS(findings("<Field name='x'/>"), "p.xml:2: <Field> needs 'type'");
    CHECK_CONTAINS(findings("<Field name='x' type='int8' units='m'/>"), "'units' is no attribute here");
    CHECK_CONTAINS(findings("<Field name='x' type='uint2' value='4'/>"), "4 does not fit");
    CHECK_CONTAINS(findings("<Field name='x' type='uint1' labels='a b c'/>"), "2 does not fit");
    CHECK_CONTAINS(findings("<Field name='x' type='int8' scale='0'/>"), "the scale not 0");
    CHECK_CONTAINS(findings("<Field name='x' type='int8'/><Field name='x' type='int8'/>"), "'x' is given twice");
    CHECK_CONTAINS(findings("<Spare bits='524288'/><Spare bits='1'/>"), "longer than a space packet");
    CHECK_CONTAINS(findings("</Telemetry><Telemetry name='U' apid='1'>"), "'U' cannot be told from 'T'");
    CHECK_CONTAINS(findings("</Telemetry><Telemetry name='U' apid='2047'>"), "p.xml:2: apid:");
}

TEST_CASE_FIXTURE(Station, "packets on the line survive time travel") {
    checkTimeTravel(stationModel(definitions, R"(<scenario.Action at="1 ms" call="g:Aim" value="gain=2"/>
        <scenario.Action at="1 ms" call="craft:writeBytes" value="1a cf fc 1d 00 07 c0 00 00 01 1f f6"/>
        <scenario.Action at="2 ms" call="g:Aim"/>)"),
                    {1500_us, 1900_us, 3_ms});
}
