#include "stance.hpp"

#include <algorithm>
#include <numbers>

namespace vtb::openxr {
namespace {

// In metres. A scene between the first two widths is shown at its true size, and any other as a model on a table.
constexpr double leastTrueWidth = 0.25;
constexpr double mostTrueWidth = 250;
constexpr double modelWidth = 2;
constexpr double tableHeight = 0.8;
constexpr double chestHeight = 1.3;
constexpr double widthToStandIn = 8;
constexpr double longestTeleport = 50;
constexpr double bodyRadius = 0.25;

}  // namespace

std::optional<Bounds> Bounds::of(const scene::Picture& picture) {
    Bounds bounds;
    const auto include = [&](const Point& at, const Point& reach) {
        bounds = {glm::min(bounds.low, at - reach), glm::max(bounds.high, at + reach)};
    };
    for (const scene::Item& item : picture.items) {
        const glm::dmat3 axes = glm::mat3_cast(toGlm(item.orientation));
        const glm::dmat3 extents(glm::abs(axes[0]), glm::abs(axes[1]), glm::abs(axes[2]));
        if (render::isDrawn(item)) include(toGlm(item.position), extents * toGlm(item.size) / 2.0);
    }
    for (const scene::ShownCrowd& crowd : picture.crowds) {
        for (const scene::Placement& one : crowd.placements)
            include({one.position[0], one.position[1], one.position[2]}, Point(0));
    }
    if (!(bounds.low.x <= bounds.high.x)) return {};
    if (bounds.low == bounds.high) include(bounds.low, Point(1));
    return bounds;
}

Stance Stance::facing(const Bounds& bounds, std::span<const scene::Item> items) {
    const double width = glm::distance(bounds.low, bounds.high);
    const bool isModel = width < leastTrueWidth || width > mostTrueWidth;
    Stance stance{.origin = bounds.centre(), .scale = isModel ? width / modelWidth : 1};
    Point& feet = stance.origin;
    if (isModel) {
        feet.z = bounds.low.z - (tableHeight * stance.scale);
    } else {
        stance.isGrounded = bounds.low.z > -0.02 * width && bounds.low.z < std::max(chestHeight, width / 4);
        feet.z = stance.isGrounded ? 0 : feet.z - chestHeight;
    }
    if (width / stance.scale <= widthToStandIn) {
        feet.y = bounds.low.y - std::max(0.5 * stance.scale, (isModel ? 0.2 : 0.4) * width);
        return stance;
    }
    feet.y -= 0.7 * (feet.y - bounds.low.y);
    const auto holdsViewer = [&](const scene::Item& item) {
        return item.solid && gapTo(item, feet + Point(0, 0, chestHeight)) < bodyRadius;
    };
    while (feet.y < bounds.high.y && std::ranges::any_of(items, holdsViewer)) feet.y += bodyRadius;
    return stance;
}

glm::dquat Stance::turn() const {
    return glm::angleAxis(heading, Point(0, 0, 1)) * glm::angleAxis(std::numbers::pi / 2, Point(1, 0, 0));
}

glm::dmat4 Stance::roomFrom(const Point& anchor) const {
    glm::dmat4 matrix(glm::mat3_cast(glm::conjugate(turn())) / scale);
    matrix[3] = glm::dvec4(toRoom(anchor), 1);
    return matrix;
}

void Stance::teleport(const Point& head, const Point& goal) {
    origin = toWorld(Point(goal.x - head.x, 0, goal.z - head.z));
}

void Stance::turnAbout(const Point& head, double angle) {
    const Point before = toWorld(head);
    heading += angle;
    origin += before - toWorld(head);
}

std::optional<Point> floorPoint(const Pose& hand) {
    const double far = -hand.position.y / hand.direction().y;
    if (!(far > 0 && far < longestTeleport)) return {};
    return hand.ahead(far);
}

Point driftOf(std::span<const scene::Item> before, std::span<const scene::Item> after) {
    if (before.size() != after.size()) return Point(0);
    Point sum(0);
    double count = 0;
    for (std::size_t i = 0; i < after.size(); ++i) {
        if (!render::isDrawn(before[i]) || !render::isDrawn(after[i])) continue;
        const Point move = toGlm(after[i].position) - toGlm(before[i].position);
        if (move == Point(0) || before[i].form != after[i].form) return Point(0);
        sum += move;
        ++count;
    }
    return sum / std::max(count, 1.0);
}

}  // namespace vtb::openxr
