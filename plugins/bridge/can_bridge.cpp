#include "bridge.hpp"
#include "can_session.hpp"

#include <vtb/text.hpp>

#include <linux/can.h>
#include <linux/can/error.h>

namespace vtb::bridge {
namespace {

enum class CanProtocol : std::uint8_t { SocketCan, Slcan, Socketcand, Cannelloni };

ErrorFrame errorFrameOf(const can::Message& message) {
    ErrorFrame error{CAN_ERR_CNT};
    error.data[6] = static_cast<std::uint8_t>(std::min<int>(message.status.transmitErrors, 255));
    error.data[7] = static_cast<std::uint8_t>(std::min<int>(message.status.receiveErrors, 255));
    if (message.status.state == can::ErrorState::BusOff) error.classes |= CAN_ERR_BUSOFF;
    switch (message.cause) {
        case can::Cause::ArbitrationLost: error.classes |= CAN_ERR_LOSTARB; return error;
        case can::Cause::AckError: error.classes |= CAN_ERR_ACK | CAN_ERR_BUSERROR; return error;
        case can::Cause::BitError: error.data[2] = CAN_ERR_PROT_BIT; break;
        case can::Cause::StuffError: error.data[2] = CAN_ERR_PROT_STUFF; break;
        case can::Cause::FormError: error.data[2] = CAN_ERR_PROT_FORM; break;
        default: error.data[3] = CAN_ERR_PROT_LOC_CRC_SEQ; break;
    }
    error.classes |= CAN_ERR_PROT | CAN_ERR_BUSERROR;
    return error;
}

class CanBridge final : public Bridge {
public:
    static void describe(Class<CanBridge>& c) {
        c.help("A node on a can.Bus that stands for a real bus or another program. Without a peer it is off the bus.");
        c.port("can", &CanBridge::can_, can::nodeKind(), &CanBridge::hear, "To the 'nodes' of a can.Bus");
        c.parameter("protocol", &CanBridge::protocol_, "How it reaches its peer")
            .choices({"socketcan", "slcan", "socketcand", "cannelloni"})
            .fixed();
        c.parameter("channel", &CanBridge::channel_, "The bus that it asks a socketcand server for").fixed();
        c.parameter("baud", &CanBridge::baud_, "Of the serial line to an slcan adapter")
            .unit("bit/s")
            .atLeast(1)
            .fixed();
        c.parameter("acknowledged", &CanBridge::acknowledged_,
                    "The slcan adapter answers each frame, so it can wait for room")
            .fixed();
        c.parameter("sendErrors", &CanBridge::sendsErrors_,
                    "Passes the model's error frames on; only for vcan and cannelloni")
            .fixed();
        c.parameter("safe", &CanBridge::safe_, "Frames to send when the run stops, such as '120#00 121#0000'").fixed();
        c.state("errorFrames", &CanBridge::errorFrames_, "Those that the adapter has reported");
        c.state("lastError", &CanBridge::lastError_, "The last of them, as SocketCAN's classes and data");
        c.state("errorState", &CanBridge::errorState_, "Of the adapter")
            .choices({"active", "warning", "passive", "busOff"});
        c.state("tec", &CanBridge::transmitErrors_, "The adapter's transmit error counter, if it reports that");
        c.state("rec", &CanBridge::receiveErrors_, "Its receive error counter");
        c.state("missed", &CanBridge::missed_, "Datagrams that are absent from cannelloni's sequence");
        c.state("backlog", &CanBridge::backlog_, "Frames that wait for the bus").hidden();
        c.state("offered", &CanBridge::offered_, "Frames that the bus has queued").hidden();
        c.state("onBus", &CanBridge::onBus_, "It takes part").hidden();
        c.method("receive", &CanBridge::receive, "From the peer's side: a frame, such as 123#DEADBEEF");
        c.method("countMissed", &CanBridge::countMissed, "From the peer's side: so many datagrams have not come");
        c.method("receiveError", &CanBridge::receiveError, "From the peer's side: an error frame");
    }

    void validate() override {
        Bridge::validate();
        for (const can::Frame& frame : safeFrames()) {
            if (!carries(frame))
                throw Error("socketcand carries neither FD nor remote frames, so 'safe' cannot have one");
        }
    }

private:
    static constexpr std::int64_t mostOffered = 16;

