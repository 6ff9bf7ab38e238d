#include "item_track.hpp"

#include "geometry.hpp"

#include <deque>
#include <map>

namespace vtb::scene {
namespace {

/// Beside each item of `stage`, the one of `others` that shows the same thing, or itself without opacity if it is new.
std::vector<Item> counterparts(const Stage& stage, const std::vector<Item>& others, const Stage& othersStage) {
    using Key = std::pair<std::string_view, std::string_view>;
    const auto keyOf = [](const Stage& of, const Item& item) {
        return Key(of.pathOf(item.look), of.pathOf(item.subject));
    };
    if (std::ranges::equal(stage.items, others, [&](const Item& one, const Item& other) {
            return keyOf(stage, one) == keyOf(othersStage, other);
        }))
        return others;
    std::map<Key, std::deque<const Item*>> waiting;
    for (const Item& other : others) waiting[keyOf(othersStage, other)].push_back(&other);
    std::vector<Item> found;
    for (const Item& item : stage.items) {
        std::deque<const Item*>& alike = waiting[keyOf(stage, item)];
        found.push_back(alike.empty() ? item : *alike.front());
        if (alike.empty()) {
            found.back().opacity = 0;
        } else {
            alike.pop_front();
        }
    }
    return found;
}

/// Beyond a share of 1, only its place goes on.
void blend(const Item& from, const Item& to, double share, Item& item) {
    const auto between = [](const Vector3& a, const Vector3& b, double part) {
        return Vector3{std::lerp(a.x, b.x, part), std::lerp(a.y, b.y, part), std::lerp(a.z, b.z, part)};
    };
    const double within = std::min(share, 1.0);
    // What grows at one face, as a tank's water does, must not drift off once its size stands still.
    item.position = between(from.position, to.position, from.size == to.size ? share : within);
    item.size = between(from.size, to.size, within);
    item.orientation = from.orientation == to.orientation || share == 1
                           ? to.orientation
                           : toQuaternion(toEigen(from.orientation).slerp(share, toEigen(to.orientation)).normalized());
    for (double Colour::* part : {&Colour::red, &Colour::green, &Colour::blue})
        item.colour.*part = std::lerp(from.colour.*part, to.colour.*part, within);
    item.opacity = std::lerp(from.opacity, to.opacity, within);
}

}  // namespace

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
