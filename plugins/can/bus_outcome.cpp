#include "bus.hpp"
#include "controller.hpp"
#include "frame.hpp"

#include <vtb/connector.hpp>

namespace vtb::can {

[[gnu::always_inline]] inline void Bus::deliver(const Link& link, const Message& message, Parcel& parcel) {
    if (link.wire == nullptr || (rewired_ && !link.wire->connector().isAlive())) return;
    if (link.controller != nullptr && !link.wire->isIntercepted()) {
        link.controller->hear(message);
        return;
    }
    if (parcel.content == nullptr) {
        parcel.value = message;
        parcel.content = parcel.value.data();
    }
    if (link.controller == nullptr) {
        send(*link.wire, parcel.value);
        return;
    }
    const bool admitted = link.wire->admit(parcel.value);
    if (parcel.value.data() != parcel.content) parcel.content = nullptr;  // an interceptor has altered it
    if (admitted) link.controller->hear(parcel.content != nullptr ? message : parcel.value.as<Message>());
}

void Bus::deliver(const Seat& seat, const Message& message) {
    Parcel parcel;
    deliver(links_[&seat - seats_.data()], message, parcel);
}

void Bus::plan(std::uint32_t index, Phase phase, Time until) {
    Segment& segment = segments_[index];
    segment.phase = phase;
    at(until, &Bus::step, (std::int64_t{index} << 32U) | ++segment.turn);
}

void Bus::step(std::int64_t ticket) {
    if (rewired_) seatPorts();
    const auto index = static_cast<std::uint32_t>(ticket >> 32U);
    Segment& segment = segments_.at(index);
    if (segment.turn != static_cast<std::uint32_t>(ticket)) return;
    switch (segment.phase) {
        case Phase::Sending: accept(index); break;
        case Phase::Ending: segment.cause == Cause::None ? complete(index) : fail(index); break;
        case Phase::Failing: fail(index); break;
        case Phase::Resting:
            if (index == 0) busyTime_ = *busyTime_ + (now() - segment.start);
            segment.phase = Phase::Idle;
            [[fallthrough]];
        case Phase::Idle: requestSettle();
    }
}

void Bus::accept(std::uint32_t index) {
    const Segment& segment = segments_[index];
    plan(index, Phase::Ending, segment.end);
    outgoing_.type = Message::Type::Received;
    outgoing_.tag = 0;
    outgoing_.frame = seats_[segment.sender].queue.front().frame;
    outgoing_.frame.errorPassive = segment.errorPassive;
    outgoing_.latency = {};
    outgoing_.start = segment.start;
    outgoing_.end = segment.end;
    if (segment.lost) {
        dropped_ = *dropped_ + 1;
        toDrop_ = std::max<std::int64_t>(*toDrop_ - 1, 0);
    }
    Parcel parcel;
    const Link* nextLink = links_.data();
    for (Seat& seat : seats_) {
        const Link& link = *nextLink++;
        if (seat.segment != index) continue;
        if (seat.duty != Duty::Receiving) {
            if (seat.duty == Duty::Confused) failReceiver(seat, Cause::FormError, 1);
            continue;
        }
        seat.duty = Duty::None;
        const bool counts = seat.status.receiveErrors != 0 && seat.drives();
        if (counts) seat.countReceived();
        if (!segment.lost && passes(seat.settings.filters, outgoing_.frame)) {
            if (outgoing_.status != seat.status) {
                outgoing_.status = seat.status;
                parcel.content = nullptr;
            }
            deliver(link, outgoing_, parcel);
        } else if (counts) {
            tell(seat, Message::Type::Changed);
        }
    }
}

void Bus::complete(std::uint32_t index) {
    Segment& segment = segments_[index];
    plan(index, Phase::Resting, segment.idle);
    segment.recessiveSince = Time{segment.idle.ns - nominalBits(11).ns};
    const Queued& winning = seats_[segment.sender].queue.front();
    const double latency = seconds(segment.end - winning.offered);
    bytes_ = *bytes_ + std::ssize(winning.frame.data);
    frames_ = *frames_ + 1;
    latency_ = latency;
    meanLatency_ = *meanLatency_ + ((latency - *meanLatency_) / static_cast<double>(*frames_));
    maxLatency_ = std::max(*maxLatency_, latency);
    completeSender(seats_[segment.sender], segment);
    if (!segment.shared) return;
    for (Seat& seat : seats_) {
        if (seat.segment == index && seat.duty == Duty::Sending) completeSender(seat, segment);
        if (seat.segment == index && seat.duty == Duty::Colliding) failSender(seat, segment, Cause::BitError);
    }
}

void Bus::completeSender(Seat& seat, const Segment& segment) {
    seat.duty = Duty::None;
    seat.countSent();
    if (seat.isPassive()) seat.suspendedUntil = segment.idle + nominalBits(8);
    Queued& entry = seat.queue.front();
    outgoing_.type = Message::Type::Sent;
    outgoing_.tag = entry.tag;
    outgoing_.frame = std::move(entry.frame);
    outgoing_.latency = segment.end - entry.offered;
    outgoing_.start = segment.start;
    outgoing_.end = segment.end;
    outgoing_.status = seat.status;
    seat.queue.erase(seat.queue.begin());
    deliver(seat, outgoing_);
}

void Bus::fail(std::uint32_t index) {
    Segment& segment = segments_[index];
    plan(index, Phase::Resting, segment.idle);
    segment.recessiveSince = Time{segment.idle.ns - nominalBits(11).ns};
    errorFrames_ = *errorFrames_ + 1;
    for (Seat& seat : seats_) {
        if (seat.duty == Duty::None || seat.segment != index) continue;
        if (seat.sends()) {
            failSender(seat, segment, segment.cause);
        } else {
            // The first to flag an error sees the others' flags after its own, which costs it 8 more.
            failReceiver(seat, segment.receiversCause, seat.duty == Duty::Confused && !seat.isPassive() ? 9 : 1);
        }
    }
}

void Bus::failSender(Seat& seat, const Segment& segment, Cause cause) {
    seat.duty = Duty::None;
    const bool counts = cause != Cause::AckError || !seat.isPassive();
    if (counts) seat.countSendError(now());
    if (seat.isPassive()) seat.suspendedUntil = segment.idle + nominalBits(8);
    if (seat.settings.reportErrors) {
        tell(seat, Message::Type::Error, cause);
    } else if (counts) {
        tell(seat, Message::Type::Changed);
    }
    retryOrGiveUp(seat, cause);
}

void Bus::failReceiver(Seat& seat, Cause cause, int points) {
    seat.duty = Duty::None;
    if (seat.drives()) seat.countReceiveError(points);
    if (seat.settings.reportErrors) {
        tell(seat, Message::Type::Error, cause);
    } else if (seat.drives()) {
        tell(seat, Message::Type::Changed);
    }
}

void Bus::retryOrGiveUp(Seat& seat, Cause cause) {
    if (seat.settings.oneShot || seat.queue.front().withdrawn) {
        const Queued gone = std::move(seat.queue.front());
        seat.queue.erase(seat.queue.begin());
        tellFailed(seat, gone.tag, gone.frame, gone.withdrawn ? Cause::Withdrawn : cause);
    }
    seat.reorder();
}

/// It comes at the end of each window, until one has been idle throughout.
void Bus::measureLoad() {
    const Segment& segment = segments_.front();
    const Duration busy = *busyTime_ + (segment.phase != Phase::Idle ? now() - segment.start : Duration());
    load_ = std::min(seconds(busy - *busyBeforeWindow_) / seconds(*loadWindow_), 1.0);
    busyBeforeWindow_ = busy;
    measuring_ = *load_ != 0 || segment.phase != Phase::Idle;
    if (*measuring_) at(loadWindow_->tickAfter(now()), &Bus::measureLoad);
}

}  // namespace vtb::can
