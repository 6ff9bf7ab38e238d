// The bytes are those that python-can, socketcand and cannelloni were seen to send.
#include "rig.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <thread>

using namespace vtb;
using namespace vtb::test;

namespace {

const Texts slcanFrames{"123#DEADBE0F", "1ABCDEF0#", "123#R2", "456##1000102030405060708090A0B", "00000042##0AA"};
const std::string slcanLines = "t1234DEADBE0F\rT1ABCDEF00\rr1232\rb4569000102030405060708090A0B\rD000000421AA\r";

}  // namespace

TEST_CASE_FIXTURE(CanRig, "slcan on a pseudo-terminal plays an adapter") {
    start("protocol='slcan' pty='tty' safe='7FF#00'");
    Peer program = Peer::opened(path("tty"));
    program.write("C\rS6\r\rO\rV\r");
    expect(program, "\r\r\r\rV0100\r");
    runUntil("b:connected", 1);
    trickle(program, slcanLines);
    CHECK(heard(5) == slcanFrames);
    for (const std::string& frame : slcanFrames) call("node:send", frame);
    expect(program, slcanLines);

    program.write("t12\rt1239000000000000000000\rtFFF0\rt1232AA\r?\r" + std::string(3000, 't') + "\rt0011551234\r");
    CHECK(heard(1) == Texts{"001#55"});
    runUntil("b:rejected", 6);
    program = Peer();
    runUntil("b:connected", 0);
    program = Peer::opened(path("tty"));
    program.write("O\rt0020\r");
    CHECK(heard(1) == Texts{"002#"});
    checkReplay();
    CHECK(!std::filesystem::is_symlink(path("tty")));
}

TEST_CASE_FIXTURE(CanRig, "slcan on a serial device drives an adapter, and finds it again when it is plugged back in") {
    Peer adapter = Peer::pty(path("usb"));
    start("protocol='slcan' device='" + path("usb") + "' safe='7FF#00'");
    expect(adapter, "C\rS6\rY2\rO\r");
    adapter.write("\a\r\r\r" + slcanLines);
    CHECK(heard(5) == slcanFrames);
    std::filesystem::remove(path("usb"));
    adapter = Peer();
    runUntil("b:connected", 0);
    adapter = Peer::pty(path("usb"));
    expect(adapter, "C\rS6\rY2\rO\r");
    runUntil("b:connected", 1);
    CHECK(at("b:dropped") + at("b:rejected") == 0);
    checkReplay();
    CHECK(adapter.input() == "t7FF100\rC\r");
}

TEST_CASE_FIXTURE(CanRig, "a frame for which an slcan adapter has no room waits") {
    Peer adapter = Peer::pty(path("usb"));
    start("protocol='slcan' acknowledged='true' device='" + path("usb") + "'");
    expect(adapter, "C\rS6\rY2\rO\r");
    adapter.write("\r\r\r\r");
    runUntil("b:connected", 1);
    for (const char* frame : {"001#01", "002#02"}) call("node:send", frame);
    for (const char* answer : {"\a", "\a", "z\r"}) {
        expect(adapter, "t001101\r");
        adapter.write(answer);
    }
    expect(adapter, "t002102\r");
    CHECK(at("b:dropped") == 0);
}

