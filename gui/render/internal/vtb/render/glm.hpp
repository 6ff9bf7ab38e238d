#pragma once

#include <vtb/geometry.hpp>

#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>

/// Between the library's vectors and those of glm, for the renderer and its front ends.
namespace vtb {

inline glm::dvec3 toGlm(const Vector3& v) {
    return {v.x, v.y, v.z};
}
inline glm::dquat toGlm(const Quaternion& q) {
    return {q.w, q.x, q.y, q.z};
}
inline Vector3 fromGlm(const glm::dvec3& v) {
    return {v.x, v.y, v.z};
}
inline Quaternion fromGlm(const glm::dquat& q) {
    return {q.w, q.x, q.y, q.z};
}

}  // namespace vtb
