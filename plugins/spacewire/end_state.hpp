#pragma once

#include <vtb/spacewire/packet.hpp>

namespace vtb::spacewire {

/// A packet on its way. Each hop holds all its bytes from the start, and counts how many have arrived.
struct Cargo {
    Packet packet;
    Time born;             ///< When its sender queued it.
    std::int64_t tag = 0;  ///< The sender's name for it.
    bool lost = false;     ///< A fault swallows it at the end of this hop.

    std::int64_t size() const { return std::ssize(packet.data); }

    static void describe(Record<Cargo>& r) {
        r.name("spacewire.Cargo")
            .field("packet", &Cargo::packet)
            .field("born", &Cargo::born)
            .field("tag", &Cargo::tag)
            .field("lost", &Cargo::lost);
    }
};

/// The link state machine of one end.
struct Control {
    LinkState state = LinkState::ErrorReset;
    LinkError error = LinkError::None;  ///< The cause of the last reset.
    bool enabled = true;
    bool autoStart = false;
    bool live = false;  ///< An unbroken cable leads to another end.
    double rate = 0;    ///< Bits that it sends in a nanosecond.
    Time since;
    Time listeningSince;
    Time sendingSince;
    Time connectingSince;
    Time disconnectAt = Time::never();  ///< When it will notice that the line has fallen silent.

    static void describe(Record<Control>& r) {
        r.name("spacewire.Control")
            .field("state", &Control::state)
            .field("error", &Control::error)
            .field("enabled", &Control::enabled)
            .field("autoStart", &Control::autoStart)
            .field("live", &Control::live)
            .field("rate", &Control::rate)
            .field("since", &Control::since)
            .field("listeningSince", &Control::listeningSince)
            .field("sendingSince", &Control::sendingSince)
            .field("connectingSince", &Control::connectingSince)
            .field("disconnectAt", &Control::disconnectAt);
    }
};

/// What becomes of the packet at the front of a receive buffer.
enum class Use : std::uint8_t { Undecided, Decoding, Waiting, Forwarding, Taking, Spilling };

/// A receive buffer. Characters are counted from the start of the packet that is arriving, or will arrive next.
struct Inflow {
    std::vector<Cargo> packets;
    bool arriving = false;  ///< The last of them is not complete.
    bool headArrived = false;
    double position = 0;  ///< Characters that had arrived at `stamp`.
    double speed = 0;     ///< Characters a nanosecond since then.
    double goal = 0;      ///< Where that speed ends at the latest.
    Time stamp;
    std::int64_t behind = 0;  ///< Characters of the complete packets.
    int phase = 0;            ///< Characters that they have used of the last FCT's eight.

    Use use = Use::Undecided;
    int deleted = 0;           ///< Header bytes removed from the front packet.
    std::uint32_t wanted = 0;  ///< The ports that it may leave by, as bits.
    int output = 0;            ///< The index of the end that forwards it.
    Time movedAt;

    static void describe(Record<Inflow>& r) {
        r.name("spacewire.Inflow")
            .field("packets", &Inflow::packets)
            .field("arriving", &Inflow::arriving)
            .field("headArrived", &Inflow::headArrived)
            .field("position", &Inflow::position)
            .field("speed", &Inflow::speed)
            .field("goal", &Inflow::goal)
            .field("stamp", &Inflow::stamp)
            .field("behind", &Inflow::behind)
            .field("phase", &Inflow::phase)
            .field("use", &Inflow::use)
            .field("deleted", &Inflow::deleted)
            .field("wanted", &Inflow::wanted)
            .field("output", &Inflow::output)
            .field("movedAt", &Inflow::movedAt);
    }
};

/// Where the packet that is being sent comes from. One that a time-out has cut off has only its EEP left.
enum class Feed : std::uint8_t { Idle, Queue, Input, CutOff };

/// A transmitter. How far its packet has come is in the far end's Inflow.
struct Outflow {
    Feed feed = Feed::Idle;
    int input = 0;  ///< The index of the end that feeds it.
    std::int64_t tag = 0;
    Time began;
    double credited = 0;  ///< Characters of this packet for which it is known to hold credit.
    double supplied = 0;  ///< And that are known to have reached its input.
    double fctLoad = 0;   ///< Bits a nanosecond that go to FCTs for the other direction.
    double fctDebt = 0;   ///< Characters for which a slow return line has yet to bring FCTs, at `debtStamp`.
    Time debtStamp;
    double burstSpeed = 0;  ///< While it waits for each FCT: how fast it then sends the eight characters.
    double lead = 0;        ///< Characters by which such bursts further on bring its credit forward.
    Time leadStamp;
    bool flatOut = false;     ///< Neither credit nor supply slows it.
    bool deadlocked = false;  ///< It is in a deadlock that has been reported.
    int lastServed = 0;       ///< The port that had the last turn.

    std::vector<Cargo> queue;
    std::int64_t queueStart = 0;  ///< Those before it have gone.
    Bytes codes;
    Time codeEnd = Time::never();

    static void describe(Record<Outflow>& r) {
        r.name("spacewire.Outflow")
            .field("feed", &Outflow::feed)
            .field("input", &Outflow::input)
            .field("tag", &Outflow::tag)
            .field("began", &Outflow::began)
            .field("credited", &Outflow::credited)
            .field("supplied", &Outflow::supplied)
            .field("fctLoad", &Outflow::fctLoad)
            .field("fctDebt", &Outflow::fctDebt)
            .field("debtStamp", &Outflow::debtStamp)
            .field("burstSpeed", &Outflow::burstSpeed)
            .field("lead", &Outflow::lead)
            .field("leadStamp", &Outflow::leadStamp)
            .field("flatOut", &Outflow::flatOut)
            .field("deadlocked", &Outflow::deadlocked)
            .field("lastServed", &Outflow::lastServed)
            .field("queue", &Outflow::queue)
            .field("queueStart", &Outflow::queueStart)
            .field("codes", &Outflow::codes)
            .field("codeEnd", &Outflow::codeEnd);
    }
};

struct EndState {
    Control control;
    Inflow in;
    Outflow out;

    static void describe(Record<EndState>& r) {
        r.name("spacewire.End")
            .field("control", &EndState::control)
            .field("in", &EndState::in)
            .field("out", &EndState::out);
    }
};

}  // namespace vtb::spacewire
