#include "rig.hpp"

#include <vtb/reactor.hpp>

#include <fmt/core.h>
#include <termios.h>

#include <numeric>

using namespace vtb;
using namespace vtb::test;

TEST_CASE_FIXTURE(Rig, "every byte passes a pseudo-terminal unchanged, at the line's rate") {
    start(R"(<bridge.Serial name="b" pty="tty" baud="100000"/><serial.Uart name="u" baud="100000" echo="true"/>
             <Connector from="b:uart" to="u:uart"/>)");
    Peer program = Peer::opened(path("tty"));
    runUntil("b:connected", 1);
    std::string bytes(256, 0);
    std::iota(bytes.begin(), bytes.end(), 0);
    const double before = seconds(simulation->now());
    program.write(bytes);
    expect(program, bytes);
    CHECK(at("u:lastArrival") - before >= 255 * 10 / 100e3);
    program = Peer();
    runUntil("b:connected", 0);
    call("u:write", "lost");
    runUntil("b:dropped", 4);
    checkReplay();
    CHECK_CONTAINS(log, "in all it has dropped 4 and rejected 0");
}

TEST_CASE_FIXTURE(Rig, "a serial device is set to the bridge's format") {
    Peer instrument = Peer::pty(path("usb"));
    start("<bridge.Serial name='b' device='" + path("usb") + R"(' baud="9600" stopBits="2" parity="odd" safe="51 0a"/>
        <serial.Uart name="u" baud="9600" stopBits="2" parity="odd" echo="true"/><Connector from="b:uart" to="u:uart"/>)");
    termios settings{};
    tcgetattr(instrument.descriptor(), &settings);
    CHECK(cfgetospeed(&settings) == B9600);
    CHECK((settings.c_cflag & (CSTOPB | PARODD)) == (CSTOPB | PARODD));
    instrument.write("hi\r\n");
    expect(instrument, "hi\r\n");
    CHECK(at("b:garbled") + at("u:parityErrors") == 0);
    checkReplay();
    CHECK(instrument.input() == "Q\n");
}

TEST_CASE_FIXTURE(Rig, "signals travel as the numbers of a datagram") {
    start(
        R"(<bridge.Signals name="b" listen="0" inputs="length:m on:boolean" outputs="speed:km/h stop:boolean" safe="0 0"/>
             <signal.Gain name="g" k="1" unit="m/s"/><Connector from="b:speed" to="g:in"/>
             <signal.Constant name="c" value="250" unit="cm"/><Connector from="c:out" to="b:length"/>)");
    Peer peer = connect("b", SOCK_DGRAM);
    peer.write(raw("0000000000004240 000000000000F03F"));    // 36 and 1
    expect(peer, raw("0000000000000440 0000000000000000"));  // 2.5 and 0
    CHECK(at("g:out") == doctest::Approx(10));
    CHECK(at("b:stop") == 1);
    simulation->post(Command::set("b:on", true));
    expect(peer, raw("0000000000000440 000000000000F03F"));
    peer.write(raw("00 00 00"));
    runUntil("b:rejected", 1);
    CHECK_CONTAINS(log, "a datagram of 3 bytes, where its outputs take 16");
    checkReplay();
    CHECK(peer.input() == std::string(16, 0));
}

TEST_CASE_FIXTURE(Rig, "signals are sent each period, and a silent peer takes the link down") {
    Peer peer = Peer::bound(SOCK_DGRAM);
    start(
        fmt::format(R"(<bridge.Signals name="b" listen="0" connect="{}" inputs="x" outputs="y" x="-2" format="float32be"
                                         period="5 ms" timeout="20 ms"/>)",
                    peer.port()));
    expect(peer, raw("C0000000 C0000000 C0000000"));
    runUntil("b:disconnections", 1);
    peer.aimAt(static_cast<int>(at("b:port")));
    peer.write(raw("3FC00000"));
    runUntil("b:y", 1.5);
    CHECK(at("b:connected") == 1);
    runUntil("b:disconnections", 2);
    checkReplay();
}

TEST_CASE_FIXTURE(Rig, "telecommands and telemetry travel as one space packet in a datagram") {
    start(R"(<bridge.Packets name="b" listen="0"/><ccsds.SerialLink name="radio"/><serial.Uart name="u" echo="true"/>
             <Connector from="b:packets" to="radio:packets"/><Connector from="radio:uart" to="u:uart"/>)");
    Peer ground = connect("b", SOCK_DGRAM);
    const std::string first = raw("10 10 c0 00 00 01 aa bb");
    const std::string second = raw("10 10 c0 01 00 00 cc");
    for (const std::string& datagram : {first.substr(0, 7), raw("e0 10 c0 00 00 00 00"), first + second})
        ground.write(datagram);
    expect(ground, first + second);
    runUntil("b:rejected", 2);
    CHECK(at("b:sent") == 2);
    checkReplay();
}

TEST_CASE_FIXTURE(Rig, "datagrams that the kernel has had no room for are counted") {
    start(R"(<bridge.Signals name="b" listen="0" outputs="x"/>)");
    const Peer peer = connect("b", SOCK_DGRAM);
    simulation->reactor().exclusively([&] {
        for (int i = 0; i < 40'000; ++i) send(peer.descriptor(), "12345678", 8, 0);
    });
    runUntil([&] { return at("b:received") + at("b:dropped") == 40'000; }, "every datagram to be accounted for");
    CHECK(at("b:dropped") > 0);
}
