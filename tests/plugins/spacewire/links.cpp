#include "network.hpp"

using namespace vtb;
using namespace vtb::test;
using spacewire::LinkState;

namespace {

std::string pair(const std::string& source, const std::string& link = "rate='100 Mbit/s'",
                 const std::string& sink = "") {
    return fmt::format("<spacewire.Source name='s' {}/><spacewire.Sink name='k' {}/>", source, sink) +
           cable("l", "s:spw", "k:spw", link);
}

std::string duplex(const std::string& forth, const std::string& back, const std::string& link) {
    return fmt::format("<spacewire.Source name='s' {}/><spacewire.Source name='k' {}/>", forth, back) +
           cable("l", "s:spw", "k:spw", link);
}

}  // namespace

TEST_CASE("a link starts through the states of the standard") {
    Network net(pair("count='0'"));
    for (const auto& [time, state] : {std::pair{6400, LinkState::ErrorWait},
                                      {19200, LinkState::Started},
                                      {20000, LinkState::Connecting},
                                      {20400, LinkState::Run}}) {
        CHECK(net.until({time - 1})["s:state"] < static_cast<int>(state));
        CHECK(net.until({time})["s:state"] == static_cast<int>(state));
    }
    CHECK(net["l:running"] == 1);
    const std::uint64_t events = net.scheduler().eventCount();
    CHECK(net.until(1_s).scheduler().eventCount() == events);
}

TEST_CASE("an end that starts automatically waits for a NULL") {
    Network net(pair("count='0'", "", "autoStart='true'"));
    CHECK(net.until(19999_ns)["k:state"] == static_cast<int>(LinkState::Ready));
    CHECK(net.until(21199_ns)["l:running"] == 0);
    CHECK(net.until(21200_ns)["l:running"] == 1);
    CHECK(Network(pair("autoStart='true'", "", "autoStart='true'")).until(1_ms)["l:running"] == 0);
}

TEST_CASE("a disabled end keeps the link down") {
    Network net(pair("count='1'", "", "enabled='false'"));
    CHECK(net.until(1_ms)["s:queued"] == 1);
    net.set("k:enabled", true);
    CHECK(net.until(1100_us)["k:packets"] == 1);
    net.set("k:enabled", false);
    CHECK(net.until(1200_us)["s:running"] == 0);
    CHECK(net["s:linkErrors"] == 1);
    CHECK(net["k:linkErrors"] == 0);
}

