#include "network.hpp"

using namespace vtb;
using namespace vtb::test;

namespace {

/// An initiator on port 1 of a router, and a target on port 2.
struct Bench : Network {
    Bench(const std::string& initiator, const std::string& target, const std::string& router = "")
        : Network(modelWith(initiator, target, router)) {
        until(100_us);
    }
    static std::string modelWith(const std::string& initiator, const std::string& target, const std::string& router) {
        return fmt::format("<spacewire.Router name='r' {}/>", router) +
               attach("RmapInitiator", "i", "r:port1", initiator) + attach("RmapTarget", "t", "r:port2", target) +
               attach("Sink", "k", "r:port3");
    }
    /// Returns the status.
    std::int64_t ask(const std::string& method, const std::string& request) {
        call("i:" + method, request);
        return until(now() - Time() + 200_us)["i:status"];
    }
    Bytes read(const std::string& request) {
        CHECK(ask("read", request) == 0);
        return get("i:data").as<Bytes>();
    }
};

const std::string byPath = "path='02' replyPath='01' ";

}  // namespace

TEST_CASE("an initiator reads, writes and modifies a target's memory") {
    Bench net(byPath + "verify='true'", "base='0x1A0000000' content='11 22 33 44' delay='5 us'");
    CHECK(net.read("address=0x1A0000000; length=5") == hex("11 22 33 44 00"));
    CHECK(net["i:value"] == 0x11223344);
    CHECK(net["i:roundTrip"] == wireTime(1 + 20) + 100 + 5000 + wireTime(1 + 12 + 5 + 1) + 100);
    CHECK(net.ask("write", "address=0x1A0000001; data=aa bb") == 0);
    CHECK(net.ask("modify", "address=0x1A0000000; data=f0 00; mask=c0 0f") == 0);
    CHECK(net["i:value"] == 0x11AA);
    CHECK(net.read("address=0x1A0000000") == hex("d1 a0 bb 44"));
    CHECK(net["i:replies"] == 4);
    CHECK(net["t:commands"] == 4);
    CHECK(net["i:pending"] == 0);
}

TEST_CASE("without increment, all words go to one address") {
    Bench net(byPath + "increment='false' acknowledge='false'", "word='2' size='4'");
    CHECK(net.ask("write", "address=2; data=01 02 03 04 05 06") == -1);
    CHECK(net.read("address=2; length=4") == hex("05 06 05 06"));
    CHECK(net.ask("read", "address=1; length=2") == 10);
}

TEST_CASE("an initiator shows a target's refusals, and a reply that never comes") {
    CHECK(Bench(byPath, "failing='true'").ask("read", "address=0") == 1);
    CHECK(Bench(byPath, "key='7'").ask("read", "address=0") == 3);
    CHECK(Bench(byPath + "verify='true'", "verifyBuffer='1'").ask("write", "data=01 02") == 9);
    CHECK(Bench(byPath, "readOnly='true'").ask("write", "data=01") == 10);
    CHECK(Bench(byPath, "").ask("read", "address=4093") == 10);
    CHECK(Bench(byPath, "").ask("modify", "data=0102030405; mask=0102030405") == 11);
    CHECK(Bench(byPath, "logicalAddress='50'").ask("read", "address=0") == 12);

    Bench late(byPath + "timeout='50 us'", "delay='100 us'");
    CHECK(late.ask("read", "address=0") == -1);
    CHECK(late["i:timeouts"] == 1);
    CHECK(late["i:discarded"] == 1);
    CHECK_ERROR(late.ask("modify", "data=01; mask=01 02"), "'data' has 1 bytes, but 'mask' has 2");

    Bench cut(byPath, "");
    cut.call("i:write", "data=" + std::string(2000, '7'));
    cut.until(150_us).call("iLink:corrupt");
    CHECK(cut.until(400_us)["i:status"] == 7);
    CHECK(cut["i:failures"] == 1);
    CHECK_CONTAINS(findingsIn(shortModel("<spacewire.RmapTarget size='1' content='01 02'/>")), "'size' is only 1");
}

