#include "link.hpp"

namespace vtb::spacewire {
namespace {

constexpr double codeBits = 14;
constexpr std::size_t mostWaitingCodes = 4;

Duration codeTime(double rate) {
    return {std::llround(codeBits / rate)};
}

}  // namespace

void End::enqueue(Cargo cargo) {
    out().queue.push_back(std::move(cargo));
    if (out().feed == Feed::Idle) mark(Job::Transmit);
}

Cargo End::dequeue() {
    Outflow& own = out();
    Cargo cargo = std::move(own.queue[own.queueStart++]);
    if (own.queueStart >= queued()) {
        own.queue.erase(own.queue.begin(), own.queue.begin() + own.queueStart);
        own.queueStart = 0;
    }
    return cargo;
}

void End::sendQueued() {
    out().feed = Feed::Queue;
    begin(dequeue());
}

void End::forward(End& input) {
    const Cargo& front = input.in().packets.front();
    const Bytes& data = front.packet.data;
    out().feed = Feed::Input;
    out().input = input.index_;
    input.in().output = index_;
    input.in().movedAt = now();
    begin({{Bytes(data.begin() + input.in().deleted, data.end()), front.packet.marker}, front.born});
    input.decide(Use::Forwarding);
}

void End::begin(Cargo cargo) {
    Outflow& own = out();
    own.tag = cargo.tag;
    own.began = now();
    own.credited = own.supplied = own.burstSpeed = own.lead = 0;
    for (const Span span : spans_) cargo.lost = span.link->swallowsNext() || cargo.lost;
    Inflow& far = peer_->in();
    far.packets.push_back(std::move(cargo));
    far.arriving = true;
    far.stamp = now();
}

void End::cutShort(std::int64_t size) {
    Inflow& far = peer_->in();
    Cargo& cargo = far.packets.back();
    cargo.packet.data.resize(std::min(size, cargo.size()));
    cargo.packet.marker = Marker::Eep;
    far.goal = std::min(far.goal, static_cast<double>(cargo.size()));
    out().supplied = out().burstSpeed = 0;
    mark(Job::Transmit);
    peer_->passOnCut();
}

double End::bitsSent() const {
    if (out().feed == Feed::Idle) return 0;
    const double position = peer_->arrived();
    const double data = std::min(position, static_cast<double>(peer_->in().packets.back().size()));
    return (data * dataBits) + ((position - data) * markerBits);
}

bool End::isBlocked() const {
    return out().feed != Feed::Idle && !peer_->drainsAtOnce() &&
           peer_->arrived() >= peer_->creditLimit(peer_->drained().position) - hair;
}

void End::endPacket(bool whole) {
    Outflow& own = out();
    const Passage passage{bitsSent(), peer_->in().packets.back().size(), now() - own.began, whole};
    setSpeed(0);
    const Feed feed = std::exchange(own.feed, Feed::Idle);
    own.deadlocked = own.flatOut = false;
    if (whole) peer_->completeArrival();
    if (feed == Feed::Input) {
        End& input = inputEnd();
        device_->stalled(input, false);
        if (whole) {
            input.pop();
        } else {
            input.decide(Use::Spilling);
        }
    }
    for (const Span span : spans_) span.link->count(span.forward, passage);
    device_->sent(*this, feed, whole);
}

bool End::sendCode(std::uint8_t code) {
    if (!carries() || out().codes.size() == mostWaitingCodes) return false;
    if (out().codes.empty()) out().codeEnd = now() + codeTime(control().rate);
    out().codes.push_back(code);
    mark(Job::Transmit);
    return true;
}

void End::deliverCode() {
    Outflow& own = out();
    const std::uint8_t code = own.codes.front();
    own.codes.erase(own.codes.begin());
    own.codeEnd = own.codes.empty() ? Time::never() : now() + codeTime(control().rate);
    peer_->device_->hearCode(*peer_, code);
}

void End::runTransmitter() {
    if (!carries()) return;
    Outflow& own = out();
    if (own.codeEnd <= now()) deliverCode();
    if (own.feed != Feed::Idle) {
        Inflow& far = peer_->in();
        if (own.feed == Feed::Input && far.speed > 0 && far.stamp < now()) inputEnd().in().movedAt = now();
        peer_->restamp();
        if (far.position >= static_cast<double>(far.packets.back().size() + 1) - hair) {
            endPacket(true);
        } else if (!far.headArrived && far.position >= 1 - hair) {
            far.headArrived = true;
            peer_->mark(Job::Receive);
        }
    }
    if (own.feed == Feed::Idle && carries()) device_->offer(*this);
    if (own.feed != Feed::Idle) {
        pace();
    } else {
        device_->setTimer(*this, Job::Transmit, own.codeEnd);
    }
}

}  // namespace vtb::spacewire
