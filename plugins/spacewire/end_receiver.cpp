#include "device.hpp"

#include <vtb/connector.hpp>

namespace vtb::spacewire {
namespace {

/// Ends call each other directly, so a packet passes the wire that it has come by only if somebody is looking.
void showToTaps(const Wire& leaving, const Packet& packet) {
    for (Wire& wire : leaving.connector().wires()) {
        if (!wire.isIntercepted() || !wire.carriesMessages() || wire.to() != leaving.from()) continue;
        Value copy = packet;
        wire.admit(copy);
    }
}

}  // namespace

bool End::hasRoom() const {
    return device_->buffer() - in().behind >= 8;
}

void End::decide(Use use) {
    const bool drainedAtOnce = drainsAtOnce();
    in().use = use;
    if (drainsAtOnce()) mark(Job::Receive);
    if (in().arriving && peer_ != nullptr) drainedAtOnce ? peer_->mark(Job::Transmit) : peer_->relieve();
    if (out().feed != Feed::Idle) mark(Job::Transmit);  // for the FCTs that it has to send
}

void End::spill() {
    if (in().use == Use::Forwarding) {
        End& output = outputEnd();
        output.out().feed = Feed::CutOff;
        output.cutShort(static_cast<std::int64_t>(output.peer_->arrived() + hair));
    }
    device_->stalled(*this, false);
    decide(Use::Spilling);
}

void End::completeArrival() {
    Inflow& own = in();
    if (port().isConnected()) showToTaps(*port().wires().front(), own.packets.back().packet);
    const std::int64_t characters = own.packets.back().size() + 1;
    own.behind += characters;
    own.phase = static_cast<int>((own.phase + characters) % 8);
    own.arriving = own.headArrived = false;
    own.position = own.speed = own.goal = 0;
    if (own.use == Use::Forwarding) {
        outputEnd().relieve();
    } else {
        mark(Job::Receive);
    }
}

void End::closeFragment() {
    Inflow& own = in();
    if (own.arriving) {
        Cargo& cargo = own.packets.back();
        const std::int64_t size = std::min(cargo.size(), static_cast<std::int64_t>(own.position + hair));
        if (size == 0) {
            own.packets.pop_back();
            own.arriving = own.headArrived = false;
            own.position = own.goal = 0;
        } else {
            cargo.packet.data.resize(size);
            cargo.packet.marker = Marker::Eep;
            passOnCut();
            completeArrival();
        }
    }
    own.phase = 0;
}

/// The arriving packet has become shorter, and so does what is being forwarded of it.
void End::passOnCut() {
    if (in().use == Use::Forwarding && !frontIsComplete())
        outputEnd().cutShort(in().packets.front().size() - in().deleted);
}

Cargo End::pop() {
    Inflow& own = in();
    Cargo cargo = std::move(own.packets.front());
    own.packets.erase(own.packets.begin());
    own.behind -= cargo.size() + 1;
    own.deleted = 0;
    decide(Use::Undecided);
    if (!own.packets.empty()) mark(Job::Receive);
    if (!isRunning() && peer_ != nullptr) {  // a full buffer may have kept the link from starting
        mark(Job::Control);
        peer_->mark(Job::Control);
    }
    return cargo;
}

void End::runReceiver() {
    Inflow& own = in();
    if (own.use == Use::Undecided && (own.headArrived || frontIsComplete())) {
        if (own.packets.front().lost) {
            decide(Use::Spilling);
        } else {
            device_->examine(*this);
            // A node that holds back owes no more FCTs.
            if (own.use == Use::Undecided && out().feed != Feed::Idle && device_->consumes()) mark(Job::Transmit);
        }
    }
    if (!drainsAtOnce() || !frontIsComplete()) return;
    const bool taken = own.use == Use::Taking;
    const int deleted = own.deleted;
    Cargo cargo = pop();
    if (!taken) return;
    cargo.packet.data.erase(cargo.packet.data.begin(), cargo.packet.data.begin() + deleted);
    device_->deliver(*this, std::move(cargo));
}

}  // namespace vtb::spacewire
