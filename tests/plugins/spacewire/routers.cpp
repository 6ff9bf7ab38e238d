#include "network.hpp"

#include <random>

using namespace vtb;
using namespace vtb::test;

namespace {

std::string router(const std::string& name, const std::string& attributes = "") {
    return fmt::format("<spacewire.Router name='{}' {}/>", name, attributes);
}

/// The sources a and b on ports 1 and 2, and the sinks x and y on ports 3 and 4.
std::string star(const std::string& attributes, const std::string& a, const std::string& b = "count='0'",
                 const std::string& x = "") {
    return router("r", attributes) + attach("Source", "a", "r:port1", a) + attach("Source", "b", "r:port2", b) +
           attach("Sink", "x", "r:port3", x) + attach("Sink", "y", "r:port4");
}

/// Routers r0, r1, ... in a ring, each from its port 2 to the next one's port 1, with a source on port 3.
std::string ring(int size, const std::string& attributes, const std::string& source) {
    std::string body;
    for (int i = 0; i < size; ++i) {
        body += router(fmt::format("r{}", i), attributes) +
                cable(fmt::format("l{}", i), fmt::format("r{}:port2", i), fmt::format("r{}:port1", (i + 1) % size)) +
                attach("Source", fmt::format("n{}", i), fmt::format("r{}:port3", i),
                       fmt::format("logicalAddress='{}' {}", 40 + i, source));
    }
    return body;
}

/// Leaves out the links of nodes.
std::int64_t total(const Network& net, const std::string& pattern) {
    std::int64_t sum = 0;
    for (const Selection& found : net.database().select(pattern, net.database().root())) {
        if (found.path.find("Link") == std::string::npos) sum += found.property->get().as<std::int64_t>();
    }
    return sum;
}

const std::string one = "start='100 us' count='1' ";

}  // namespace

TEST_CASE("a router removes a path address, and keeps a logical one unless told") {
    for (const auto& [address, arrives] : {std::pair{"03 fe", "fe 00 01"}, {"28", "28 00 01"}, {"29 07", "07 00 01"}}) {
        Network net(star("routes='40:3 41:3:delete'", one + fmt::format("size='2' address='{}'", address)));
        net.run();
        CHECK(net.get("x:last").as<Bytes>() == hex(arrives));
        CHECK(net["r:packets"] == 1);
    }
}

TEST_CASE("a router cuts through, one character behind") {
    CHECK(Network(star("", one + "address='03' size='999'")).until(1_ms)["x:latency"] == wireTime(1000) + 100);
    CHECK(Network(star("routes='40:3' delay='300 ns'", one + "address='28' size='999'")).until(1_ms)["x:latency"] ==
          wireTime(1000) + 100 + 300);
    Network direct(router("r") + "<spacewire.Source name='a' address='02' size='999' directRate='1e8' " + one + "/>" +
                   join("a:spw", "r:port1") + attach("Sink", "x", "r:port2"));
    CHECK(direct.until(1_ms)["x:latency"] == wireTime(1000) + 100);
}

TEST_CASE("a router drops what it cannot route, and goes on") {
    Network net(star("ports='5'", "count='0'"));
    net.until(100_us);
    for (const char* packet : {"06 01", "28 01", "ff 01", "", "05 01", "00 01 02", "03", "03 aa"})
        net.call("a:send", hex(packet));
    net.run();
    CHECK(net["r:invalidAddresses"] == 3);
    CHECK(net["r:empty"] == 1);
    CHECK(net["r:undeliverable"] == 1);
    CHECK(net["r:dropped"] == 5);
    CHECK(net["r:refusedCommands"] == 1);
    CHECK(net["x:empty"] == 1);
    CHECK(net["x:packets"] == 1);
}

