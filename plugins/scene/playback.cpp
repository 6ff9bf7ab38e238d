#include "crowd_track.hpp"
#include "glides.hpp"
#include "item_track.hpp"

#include <algorithm>
#include <map>

namespace vtb::scene {

constexpr double longestGlidingStep = 1.5;  // real seconds

struct Playback::State {
    /// Of the track that changes most seldom.
    double interval() const {
        double longest = items.interval();
        for (const auto& [path, track] : crowds) longest = std::max(longest, track.interval());
        return longest;
    }
    /// Simulated seconds for which it reckons, and in which the clock makes up for an error.
    double horizon() const { return std::max(options.mostReckoning * speed, 2 * interval()); }

    void setSpeed(double given) {
        isResting = !(given > 0);
        if (!isResting) speed = given;
    }

    void endGlides() {
        std::optional<std::vector<Item>> truth = glides.settle();
        if (!truth) return;
        const auto exact = std::make_shared<Stage>(*items.states().back().stage);
        exact->items = std::move(*truth);
        items.add({seconds(exact->time), exact}, options.mostStates);
    }

    void show(double time) {
        if (isResting) endGlides();
        picture.seconds = time;
        // What is not due to move yet must not be reckoned ahead of a run that rests.
        const auto showIn = [&](Track& track) {
            track.show(isResting ? std::min(time, track.states().back().time) : time, isResting ? 0 : horizon());
        };
        showIn(items);
        picture.crowds.clear();
        for (auto& [path, track] : crowds) {
            showIn(track);
            picture.crowds.push_back(track.shown());
        }
    }

    Options options;
    Picture picture;
    Glides glides;
    ItemTrack items{picture};
    std::map<std::string, CrowdTrack> crowds;
    double sinceArrival = 0;  // simulated seconds
    double speed = 1;         // the last that was not 0
    bool isResting = false;
};

Playback::Playback(const Options& options) : state_(std::make_unique<State>()) {
    state_->options = options;
}

Playback::~Playback() = default;

void Playback::add(Stage stage) {
    State& state = *state_;
    state.glides.apply(stage, longestGlidingStep * state.speed, state.options.mostStates);
    const auto kept = std::make_shared<const Stage>(std::move(stage));
    state.items.add({seconds(kept->time), kept}, state.options.mostStates);
    state.sinceArrival = 0;
    state.picture.crowds.clear();
    std::erase_if(state.crowds, [&](const auto& each) {
        return std::ranges::none_of(kept->crowds,
                                    [&](const Crowd& crowd) { return kept->pathOf(crowd.subject) == each.first; });
    });
    for (const Crowd& crowd : kept->crowds) {
        CrowdTrack& track = state.crowds[kept->pathOf(crowd.subject)];
        const double time = seconds(crowd.since.value_or(kept->time));
        const Track::State* const last = track.states().empty() ? nullptr : &track.states().back();
        if (last == nullptr || last->time != time || *last->crowd != crowd)
            track.add({time, kept, &crowd}, state.options.mostStates);
    }
}

const Picture& Playback::advance(double realSeconds, double speed) {
    State& state = *state_;
    if (state.items.states().empty()) return state.picture;
    state.setSpeed(speed);
    const double step = realSeconds * state.speed;
    const double newest = state.items.states().back().time;
    state.sinceArrival += step;
    // It rises evenly while states come on time, and stays half an interval short of the newest.
    const double aim = state.isResting
                           ? newest
                           : newest - (1.5 * state.interval()) + std::min(state.sinceArrival, state.items.interval());
    const double shown = state.picture.seconds;
    const double behind = (aim - shown - step) / state.horizon();
    if (state.picture.stage == nullptr || behind > 4 || behind < -2) {
        state.show(aim);
    } else {
        state.show(state.isResting ? std::min(shown + (2 * step), newest)
                                   : shown + (step * std::clamp(1 + behind, 0.0, 2.0)));
    }
    return state.picture;
}

const Picture& Playback::showAt(double seconds, double speed) {
    State& state = *state_;
    if (state.items.states().empty()) return state.picture;
    state.setSpeed(speed);
    state.isResting = state.isResting || seconds == state.items.states().back().time;
    state.show(seconds);
    return state.picture;
}

}  // namespace vtb::scene
