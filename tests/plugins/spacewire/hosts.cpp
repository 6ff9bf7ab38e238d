#include "network.hpp"

using namespace vtb;
using namespace vtb::test;
using namespace vtb::spacewire;

namespace {

/// Another plugin's class: it uses nothing but the public header.
class Host final : public Component {
public:
    static void describe(Class<Host>& c) { c.port("spw", &Host::spw_, hostKind(), &Host::hear, ""); }
    void say(const HostMessage& message) { send(spw_, message); }

    Texts heard;

private:
    void hear(MessagePort& /*port*/, const HostMessage& message) {
        using Kind = HostMessage::Kind;
        std::string what =
            fmt::format("state {} error {}", static_cast<int>(message.state), static_cast<int>(message.error));
        if (message.kind == Kind::Sent) what = fmt::format("sent {}", message.value);
        if (message.kind == Kind::Dropped) what = fmt::format("dropped {}", message.value);
        if (message.kind == Kind::TimeCode) what = fmt::format("code {}", message.value);
        if (message.kind == Kind::Received)
            what =
                fmt::format("{} {}", message.packet.marker == Marker::Eop ? "EOP" : "EEP", message.packet.data.size());
        heard.push_back(fmt::format("{}: {}", message.time.ns, what));
    }

    MessagePort spw_;
};

struct TwoHosts : Network {
    explicit TwoHosts(const std::string& attributes = "")
        : Network(
              fmt::format("<spacewire.Interface name='p' queue='2'/><spacewire.Interface name='q' {}/>", attributes) +
              cable("l", "p:spw", "q:spw")),
          a(host("a", "p:host")),
          b(host("b", "q:host")) {
        until(100_us);
    }
    Host& host(const std::string& name, const std::string& port) {
        [[maybe_unused]] static const ClassInfo& added = runtime().add<Host>("test.Host");
        Host& made = database().create<Host>(database().root(), name);
        database().connect(name + ":spw", port);
        return made;
    }
    Texts news(Host& from, Duration time) {
        until(time);
        return std::exchange(from.heard, {});
    }
    void forget() {
        a.heard.clear();
        b.heard.clear();
    }

    Host& a;
    Host& b;
};

HostMessage bytesTagged(std::size_t size, std::int64_t tag, Marker marker = Marker::Eop) {
    return HostMessage::send({Bytes(size), marker}, tag);
}

}  // namespace

TEST_CASE("a host hears of its link, its packets and time-codes") {
    TwoHosts net;
    CHECK(net.a.heard == Texts{"0: state 0 error 0", "20400: state 5 error 0"});
    net.forget();
    for (int tag = 1; tag <= 4; ++tag) net.a.say(bytesTagged(10, tag, tag == 2 ? Marker::Eep : Marker::Eop));
    CHECK(net.news(net.a, 200_us) == Texts{"100000: dropped 4", "101040: sent 1", "102080: sent 2", "103120: sent 3"});
    net.a.say(HostMessage::of(HostMessage::Kind::SendTimeCode, 1));
    CHECK(net.news(net.b, 300_us) == Texts{"101040: EOP 10", "102080: EEP 10", "103120: EOP 10", "200140: code 1"});
    net.a.say(bytesTagged(100, 5));
    net.until(305_us).call("l:corrupt");
    CHECK(net.news(net.b, 310_us) == Texts{"305000: state 0 error 2", "305000: EEP 50"});
    CHECK(net.a.heard == Texts{"305000: dropped 5", "305850: state 0 error 1"});
}

TEST_CASE("a host takes only as many packets as it has buffers for") {
    TwoHosts net("hold='true'");
    net.forget();
    for (int tag = 1; tag <= 3; ++tag) net.a.say(bytesTagged(100, tag));
    CHECK(net.news(net.b, 200_us).empty());
    net.b.say(HostMessage::of(HostMessage::Kind::Accept, 2));
    CHECK(net.news(net.b, 300_us).size() == 2);
    net.b.say(HostMessage::of(HostMessage::Kind::Release));
    CHECK(net.news(net.b, 400_us).size() == 1);
    net.b.say(HostMessage::of(HostMessage::Kind::Hold));
    net.a.say(bytesTagged(1, 4));
    CHECK(net.news(net.b, 500_us).empty());
}

TEST_CASE("a host disables, enables and resets its link") {
    TwoHosts net;
    net.forget();
    net.a.say(HostMessage::of(HostMessage::Kind::Disable));
    net.a.say(bytesTagged(1, 1));
    CHECK(net.news(net.b, 200_us) == Texts{"100850: state 0 error 1"});
    net.a.say(HostMessage::of(HostMessage::Kind::Reset));
    net.a.say(HostMessage::of(HostMessage::Kind::Enable));
    net.until(300_us);
    REQUIRE(net.a.heard.size() == 3);
    CHECK(net.a.heard[1] == "200000: dropped 1");
    CHECK(net["l:running"] == 1);
}