TEST_CASE("a packet waits for a busy output, and holds up those behind it") {
    const std::string model =
        star("", one + "address='03' size='1000'", "start='110 us' count='1' address='03' size='200'") +
        action("111 us", "call='b:send' value='04 01'");
    Network net(model);
    net.run();
    const std::int64_t first = 100'200 + wireTime(1000);
    CHECK(net["x:lastArrival"] == first + wireTime(200));
    CHECK(net["r:maxWait"] == first - 110'100);
    CHECK(net["y:lastArrival"] == first + wireTime(200) + wireTime(1));
    checkTimeTravel(shortModel(model), {100150_ns, 113_us, 150_us, 201_us, 219_us});
}

TEST_CASE("arbitration is fair, also to the victim of a babbling node") {
    Network net(star("", "address='03' size='500'", "address='03' size='100'"));
    net.until(10_ms);
    CHECK(net["a:sent"] > 150);
    CHECK(std::abs(net["a:sent"] - net["b:sent"]) <= 1);

    Network babble(star("", "count='0' address='03' babbleSize='2000'", "period='500 us' address='03'") +
                   action("2 ms", "set='a:babbling' value='true'") + action("5 ms", "set='a:babbling' value='false'"));
    CHECK(babble.until(1999_us)["r:maxWait"] == 0);
    CHECK(realAt(babble.until(4_ms), "xLink:loadBack") > 0.99);
    CHECK(babble.until(7900_us)["b:sent"] == 16);
    CHECK(babble["r:maxWait"] > wireTime(1000));
    CHECK(babble["r:maxWait"] <= wireTime(2001));
    CHECK(realAt(babble, "xLink:loadBack") < 0.01);
}

TEST_CASE("a group takes a free port, the first to become free, and none that is cut") {
    const std::string third = attach("Source", "c", "r:port5", "start='102 us' count='1' address='28' size='99'");
    Network net(star("ports='5' routes='40:3,4'", one + "address='28' size='999'",
                     "start='101 us' count='1' address='28' size='499'") +
                third);
    net.run();
    CHECK(net["x:bytes"] == 1000);
    CHECK(net["y:lastArrival"] == 101'100 + wireTime(500) + wireTime(100));

    Network cut(star("routes='40:3,4'", "period='100 us' count='10' address='28'") +
                action("450 us", "call='xLink:cut'"));
    cut.run();
    CHECK(cut["x:packets"] == 5);
    CHECK(cut["y:packets"] == 5);
    CHECK(cut["r:runningPorts"] == 0b10110);
}

TEST_CASE("a packet for a dead link is dropped, or waits") {
    const std::string outage = action("50 us", "call='xLink:cut'") + action("500 us", "call='xLink:restore'");
    CHECK(Network(star("", one + "address='03'") + outage).until(1_ms)["r:undeliverable"] == 1);
    CHECK(Network(star("dropWhenDown='false'", one + "address='03'") + outage).until(1_ms)["x:lastArrival"] ==
          500'000 + linkUp + wireTime(16));
}

TEST_CASE("a failed link sends an EEP down the worm, and spills what is behind it") {
    Network net(ring(3, "", "count='0'") + action("100 us", "set='n0:size' value='1000'") +
                action("100 us", "set='n0:address' value='02 02 03'") + action("101 us", "set='n0:count' value='1'") +
                action("151.05 us", "call='l0:cut'"));
    net.run();
    CHECK(net["n2:errors"] == 1);
    CHECK(net["n0:sent"] == 1);
    CHECK(net["r0:undeliverable"] == 1);
    // The source had sent 500 characters. The first router was two behind, and two more routers took one each.
    CHECK(net["n2Link:bytesBack"] == 500 - 2 - 2);
}

TEST_CASE("a time-out drops a packet that stands still, and ends it with an EEP") {
    Network net(star("timeout='100 us'", one + "address='03' size='1000'", "start='101 us' count='1' address='03'",
                     "hold='true'"));
    CHECK(net.until(201'099_ns)["r:timeouts"] == 0);
    CHECK(net.until(201'100_ns)["r:timeouts"] == 1);  // the one that waits for the output
    CHECK(net.until(205'799_ns)["r:timeouts"] == 1);
    CHECK(net.until(205'800_ns)["r:timeouts"] == 2);  // the one that stopped after 56 characters
    CHECK(net.until(400_us)["a:sent"] == 1);
    net.set("x:hold", false);
    CHECK(net.until(500_us)["x:errors"] == 1);
    CHECK(net.get("x:last").as<Bytes>().size() == 56);
    CHECK(Network(star("timeout='10 us'", one + "address='03' size='5000'")).until(1_ms)["x:packets"] == 1);
}

TEST_CASE("a wormhole deadlock is reported once, with its cycle of ports") {
    const std::string worms = one + "address='02 02 03' size='1000'";
    Network net(ring(3, "", worms));
    Texts messages;
    const Listener listener = net.onLog([&](const Diagnostic& message) { messages.push_back(message.text()); });
    net.run();
    REQUIRE(messages.size() == 1);
    CHECK_CONTAINS(messages[0], "wormhole deadlock");
    CHECK_CONTAINS(messages[0], "r0:port2 -> r1:port2 -> r2:port2 -> r0:port2");
    CHECK(net["r1:deadlocks"] == 1);
    CHECK(total(net, "n*:packets") == 0);

    Network freed(ring(3, "timeout='50 us'", worms));
    freed.run();
    CHECK(total(freed, "n*:sent") == 3);
    CHECK(total(freed, "r*:timeouts") > 0);
    // Packets that fit into a buffer, and a sink that holds back, are no deadlock.
    CHECK(total(Network(ring(3, "", one + "address='02 02 03' size='40'")).until(1_ms), "n*:packets") == 3);
    CHECK(total(Network(ring(3, "", "address='02 03' size='1000' hold='true'")).until(1_ms), "r*:deadlocks") == 0);
    // A ring of buffers that are full of short packets is one.
    CHECK(Network(ring(3, "", "address='02 02 02 02 02 03' size='4'")).until(1_ms)["r0:deadlocks"] == 1);
}

TEST_CASE("routes are computed from the topology, and anew on request") {
    Network net(ring(5, "routing='shortest'", "count='0'"));
    net.until(100_us).call("n0:send", hex("2b 01"));
    CHECK(net.until(200_us)["n3:packets"] == 1);
    CHECK(net["l4:packetsBack"] == 1);
    net.call("l4:cut");
    for (int i = 0; i < 5; ++i) net.call(fmt::format("r{}:computeRoutes", i));
    net.call("n0:send", hex("2b 01"));
    CHECK(net.until(300_us)["n3:packets"] == 2);
    CHECK(total(net, "l*:packets") == 3);

    for (const auto& [routing, arrive] : {std::pair{"shortest", 0}, {"adaptive", 1}}) {
        Network square(ring(4, fmt::format("routing='{}'", routing), "count='0'") + action("50 us", "call='l3:cut'"));
        square.until(100_us).call("n0:send", hex("2a 01"));
        CHECK(square.until(200_us)["n2:packets"] == arrive);
    }
}

TEST_CASE("routes are read as people write them, and a wrong one is quoted") {
    for (const char* routes : {"40:3", " 0x28 : 3 ", "39:4, 40:3", "39:4;40:3;", "32-50:3", "40:3, 4", "39:4&#10;40:3",
                               "39:None 41:4:DELETE 0X28:3"})
        CHECK(Network(star(fmt::format("routes='{}'", routes), one + "address='28'")).until(1_ms)["x:packets"] == 1);
    const auto findings = [](const std::string& routes) {
        return findingsIn(shortModel(router("r", "routes='" + routes + "'")));
    };
    CHECK_CONTAINS(findings("40:1 41:9 42:1"),
                   "model.xml:2: cannot read the route '41:9': the router has the ports 0 to 4");
    CHECK_CONTAINS(findings("7:1"), "from 32 to 254");
    CHECK_CONTAINS(findings("40=1"), "a colon must follow");
    CHECK_CONTAINS(findings("50-40:1"), "runs backwards");
    CHECK_CONTAINS(findings("40:1:del"), "only 'delete'");
    CHECK_CONTAINS(findingsIn(shortModel(router("r", "ports='32'"))), "31");

    Network net(star("routes='40:3'", "period='100 us' count='9' address='28'") +
                action("250 us", "set='r:routes' value='40:4'") + action("650 us", "set='r:routes' value='40:none'"));
    CHECK(net.until(1_ms)["x:packets"] == 3);
    CHECK(net["y:packets"] == 4);
}

TEST_CASE("time-codes spread through a ring once, and overtake packets") {
    Network net(ring(4, "", "count='0'") + action("0", "set='n0:timeCodePeriod' value='100 us'"));
    net.until(7050_us);
    CHECK(net["n2:timeCodes"] == 70);
    CHECK(net["n2:timeCode"] == 70 % 64);
    CHECK(net["n2:lastTimeCode"] == 7'000'000 + (4 * 140));
    CHECK(net["n0:timeCodes"] == 0);

    Network busy(star("", one + "address='03' size='999'") + action("150 us", "call='a:sendTimeCode' value='1'"));
    CHECK(busy.until(1_ms)["x:lastTimeCode"] == 150'280);
    CHECK(std::abs(busy["x:latency"] - (wireTime(1000) + 100 + 140)) <= 140);
}

TEST_CASE("only the next time-code is valid, but every one is remembered") {
    Network net(star("", "count='0'"));
    net.until(10_us).call("a:sendTimeCode", 1);
    CHECK(net["a:droppedCodes"] == 1);
    for (const int code : {5, 6, 0x47}) net.until(net.now() - Time() + 50_us).call("a:sendTimeCode", code);
    net.run();
    CHECK(net["r:timeCodes"] == 1);
    CHECK(net["r:droppedCodes"] == 1);
    CHECK(net["x:timeCode"] == 6);
    CHECK(net["x:timeCodes"] == 0);
}

TEST_CASE("under random faults every packet is accounted for, and snapshots resume to the same hash") {
    for (unsigned seed = 1; seed <= 12; ++seed) {
        INFO("seed ", seed);
        std::mt19937 random(seed);
        std::string body = ring(4, "routing='adaptive' timeout='150 us'", "period='25 us' random='true' count='60'");
        const auto set = [&](std::uint64_t at, const std::string& node, const std::string& member,
                             std::uint64_t value) {
            body += action(fmt::format("{} ns", at), fmt::format("set='{}:{}' value='{}'", node, member, value));
        };
        body += action("0", "set='n1:timeCodePeriod' value='33 us'");
        for (int i = 0; i < 80; ++i) {
            const std::uint64_t at = i < 16 ? 0 : random() % 1'500'000;
            const std::string node = fmt::format("n{}", i % 4);
            const std::string link = random() % 2 == 0 ? node + "Link" : fmt::format("l{}", i % 4);
            const std::uint64_t kind = i < 16 ? i / 4 : random() % 7;
            if (kind == 0) set(at, node, "address", 28 + (random() % 2));
            if (kind == 1) set(at, node, "size", random() % (random() % 2 == 0 ? 20 : 600));
            if (kind == 2 || kind == 3)
                set(at, link, kind == 2 ? "rate" : "rateBack", 7'000'000 + (random() % 400'000'000));
            if (kind == 4) body += action(fmt::format("{} ns", at), fmt::format("call='{}:corrupt'", link));
            if (kind < 5) continue;
            set(at, kind == 5 ? link : node, kind == 5 ? "connected" : "hold", kind == 5 ? 0 : 1);
            set(at + 1 + (random() % 200'000), kind == 5 ? link : node, kind == 5 ? "connected" : "hold",
                kind == 5 ? 1 : 0);
        }
        Network net(body);
        net.until(100_ms);
        CHECK(total(net, "n*:sent") + total(net, "n*:dropped") == 240);
        CHECK(total(net, "n*:packets") + total(net, "n*:dropped") + total(net, "r*:dropped") +
                  total(net, "n*:errors") >=
              240);
        CHECK(total(net, "n*:packets") > 50);
        CHECK(total(net, "**:running") == 8);
        if (seed <= 3) checkTimeTravel(shortModel(body), {333_us, 777_us, 1234_us});
    }
}

TEST_CASE("the example passes its checks, and fails without its second link") {
    const Scratch scratch;
    const std::string run = "vtb run " + sourceFolder() + "/models/spacewire-network.xml ";
    const Outcome sound = shell(scratch, run + "--verify");
    INFO(sound.err);
    CHECK(sound.status == 0);
    const Outcome broken = shell(scratch, run + "--set spare:connected=false");
    CHECK(broken.status == 1);
    CHECK_CONTAINS(broken.err, "survives");
}

TEST_CASE("two gateways store and forward packets, and pass time-codes on") {
    Network net("<spacewire.Gateway name='near'/><spacewire.Gateway name='far'/>" + join("near:far", "far:far") +
                attach("Source", "a", "near:spw", "count='3' size='1000'") + attach("Sink", "x", "far:spw") +
                action("600 us", "call='a:sendTimeCode' value='1'"));
    net.until(1_ms);
    CHECK(net["x:packets"] == 3);
    CHECK(net["x:bytes"] == 3000);
    CHECK(net["x:lastTimeCode"] == 600'000 + (2 * 140));
}
