#pragma once

#include <vtb/scene/playback.hpp>

#include <deque>

namespace vtb::scene {

/// The states of one part of the picture, which change at their own pace, and the span of time that is being shown.
/// Each span starts from what is shown just then, so nothing that arrives can make the picture jump.
class Track {
public:
    struct State {
        double time = 0;
        std::shared_ptr<const Stage> stage;
        const Crowd* crowd = nullptr;
    };

    Track() = default;
    virtual ~Track() = default;
    Track(const Track&) = delete;
    Track& operator=(const Track&) = delete;

    /// In place of those at its time or later.
    void add(State state, std::size_t most);
    /// Reckons for at most `horizon` beyond the last state. With 0, it also gives up what it has reckoned.
    void show(double time, double horizon);

    const std::deque<State>& states() const { return states_; }
    /// Between states, smoothed.
    double interval() const { return interval_; }

protected:
    /// Starts a span at `start`. With `earlier`, it ends `beyond` times the move since that past the goal.
    virtual void aim(const State& goal, double start, const State* earlier, double beyond) = 0;
    /// `share` goes from 0 to 1 over the span.
    virtual void draw(double share) = 0;
    /// The next span does not go on from the last.
    virtual void forget() = 0;

private:
    void goOnFrom(double now, double wanted, double horizon);
    void begin(const State& goal, double start, double end, const State* earlier = nullptr);

    std::deque<State> states_;
    double interval_ = 0;
    State goal_;
    double start_ = 0;
    double end_ = 0;
    double shown_ = 0;
    std::optional<double> mendedBy_;  // states have come again, and by then it is back on their way
    bool isReckoning_ = false;
    bool isOutdated_ = false;  // the goal has been replaced, or was a guess
};

}  // namespace vtb::scene
