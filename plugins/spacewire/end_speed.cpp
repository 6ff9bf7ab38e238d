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

double timeFor(double distance, double speed) {
    return speed > 0 ? distance / speed : endless;
}

}  // namespace

/// Credit and supply both grow in steps. A transmitter goes freely as far as the step that it knows of, and from there
/// follows the straight line beneath the later ones.
struct End::Limit {
    double known = endless;   ///< Characters to that step.
    double gap = endless;     ///< Characters to the line.
    double speed = 0;         ///< Of the line.
    double review = endless;  ///< Nanoseconds until the step that lets the tail through.

    bool isFree() const { return known > hair || gap > nearness; }
    double allows() const {
        if (isFree()) return endless;
        return gap >= -nearness ? speed : 0;
    }
    /// For how many nanoseconds that holds, at the transmitter's speed.
    double lasts(double own) const {
        if (!isFree()) return std::min(review, gap < -nearness ? timeFor(-gap, speed) : endless);
        const double toLine = gap < -nearness ? 0 : timeFor(std::max(gap, 0.0), own - speed);
        return std::max(known > hair ? timeFor(known, own) : 0, toLine);
    }
};

double End::capacity(double bitsEach) {
    Outflow& own = out();
    const double load = drained().speed * fctBitsPerCharacter;
    if (load == 0 || std::abs(load - own.fctLoad) > negligibleLoad * control().rate) own.fctLoad = load;
    return own.codes.empty() ? std::max(0.0, control().rate - own.fctLoad) / bitsEach : 0;
}

void End::updateFctDebt() {
    Outflow& own = out();
    const double growth = peer_->in().speed - (peer_->control().rate / fctBitsPerCharacter);
    own.fctDebt = std::max(0.0, own.fctDebt + (growth * static_cast<double>((now() - own.debtStamp).ns)));
    own.debtStamp = now();
}

End::Limit End::creditFor(double position, double size) {
    if (peer_->drainsAtOnce()) return {};
    Outflow& own = out();
    const Progress drain = peer_->drained();
    const double limit = peer_->creditLimit(drain.position);
    if (limit > size) return {};
    if (drain.speed == 0 || position < 1 - hair) own.credited = limit;
    const double line = drain.position + peer_->device_->buffer() - 8 - fctLag;
    const int phase = peer_->in().phase;
    const double lastGroup = (8 * std::floor((phase + size) / 8)) - phase;
    return {own.credited - position, line - position, drain.speed, timeFor(lastGroup - line, drain.speed)};
}

End::Limit End::supplyFor(double position, double size) {
    Outflow& own = out();
    if (own.feed != Feed::Input || inputEnd().frontIsComplete()) return {};
    const End& input = inputEnd();
    const double there = input.arrived() - input.in().deleted;
    if (there >= size - hair) return {size - position, -endless};  // all but the end marker
    if (input.in().speed == 0 || position < 1 - hair) own.supplied = std::floor(there + hair);
    return {own.supplied - position, there - 1 - position, input.in().speed};
}

void End::pace() {
    Inflow& far = peer_->in();
    const auto size = static_cast<double>(far.packets.back().size());
    const bool atMarker = far.position >= size - hair;
    const double goal = atMarker ? size + 1 : size;
    if (std::exchange(far.goal, goal) != goal && atMarker && peer_->in().use == Use::Forwarding)
        peer_->outputEnd().mark(Job::Transmit);

    const Limit credit = creditFor(far.position, size);
    const Limit supply = supplyFor(far.position, size);
    double speed = std::min({capacity(atMarker ? markerBits : dataBits), credit.allows(), supply.allows()});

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

    lasts = std::min(
        {lasts, credit.lasts(speed), supply.lasts(speed), timeFor((far.headArrived ? goal : 1) - far.position, speed)});
    constexpr double longest = 1e18;
    const Time next = lasts < longest
                          ? now() + Duration{std::max<std::int64_t>(1, std::llround(std::ceil(lasts - hair)))}
                          : Time::never();
    device_->setTimer(*this, Job::Transmit, std::min(next, out().codeEnd));
    if (out().feed == Feed::Input) device_->stalled(inputEnd(), speed == 0);
    if (credit.allows() == 0 && credit.speed == 0) device_->blocked(*this);
}

void End::setSpeed(double speed) {
    Inflow& far = peer_->in();
    if (far.speed == speed) return;
    updateFctDebt();
    peer_->restamp();
    far.speed = speed;
    out().deadlocked = false;
    if (far.use == Use::Forwarding && !peer_->frontIsComplete()) peer_->outputEnd().mark(Job::Transmit);
    if (peer_->drainsAtOnce() && peer_->out().feed != Feed::Idle) peer_->mark(Job::Transmit);
    if (out().feed != Feed::Input) return;
    End& input = inputEnd();
    if (input.out().feed != Feed::Idle) input.mark(Job::Transmit);
    if (input.in().arriving && input.peer_ != nullptr) input.peer_->mark(Job::Transmit);
}

}  // namespace vtb::spacewire
