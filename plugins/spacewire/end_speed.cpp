/// Between a packet's head and its tail, characters are a fluid. A transmitter moves at the lowest of three speeds:
/// what its line has left beside FCTs, that at which characters reach its input if none are waiting there, and that at
/// which the far buffer drains if it is full. Heads, tails and the places where a worm comes to rest are whole
/// characters.

#include "device.hpp"

#include <algorithm>

namespace vtb::spacewire {
namespace {

constexpr double endless = std::numeric_limits<double>::infinity();
constexpr double fctBitsPerCharacter = markerBits / 8;
/// Characters that pass while an FCT waits for its turn and crosses the link.
constexpr double fctLag = 0.8;
/// A transmitter this near to a limit follows it. Times are whole nanoseconds, so it never meets one exactly.
constexpr double nearness = 0.25;
/// The two directions of a link slow each other. Changes below this share of the rate end that exchange.
constexpr double negligibleLoad = 1e-4;
/// Full buffers can form a ring, so bursts are followed over no more links than this.
constexpr int longestWorm = 16;

double timeFor(double distance, double speed) {
    return speed > 0 ? distance / speed : endless;
}

/// Of a count that is not negative. A cast is much quicker than std::floor.
double wholePart(double characters) {
    return static_cast<double>(static_cast<std::int64_t>(characters + hair));
}

/// The first whole nanosecond by which that many have passed.
Time laterBy(Time time, double nanoseconds) {
    constexpr double longest = 1e18;
    return nanoseconds < longest ? time + Duration{static_cast<std::int64_t>(std::max(0.0, nanoseconds - hair)) + 1}
                                 : Time::never();
}

}  // namespace

/// Credit and supply both grow in steps. A transmitter goes freely as far as the step that it knows of, and from there
/// follows the straight line beneath the later ones.
struct End::Limit {
    double known = endless;   ///< Characters to that step.
    double gap = endless;     ///< Characters to the line.
    double speed = 0;         ///< Of the line.
    double toLast = endless;  ///< Characters that the line has to go until the tail is let through.

