#include "track.hpp"

#include <algorithm>
#include <cmath>

namespace vtb::scene {

void Track::add(State state, std::size_t most) {
    const bool followsLast = !states_.empty() && states_.back().time < state.time;
    while (!states_.empty() && states_.back().time >= state.time) states_.pop_back();
    if (followsLast) {
        const double gap = state.time - states_.back().time;
        interval_ = interval_ == 0 ? gap : std::lerp(interval_, std::min(gap, 4 * interval_), 0.25);
    }
    isOutdated_ = isOutdated_ || isReckoning_ || goal_.time >= state.time;
    states_.push_back(std::move(state));
    if (states_.size() > std::max<std::size_t>(most, 2)) states_.pop_front();
}

void Track::show(double time, double horizon) {
    if (!goal_.stage || time < std::min(start_, shown_) || (isReckoning_ && time < shown_)) {
        const auto later = std::ranges::upper_bound(states_, time, {}, &State::time);
        const State& first = *(later == states_.begin() ? later : later - 1);
        forget();
        begin(first, first.time, first.time);
    } else if (isOutdated_ || (isReckoning_ && horizon == 0)) {
        goOnFrom(std::min(shown_, time), time, horizon);
    }
    isOutdated_ = false;
    while (time > end_ && !isReckoning_) {
        draw(1);
        goOnFrom(end_, time, horizon);
    }
    shown_ = time;
    draw(end_ > start_ ? std::clamp((time - start_) / (end_ - start_), 0.0, 1.0) : 1);
    while (states_.size() > 2 && states_[1].time < start_) states_.pop_front();
}

void Track::goOnFrom(double now, double wanted, double horizon) {
    // What was reckoned wrongly is made good over some time, and not in one frame.
    double soonest = isReckoning_ && wanted > now ? now + (horizon / 4) : now;
    // That time is not put off by each further state, or it would never get back to the true ones.
    if (mendedBy_) soonest = std::clamp(*mendedBy_, now, soonest);
    auto next = std::ranges::lower_bound(states_, std::max(wanted, soonest), {}, &State::time);
    // The state just passed comes first: it says where a way has turned.
    if (next != states_.begin() && (next - 1)->time > soonest) --next;
    if (next != states_.end()) {
        begin(*next, now, next->time);
        return;
    }
    const State* const earlier = states_.size() > 1 ? &states_[states_.size() - 2] : nullptr;
    const bool isLate = wanted > states_.back().time;
    begin(states_.back(), now, isLate ? std::max(states_.back().time + horizon, soonest) : soonest, earlier);
    isReckoning_ = true;
    if (!isLate) mendedBy_ = soonest;
}

void Track::begin(const State& goal, double start, double end, const State* earlier) {
    const double reckoned = earlier != nullptr ? std::min(end - goal.time, 1e3 * (goal.time - earlier->time)) : 0;
    aim(goal, start, earlier, earlier != nullptr ? reckoned / (goal.time - earlier->time) : 0);
    goal_ = goal;
    start_ = start;
    end_ = end;
    isReckoning_ = false;
    mendedBy_.reset();
    if (start == end) draw(1);
}

}  // namespace vtb::scene
