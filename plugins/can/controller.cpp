#include "controller.hpp"

#include "bus.hpp"
#include "frame.hpp"

namespace vtb::can {
namespace {

constexpr std::uint64_t babbleTag = ~std::uint64_t{0};

}  // namespace

void Controller::describe(Class<Controller>& c) {
    c.help("A node that acknowledges and counts frames, and sends those that its method 'send' is given.");
    c.port("can", &Controller::can_, nodeKind(), &Controller::receive, "To the 'nodes' of a can.Bus");
    c.parameter("mode", &Controller::mode_, "Unless it is normal, it neither sends nor acknowledges")
        .choices({"normal", "listenOnly", "off"});
    c.parameter("queue", &Controller::capacity_, "Frames that its transmit queue holds").atLeast(1).atMost(4096);
    c.parameter("order", &Controller::order_, "Which of them goes first").choices({"priority", "fifo"});
    c.parameter("filters", &Controller::filters_, "What it receives, as hex ID, ID:MASK or ID~MASK; by default all");
    c.parameter("oneShot", &Controller::oneShot_, "Drops a frame after an error or a lost arbitration");
    c.parameter("autoRecover", &Controller::autoRecover_, "Leaves bus-off without a call of 'recover'");
    c.parameter("fd", &Controller::fd_, "What it makes of FD frames").choices({"full", "ignores", "destroys"});
    c.parameter("bitrate", &Controller::bitrate_, "Fault: a bit rate of its own; 0 for that of the bus")
        .unit("bit/s")
        .atLeast(0);
    c.parameter("babbling", &Controller::babbling_, "Fault: while true, it sends 'babbleFrame' without a pause");
    c.parameter("babbleFrame", &Controller::babbleFrame_, "As ID#DATA");
    c.method("send", &Controller::sendText, "Queues a frame, such as 123#DEADBEEF");
    c.method("recover", &Controller::recover, "Starts to leave bus-off");
    c.method("reset", &Controller::reset, "Empties the queue and clears the error counters");

    c.state("sent", &Controller::sent_, "Frames sent and acknowledged");
    c.state("received", &Controller::received_, "Frames that have passed its filters");
    c.state("dropped", &Controller::dropped_, "Frames that it could not queue or send");
    c.state("queued", &Controller::queued_, "Frames that wait, or are on the wire");
    c.state("errorState", &Controller::errorState_, "What its error counters make it")
        .choices({"active", "warning", "passive", "busOff"});
    c.state("tec", &Controller::transmitErrors_, "The transmit error counter");
    c.state("rec", &Controller::receiveErrors_, "The receive error counter");
    c.state("busOffs", &Controller::busOffs_, "Times that it has gone bus-off");
    c.output("busOff", &Controller::busOff_, "True while it is bus-off");
    c.state("latency", &Controller::latency_, "Of its last frame, from the offer to the end of EOF").unit("s");
    c.state("maxLatency", &Controller::maxLatency_, "The longest so far").unit("s");
    c.state("status", &Controller::status_, "As the bus has last told it").hidden();
    c.state("babbleQueued", &Controller::babbleQueued_, "A babble frame waits").hidden();
    c.state("joined", &Controller::joined_, "It has been on a bus").hidden();
    c.method("offerLater", &Controller::offerLater, "Queues what 'send' was given").hidden();
    c.feedThrough({}, {}, &Controller::configure);
}

void Controller::validate() {
    parseFilters(*filters_);
    checkedFrame(*babbleFrame_);
}

Frame Controller::checkedFrame(const std::string& text) const {
    Frame frame = parseFrame(text);
    if (frame.fd && *fd_ != FdSupport::Full) throw Error("'" + text + "' is an FD frame, so it needs fd=\"full\"");
    return frame;
}

Settings Controller::settings() const {
    return {.mode = *mode_,
            .order = *order_,
            .capacity = static_cast<std::uint32_t>(*capacity_),
            .oneShot = *oneShot_,
            .autoRecover = *autoRecover_,
            .fd = *fd_,
            .bitrate = *bitrate_,
            .filters = parseFilters(*filters_)};
}

void Controller::configure() {
    send(can_, Message::configure(can_, settings()));
    if (!*babbling_ && *babbleQueued_) send(can_, Message::withdraw(can_, babbleTag));
    babble();
}

void Controller::babble() {
    if (!*babbling_ || *babbleQueued_ || !isConnected()) return;
    babbleQueued_ = true;
    offer(parseFrame(*babbleFrame_), false, babbleTag);
}

void Controller::sendText(const std::string& frame) {
    after({}, &Controller::offerLater, checkedFrame(frame));
}

void Controller::offer(const Frame& frame, bool replaces, std::uint64_t tag, Duration waited) {
    if (!isConnected()) {
        countDrop();
        return;
    }
    offer_.port = Message::keyOf(can_);
    offer_.tag = tag;
    offer_.frame = frame;
    offer_.replaces = replaces;
    offer_.latency = waited;
    queued_ = *queued_ + 1;
    Wire& wire = *can_.wires().front();
    Node& far = wire.receiver().owner();
    if (typeid(far) == typeid(Bus) && static_cast<Bus&>(far).knowsItsPorts()) {
        static_cast<Bus&>(far).takeAtOnce(*this, wire, offer_);
    } else {
        send(wire, offer_);
    }
}

void Controller::hearOfOwn(const Message& message) {
    if (message.type == Message::Type::Joined) {
        // What it had offered to an earlier bus went with the connector.
        if (*joined_) {
            dropped_ = *dropped_ + *queued_;
            queued_ = 0;
            babbleQueued_ = false;
        }
        joined_ = true;
    } else if (message.type == Message::Type::Sent || message.type == Message::Type::Failed) {
        queued_ = std::max<std::int64_t>(*queued_ - 1, 0);
        if (message.tag == babbleTag) babbleQueued_ = false;
    } else {
        return;
    }
    if (message.type == Message::Type::Sent) {
        sent_ = *sent_ + 1;
        latency_ = seconds(message.latency);
        maxLatency_ = std::max(*maxLatency_, *latency_);
        sent(message);
    } else if (message.type == Message::Type::Failed) {
        countDrop();
        // To offer again now would fail again, without end.
        if (message.cause == Cause::QueueFull || message.cause == Cause::Malformed) return;
    }
    babble();
    roomMade();
}

void Controller::showStatus(const Status& status) {
    const bool off = status.state == ErrorState::BusOff;
    if (off && !*busOff_) busOffs_ = *busOffs_ + 1;
    status_ = status;
    transmitErrors_ = status.transmitErrors;
    receiveErrors_ = status.receiveErrors;
    errorState_ = status.state;
    busOff_ = off;
}

}  // namespace vtb::can
