#include "history.hpp"

#include <algorithm>

namespace vtb {

void History::keep(std::size_t budget, Duration interval) {
    budget_ = budget;
    interval_ = interval;
    next_ = checkpoints_.empty() ? Time() : checkpoints_.back()->time() + interval_;
}

void History::planNext(Time last) {
    if (interval_ != Duration()) next_ = last + interval_;
}

void History::add(Time now, std::shared_ptr<const Checkpoint> checkpoint) {
    constexpr std::size_t mostCheckpoints = 256;
    constexpr Duration longestInterval{std::int64_t{1} << 61U};
    if (checkpoint) checkpoints_.push_back(std::move(checkpoint));
    while (checkpoints_.size() > mostCheckpoints || size() > budget_) {
        const std::size_t kept = checkpoints_.size() > 1 ? (checkpoints_.size() + 1) / 2 : 0;
        for (std::size_t i = 1; i < kept; ++i) checkpoints_[i] = checkpoints_[2 * i];
        checkpoints_.resize(kept);
        interval_ = std::min(interval_ * 2, longestInterval);
    }
    planNext(now);
}

std::shared_ptr<const Checkpoint> History::latest(Time time, std::size_t journalAt) const {
    const auto found = std::find_if(checkpoints_.rbegin(), checkpoints_.rend(), [&](const auto& each) {
        return each->time() <= time && each->journalAt <= journalAt;
    });
    return found != checkpoints_.rend() ? *found : nullptr;
}

void History::discardAfter(Time time, std::size_t journalAt) {
    const auto isLater = [&](const auto& each) { return each->time() > time || each->journalAt > journalAt; };
    if (std::erase_if(checkpoints_, isLater) != 0) planNext(time);
}

std::size_t History::size() const {
    std::size_t bytes = 0;
    const Layout* layout = nullptr;
    for (const auto& each : checkpoints_) {
        bytes += each->size();
        if (std::exchange(layout, each->layout.get()) != each->layout.get()) bytes += layout->size();
    }
    return bytes;
}

}  // namespace vtb
