#pragma once

#include "space.hpp"

namespace vtb::openxr {

struct Bounds {
    Point low{INFINITY};
    Point high{-INFINITY};

    /// An item is taken to fill its size. Nothing if there is nothing to see.
    static std::optional<Bounds> of(const scene::Picture& picture);
    Point centre() const { return (low + high) / 2.0; }
};

/// Where the viewer's room lies in the world.
struct Stance {
    Point origin{0};          ///< The point of the world at the middle of the room's floor.
    double heading = 0;       ///< Radians about z. At 0 the viewer faces along y.
    double scale = 1;         ///< Metres of the world in one of the room.
    bool isGrounded = false;  ///< The room's floor is the world's ground.

    /// A good place from which to begin: before a small scene, and inside a large one.
    static Stance facing(const Bounds& bounds, std::span<const scene::Item> items);

    glm::dquat turn() const;
    Point toWorld(const Point& point) const { return origin + (turn() * point * scale); }
    Pose toWorld(const Pose& pose) const { return {toWorld(pose.position), turn() * pose.turn}; }
    Point toRoom(const Point& point) const { return glm::conjugate(turn()) * (point - origin) / scale; }
    /// Takes the world, measured from `anchor`, into the room.
    glm::dmat4 roomFrom(const Point& anchor) const;

    /// Brings the head above that point of the floor. Both are in the room.
    void teleport(const Point& head, const Point& goal);
    /// Turns the viewer to the left on the spot.
    void turnAbout(const Point& head, double angle);
};

/// Where a hand's ray meets the room's floor, unless that is too far away.
std::optional<Point> floorPoint(const Pose& hand);
/// How far a scene in which nothing stands still, such as a spacecraft, has moved. The viewer travels with that.
Point driftOf(std::span<const scene::Item> before, std::span<const scene::Item> after);

}  // namespace vtb::openxr
