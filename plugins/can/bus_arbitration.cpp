#include "bus.hpp"
#include "frame.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vtb::can {
namespace {

/// A node at another bit rate sees a run of six within about so many bits.
constexpr int bitsUntilConfusion = 6;

WireImage imageSentBy(const Seat& seat) {
    const Frame& frame = seat.queue.front().frame;
    if (!frame.fd || !seat.isPassive()) return wireImageOf(frame);
    Frame marked = frame;
    marked.errorPassive = true;
    return wireImageOf(marked);
}

/// -1 if there is none.
int firstDifference(const WireImage& a, const WireImage& b) {
    for (int i = 0; i < std::max(a.length, b.length); ++i) {
        if (a.bit(i) != b.bit(i)) return i;
    }
    return -1;
}

/// The sender flags a wrong bit at once. The others notice when that flag completes a run of six, or reaches the CRC
/// delimiter, and add their own six bits.
int errorFlagBits(const WireImage& image, int wrong, bool flipped, bool flagLevel) {
    if (wrong >= image.length) return 6;
    const bool level = image.bit(wrong) != flipped;
    int run = 1;
    while (run <= wrong && image.bit(wrong - run) == level) ++run;
    if (run >= 6) return 6;
    const int untilNoticed = level == flagLevel ? 6 - run : 6;
    return 6 + (flagLevel ? untilNoticed : std::min(untilNoticed, image.length - wrong));
}

}  // namespace

Duration Bus::timeThrough(const WireImage& image, int bits) const {
    const int fast = *dataBitrate_ != 0 ? std::clamp(bits - image.formatEnd, 0, image.fastBits) : 0;
    const double nanoseconds = ((bits - fast) * 1e9 / *bitrate_) + (fast != 0 ? fast * 1e9 / *dataBitrate_ : 0);
    return {static_cast<std::int64_t>(nanoseconds + 0.5)};  // NOLINT(bugprone-incorrect-roundings): never negative
}

bool Bus::keepsBitrate(const Seat& seat) {
    if (seat.settings.bitrate == 0 || std::abs(seat.settings.bitrate - *bitrate_) <= 0.015 * *bitrate_) return true;
    warnOfBitrate(seat);
    return false;
}

void Bus::warnOfBitrate(const Seat& seat) {
    if (std::ranges::find(offRate_, seat.path) != offRate_.end()) return;
    log(Severity::Warning, fmt::format("{} runs at {:.0f} bit/s and the bus at {:.0f}, so it sees only errors",
                                       offRate_.emplace_back(seat.path), seat.settings.bitrate, *bitrate_));
}

/// Ends a seat's bus-off if it is time. Otherwise it says when that will be, should the bus stay idle.
Time Bus::recover(Seat& seat, const Segment& segment) {
    const Time due = std::max(seat.recoveringSince, segment.recessiveSince) + nominalBits(11 * seat.runsToRecover);
    if (due > now() + Duration{2}) return due;  // the bit times on the way here were rounded
    seat.clearErrors();
    tell(seat, Message::Type::Changed);
    return Time::never();
}

void Bus::arbitrate(std::uint32_t index) {
    const Time time = now();
    Seat* winner = nullptr;
    std::uint32_t lowest = 0;
    Time wake = Time::never();
    for (Seat& seat : seats_) {
        if (seat.segment != index) continue;
        if (seat.recoveringSince != Time::never()) wake = std::min(wake, recover(seat, segments_[index]));
        if (seat.queue.empty() || !seat.drives()) continue;
        if (seat.suspendedUntil > time) {
            wake = std::min(wake, seat.suspendedUntil);
        } else if (winner == nullptr || seat.queue.front().rank < lowest) {
            winner = &seat;
            lowest = seat.queue.front().rank;
        }
    }
    if (winner != nullptr) {
        begin(index, *winner);
    } else if (wake != Time::never()) {
        plan(index, Phase::Idle, wake);
    }
}

Bus::Audience Bus::assignDuties(std::uint32_t index, const Seat& winner) {
    const Segment& segment = segments_[index];
    const std::uint32_t rank = winner.queue.front().rank;
    const bool fd = winner.queue.front().frame.fd;
    Audience audience;
    std::int64_t losers = 0;
    for (Seat& seat : seats_) {
        if (seat.segment != index) continue;
        if (seat.recoveringSince != Time::never()) {
            const Duration quiet = segment.start - std::max(seat.recoveringSince, segment.recessiveSince);
            seat.runsToRecover -= static_cast<int>(seconds(quiet + Duration{2}) * *bitrate_ / 11);
        }
        if (!seat.listens()) continue;
        const bool drives = seat.settings.mode == Mode::Normal;
        if (drives && !seat.queue.empty() && seat.suspendedUntil <= segment.start) {
            if (seat.queue.front().rank == rank) {
                seat.duty = Duty::Sending;
                audience.collides = audience.collides || &seat != &winner;
                continue;
            }
            ++losers;
            if (seat.settings.reportErrors) tell(seat, Message::Type::Error, Cause::ArbitrationLost);
            if (seat.settings.oneShot) retryOrGiveUp(seat, Cause::ArbitrationLost);
        }
        if (!keepsBitrate(seat) || (fd && seat.settings.fd == FdSupport::Destroys)) {
            seat.duty = Duty::Confused;
            audience.objects = audience.objects || (drives && !seat.isPassive());
        } else if (!fd || seat.settings.fd == FdSupport::Full) {
            seat.duty = Duty::Receiving;
            audience.acknowledges = audience.acknowledges || drives;
        }
    }
    lostArbitrations_ = *lostArbitrations_ + losers;
    return audience;
}

