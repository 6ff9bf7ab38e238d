#pragma once

#include <vtb/render/glm.hpp>
#include <vtb/render/renderer.hpp>

/// The native VR client. The viewer's room has y up and its floor at 0, as OpenXR has it; the world has z up.
namespace vtb::openxr {

using Point = glm::dvec3;

/// An eye or a hand, which looks along its -z.
struct Pose {
    Point position{0};
    glm::dquat turn{1, 0, 0, 0};

    Point direction() const { return turn * Point(0, 0, -1); }
    Point ahead(double far) const { return position + (direction() * far); }
};

/// How far a point is from the box of an item's size.
inline double gapTo(const scene::Item& item, const Point& point) {
    const Point own = glm::conjugate(toGlm(item.orientation)) * (point - toGlm(item.position));
    return glm::length(glm::max(glm::abs(own) - (toGlm(item.size) / 2.0), 0.0));
}

}  // namespace vtb::openxr
