#include "bridge.hpp"
#include "spacewire_session.hpp"

#include <vtb/connector.hpp>
#include <vtb/spacewire/host.hpp>

namespace vtb::bridge {
namespace {

using spacewire::HostMessage;
using spacewire::Marker;

enum class SpaceWireProtocol : std::uint8_t { Ssdtp2, Gresb, Brick };

class SpaceWireBridge final : public Bridge {
public:
    static void describe(Class<SpaceWireBridge>& c) {
        c.help(
            "The end of a SpaceWire link, at its port 'spw', whose other end is real. Without a peer the link is "
            "down.");
        c.port("host", &SpaceWireBridge::host_, spacewire::hostKind(), &SpaceWireBridge::hear, "To its interface")
            .hidden();
        c.parameter("protocol", &SpaceWireBridge::protocol_, "How it reaches its peer")
            .choices({"ssdtp2", "gresb", "brick"})
            .fixed();
        c.parameter("link", &SpaceWireBridge::link_,
                    "A GRESB's virtual link, from 0, or a Brick's, from 1; -1 for the first")
            .atLeast(-1)
            .atMost(31)
            .fixed();
        c.parameter("library", &SpaceWireBridge::library_, "STAR-System's libstar-api.so, if it is in no usual place")
            .fixed();
        c.parameter("maxSize", &SpaceWireBridge::maxSize_, "A packet from the peer with more bytes is rejected")
            .atLeast(1)
            .atMost(1 << 25)
            .fixed();
        c.parameter("logicalAddress", &SpaceWireBridge::logicalAddress_, "Computed routes lead to it, unless it is 254")
            .atLeast(32)
            .atMost(254)
            .fixed();
        c.parameter("mirror", &SpaceWireBridge::mirrors_, "Keeps the peer disconnected while the model's link is cut")
            .fixed();
        c.parameter("safe", &SpaceWireBridge::safe_, "Packets to send when the run stops, such as '40 00; 41 00'")
            .fixed();
        c.state("pending", &SpaceWireBridge::pending_, "Packets that wait for the link").hidden();
        c.state("sizes", &SpaceWireBridge::sizes_, "Their lengths").hidden();
        c.state("pendingBytes", &SpaceWireBridge::pendingBytes_, "The sum of those").hidden();
        c.state("enabled", &SpaceWireBridge::enabled_, "It lets the link start").hidden();
        c.state("running", &SpaceWireBridge::running_, "The link is in Run").hidden();
        c.state("shunning", &SpaceWireBridge::shunning_, "It keeps the peer away").hidden();
        c.state("patience", &SpaceWireBridge::patience_, "When it takes the link for cut").hidden().unhashed();
        c.method("receive", &SpaceWireBridge::receive, "From the peer's side: a packet");
        c.method("receiveDamaged", &SpaceWireBridge::receiveDamaged,
                 "From the peer's side: a packet that ends in an EEP");
        c.method("receiveTimeCode", &SpaceWireBridge::receiveTimeCode, "From the peer's side: a time-code");
        c.method("shun", &SpaceWireBridge::shun, "The link has not started").hidden();
    }

    void prepare() override {
        if (findChild("interface") != nullptr) return;
        Database& model = database();
        model.prepare(model.create(*this, "spacewire.Interface", "interface",
                                   {{"queue", queueBound()}, {"logicalAddress", *logicalAddress_}}));
        model.connect(":host", "interface:host", this);
        model.prepare(model.create<Port>(*this, "spw", {{"of", "interface:spw"}}));
    }

    void validate() override {
        Bridge::validate();
        parsePackets(*safe_);
        if (*protocol_ == SpaceWireProtocol::Gresb && *link_ > 5) throw Error("a GRESB has the links 0 to 5");
        if (*protocol_ == SpaceWireProtocol::Brick && (*link_ == 0 || *mirrors_))
            throw Error("a Brick's links count from 1, and cannot be mirrored");
    }

private:
    using Kind = HostMessage::Kind;

