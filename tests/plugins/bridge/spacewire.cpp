#include "rig.hpp"

#include <fmt/core.h>

#include <filesystem>

using namespace vtb;
using namespace vtb::test;

namespace {

/// The head is as SpaceWireRMAPLibrary sends it.
std::string ssdtp(const std::string& flag, const std::string& data) {
    return raw(fmt::format("{} 00 00 00 00 00 00 00 00 00 {:04x} {}", flag, raw(data).size(), data));
}

/// The bridge 'b' with these attributes, a link, and behind that an SSDTP2 server, which `far` is connected to.
struct LinkRig : Rig {
    void start(const std::string& attributes) {
        Rig::start("<bridge.SpaceWire name='b' " + attributes +
                   "/><spacewire.Link name='link'/><bridge.SpaceWire name='far' listen='0'/>"
                   "<Connector from='b:spw' to='link:a'/><Connector from='link:b' to='far:spw'/>");
        far = connect("far");
    }
    void awaitRun() { runUntil("link:running", 1); }

    Peer far;
};

std::string brick(const std::string& more) {
    return "protocol='brick' library='" + buildFolder() + "/tests/star_stand_in.so' " + more;
}

}  // namespace

TEST_CASE_FIXTURE(LinkRig, "SSDTP2 carries packets, fragments, EEPs and time-codes, as a client and as a server") {
    const Peer server = Peer::bound(SOCK_STREAM);
    start(fmt::format("connect='{}'", server.port()));
    Peer near = accept(server);
    awaitRun();
    const std::string packet = raw("00 00 00 00 00 00 00 00 00 00 00 03 FE 01 02");
    near.write(packet);
    expect(far, packet);
    trickle(near, ssdtp("02", "FE 01") + ssdtp("31", "01 00") + ssdtp("38", "01 00") + ssdtp("01", "03"));
    expect(far, ssdtp("31", "01 00") + ssdtp("01", "FE 01 03"));
    far.write(ssdtp("30", "02 00") + packet);
    expect(near, raw("30 00 00 00 00 00 00 00 00 00 00 02 02 00") + packet);
    checkReplay();
}

TEST_CASE_FIXTURE(LinkRig, "an SSDTP2 peer that leaves or sends garbage takes the link down, and can come back") {
    start("listen='0' maxSize='4'");
    CHECK(at("link:running") == 0);
    Peer near = connect("b");
    awaitRun();
    near.write(ssdtp("00", "01 02 03 04 05") + ssdtp("02", "01 02 03") + ssdtp("00", "04 05") + ssdtp("00", "07"));
    expect(far, ssdtp("00", "07"));
    runUntil("b:rejected", 2);
    CHECK_CONTAINS(log, "longer than 'maxSize'");

    near.write(ssdtp("00", "08 09").substr(0, 13));
    near = Peer();
    expect(far, ssdtp("01", "08"));
    runUntil("link:running", 0);
    for (const char* garbage : {"GET / HTTP/1.1\r\n", "\x00\x00\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff"}) {
        near = connect("b");
        awaitRun();
        near.write({garbage, 12});
        runUntil([&] { return near.hasEnded(); }, "it to hang up");
        runUntil("link:running", 0);
    }
    CHECK(at("b:rejected") == 4);
    CHECK(at("b:disconnections") == 3);
    near = connect("b");
    near.write(ssdtp("00", "0A"));
    expect(far, ssdtp("00", "0A"));
    checkReplay();
}

TEST_CASE_FIXTURE(LinkRig, "a mirrored link keeps its peer away while it is cut") {
    start("listen='0' mirror='true'");
    Peer near = connect("b");
    awaitRun();
    call("link:cut");
    runUntil([&] { return near.hasEnded(); }, "it to hang up");
    runUntil("b:connected", 0);
    call("link:restore");
    near = connect("b");
    near.write(ssdtp("00", "0A"));
    expect(far, ssdtp("00", "0A"));
    checkReplay();
}

TEST_CASE_FIXTURE(LinkRig, "a GRESB's virtual link has a port for each direction") {
    Peer takes;
    Peer gives;
    while (!gives) gives = Peer::bound(SOCK_STREAM, (takes = Peer::bound(SOCK_STREAM)).port() + 1);
    start(fmt::format("protocol='gresb' link='2' connect='{}' safe='40 00'", takes.port() - 4));
    Peer outgoing = accept(takes);
    Peer incoming = accept(gives);
    awaitRun();
    trickle(incoming, raw("00 00 00 03 FE 01 02  01 00 00 01 AA"));
    expect(far, ssdtp("00", "FE 01 02") + ssdtp("01", "AA"));
    far.write(ssdtp("01", "BB") + ssdtp("00", "FE 03"));
    expect(outgoing, raw("00 00 00 02 FE 03"));
    CHECK(at("b:dropped") == 1);
    incoming = Peer();
    runUntil("b:disconnections", 1);
    incoming = accept(gives);
    awaitRun();
    checkReplay();
    CHECK(hex(outgoing.input()) == "00 00 00 02 40 00");
}

TEST_CASE_FIXTURE(LinkRig, "a Brick sends and receives through the vendor's library, and is found again") {
    // The stand-in returns each packet reversed and each time-code plus one, fails at DE AD, and logs what it is given.
    setenv("STAR_STAND_IN_LOG", path("star.log").c_str(), 1);
    start(brick("device='0815' link='2' safe='5A FE'"));
    awaitRun();
    far.write(ssdtp("00", "01 02 03") + ssdtp("01", "04 05"));
    expect(far, ssdtp("00", "03 02 01") + ssdtp("01", "05 04"));
    far.write(ssdtp("30", "01 00"));
    expect(far, ssdtp("31", "02 00"));
    far.write(ssdtp("00", "DE AD"));
    runUntil("b:disconnections", 1);
    runUntil("b:connected", 1);
    awaitRun();
    far.write(ssdtp("00", "06 07"));
    expect(far, ssdtp("00", "07 06"));
    checkReplay();
    CHECK(read("star.log") == "2: 010203\n2: 0405\n0: 01\n2: dead\n2: 0607\n2: 5afe\n");
}

TEST_CASE("a Brick that is missing, or its library, names itself and the cure") {
    CHECK_ERROR(
        LinkRig().start(brick("device='4711'")),
        "there is no STAR-Dundee device '4711'; give 'any', or one of: 'Brick Mk3' with the serial number 0815");
    CHECK_ERROR(LinkRig().start(brick("device='any' link='3'")), "cannot open link 3");
    CHECK_ERROR(LinkRig().start("protocol='brick' device='any' library='./absent.so'"), "install STAR-System");
    CHECK_ERROR(LinkRig().start("protocol='brick' device='any' library='libm.so.6'"), "lacks STAR_getDeviceList");
}