    Ways ways() const override {
        switch (*protocol_) {
            case CanProtocol::SocketCan: return {.protocol = "socketcan", .adapter = true};
            case CanProtocol::Slcan: return {.protocol = "slcan", .tcp = true, .terminal = true};
            case CanProtocol::Socketcand: return {.protocol = "socketcand", .tcp = true, .usualPort = 29'536};
            default: return {.protocol = "cannelloni", .udp = true, .usualPort = 20'000};
        }
    }

    std::vector<can::Frame> safeFrames() const {
        std::vector<can::Frame> frames;
        for (const std::string_view text : split(*safe_, " \t\r\n,;")) frames.push_back(can::parseFrame(text));
        return frames;
    }

    bool carries(const can::Frame& frame) const {
        return *protocol_ != CanProtocol::Socketcand || (!frame.fd && !frame.remote);
    }

    std::unique_ptr<Session> makeSession(Site site) override {
        CanOptions options{.safe = safeFrames(), .channel = *channel_, .acknowledged = *acknowledged_, .baud = *baud_};
        if (can_.isConnected()) {
            Node& bus = can_.wires().front()->receiver().owner();
            options.bitrate = bus.get("bitrate").as<double>();
            options.dataBitrate = bus.get("dataBitrate").as<double>();
        }
        static constexpr std::array makers{makeSocketCan, makeSlcan, makeSocketcand, makeCannelloni};
        return makers.at(static_cast<std::size_t>(*protocol_))(std::move(site), options);
    }

    void start() override { configure(); }
    void linkChanged() override { offerBacklog(); }
    std::int64_t waiting() const override { return backlog_->size(); }

    void configure() {
        send(can_, can::Message::configure(can_, {.mode = *onBus_ ? can::Mode::Normal : can::Mode::Off,
                                                  .order = can::QueueOrder::Fifo,
                                                  .reportErrors = *sendsErrors_}));
    }

    void hear(MessagePort& /*port*/, const can::Message& message) {
        using Type = can::Message::Type;
        if (message.type == Type::Received) {
            if (!carries(message.frame)) {
                countDropped(1);
            } else if (admitOutgoing()) {
                session<CanSession>()->send(message.frame, message.end);
            }
        } else if (message.type == Type::Sent || message.type == Type::Failed) {
            if (message.type == Type::Failed) countDropped(1);
            increase(offered_, -1);
            offerBacklog();
        } else if (message.type == Type::Joined) {
            countDropped(*offered_);
            offered_ = 0;
            configure();
            offerBacklog();
        } else if (message.type == Type::Error && isConnected() && session() != nullptr) {
            session<CanSession>()->sendError(errorFrameOf(message));
        }
    }

    void receive(const std::string& text) {
        can::Frame frame = can::parseFrame(text);
        countReceived();
        if (!can_.isConnected() || backlog_->size() + *offered_ >= queueBound()) {
            countDropped(1);
            return;
        }
        backlog_.edit([&](Backlog<can::Frame>& backlog) { backlog.items.push_back(std::move(frame)); });
        offerBacklog();
    }

    // What a peer has sent before it left still goes onto the bus.
    void offerBacklog() {
        if (const bool wanted = isConnected() || backlog_->size() + *offered_ > 0; wanted != *onBus_) {
            onBus_ = wanted;
            configure();
        }
        while (backlog_->size() > 0 && *offered_ < mostOffered) {
            increase(offered_);
            backlog_.edit([&](Backlog<can::Frame>& backlog) { send(can_, can::Message::offer(can_, backlog.take())); });
        }
    }

    void countMissed(std::int64_t count) {
        if (*missed_ == 0) log(Severity::Warning, "datagrams are lost on their way, which 'missed' counts");
        increase(missed_, count);
    }

    void receiveError(const ErrorFrame& error) {
        if (error.data.size() != CAN_ERR_DLC) throw Error("an error frame has 8 bytes");
        increase(errorFrames_);
        lastError_ = can::toString({.id = error.classes, .extended = true, .data = error.data});
        const unsigned controller = (error.classes & CAN_ERR_CRTL) != 0 ? error.data[1] : 0;
        if ((controller & (CAN_ERR_CRTL_RX_OVERFLOW | CAN_ERR_CRTL_TX_OVERFLOW)) != 0) countDropped(1);
        if ((error.classes & CAN_ERR_CNT) != 0) {
            transmitErrors_ = error.data[6];
            receiveErrors_ = error.data[7];
        }
        if ((error.classes & CAN_ERR_BUSOFF) != 0) {
            if (*errorState_ != can::ErrorState::BusOff)
                log(Severity::Warning, "the adapter is bus-off; check its cable, termination and bit rate");
            errorState_ = can::ErrorState::BusOff;
        } else if ((controller & (CAN_ERR_CRTL_RX_PASSIVE | CAN_ERR_CRTL_TX_PASSIVE)) != 0) {
            errorState_ = can::ErrorState::Passive;
        } else if ((controller & (CAN_ERR_CRTL_RX_WARNING | CAN_ERR_CRTL_TX_WARNING)) != 0) {
            errorState_ = can::ErrorState::Warning;
        } else if ((controller & CAN_ERR_CRTL_ACTIVE) != 0 || (error.classes & CAN_ERR_RESTARTED) != 0) {
            errorState_ = can::ErrorState::Active;
        }
    }

    MessagePort can_;
    Parameter<CanProtocol> protocol_;
    Parameter<std::string> channel_{"can0"};
    Parameter<bool> acknowledged_;
    Parameter<int> baud_{115'200};
    Parameter<bool> sendsErrors_;
    Parameter<std::string> safe_;
    State<std::int64_t> errorFrames_;
    State<std::string> lastError_;
    State<can::ErrorState> errorState_;
    State<int> transmitErrors_;
    State<int> receiveErrors_;
    State<Backlog<can::Frame>> backlog_;
    State<std::int64_t> offered_;
    State<std::int64_t> missed_;
    State<bool> onBus_;
};

}  // namespace

void addCan(Plugin& plugin) {
    plugin.add<CanBridge>("Can");
}

}  // namespace vtb::bridge
