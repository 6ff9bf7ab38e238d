#pragma once

/// What a bus remembers of each port, and of each part into which it is cut.

#include "wire.hpp"

namespace vtb::can {

/// For hidden state, to which nobody subscribes: changes it without a copy or a notification.
template <class T>
T& inPlace(State<T>& state) {
    return const_cast<T&>(*state);
}

struct Queued {
    Frame frame;
    std::uint32_t rank = 0;
    std::uint64_t tag = 0;
    Time offered;
    bool withdrawn = false;  ///< While it was on the wire.

    static void describe(Record<Queued>& r);
};

/// A port's share in the frame that is on the wire.
enum class Duty : std::uint8_t {
    None,
    Sending,    ///< The first of its queue.
    Colliding,  ///< It sends the same id as the winner, but other bits after it.
    Receiving,
    Confused,  ///< It cannot read the frame: its bit rate is wrong, or it knows no FD.
};

/// One port's protocol engine, with the fault confinement of ISO 11898-1.
struct Seat {
    std::string path;  ///< Of the port.
    bool plugged = false;
    Settings settings;
    Status status;
    std::vector<Queued> queue;  ///< In the order of sending.
    Duty duty = Duty::None;
    std::uint32_t cutInto = 0;  ///< The group that `cut` has put it in; 0 for none.
    std::uint32_t segment = 0;
    Time suspendedUntil;
    Time recoveringSince = Time::never();
    int runsToRecover = 0;

    bool isOff() const { return status.state == ErrorState::BusOff; }
    bool isPassive() const { return status.state == ErrorState::Passive; }
    bool listens() const { return plugged && settings.mode != Mode::Off && !isOff(); }
    bool drives() const { return plugged && settings.mode == Mode::Normal && !isOff(); }
    bool sends() const { return duty == Duty::Sending || duty == Duty::Colliding; }

    /// Puts it in its place, but never ahead of a frame that is on the wire.
    void enqueue(Queued entry);
    /// Restores the order of priority, once the first has left the wire unsent.
    void reorder();

    void countSent();
    void countReceived();
    void countSendError(Time now);
    void countReceiveError(int points);
    void startRecovery(Time now);
    void clearErrors();

    static void describe(Record<Seat>& r);

private:
    void judge();
};

enum class Phase : std::uint8_t {
    Idle,
    Sending,  ///< Until receivers accept the frame.
    Ending,   ///< The last bit of EOF.
    Failing,  ///< Until the end of the bit that is wrong.
    Resting,  ///< An error frame, if there is one, and the intermission.
};

/// The ports that hear each other, and the frame between them. Segment 0 is the bus proper.
struct Segment {
    Phase phase = Phase::Idle;
    std::uint32_t turn = 0;    ///< Counts its events, of which only the latest holds.
    std::uint32_t sender = 0;  ///< The seat that has won.
    bool shared = false;       ///< Others send the same id.
    bool errorPassive = false;
    bool lost = false;  ///< A fault keeps the frame from the receivers.
    Cause cause = Cause::None;
    Cause receiversCause = Cause::None;
    Time start;
    Time end;
    Time idle;            ///< When the next frame can start.
    Time recessiveSince;  ///< The end of the last dominant bit, which nodes in bus-off count from.

    static void describe(Record<Segment>& r);
};

}  // namespace vtb::can
