#pragma once

#include "end.hpp"

#include <vtb/spacewire/rmap.hpp>

namespace vtb::spacewire {

inline constexpr double defaultRate = 200e6;
inline constexpr double lowestRate = 2e6;
inline constexpr double highestRate = 1e9;
inline constexpr int firstLogicalAddress = 32;

/// The kind of every port that a cable plugs into.
PortKind cableKind();

inline void increase(State<std::int64_t>& counter, std::int64_t by = 1) {
    counter = *counter + by;
}

struct Timer {
    EventHandle event;
    Time time = Time::never();

    static void describe(Record<Timer>& r) {
        r.name("spacewire.Timer").field("event", &Timer::event).field("time", &Timer::time);
    }
};

/// A node or a router: it owns ends of links, keeps their state and timers, and decides what they do with packets.
class Device : public Component {
public:
    static void describe(Class<Device>& c);

    void initialize() override;
    void start() override;
    void settle() override;
    void finish() override { connections_ = {}; }
    void restoreState(const PrivateState& state) override;

    std::vector<End>& ends() { return ends_; }
    Time time() const { return clock_->now(); }
    int buffer() const { return *buffer_; }
    double directRate() const { return *directRate_; }
    int logicalAddress() const { return *logicalAddress_; }
    void setTimer(const End& end, End::Job job, Time time);
    void hearCode(End& end, std::uint8_t code);
    void countDroppedCodes(std::int64_t count) { increase(droppedCodes_, count); }

    /// A packet's head is at the front of the buffer: `decide` on it, now or later.
    virtual void examine(End& end) = 0;
    /// It takes packets out of the network, so each character that arrives makes room at once.
    virtual bool consumes() const { return false; }
    /// A packet that it has been taking is complete.
    virtual void deliver(End& end, Cargo cargo) = 0;
    /// The transmitter is free.
    virtual void offer(End& end) = 0;
    /// The packet that `end` was sending has left, or the link has failed under it.
    virtual void sent(End& end, Feed feed, bool whole) = 0;
    /// The state of the link has changed, or its prospects.
    virtual void linkChanged(End& end) = 0;
    /// The front packet of `input` has come to rest, or moves again.
    virtual void stalled(End& /*input*/, bool /*atRest*/) {}
    /// A transmitter has run out of credit, and the far end is not making room.
    virtual void blocked(End& /*end*/) {}

protected:
    void addEnd(MessagePort& port) { ends_.emplace_back(*this, port, static_cast<int>(ends_.size())); }
    int timeCode() const { return *timeCode_; }
    void sendTimeCode(std::int64_t code);
    /// A valid time-code has come in by `end`.
    virtual void tick(End& /*end*/, std::uint8_t /*code*/) {}
    /// The time that it has set for the job Receive has come.
    virtual void expired(End& /*end*/) {}
    /// Runs before time 0, and whenever a parameter changes.
    virtual void applyParameters() = 0;

private:
    void bindEnds();
    void parametersChanged();
    void wake(std::int64_t timer);
    void planTimeCode();
    void emitTimeCode();

    Parameter<int> logicalAddress_{rmap::defaultAddress};
    Parameter<int> buffer_{56};
    Parameter<double> directRate_{defaultRate};
    Parameter<Period> timeCodePeriod_;
    State<int> timeCode_;
    State<std::int64_t> timeCodes_;
    State<std::int64_t> droppedCodes_;
    State<Time> lastTimeCode_;
    State<std::vector<EndState>> endStates_;
    State<std::vector<Timer>> timers_;
    State<EventHandle> codeTimer_;

    std::vector<End> ends_;
    Timer* timerList_ = nullptr;
    Scheduler* clock_ = nullptr;
    const Member* wake_ = nullptr;
    Subscription connections_;
    bool rewired_ = false;  // only within an instant
};

// The hottest parts of End, which need Device.

inline Time End::now() const {
    return device_->time();
}

inline double End::arrived() const {
    return std::min(in().goal, in().position + (in().speed * static_cast<double>((now() - in().stamp).ns)));
}

inline End& End::outputEnd() const {
    return device_->ends()[in().output];
}

inline End& End::inputEnd() const {
    return device_->ends()[out().input];
}

inline void End::restamp() {
    in().position = arrived();
    in().stamp = now();
}

inline End::Progress End::drained() const {
    if (drainsAtOnce()) return {arrived(), in().speed};
    Progress progress{static_cast<double>(in().deleted - in().behind), 0};
    if (in().use == Use::Forwarding) {
        const End& next = *outputEnd().peer_;
        progress.position += next.arrived();
        progress.speed = next.in().speed;
    }
    return progress;
}

/// Rounds a count of arriving characters down to where an FCT's eight end.
inline double End::wholeGroups(double characters) const {
    constexpr std::int64_t offset = 1 << 16;  // more than a buffer holds, so that the cast rounds down
    const auto whole = static_cast<std::int64_t>(characters + hair + static_cast<double>(offset + in().phase));
    return static_cast<double>(whole - (whole % 8) - offset - in().phase);
}

inline double End::creditLimit(double drainedSoFar) const {
    return wholeGroups(drainedSoFar + device_->buffer());
}

}  // namespace vtb::spacewire