/// Several nodes send one id. Where their bits part, the dominant one stays on the wire, and the other's sender flags
/// an error, which destroys the frame unless that node is error-passive.
Bus::Mishap Bus::resolveCollision(std::uint32_t index, WireImage& image) {
    for (std::uint32_t i = 0; i < seats_.size(); ++i) {
        if (seats_[i].segment != index || !seats_[i].sends()) continue;
        const WireImage own = imageSentBy(seats_[i]);
        if (const int bit = firstDifference(own, image); bit < 0 || own.bit(bit)) continue;
        image = own;
        segments_[index].sender = i;
    }
    Mishap mishap;
    for (Seat& seat : seats_) {
        const int bit = seat.segment == index && seat.sends() ? firstDifference(imageSentBy(seat), image) : -1;
        if (bit < 0) continue;
        seat.duty = Duty::Colliding;
        if (!seat.isPassive() && bit < mishap.bit) mishap = {bit, Cause::BitError};
    }
    return mishap;
}

Bus::Mishap Bus::drawFault(Segment& segment, const Frame& frame, const WireImage& image) {
    if (!passes(faulted_, frame)) return {};
    segment.lost = *toDrop_ > 0 || (*dropRate_ > 0 && random_.uniform() < *dropRate_);
    if (*toCorrupt_ > 0) {
        toCorrupt_ = *toCorrupt_ - 1;
        return {image.length - 1, Cause::BitError, true};
    }
    if (*bitErrorRate_ == 0) return {};
    // The number of good bits before the first bad one is geometric.
    const double good = std::log1p(-random_.uniform()) / std::log1p(-*bitErrorRate_);
    if (!(good < image.total() - 3)) return {};
    const int bit = static_cast<int>(good);
    return {bit, bit == image.ackSlot() ? Cause::AckError : Cause::BitError, true};
}

/// Starts a frame. Its fate is decided here, so that it takes three events however long it is.
void Bus::begin(std::uint32_t index, Seat& winner) {
    Segment& segment = segments_[index];
    segment.start = now();
    segment.sender = static_cast<std::uint32_t>(&winner - seats_.data());
    segment.lost = false;
    if (index == 0 && !*measuring_) {
        measuring_ = true;
        at(loadWindow_->tickAfter(segment.start), &Bus::measureLoad);
    }
    const Audience audience = assignDuties(index, winner);
    segment.shared = audience.collides;
    WireImage image = imageSentBy(winner);
    Mishap mishap = audience.collides ? resolveCollision(index, image) : Mishap();
    const Seat& sender = seats_[segment.sender];
    const Frame& frame = sender.queue.front().frame;
    const auto consider = [&](const Mishap& other) { mishap = other.bit < mishap.bit ? other : mishap; };
    if (!audience.acknowledges) consider({image.ackSlot(), Cause::AckError});
    if (audience.objects) consider({frame.fd ? image.formatEnd : bitsUntilConfusion, Cause::BitError});
    if (audience.acknowledges && !keepsBitrate(sender)) consider({bitsUntilConfusion, Cause::BitError});
    consider(drawFault(segment, frame, image));

    const int lastBit = image.total() - 4;
    segment.errorPassive = frame.fd && (frame.errorPassive || sender.isPassive());
    segment.cause = mishap.cause;
    segment.receiversCause = mishap.bit < image.length ? Cause::StuffError : Cause::FormError;
    segment.end = segment.start + timeThrough(image, std::min(mishap.bit, lastBit) + 1);
    if (mishap.cause == Cause::None) {
        segment.idle = segment.start + timeThrough(image, image.total());
    } else {
        const int flag =
            audience.acknowledges ? errorFlagBits(image, mishap.bit, mishap.flipped, sender.isPassive()) : 6;
        segment.idle = segment.end + nominalBits(flag + 8 + 3);
    }
    // An error in the very last bit comes too late for the receivers, who will get the frame twice.
    if (mishap.bit < lastBit) {
        plan(index, Phase::Failing, segment.end);
    } else {
        plan(index, Phase::Sending, segment.start + timeThrough(image, lastBit));
    }
}

}  // namespace vtb::can
