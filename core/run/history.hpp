#pragma once

#include "checkpoint.hpp"

namespace vtb {

/// The checkpoints that make rewinding quick. When they outgrow their budget, every second one goes, and the interval
/// doubles.
class History {
public:
    void keep(std::size_t budget, Duration interval);
    /// When the next checkpoint is wanted; `Time::never()` if none are kept.
    Time nextTime() const { return next_; }
    /// `checkpoint` is null if none could be taken.
    void add(Time now, std::shared_ptr<const Checkpoint> checkpoint);

    /// The latest that is no later than both; null if there is none.
    std::shared_ptr<const Checkpoint> latest(Time time, std::size_t journalAt) const;
    void discardAfter(Time time, std::size_t journalAt);
    std::size_t size() const;

private:
    void planNext(Time last);

    std::vector<std::shared_ptr<const Checkpoint>> checkpoints_;
    std::size_t budget_ = std::numeric_limits<std::size_t>::max();
    Duration interval_;
    Time next_ = Time::never();
};

}  // namespace vtb
