#pragma once

#include <vtb/render/renderer.hpp>

#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>

/// The native VR client. The viewer's room has y up and its floor at 0, as OpenXR has it; the world has z up.
namespace vtb::openxr {

using Point = glm::dvec3;

inline Point toPoint(const Vector3& v) {
    return {v.x, v.y, v.z};
}
inline Vector3 toVector(const Point& p) {
    return {p.x, p.y, p.z};
}
inline glm::dquat toTurn(const Quaternion& q) {
    return {q.w, q.x, q.y, q.z};
}
inline Quaternion toQuaternion(const glm::dquat& q) {
    return {q.w, q.x, q.y, q.z};
}

/// An eye or a hand, which looks along its -z.
struct Pose {
    Point position{0};
    glm::dquat turn{1, 0, 0, 0};

    Point direction() const { return turn * Point(0, 0, -1); }
    Point ahead(double far) const { return position + (direction() * far); }
};

inline bool isDrawn(const scene::Item& item) {
    return item.visible && item.opacity > 0 && (item.form != scene::Form::None || !item.file.empty());
}

/// How far a point is from the box of an item's size.
inline double gapTo(const scene::Item& item, const Point& point) {
    const Point own = glm::conjugate(toTurn(item.orientation)) * (point - toPoint(item.position));
    return glm::length(glm::max(glm::abs(own) - (toPoint(item.size) / 2.0), 0.0));
}

}  // namespace vtb::openxr
