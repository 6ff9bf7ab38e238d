#pragma once

#include "solids.hpp"
#include "track.hpp"

namespace vtb::scene {

class CrowdTrack final : public Track {
public:
    ShownCrowd shown() const { return {looks_, ids_, shown_, gestures_}; }

private:
    struct Detour {
        std::size_t row = 0;
        std::vector<Solids::Point> corners;  ///< Empty if there is no way round.
    };

    void aim(const State& goal, double start, const State* earlier, double beyond) override;
    void draw(double share) override;
    void forget() override;

    void takeOver(const Crowd& crowd);
    void reckon(const Crowd& crowd, const Crowd& earlier, float beyond, const Solids& solids);
    void turn(const Crowd& crowd);
    void act(const Crowd& crowd, float start);
    void follow(const Detour& detour, float share);

    const Crowd* looks_ = nullptr;
    // The rows of the goal, then those that vanish.
    std::vector<std::int64_t> ids_;
    std::vector<Placement> from_;
    std::vector<Placement> to_;
    std::vector<Placement> shown_;
    std::vector<Gesture> gestures_;
    std::vector<std::int64_t> partnerIds_;
    std::vector<Detour> detours_;
};

}  // namespace vtb::scene
