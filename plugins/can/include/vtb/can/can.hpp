#pragma once

/// Frames, and what a node and a `can.Bus` say to each other. Any Component can take part:
///
///     c.port("can", &My::can_, vtb::can::nodeKind(), &My::hear, "To a CAN bus");
///     send(can_, vtb::can::Message::offer(can_, frame, tag));
///     void hear(vtb::MessagePort& port, const vtb::can::Message& message);
///
/// The bus plays the protocol engine of every port: it keeps the transmit queue, arbitrates, acknowledges, retransmits,
/// filters and counts errors. So a node that runs ahead or answers late still has true timing on the wire. A port that
/// says nothing has the default Settings.

#include <vtb/plugin.hpp>

namespace vtb::can {

struct Frame {
    std::uint32_t id = 0;
    bool extended = false;  ///< The id has 29 bits instead of 11.
    bool remote = false;    ///< A request, without data. Classic only.
    bool fd = false;
    bool bitRateSwitch = false;  ///< FD only.
    bool errorPassive = false;   ///< FD's ESI bit. The bus also sets it while the sender is error-passive.
    /// Classic only, and 0 unless the data cannot tell it: a remote frame's length code, or 9 to 15 with 8 bytes.
    std::uint8_t dlc = 0;
    Bytes data;  ///< Up to 8 bytes; with FD also 12, 16, 20, 24, 32, 48 or 64.

    friend bool operator==(const Frame&, const Frame&) = default;
    static void describe(Record<Frame>& r) {
        r.name("can.Frame").field("id", &Frame::id).field("extended", &Frame::extended);
        r.field("remote", &Frame::remote).field("fd", &Frame::fd).field("bitRateSwitch", &Frame::bitRateSwitch);
        r.field("errorPassive", &Frame::errorPassive).field("dlc", &Frame::dlc).field("data", &Frame::data);
    }
};

/// Why no controller could send it; empty if it is sound.
VTB_EXPORT std::string_view flawOf(const Frame& frame);
/// The four bits of its DLC field.
VTB_EXPORT std::uint8_t lengthCode(const Frame& frame);
/// The shortest FD length that holds so many bytes, and 64 at most.
VTB_EXPORT std::size_t paddedLength(std::size_t bytes);
/// Reads a frame as can-utils writes it: `123#DEADBEEF`, `18FEF100#00`, `123#R4` or `042##1AABB`. Throws.
VTB_EXPORT Frame parseFrame(std::string_view text);
VTB_EXPORT std::string toString(const Frame& frame);

/// An acceptance filter, as in SocketCAN: it compares the id, with the two flags below, in the bits of the mask.
struct Filter {
    static constexpr std::uint32_t extendedFlag = 0x8000'0000;
    static constexpr std::uint32_t remoteFlag = 0x4000'0000;

    std::uint32_t id = 0;
    std::uint32_t mask = 0;
    bool inverted = false;

    bool passes(const Frame& frame) const {
        const std::uint32_t flagged = frame.id | (frame.extended ? extendedFlag : 0) | (frame.remote ? remoteFlag : 0);
        return (((flagged ^ id) & mask) == 0) != inverted;
    }
    friend bool operator==(const Filter&, const Filter&) = default;
    static void describe(Record<Filter>& r) {
        r.name("can.Filter").field("id", &Filter::id).field("mask", &Filter::mask).field("inverted", &Filter::inverted);
    }
};

enum class Mode : std::uint8_t {
    Normal,
    ListenOnly,  ///< Receives, but never acknowledges, flags an error or sends.
    Off,         ///< Takes no part. As in ListenOnly, what it has offered waits.
};

enum class QueueOrder : std::uint8_t { Priority, Fifo };

/// What a controller makes of an FD frame.
enum class FdSupport : std::uint8_t {
    Full,
    Ignores,
    Destroys,  ///< A classic controller, which answers with an error frame.
};

struct Settings {
    Mode mode = Mode::Normal;
    QueueOrder order = QueueOrder::Priority;
    std::uint32_t capacity = 64;  ///< Of the transmit queue, with the frame that is on the wire.
    bool oneShot = false;         ///< No second try after an error or a lost arbitration.
    bool autoRecover = true;      ///< Otherwise bus-off lasts until it sends Recover.
    bool reportErrors = false;    ///< It is told of each error frame and lost arbitration.
    FdSupport fd = FdSupport::Full;
    double bitrate = 0;           ///< In bit/s; 0 for that of the bus. More than 1.5 % off, it causes only errors.
    std::vector<Filter> filters;  ///< A frame is received if it passes any, or if there is none.

