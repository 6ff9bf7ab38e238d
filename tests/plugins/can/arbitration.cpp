#include "network.hpp"

#include <vtb/digest.hpp>

#include <vtb/connector.hpp>

#include <random>

using namespace vtb;
using namespace vtb::can;
using namespace vtb::test;

namespace {

struct Stream {
    double length;  ///< In bits, at its longest.
    double period;
    double jitter;
};

/// Davis, Burns, Bril and Lukkien's analysis, in bits, from a frame's offer to the end of its intermission. The
/// streams are in the order of their priority.
double worstResponse(const std::vector<Stream>& streams, std::size_t own) {
    double blocking = 0;
    for (std::size_t k = own + 1; k < streams.size(); ++k) blocking = std::max(blocking, streams[k].length);
    const auto settle = [&](double base, std::size_t count, double slack) {
        for (double window = base + 1;;) {
            double next = base;
            for (std::size_t k = 0; k < count; ++k)
                next += std::ceil((window + streams[k].jitter + slack) / streams[k].period) * streams[k].length;
            if (next == window) return next;
            window = next;
        }
    };
    const Stream& stream = streams[own];
    const double busy = settle(blocking, own + 1, 0);
    double worst = 0;
    for (int q = 0; q < std::ceil((busy + stream.jitter) / stream.period); ++q) {
        const double earliestOffer = std::max(0.0, (q * stream.period) - stream.jitter);
        worst = std::max(worst, settle(blocking + (q * stream.length), own, 1) + stream.length - earliestOffer);
    }
    return worst;
}

}  // namespace

TEST_CASE("the first dominant bit wins") {
    CanNetwork net("abcdez");
    net['a'].offer("124#");
    net['b'].offer("048C0000#");  // its first 11 bits are 123
    net['c'].offer("123#R");
    net['d'].offer("123#");
    net['e'].offer("048BFFFF#");
    net.until(1_ms);
    CHECK(net['z'].frames() == Texts{"048BFFFF#", "123#", "123#R", "048C0000#", "124#"});
    CHECK(net.at("bus:lostArbitrations") == 4 + 3 + 2 + 1);
}

TEST_CASE("a frame on the wire blocks a more urgent one") {
    CanNetwork net("ab");
    net['a'].offer("7FF#FFFFFFFFFFFFFFFF");
    net['b'].offer("000#", 1_ns);
    net.until(300_ms);
    CHECK(net['b'].all(Said::Sent).at(0).message.latency == 126_us + 50_us - 1_ns);
    CHECK(net.at("bus:maxLatency") == doctest::Approx(175.999e-6));
    CHECK(net.at("bus:meanLatency") == doctest::Approx((123e-6 + 175.999e-6) / 2));
    CHECK(net.database().property("bus:busyTime").get() == Value(126_us + 53_us));
    CHECK(net.at("bus:bytes") == 8);
}

TEST_CASE("the load is the busy share of the last window") {
    const std::string body = canBus() + onBus("can.Controller", "c") +
                             onBus("can.Source", "s", "frame='123#DEADBEEF' period='1 ms' count='200'");
    const Array load = sample(body, "bus:load", 100_ms, 300_ms);
    CHECK(load[1] == doctest::Approx(0.081));
    CHECK(load[2] == doctest::Approx(0.081));
    CHECK(load[3] == 0);
}

TEST_CASE("a queue goes by priority or by arrival, and is bounded") {
    for (const QueueOrder order : {QueueOrder::Priority, QueueOrder::Fifo}) {
        CanNetwork net("ab");
        net['a'].configure({.order = order, .capacity = 3});
        net['a'].offer("300#");
        for (const char* frame : {"200#", "100#", "050#"}) net['a'].offer(frame, 1_us);
        net.until(1_ms);
        CHECK(net['b'].frames() ==
              (order == QueueOrder::Fifo ? Texts{"300#", "200#", "100#"} : Texts{"300#", "100#", "200#"}));
        CHECK(net['a'].all(Said::Failed).at(0).message.cause == Cause::QueueFull);
        CHECK(net.at("bus:unsent") == 1);
    }
}

TEST_CASE("offers can be withdrawn, replaced or tried only once") {
    CanNetwork net("abc");
    CanProbe& a = net['a'];
    a.offer("100#", {}, 1);
    a.offer("200#", {}, 2);
    a.offer("300#01", {}, 3);
    a.say(Message::withdraw(a.port, 1), 10_us);  // too late
    a.say(Message::withdraw(a.port, 2), 10_us);
    Message fresher = Message::offer(a.port, parseFrame("300#02"), 3);
    fresher.replaces = true;
    a.say(fresher, 10_us);
    a.say(Message::offer(a.port, {.id = 0x800}), 10_us);
    net['c'].configure({.oneShot = true});
    net['c'].offer("101#");
    net.until(1_ms);
    CHECK(net['b'].frames() == Texts{"100#", "300#02"});
    std::vector<Cause> causes;
    for (const CanProbe::Heard& each : a.all(Said::Failed)) causes.push_back(each.message.cause);
    CHECK(causes == std::vector{Cause::Withdrawn, Cause::Replaced, Cause::Malformed});
    CHECK(net['c'].all(Said::Failed).at(0).message.cause == Cause::ArbitrationLost);
    CHECK(net.at("bus:unsent") == 4);
}

