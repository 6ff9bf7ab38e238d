#include "seat.hpp"

#include <algorithm>

namespace vtb::can {

void Queued::describe(Record<Queued>& r) {
    r.name("can.Queued").field("frame", &Queued::frame).field("rank", &Queued::rank).field("tag", &Queued::tag);
    r.field("offered", &Queued::offered).field("withdrawn", &Queued::withdrawn);
}

void Seat::describe(Record<Seat>& r) {
    r.name("can.Seat").field("path", &Seat::path).field("plugged", &Seat::plugged).field("settings", &Seat::settings);
    r.field("status", &Seat::status).field("queue", &Seat::queue).field("duty", &Seat::duty);
    r.field("cutInto", &Seat::cutInto).field("segment", &Seat::segment).field("suspendedUntil", &Seat::suspendedUntil);
    r.field("recoveringSince", &Seat::recoveringSince).field("runsToRecover", &Seat::runsToRecover);
}

void Segment::describe(Record<Segment>& r) {
    r.name("can.Segment").field("phase", &Segment::phase).field("turn", &Segment::turn);
    r.field("sender", &Segment::sender).field("errorPassive", &Segment::errorPassive).field("lost", &Segment::lost);
    r.field("cause", &Segment::cause).field("receiversCause", &Segment::receiversCause);
    r.field("start", &Segment::start).field("end", &Segment::end).field("idle", &Segment::idle);
    r.field("shared", &Segment::shared).field("recessiveSince", &Segment::recessiveSince);
}

void Seat::enqueue(Queued entry) {
    auto place = queue.end();
    if (settings.order == QueueOrder::Priority)
        place = std::ranges::upper_bound(queue.begin() + (sends() ? 1 : 0), queue.end(), entry.rank, {}, &Queued::rank);
    queue.insert(place, std::move(entry));
}

void Seat::reorder() {
    if (settings.order != QueueOrder::Priority) return;
    const auto first = queue.begin() + (sends() ? 1 : 0);
    if (!std::ranges::is_sorted(first, queue.end(), {}, &Queued::rank))
        std::ranges::stable_sort(first, queue.end(), {}, &Queued::rank);
}

void Seat::countSent() {
    if (status.transmitErrors == 0) return;
    --status.transmitErrors;
    judge();
}

void Seat::countReceived() {
    // The standard leaves it anywhere from 119 to 127 after a count above 127.
    status.receiveErrors = static_cast<std::uint16_t>(std::clamp(status.receiveErrors - 1, 0, 127));
    judge();
}

void Seat::countSendError(Time now) {
    status.transmitErrors = static_cast<std::uint16_t>(status.transmitErrors + 8);
    judge();
    if (settings.autoRecover) startRecovery(now);
}

void Seat::countReceiveError(int points) {
    status.receiveErrors = static_cast<std::uint16_t>(std::min(status.receiveErrors + points, 255));
    judge();
}

void Seat::startRecovery(Time now) {
    if (!isOff() || recoveringSince != Time::never()) return;
    recoveringSince = now;
    runsToRecover = 128;
}

void Seat::clearErrors() {
    status = {};
    suspendedUntil = {};
    recoveringSince = Time::never();
    runsToRecover = 0;
}

void Seat::judge() {
    const int worst = std::max(status.transmitErrors, status.receiveErrors);
    status.state = status.transmitErrors >= 256 ? ErrorState::BusOff
                   : worst >= 128               ? ErrorState::Passive
                   : worst >= 96                ? ErrorState::Warning
                                                : ErrorState::Active;
}

}  // namespace vtb::can
