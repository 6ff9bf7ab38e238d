#pragma once

#include "end_state.hpp"

#include <vtb/plugin.hpp>

namespace vtb::spacewire {

class Device;
class End;
class Link;

inline constexpr double dataBits = 10;
inline constexpr double markerBits = 4;
/// Positions that differ by less than this share of a character are equal.
inline constexpr double hair = 1e-6;

/// A Link on the way from one end to another.
struct Span {
    Link* link = nullptr;
    bool forward = true;  ///< From its `a` to its `b`.
};

/// The end that a port's connector leads to, through any Links, which are added to `spans`. Null if there is none.
End* traceFrom(const MessagePort& port, std::vector<Span>& spans);

/// One end of a link: its state machine, receive buffer and transmitter.
///
/// Ends call each other directly. A change marks the ends that it concerns, and these are brought up to date before
/// the `batch` that it is made in returns. So the only events are the times at which some speed changes.
class End {
public:
    /// Each has one timer, and one mark.
    enum class Job : std::uint8_t { Control, Receive, Transmit };
    static constexpr int jobCount = 3;

    End(Device& device, MessagePort& port, int index) : device_(&device), port_(&port), index_(index) {}

    /// Every change is made inside one of these. They nest.
    template <class Change>
    static void batch(Change&& change) {
        const Batch scope;
        std::forward<Change>(change)();
        scope.finish();
    }
    void mark(Job job);
    /// Points it at its state and its cable, and changes neither.
    void bind(EndState& state) { state_ = &state; }
    void rebindCable();

    Device& device() const { return *device_; }
    const MessagePort& port() const { return *port_; }
    int index() const { return index_; }
    End* peer() const { return peer_; }
    Control& control() const { return state_->control; }
    Inflow& in() const { return state_->in; }
    Outflow& out() const { return state_->out; }

    // The cable and the state machine, in end_control.cpp.

    /// Acts on whatever has changed between it and the far end.
    void inspectCable();
    void configure(bool enabled, bool autoStart);
    void reset(LinkError cause);
    bool isRunning() const { return control().state == LinkState::Run; }
    /// Both ends are in Run, and hear each other.
    bool carries() const { return peer_ != nullptr && isSound() && peer_->isSound(); }
    /// The link runs, or will come to.
    bool canRun() const;

    // The receive buffer, in end_receiver.cpp.

    void decide(Use use);
    /// Throws the front packet away. If part of it has been forwarded, that gets an EEP.
    void spill();

    // The transmitter, in end_transmitter.cpp.

    std::int64_t queued() const { return std::ssize(out().queue) - out().queueStart; }
    void enqueue(Cargo cargo);
    Cargo dequeue();
    /// These two are for Device::offer.
    void sendQueued();
    void forward(End& input);
    /// False if the code is dropped.
    bool sendCode(std::uint8_t code);
    /// Of the packet that it is sending.
    double bitsSent() const;
    /// It has a packet to send, and no credit.
    bool isBlocked() const;

private:
    class Batch {
    public:
        Batch();
        ~Batch();
        Batch(const Batch&) = delete;
        Batch& operator=(const Batch&) = delete;
        void finish() const;

    private:
        bool outermost_;
    };
    struct Transition {
        Time time = Time::never();
        LinkState state = LinkState::ErrorReset;
    };
    /// A count of characters, and how fast it grows.
    struct Progress {
        double position = 0;
        double speed = 0;
    };
    struct Limit;

    Time now() const;

    bool isSound() const { return isRunning() && control().disconnectAt == Time::never(); }
    void unplug();
    void setCable(bool live);
    void loseSignal();
    void stopTransfer();
    Time nullHeardAt() const;
    Transition nextTransition() const;
    void enter(LinkState state);
    void runControl();
    void announce();

    double arrived() const;
    void restamp();
    bool frontIsComplete() const { return in().packets.size() > (in().arriving ? 1U : 0U); }
    bool drainsAtOnce() const { return in().use == Use::Taking || in().use == Use::Spilling; }
    bool hasRoom() const;
    End& outputEnd() const;
    Progress drained() const;
    double wholeGroups(double characters) const;
    double creditLimit(double drainedSoFar) const;
    void completeArrival();
    void closeFragment();
    void passOnCut();
    Cargo pop();
    void runReceiver();

    End& inputEnd() const;
    void begin(Cargo cargo);
    void cutShort(std::int64_t size);
    void endPacket(bool whole);
    void deliverCode();
    void runTransmitter();

    // How fast characters move, in end_speed.cpp.

    bool takesHead() const;
    double capacity(double bitsEach);
    void updateFctDebt();
    double groupStart(double character) const;
    double untilCredited(double character, double burstSpeed, int depth) const;
    double untilSent(double character, int depth) const;
    Limit creditFor(double position, double size, double unhindered);
    Limit supplyFor(double position, double size);
    /// More credit or supply is coming. That is no news to one that runs flat out: at worst it wakes too early.
    void relieve() {
        if (!out().flatOut) mark(Job::Transmit);
    }
    void pace();
    void setSpeed(double speed);

    Device* device_;
    MessagePort* port_;
    int index_;
    EndState* state_ = nullptr;
    End* peer_ = nullptr;
    std::vector<Span> spans_;
    unsigned marks_ = 0;
    End* nextMarked_ = nullptr;
};

}  // namespace vtb::spacewire