TEST_CASE("filters choose what is received, but all is acknowledged") {
    CanNetwork net("a", canBus() + onBus("can.Controller", "one", "filters='123'") +
                            onBus("can.Controller", "range", "filters='120:7F0, 18FEF100'") +
                            onBus("can.Controller", "rest", "filters='123~7FF'"));
    for (const char* frame : {"123#", "124#", "00000123#", "18FEF100#", "200#"}) net['a'].offer(frame);
    net.until(1_ms);
    CHECK(net.at("bus:frames") == 5);
    CHECK(net.at("one:received") == 1);
    CHECK(net.at("range:received") == 4);
    CHECK(net.at("rest:received") == 3);
}

TEST_CASE("two ports of one node are told apart, and ports come and go during a run") {
    CanNetwork net("a");
    CanProbe& a = net['a'];
    net.until(1_ms);
    Connector& connector = net.database().connect("a:other", "bus:nodes");
    a.say(Message::offer(a.other, parseFrame("123#")), 1_us);
    a.say(Message::offer(a.other, parseFrame("124#")), 2_ms);
    net.until(3_ms + 10_us);
    CHECK(a.all(Said::Joined).size() == 2);
    CHECK(a.all(Said::Sent).at(0).port == "other");
    CHECK(a.all(Said::Received).at(0).port == "can");
    net.database().remove(connector);
    net.until(4_ms);
    CHECK(a.frames() == Texts{"123#"});
    CHECK(net.at("bus:errorFrames") == 1);
    CHECK(net.at("bus:unsent") == 1);
}

TEST_CASE("a connector can intercept what the plugin's own nodes receive") {
    CanNetwork net("a", canBus() + onBus("can.Controller", "deaf") + onBus("can.Controller", "c"));
    const Subscription block =
        net.database().findConnector("deaf:can", "bus:nodes", net.database().root())->wires()[1].intercept([](Value&) {
            return false;
        });
    net['a'].offer("123#");
    net.until(1_ms);
    CHECK(net.at("deaf:received") == 0);
    CHECK(net.at("c:received") == 1);
}

TEST_CASE("wrong connections and settings are refused") {
    const auto findings = [](const std::string& body) { return findingsIn(modelOf(canBus() + body)); };
    CHECK_CONTAINS(findings("<can.Controller name='a'/><can.Controller name='b'/><Connector from='a:can' to='b:can'/>"),
                   "do not mate");
    CHECK_CONTAINS(findings("<can.Bus name='b'/><Connector from='b:nodes' to='bus:nodes'/>"), "do not mate");
    CHECK_CONTAINS(findings(onBus("can.Controller", "a") + "<can.Bus name='b'/><Connector from='a:can' to='b:nodes'/>"),
                   "takes 1 connector");
    CHECK_CONTAINS(findings("<can.Bus bitrate='1 Mbit/s' dataBitrate='2'/>"), "cannot be below 'bitrate'");
    CHECK_CONTAINS(findings("<can.Controller filters='12G'/>"), "'12G' is no filter");
    CHECK_CONTAINS(findings("<can.Source frame='123##1' fd='ignores'/>"), "is an FD frame");
}

TEST_CASE("the worst latencies of random traffic stay within response-time analysis") {
    double closest = 0;
    for (unsigned seed = 1; seed <= 8; ++seed) {
        std::mt19937 random(seed);
        std::vector<Stream> streams;
        std::string body = canBus();
        for (double load = 0; streams.size() < 30;) {
            const std::size_t bytes = random() % 9;
            const Stream stream{55.0 + (10.0 * static_cast<double>(bytes)),
                                static_cast<double>(700 + (random() % 2500)),
                                static_cast<double>(seed % 2 * (random() % 300))};
            load += stream.length / stream.period;
            if (load > 0.97) break;
            body += onBus("can.Source", std::to_string(streams.size()),
                          fmt::format("frame='{:03X}#{}' payload='random' period='{} us' jitter='{} us'",
                                      16 * streams.size(), std::string(2 * bytes, '0'), stream.period, stream.jitter));
            streams.push_back(stream);
        }
        CanNetwork net("", body);
        net.until(3_s);
        CHECK(net.at("bus:unsent") == 0);
        for (std::size_t i = 0; i < streams.size(); ++i) {
            const double seen = (net.at(fmt::format("{}:maxLatency", i)) * 1e6) + 3;
            CHECK(seen <= worstResponse(streams, i));
            CHECK(net.at(fmt::format("{}:sent", i)) >= std::floor(3e6 / streams[i].period) - 10);
            closest = std::max(closest, seen / worstResponse(streams, i));
        }
    }
    CHECK(closest > 0.85);  // random data takes about 85 % of the longest frame's time
}

TEST_CASE("a message names its port in a way that outlasts a change of the class's members") {
    CanNetwork net("a");
    CHECK(Message::reset(net['a'].port).port == static_cast<std::uint32_t>(Digest().add("can").value()));
    CHECK(Message::reset(net['a'].other).port == static_cast<std::uint32_t>(Digest().add("other").value()));
}
