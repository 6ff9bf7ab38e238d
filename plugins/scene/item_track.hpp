#pragma once

#include "track.hpp"

namespace vtb::scene {

/// Shows the items and the ambience in a picture.
class ItemTrack final : public Track {
public:
    explicit ItemTrack(Picture& picture) : picture_(picture) {}

private:
    void aim(const State& goal, double start, const State* earlier, double beyond) override;
    void draw(double share) override;
    void forget() override { picture_.stage = nullptr; }

    Picture& picture_;
    std::vector<Item> from_;
    std::vector<Item> to_;
    Ambience ambienceFrom_;
};

}  // namespace vtb::scene