    bool isFree() const { return known > hair || gap > nearness; }
    double allows() const {
        if (isFree()) return endless;
        return gap >= -nearness ? speed : 0;
    }
    /// For how many nanoseconds that holds, at the transmitter's speed.
    double lasts(double own) const {
        if (known == endless) return endless;
        if (!isFree()) return timeFor(gap < -nearness ? std::min(-gap, toLast) : toLast, speed);
        const double toLine = gap < -nearness ? 0 : timeFor(std::max(gap, 0.0), own - speed);
        return std::max(known > hair ? timeFor(known, own) : 0, toLine);
    }
};

/// A node decides on a packet once its first character is in, but owes an FCT's share for that one too.
bool End::takesHead() const {
    return in().use == Use::Undecided && !in().headArrived && !frontIsComplete() && device_->consumes();
}

double End::capacity(double bitsEach) {
    Outflow& own = out();
    const double load = (takesHead() ? in().speed : drained().speed) * fctBitsPerCharacter;
    if (load == 0 || std::abs(load - own.fctLoad) > negligibleLoad * control().rate) own.fctLoad = load;
    return own.codes.empty() ? std::max(0.0, control().rate - own.fctLoad) / bitsEach : 0;
}

void End::updateFctDebt() {
    Outflow& own = out();
    const double growth = peer_->in().speed - (peer_->control().rate / fctBitsPerCharacter);
    own.fctDebt = std::max(0.0, own.fctDebt + (growth * static_cast<double>((now() - own.debtStamp).ns)));
    own.debtStamp = now();
}

/// How many characters of its packet come before the FCT that covers this one, which is counted from 1.
double End::groupStart(double character) const {
    return peer_->wholeGroups(character - 1);
}

/// Nanoseconds until that FCT comes; negative if it has. Behind a slow link, faster ones really move in bursts of
/// eight, ahead of their fluid. This follows the bursts back from the slow link, since they decide when this one may
/// send.
double End::untilCredited(double character, double burstSpeed, int depth) const {
    const Inflow& far = peer_->in();
    const auto passed = static_cast<double>(far.behind - far.deleted + 8 - peer_->device_->buffer());
    return peer_->outputEnd().untilSent(groupStart(character) + passed, depth + 1) + (fctLag / burstSpeed);
}

double End::untilSent(double character, int depth) const {
    const Inflow& far = peer_->in();
    const double burstSpeed = out().burstSpeed;
    if (far.speed == 0) return endless;
    const bool inBursts = burstSpeed > 0 && far.use == Use::Forwarding && depth < longestWorm && character >= 1 &&
                          character <= static_cast<double>(far.packets.back().size());
    if (!inBursts) return (character - peer_->arrived()) / far.speed;
    return untilCredited(character, burstSpeed, depth) + ((character - groupStart(character)) / burstSpeed);
}

End::Limit End::creditFor(double position, double size, double unhindered) {
    Outflow& own = out();
    if (peer_->drainsAtOnce() || own.credited > size) return {};
    const Progress drain = peer_->drained();
    double line = drain.position + peer_->device_->buffer() - 8 - fctLag;
    if (drain.speed == 0) {
        own.lead = 0;
    } else if (line - position < 1 && unhindered > 0 && std::exchange(own.leadStamp, now()) != now()) {
        // Only once an instant: this depends on speeds, and must not chase them while they settle.
        const double next = wholePart(position) + 1;
        own.lead = std::max(own.lead, groupStart(next) - (untilCredited(next, unhindered, 0) * drain.speed) - line);
    }
    line += own.lead;
    const double limit = peer_->creditLimit(drain.position);
    const double toLastGroup = groupStart(size + 1) - line;
    if (limit > size || toLastGroup <= hair) {
        own.credited = size + 1;
        return {};
    }
    if (drain.speed == 0 || position < 1 - hair) own.credited = limit;
    return {own.credited - position, line - position, drain.speed, toLastGroup};
}

End::Limit End::supplyFor(double position, double size) {
    Outflow& own = out();
    if (own.feed != Feed::Input || inputEnd().frontIsComplete()) return {};
    const End& input = inputEnd();
    const double there = input.arrived() - input.in().deleted;
    if (there >= size - hair) return {size - position, -endless};  // all but the end marker
    if (input.in().speed == 0 || position < 1 - hair) own.supplied = wholePart(there);
    return {own.supplied - position, there - 1 - position, input.in().speed};
}

void End::pace() {
    Inflow& far = peer_->in();
    const auto size = static_cast<double>(far.packets.back().size());

    const bool atMarker = far.position >= size - hair;
    const double goal = atMarker ? size + 1 : size;
    if (std::exchange(far.goal, goal) != goal && atMarker && peer_->in().use == Use::Forwarding)
        peer_->outputEnd().relieve();

    const Limit supply = supplyFor(far.position, size);
    const double highest = capacity(atMarker ? markerBits : dataBits);
    const double unhindered = std::min(highest, supply.allows());
    const Limit credit = creditFor(far.position, size, unhindered);
    double speed = std::min(unhindered, credit.allows());
    out().burstSpeed = speed > 0 && speed == credit.allows() ? unhindered : 0;

    double lasts = endless;
    if (const double fctSpeed = peer_->control().rate / fctBitsPerCharacter; speed > fctSpeed) {
        updateFctDebt();
        const double spare = std::min(peer_->device_->buffer(), 56) - 8 - out().fctDebt;
        if (spare > nearness) {
            lasts = timeFor(spare, speed - fctSpeed);
        } else {
            speed = fctSpeed;
        }
    }
    setSpeed(speed);
    out().flatOut = speed > 0 && speed == highest;

    lasts = std::min(
        {lasts, credit.lasts(speed), supply.lasts(speed), timeFor((far.headArrived ? goal : 1) - far.position, speed)});
    device_->setTimer(*this, Job::Transmit, std::min(laterBy(now(), lasts), out().codeEnd));
    if (out().feed == Feed::Input) device_->stalled(inputEnd(), speed == 0);
    if (credit.allows() == 0 && credit.speed == 0) device_->blocked(*this);
}

void End::setSpeed(double speed) {
    Inflow& far = peer_->in();
    if (far.speed == speed) return;
    updateFctDebt();
    peer_->restamp();
    const bool faster = speed > std::exchange(far.speed, speed);
    out().deadlocked = false;
    if (far.use == Use::Forwarding && !peer_->frontIsComplete()) {
        const bool atMarker = far.position >= static_cast<double>(far.packets.back().size());
        faster || atMarker ? peer_->outputEnd().relieve() : peer_->outputEnd().mark(Job::Transmit);
    }
    if (peer_->out().feed != Feed::Idle && (peer_->drainsAtOnce() || peer_->takesHead())) peer_->mark(Job::Transmit);
    if (out().feed != Feed::Input) return;
    End& input = inputEnd();
    if (input.out().feed != Feed::Idle) input.mark(Job::Transmit);
    if (!input.in().arriving || input.peer_ == nullptr) return;
    // Even a sender that runs flat out is told, as that is cheaper than its waking for a buffer that has not filled.
    const bool hasAllCredit = input.peer_->out().credited > static_cast<double>(input.in().packets.back().size());
    if (!hasAllCredit) input.peer_->mark(Job::Transmit);
}

}  // namespace vtb::spacewire