TEST_CASE("a packet takes ten bits a byte, and four") {
    Network net(pair("start='100 us' period='200 us' count='3' address='fe 01' size='98'"));
    net.run();
    CHECK(net["k:packets"] == 3);
    CHECK(net["k:bytes"] == 300);
    CHECK(net["k:lastArrival"] == 500'000 + wireTime(100));
    CHECK(net["k:maxLatency"] == wireTime(100));
    CHECK(realAt(net, "k:meanLatency") == doctest::Approx(10.04e-6).scale(0));
    CHECK(net["l:latency"] == wireTime(100));
    CHECK(net["l:bytes"] == 300);
    CHECK(net.get("k:last").as<Bytes>()[3] == 3);
    CHECK(Network(pair("count='5' size='7'")).until(1_ms)["k:lastArrival"] == linkUp + (5 * wireTime(7)));
}

TEST_CASE("each direction has its own rate") {
    Network net(duplex("start='100 us' count='1' size='100'", "start='300 us' count='1' size='100'",
                       "rate='100 Mbit/s' rateBack='10 Mbit/s'"));
    net.run();
    CHECK(net["k:latency"] == wireTime(100));
    CHECK(net["s:latency"] == 10 * wireTime(100));
}

TEST_CASE("FCTs take their share of a link") {
    Network both(duplex("size='10000'", "size='10000'", "rate='200 Mbit/s'"));
    both.until(3_ms);
    CHECK(0.8 * realAt(both, "l:load") == doctest::Approx(0.762).epsilon(0.001).scale(0));
    CHECK(0.8 * realAt(both, "l:loadBack") == doctest::Approx(0.762).epsilon(0.001).scale(0));
    // At 2 Mbit/s an FCT takes 2 us, so 8 characters pass in that time, but for those that have credit at the start.
    Network starved(pair("start='100 us' count='1' size='4056'", "rate='200 Mbit/s' rateBack='2 Mbit/s'"));
    CHECK(std::abs(starved.until(2_ms)["k:latency"] - 1'000'000) < 2500);
    Network brief(pair("start='100 us' count='1' size='40'", "rate='100 Mbit/s' rateBack='2 Mbit/s'"));
    CHECK(brief.until(2_ms)["k:latency"] == wireTime(40));
}

TEST_CASE("load is the share of each window that packets take") {
    Network net(pair("start='1 ms' period='100 us' count='10' size='250'"));
    CHECK(realAt(net.until(2_ms), "l:load") == doctest::Approx(0.2504));
    CHECK(realAt(net, "l:loadBack") == 0);
    CHECK(realAt(net.until(3_ms), "l:load") == 0);
}

TEST_CASE("credit stops a sender at 56 characters") {
    CHECK(Network(pair("size='55'", "", "hold='true'")).until(1_ms)["s:sent"] == 1);
    CHECK(Network(pair("size='56'", "", "hold='true'")).until(1_ms)["s:sent"] == 0);
    CHECK(Network(pair("size='6'", "", "hold='true'")).until(1_ms)["s:sent"] == 8);
    Network net(pair("size='100' count='1'", "rate='100 Mbit/s'", "hold='true'"));
    net.until(1_ms).set("k:hold", false);
    CHECK(net.until(2_ms)["k:lastArrival"] == 1'000'000 + wireTime(100 - 56));
    CHECK(Network(pair("size='100'", "", "pause='100 us'")).until(1_ms)["k:packets"] == 10);
}

TEST_CASE("a cut ends a packet with an EEP, and the link comes back once mended") {
    const std::string model = pair("start='100 us' count='2' size='1000'") +
                              action("130.05 us", "set='l:connected' value='false'") +
                              action("500 us", "call='l:restore'");
    Network net(model);
    CHECK(net.until(130'899_ns)["k:running"] == 1);
    CHECK(net.until(130'900_ns)["k:errors"] == 1);
    CHECK(net.get("k:last").as<Bytes>().size() == 300);
    CHECK(net["s:running"] == 0);
    CHECK(net["s:dropped"] == 1);
    CHECK(net["l:broken"] == 1);
    net.run();
    CHECK(net["k:packets"] == 1);
    CHECK(net["k:lastArrival"] == 500'000 + linkUp + wireTime(1000));
    CHECK(net["l:failures"] == 1);
    checkTimeTravel(shortModel(model), {10_us, 120_us, 130500_ns, 510_us, 550_us});
}

TEST_CASE("a full receive buffer keeps a link from starting") {
    Network net(pair("count='1' size='100'", "", "hold='true'") + action("100 us", "call='l:corrupt'"));
    CHECK(net.until(1_ms)["l:running"] == 0);
    net.set("k:hold", false);
    CHECK(net.until(1100_us)["l:running"] == 1);
    CHECK(net.get("k:last").as<Bytes>().size() == 56);
}

TEST_CASE("a parity error resets the receiver at once, and the sender through the silence") {
    Network net(pair("start='100 us' count='2' size='1000'") + action("110.05 us", "call='l:corrupt'"));
    CHECK(net.until(110'050_ns)["k:errors"] == 1);
    CHECK(net.get("k:last").as<Bytes>().size() == 100);
    CHECK(net["s:running"] == 1);
    CHECK(net.until(110'900_ns)["s:running"] == 0);
    net.run();
    CHECK(net["l:parityErrors"] == 1);
    CHECK(net["k:lastArrival"] == 110'900 + linkUp + wireTime(1000));
}

TEST_CASE("bit errors and losses come at their seeded rates") {
    // 2e8 bits a second give an error for each 500 us in Run, and each costs 21.25 us more.
    Network noisy(pair("size='100'", "rate='100 Mbit/s' bitErrorRate='1e-5'"));
    noisy.until(500_ms);
    CHECK(std::abs(noisy["l:parityErrors"] - 959) < 4 * 31);
    CHECK(noisy["s:sent"] == noisy["k:packets"]);
    CHECK(noisy["s:dropped"] == noisy["l:broken"]);
    CHECK(noisy["k:errors"] > 900);
    Network lossy(pair("count='4000'", "dropRate='0.25'"));
    CHECK(std::abs(lossy.until(10_ms)["l:dropped"] - 1000) < 4 * 28);
    CHECK(lossy["k:packets"] + lossy["l:dropped"] == 4000);
    Network dropping(pair("count='5'") + action("0", "call='l:drop' value='2'"));
    CHECK(dropping.until(1_ms)["k:packets"] == 3);
    checkTimeTravel(shortModel(pair("period='9 us' random='true'", "bitErrorRate='2e-5' dropRate='0.1'")),
                    {300_us, 1_ms});
}

TEST_CASE("a queue holds 256 MiB at most, and has room again once a packet has left") {
    Network net(pair("period='1 us' count='9' size='33554432'"));
    CHECK(net.until(10_us)["s:queued"] == 8);
    CHECK(net["s:dropped"] == 1);
    CHECK(net.until(30_us)["s:queuedBytes"] == 7 * 33554432);
}

TEST_CASE("a full queue drops and counts") {
    Network net(pair("period='1 us' count='10' queue='4'"));
    net.run();
    CHECK(net["k:packets"] == 4);
    CHECK(net["s:dropped"] == 6);
    Network empty(pair("count='2' size='0'"));
    CHECK(empty.until(1_ms)["k:empty"] == 2);
    CHECK(empty["k:packets"] == 0);
}

TEST_CASE("connectors open and close during a run, also between two links") {
    const std::string model =
        "<spacewire.Source name='s' start='100 us' period='300 us' size='1000'/>"
        "<spacewire.Sink name='k'/><spacewire.Link name='x'/><spacewire.Link name='y' rate='1e8'/>" +
        join("s:spw", "x:a") + join("y:a", "k:spw") + action("200 us", "connect='x:b' to='y:b'") +
        action("450 us", "disconnect='x:b' to='y:b'") + action("900 us", "connect='x:b' to='y:b'");
    Network net(model);
    CHECK(net.until(399_us)["k:lastArrival"] == 200'000 + linkUp + wireTime(1000));
    CHECK(net.until(460_us)["k:errors"] == 1);
    CHECK(net["x:running"] == 0);
    CHECK(net.until(1200_us)["k:packets"] == 3);
    CHECK(net["y:packetsBack"] == 3);
    checkTimeTravel(shortModel(model), {150_us, 250_us, 450_us, 950_us});
}

TEST_CASE("a link or a node can be deleted in mid-packet") {
    for (const std::string victim : {"l", "s"}) {
        Network net(pair("size='1000'"));
        net.until(50_us).apply(Command::remove(victim));
        CHECK(net.until(1_ms)["k:errors"] == 1);
        CHECK(net["k:running"] == 0);
    }
}

TEST_CASE("wrong connections and rates are refused") {
    CHECK_CONTAINS(findingsIn(shortModel(pair("") + "<spacewire.Sink name='third'/>" + join("third:spw", "l:b"))),
                   "l:b takes 1 connector, and is connected to k:spw");
    CHECK_CONTAINS(
        findingsIn(shortModel("<spacewire.Link name='l'/><spacewire.Interface name='i'/>" + join("i:host", "l:a"))),
        "these kinds of port do not mate");
    CHECK_CONTAINS(findingsIn(shortModel(pair("", "rate='1 Mbit/s'"))), "rate");
    CHECK_CONTAINS(findingsIn(shortModel(pair("", "rateBack='1 Mbit/s'"))), "at least 2 Mbit/s");
    CHECK_CONTAINS(findingsIn(shortModel(pair("random='true'"))), "needs a 'period'");
    CHECK_CONTAINS(findingsIn(shortModel(pair("address='xy'"))), "hexadecimal bytes");
}

TEST_CASE("a CAN port is refused on a link") {
    CHECK_CONTAINS(
        findingsIn(shortModel("<spacewire.Link name='l'/><can.Controller name='n'/>" + join("n:can", "l:a"))),
        "cannot connect n:can (can.Node) to l:a (spacewire.Port): these kinds of port do not mate");
}

TEST_CASE("the shortest packets pay for their FCTs too") {
    // Each way, 14 bits for a packet, and an FCT of 4 bits for every four that come the other way: 150 ns.
    const std::string stream = "start='100 us' size='1' count='10000'";
    Network net(duplex(stream, stream, "rate='100 Mbit/s'"));
    CHECK(static_cast<double>(net.until(3_ms)["k:lastArrival"] - 100'000) == doctest::Approx(1'500'000).epsilon(0.015));
    CHECK(net["k:packets"] == 10'000);
}

TEST_CASE("load follows a change of rate, and drops add up") {
    Network net(pair("start='1 ms' period='100 us' count='10' size='50'") +
                action("1490 us", "set='l:rate' value='1e7'"));
    CHECK(realAt(net.until(2_ms), "l:load") == doctest::Approx((5 * 5.04e-3) + (5 * 50.4e-3)));
    Network lossy(pair("start='1 ms' count='10'") + action("0", "call='l:drop' value='2'") +
                  action("0", "call='l:drop' value='3'"));
    CHECK(lossy.until(2_ms)["k:packets"] == 5);
}
