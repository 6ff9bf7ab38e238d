#include "item_track.hpp"

#include "geometry.hpp"

#include <deque>
#include <map>
#include <numeric>

namespace vtb::scene {
namespace {

/// Beside each item of `stage`, the one of `others` that shows the same thing, or itself without opacity if it is new.
std::vector<Item> counterparts(const Stage& stage, const std::vector<Item>& others, const Stage& othersStage) {
    const std::vector<std::ptrdiff_t> indexes = indexesAmong(stage, others, othersStage);
    std::vector<Item> found;
    found.reserve(indexes.size());
    for (std::size_t i = 0; i < indexes.size(); ++i) {
        found.push_back(indexes[i] < 0 ? stage.items[i] : others[indexes[i]]);
        if (indexes[i] < 0) found.back().opacity = 0;
    }
    return found;
}

/// Beyond a share of 1, only its place goes on.
void blend(const Item& from, const Item& to, double share, Item& item) {
    const double within = std::min(share, 1.0);
    // What grows at one face, as a tank's water does, must not drift off once its size stands still.
    item.position = between(from.position, to.position, from.size == to.size ? share : within);
    item.size = between(from.size, to.size, within);
    item.orientation = between(from.orientation, to.orientation, share);
    for (double Colour::* part : {&Colour::red, &Colour::green, &Colour::blue})
        item.colour.*part = std::lerp(from.colour.*part, to.colour.*part, within);
    item.opacity = std::lerp(from.opacity, to.opacity, within);
}

}  // namespace

std::vector<std::ptrdiff_t> indexesAmong(const Stage& stage, const std::vector<Item>& others,
                                         const Stage& othersStage) {
    using Key = std::pair<std::string_view, std::string_view>;
    const auto keyOf = [](const Stage& of, const Item& item) {
        return Key(of.pathOf(item.look), of.pathOf(item.subject));
    };
    std::vector<std::ptrdiff_t> indexes(stage.items.size(), -1);
    if (std::ranges::equal(stage.items, others, [&](const Item& one, const Item& other) {
            return keyOf(stage, one) == keyOf(othersStage, other);
        })) {
        std::iota(indexes.begin(), indexes.end(), 0);
        return indexes;
    }
    std::map<Key, std::deque<std::ptrdiff_t>> waiting;
    for (std::ptrdiff_t i = 0; i < std::ssize(others); ++i) waiting[keyOf(othersStage, others[i])].push_back(i);
    for (std::size_t i = 0; i < indexes.size(); ++i) {
        std::deque<std::ptrdiff_t>& alike = waiting[keyOf(stage, stage.items[i])];
        if (alike.empty()) continue;
        indexes[i] = alike.front();
        alike.pop_front();
    }
    return indexes;
}

Vector3 between(const Vector3& from, const Vector3& to, double share) {
    return {std::lerp(from.x, to.x, share), std::lerp(from.y, to.y, share), std::lerp(from.z, to.z, share)};
}

Quaternion between(const Quaternion& from, const Quaternion& to, double share) {
    return from == to || share == 1 ? to : toQuaternion(toEigen(from).slerp(share, toEigen(to)).normalized());
}

void ItemTrack::aim(const State& goal, double /*start*/, const State* earlier, double beyond) {
    const Stage& stage = *goal.stage;
    from_ = picture_.stage != nullptr ? counterparts(stage, picture_.items, *picture_.stage) : stage.items;
    ambienceFrom_ = picture_.stage != nullptr ? picture_.ambience : stage.ambience;
    to_ = stage.items;
    if (earlier != nullptr) {
        const std::vector<Item> before = counterparts(stage, earlier->stage->items, *earlier->stage);
        for (std::size_t i = 0; i < before.size(); ++i) blend(before[i], stage.items[i], 1 + beyond, to_[i]);
    }
    picture_.stage = &stage;
    picture_.items = to_;
}

void ItemTrack::draw(double share) {
    for (std::size_t i = 0; i < to_.size(); ++i) blend(from_[i], to_[i], share, picture_.items[i]);
    for (double Ambience::* part : {&Ambience::fog, &Ambience::daylight, &Ambience::alarm})
        picture_.ambience.*part = std::lerp(ambienceFrom_.*part, picture_.stage->ambience.*part, share);
}

}  // namespace vtb::scene