    friend bool operator==(const Settings&, const Settings&) = default;
    static void describe(Record<Settings>& r) {
        r.name("can.Settings").field("mode", &Settings::mode).field("order", &Settings::order);
        r.field("capacity", &Settings::capacity).field("oneShot", &Settings::oneShot);
        r.field("autoRecover", &Settings::autoRecover).field("reportErrors", &Settings::reportErrors);
        r.field("fd", &Settings::fd).field("bitrate", &Settings::bitrate).field("filters", &Settings::filters);
    }
};

enum class ErrorState : std::uint8_t {
    Active,
    Warning,  ///< Still error-active, with a counter at 96 or more.
    Passive,
    BusOff,
};

struct Status {
    ErrorState state = ErrorState::Active;
    std::uint16_t transmitErrors = 0;  ///< TEC; above 255 in bus-off.
    std::uint16_t receiveErrors = 0;   ///< REC.

    friend bool operator==(const Status&, const Status&) = default;
    static void describe(Record<Status>& r) {
        r.name("can.Status").field("state", &Status::state).field("transmitErrors", &Status::transmitErrors);
        r.field("receiveErrors", &Status::receiveErrors);
    }
};

/// Why a frame has failed, or what error was seen.
enum class Cause : std::uint8_t {
    None,
    BitError,
    StuffError,
    FormError,
    CrcError,
    AckError,
    ArbitrationLost,
    QueueFull,
    Malformed,  ///< See `flawOf`. An FD frame from a port without full FD support counts too.
    Withdrawn,  ///< By Withdraw or Reset.
    Replaced,
};

struct Message {
    enum class Type : std::uint8_t {
        // From a node. Make these with the functions below.
        Offer,      ///< Queues `frame`. The answer is one Sent or one Failed, with the same `tag`.
        Withdraw,   ///< Takes back the offers with this `tag`. One that is on the wire ends its present try.
        Configure,  ///< Replaces its `settings`.
        Recover,    ///< In bus-off: starts to count the 128 runs of 11 recessive bits.
        Reset,      ///< Withdraws everything at once, and clears the counters and bus-off. The settings stay.

        // From the bus. Each carries the port's `status`.
        Joined,    ///< The port is newly connected, as at the start. It has default settings and an empty queue.
        Received,  ///< Another's `frame`, at the end of its sixth EOF bit.
        Sent,      ///< Its own `frame`, at the end of its last EOF bit.
        Failed,    ///< Its own `frame` has left the queue unsent, for `cause`.
        Error,     ///< Only with `reportErrors`: it has seen `cause`.
        Changed,   ///< Its `status` has changed, and no other message says so.
    };

    Type type = Type::Offer;
    std::uint32_t port = 0;  ///< Internal. From a node: tells apart two of its ports on one bus.
    std::uint64_t tag = 0;   ///< The node's own name for an offer.
    Frame frame;
    bool replaces = false;  ///< Of an Offer: as in a mailbox, it takes the place of a waiting one with its tag.
    Duration latency;       ///< Of Sent: from the offer to `end`. Of an Offer: how long it has waited already.
    Time start;             ///< Of Received and Sent: the start of the frame's first bit,
    Time end;               ///< and the end of its last EOF bit.
    Cause cause = Cause::None;
    Status status;
    Settings settings;

    /// Internal. It follows from the name, so a message in a snapshot finds its port when the class has gained members.
    static std::uint32_t keyOf(const MessagePort& port) { return static_cast<std::uint32_t>(port.member().nameDigest); }

    static Message offer(const MessagePort& from, Frame frame, std::uint64_t tag = 0) {
        return {.type = Type::Offer, .port = keyOf(from), .tag = tag, .frame = std::move(frame)};
    }
    static Message withdraw(const MessagePort& from, std::uint64_t tag) {
        return {.type = Type::Withdraw, .port = keyOf(from), .tag = tag};
    }
    static Message configure(const MessagePort& from, Settings settings) {
        return {.type = Type::Configure, .port = keyOf(from), .settings = std::move(settings)};
    }
    static Message recover(const MessagePort& from) { return {.type = Type::Recover, .port = keyOf(from)}; }
    static Message reset(const MessagePort& from) { return {.type = Type::Reset, .port = keyOf(from)}; }

    static void describe(Record<Message>& r) {
        r.name("can.Message").field("type", &Message::type).field("port", &Message::port).field("tag", &Message::tag);
        r.field("frame", &Message::frame).field("replaces", &Message::replaces).field("latency", &Message::latency);
        r.field("start", &Message::start).field("end", &Message::end).field("cause", &Message::cause);
        r.field("status", &Message::status).field("settings", &Message::settings);
    }
};

/// The kind of a node's port, "can.Node". It takes one connector, to the `nodes` of a `can.Bus`.
VTB_EXPORT PortKind nodeKind();

}  // namespace vtb::can