TEST_CASE_FIXTURE(CanRig, "the socketcand server greets, and exchanges frames") {
    start("protocol='socketcand' listen='0'");
    CHECK_CONTAINS(log, "listens at 127.0.0.1:");
    Peer client = connect("b");
    expect(client, "< hi >");
    trickle(client, "< open can0 >< rawmode >< send 123 4 de ad be f >< send 00000042 0 >");
    expect(client, "< ok >< ok >");
    CHECK(heard(2) == Texts{"123#DEADBE0F", "00000042#"});
    for (const char* frame : {"042##0AA", "123#R", "123#DEADBEEF", "001#"}) call("node:send", frame);
    runUntil([&] { return client.input().ends_with("  >"); }, "the empty frame");
    CHECK(client.input().starts_with("< frame 123 "));
    CHECK_CONTAINS(client.input(), " DEADBEEF >< frame 001 ");
    CHECK(at("b:dropped") == 2);

    client.write("junk>< send 1 3 00 >< send 1 9 0 0 0 0 0 0 0 0 0 ><" + std::string(100'000, 'x') + ">< send 7 1 7 >");
    CHECK(heard(1) == Texts{"007#07"});
    runUntil("b:rejected", 4);
    checkReplay();
}

TEST_CASE_FIXTURE(CanRig, "the socketcand client opens its bus, and tries again after a refusal") {
    const Peer server = Peer::bound(SOCK_STREAM);
    start(fmt::format("protocol='socketcand' channel='can7' connect='localhost:{}'", server.port()));
    Peer peer = accept(server);
    peer.write("< hi >");
    expect(peer, "< open can7 >");
    peer.write("< error could not open bus >");
    peer = accept(server);
    peer.write("< hi >< ok >< ok >< frame 123 1.500000 DEADBEEF >< frame 1ABCDEF0 1.6  >< error 040 1.7 >");
    expect(peer, "< open can7 >< rawmode >");
    CHECK(heard(2) == Texts{"123#DEADBEEF", "1ABCDEF0#"});
    CHECK_CONTAINS(log, "the server refuses the bus 'can7'");
    runUntil("b:errorState", 3);
    call("node:send", "123#DEADBE0F");
    expect(peer, "< send 123 4 DE AD BE 0F >");
    checkReplay();
}

TEST_CASE_FIXTURE(CanRig, "cannelloni carries classic, remote, FD and error frames") {
    start("protocol='cannelloni' listen='0' sendErrors='true'");
    Peer peer = connect("b", SOCK_DGRAM);
    peer.write(raw("02 00 00 00 01 00 00 01 23 04 DE AD BE EF"));
    peer.write(raw("02 00 01 00 02 C0 00 00 42 03 00 00 04 56 82 01 AA BB"));
    const Texts frames{"123#DEADBEEF", "00000042#R3", "456##1AABB"};
    CHECK(heard(3) == frames);
    for (const std::string& frame : frames) call("node:send", frame);
    expect(peer, raw("02 00 00 00 01 00 00 01 23 04 DE AD BE EF  02 00 01 00 01 C0 00 00 42 03"
                     "  02 00 02 00 01 00 00 04 56 82 01 AA BB"));

    // Error-passive in sending, with both counters; three datagrams before it have not come.
    peer.write(raw("02 00 05 00 01 20 00 02 04 08 00 20 00 00 00 00 88 07"));
    runUntil("b:errorFrames", 1);
    CHECK(Array{at("b:errorState"), at("b:tec"), at("b:rec")} == Array{2, 136, 7});
    runUntil("b:missed", 3);
    call("bus:corrupt", 1);
    call("node:send", "001#");
    CHECK(hex(take(peer, 18).substr(5, 5)) == "20 00 02 88 08");

    for (const char* garbage : {"02", "01 00 00 00 00", "02 00 06 00 02 00 00 01 23 00",
                                "02 00 06 00 01 00 00 01 23 09 00 00 00 00 00 00 00 00 00",
                                "02 00 06 00 01 00 00 01 23 FF 00", "02 00 06 00 01 00 00 08 00 00"})
        peer.write(raw(garbage));
    runUntil("b:rejected", 6);
    CHECK(at("b:received") == 3);
    checkReplay();
}

TEST_CASE_FIXTURE(CanRig, "a burst of frames reaches the bus whole and in order, though its sender has gone") {
    start("protocol='socketcand' listen='0'");
    std::string burst = "< open can0 >< rawmode >";
    Texts frames;
    for (int i = 0; i < 3000; ++i) {
        burst += fmt::format("< send {:03X} 0 >", 0x7FF - (i % 0x800));
        frames.push_back(fmt::format("{:03X}#", 0x7FF - (i % 0x800)));
    }
    Peer client = connect("b");
    client.write(burst);
    expect(client, "< hi >< ok >< ok >");
    shutdown(client.descriptor(), SHUT_WR);
    CHECK(heard(3000) == frames);
    runUntil("b:connected", 0);
    // Now nobody acknowledges.
    call("node:send", "001#");
    runUntil("node:tec", 128);
    checkReplay();
}

TEST_CASE_FIXTURE(CanRig, "an slcan adapter that leaves a frame unanswered does not hold up the next") {
    Peer adapter = Peer::pty(path("usb"));
    start("protocol='slcan' acknowledged='true' device='" + path("usb") + "'");
    expect(adapter, "C\rS6\rY2\rO\r");
    adapter.write("\r\r\r\r");
    runUntil("b:connected", 1);
    for (const char* frame : {"001#01", "002#02"}) call("node:send", frame);
    expect(adapter, "t001101\rt002102\r");
    runUntil([this] { return at("b:dropped") >= 1; }, "the drop");
}

TEST_CASE_FIXTURE(CanRig, "a safe frame waits for room in an slcan adapter") {
    Peer adapter = Peer::pty(path("usb"));
    start("protocol='slcan' acknowledged='true' safe='7FF#00' device='" + path("usb") + "'");
    expect(adapter, "C\rS6\rY2\rO\r");
    adapter.write("\r\r\r\r");
    runUntil("b:connected", 1);
    std::jthread answering([&](const std::stop_token& stop) {
        for (const auto& [size, answer] : {std::pair(8U, "\a"), std::pair(16U, "z\r")}) {
            while (!stop.stop_requested() && adapter.input().size() < size) std::this_thread::yield();
            adapter.write(answer);
        }
    });
    simulation->finish();
    answering = {};
    CHECK(adapter.input() == "t7FF100\rt7FF100\rC\r");
}

TEST_CASE_FIXTURE(CanRig, "as an adapter it sends only while its bus is open and can answer each frame") {
    start("protocol='slcan' pty='tty' acknowledged='true'");
    Peer program = Peer::opened(path("tty"));
    program.write("t0010\rL\rt0020\rO\rt0030\rC\rt0040\r");
    expect(program, "\a\r\a\rz\r\r\a");
    CHECK(heard(1) == Texts{"003#"});
    CHECK_ERROR(CanRig().start("protocol='slcan' pty='" + path("tty") + "'"), "choose another name");
}

TEST_CASE_FIXTURE(CanRig, "a stranger's junk does not take a UDP bridge from its peer") {
    start("protocol='cannelloni' listen='0'");
    Peer peer = connect("b", SOCK_DGRAM);
    peer.write(raw("02 00 00 00 01 00 00 01 23 00"));
    CHECK(heard(1) == Texts{"123#"});
    connect("b", SOCK_DGRAM).write("junk");
    runUntil("b:rejected", 1);
    call("node:send", "001#");
    expect(peer, raw("02 00 00 00 01 00 00 00 01 00"));
}