TEST_CASE("a snapshot holds an RMAP exchange") {
    checkTimeTravel(shortModel(Bench::modelWith(byPath, "delay='20 us'", "") +
                               action("100 us", "call='i:write' value='address=8; data=01 02 03'") +
                               action("100 us", "call='i:read' value='address=0; length=500'")),
                    {101_us, 110_us, 130_us, 170_us});
}

TEST_CASE("the configuration port programs the routing table") {
    Bench net("path='00'", "", "routes='41:2,3:delete'");
    CHECK(net.read("address=0xA4") == hex("00 00 00 0c"));
    CHECK(net.read("address=0x4A4") == hex("00 00 00 01"));
    CHECK(net.ask("write", "address=0xA0; data=00 00 00 08") == 0);
    CHECK(net.ask("write", "address=0x4A0; data=00 00 00 01") == 0);
    net.set("i:path", "28");
    net.ask("read", "address=0");
    CHECK(net["k:bytes"] == 16);
}

TEST_CASE("the configuration port shows and controls the links") {
    Bench net("path='00'", "");
    CHECK(net.read("address=0xA00; length=16") == hex("00000004 0000000e 00000000 00000001"));
    net.call("kLink:cut");
    CHECK(net.read("address=0x888; length=8")[3] == 5);
    CHECK(net.read("address=0x88C") == hex("00 00 01 02"));
    CHECK(net.ask("write", "address=0x88C; data=00 00 01 00") == 0);
    CHECK(net.read("address=0x88C") == hex("00 00 00 02"));
    CHECK(net.ask("modify", "address=0x808; data=00000001; mask=00000001") == 0);
    CHECK(net["t:running"] == 0);
    CHECK(net.read("address=0x904") == hex("00 00 00 07"));
    CHECK(net.read("address=0x984") == hex("00 00 00 07"));
    CHECK(net.ask("write", "address=0xA10; data=00000032 cafe0001") == 0);
    CHECK(net.read("address=0xA10; length=8") == hex("00000032 cafe0001"));
    net.set("r:dropWhenDown", false);
    net.set("i:path", "03");
    net.ask("read", "address=0");
    CHECK(net["r:timeouts"] == 1);
}

TEST_CASE("the configuration port refuses what is no register, and answers at its logical address") {
    Bench net("target='60' key='9'", "", "logicalAddress='60' routing='shortest' key='9'");
    CHECK(net.ask("read", "address=0xA00") == 0);
    for (const char* request : {"address=0", "address=0xA2", "address=0xA0; length=3", "address=0x814", "address=0xA18",
                                "address=0x100000A00", "address=0xA0; length=16000000"})
        CHECK(net.ask("read", request) == 10);
    CHECK(net.ask("write", "address=0xA00; data=00000001") == 10);
    net.set("i:key", 0);
    CHECK(net.ask("read", "address=0xA00") == 3);
    CHECK(net["r:commands"] == 1);
    CHECK(net["r:refusedCommands"] == 9);
}

TEST_CASE("a target's link starts again though its buffer is full and a reply waits") {
    Network net("<spacewire.RmapInitiator name='i' timeout='300 us'/><spacewire.RmapTarget name='t' delay='50 us'/>" +
                cable("l", "i:spw", "t:spw") + action("100 us", "call='i:read' value='address=0'") +
                action("100 us", "call='i:write' value='address=0; data=" + std::string(128, '1') + "'") +
                action("140 us", "call='l:corrupt'") + action("1 ms", "call='i:read' value='address=0'"));
    net.run();
    CHECK(net["l:failures"] == 1);
    CHECK(net["l:running"] == 1);
    CHECK(net["i:status"] == 0);
    CHECK(net["i:lastArrival"] > 1'000'000);
}