    Ways ways() const override {
        switch (*protocol_) {
            case SpaceWireProtocol::Ssdtp2: return {.protocol = "ssdtp2", .tcp = true, .usualPort = 10'030};
            case SpaceWireProtocol::Gresb:
                return {.protocol = "gresb", .tcp = true, .listens = false, .usualPort = 3000};
            default: return {.protocol = "brick", .adapter = true};
        }
    }

    std::unique_ptr<Session> makeSession(Site site) override {
        static constexpr std::array makers{makeSsdtp2, makeGresb, makeBrick};
        return makers.at(static_cast<std::size_t>(*protocol_))(
            std::move(site), {parsePackets(*safe_), static_cast<std::size_t>(*maxSize_), *link_, *library_});
    }

    // The interface is enabled until now, so that computed routes lead to it.
    void start() override { steerLink(); }
    void linkChanged() override { steerLink(); }
    std::int64_t waiting() const override { return std::max<std::int64_t>(*pending_ - 1, 0); }

    // What a peer has sent before it left still goes out. A link that is cut stays enabled, to show when it is mended.
    void steerLink() {
        constexpr Duration longestRestart{1'000'000};
        if (const bool wanted = isConnected() || *shunning_ || *pending_ > 0; wanted != *enabled_) {
            enabled_ = wanted;
            send(host_, HostMessage::of(wanted ? Kind::Enable : Kind::Disable));
        }
        if (!*mirrors_) return;
        if (*running_ || !isConnected()) {
            cancel(*patience_);
        } else if (!*shunning_ && !scheduler().isPending(*patience_)) {
            patience_ = after(longestRestart, &SpaceWireBridge::shun, true);
        }
    }

    void shun(bool shuns) {
        shunning_ = shuns;
        if (session() != nullptr) session()->suspend(shuns);
    }

    void hear(MessagePort& /*port*/, const HostMessage& message) {
        const bool isGresb = *protocol_ == SpaceWireProtocol::Gresb;
        if (message.kind == Kind::Received || message.kind == Kind::TimeCode) {
            if (isGresb && (message.kind == Kind::TimeCode || message.packet.marker == Marker::Eep ||
                            message.packet.data.size() >= 1U << 24U)) {
                countDropped(1);
            } else if (admitOutgoing()) {
                auto& peer = *session<SpaceWireSession>();
                message.kind == Kind::Received ? peer.send(message.packet)
                                               : peer.sendTimeCode(static_cast<std::uint8_t>(message.value));
            }
            return;
        }
        if (message.kind == Kind::Sent || message.kind == Kind::Dropped) {
            increase(pending_, -1);
            sizes_.edit([this](Backlog<std::int64_t>& sizes) { increase(pendingBytes_, -sizes.take()); });
        }
        if (message.kind == Kind::Dropped) countDropped(1);
        running_ = message.state == spacewire::LinkState::Run;
        if (*running_ && *shunning_) shun(false);
        steerLink();
    }

    void receive(const Bytes& data) { submit({data, Marker::Eop}); }
    void receiveDamaged(const Bytes& data) { submit({data, Marker::Eep}); }
    void submit(spacewire::Packet packet) {
        countReceived();
        constexpr std::int64_t mostBytes = 64 << 20;
        if (*pendingBytes_ + std::ssize(packet.data) > mostBytes) return countDropped(1);
        increase(pending_);
        increase(pendingBytes_, std::ssize(packet.data));
        sizes_.edit([&](Backlog<std::int64_t>& sizes) { sizes.items.push_back(std::ssize(packet.data)); });
        send(host_, HostMessage::send(std::move(packet)));
    }
    void receiveTimeCode(std::uint8_t code) {
        countReceived();
        *running_ ? send(host_, HostMessage::of(Kind::SendTimeCode, code)) : countDropped(1);
    }

    MessagePort host_;
    Parameter<SpaceWireProtocol> protocol_;
    Parameter<int> link_{-1};
    Parameter<std::string> library_;
    Parameter<int> maxSize_{1 << 20};
    Parameter<int> logicalAddress_{254};
    Parameter<bool> mirrors_;
    Parameter<std::string> safe_;
    State<std::int64_t> pending_;
    State<Backlog<std::int64_t>> sizes_;
    State<std::int64_t> pendingBytes_;
    State<bool> enabled_{true};
    State<bool> running_;
    State<bool> shunning_;
    State<EventHandle> patience_;
};

}  // namespace

void addSpaceWire(Plugin& plugin) {
    plugin.add<SpaceWireBridge>("SpaceWire");
}

}  // namespace vtb::bridge
