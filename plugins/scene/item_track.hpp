#pragma once

#include "track.hpp"

namespace vtb::scene {

/// For each item of `stage`, the index of the one of `others` that shows the same thing, or -1.
std::vector<std::ptrdiff_t> indexesAmong(const Stage& stage, const std::vector<Item>& others, const Stage& othersStage);
Vector3 between(const Vector3& from, const Vector3& to, double share);
Quaternion between(const Quaternion& from, const Quaternion& to, double share);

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
