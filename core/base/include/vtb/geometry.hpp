#pragma once

#include <vtb/type.hpp>

#include <cmath>

namespace vtb {

inline Vector3 operator+(Vector3 a, Vector3 b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}
inline Vector3 operator-(Vector3 a, Vector3 b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}
inline Vector3 operator*(double k, Vector3 a) {
    return {k * a.x, k * a.y, k * a.z};
}
inline double dot(Vector3 a, Vector3 b) {
    return (a.x * b.x) + (a.y * b.y) + (a.z * b.z);
}
inline double norm(Vector3 a) {
    return std::sqrt(dot(a, a));
}
inline bool isFinite(Vector3 a) {
    return std::isfinite(dot(a, a));
}
inline Vector3 cross(Vector3 a, Vector3 b) {
    return {(a.y * b.z) - (a.z * b.y), (a.z * b.x) - (a.x * b.z), (a.x * b.y) - (a.y * b.x)};
}

inline Quaternion operator*(Quaternion a, Quaternion b) {
    const Vector3 u{a.x, a.y, a.z};
    const Vector3 v{b.x, b.y, b.z};
    const Vector3 axis = a.w * v + b.w * u + cross(u, v);
    return {(a.w * b.w) - dot(u, v), axis.x, axis.y, axis.z};
}
/// Of a unit quaternion.
inline Quaternion inverse(Quaternion q) {
    return {q.w, -q.x, -q.y, -q.z};
}
inline Vector3 rotate(Quaternion q, Vector3 v) {
    const Vector3 u{q.x, q.y, q.z};
    return v + 2 * cross(u, cross(u, v) + q.w * v);
}
/// `axis` has length 1.
inline Quaternion turnAbout(Vector3 axis, double angle) {
    const Vector3 v = std::sin(angle / 2) * axis;
    return {std::cos(angle / 2), v.x, v.y, v.z};
}

/// About the fixed x, then y, then z.
inline Quaternion turnByAngles(Vector3 rollPitchYaw) {
    return turnAbout({0, 0, 1}, rollPitchYaw.z) * turnAbout({0, 1, 0}, rollPitchYaw.y) *
           turnAbout({1, 0, 0}, rollPitchYaw.x);
}
/// The shortest turn that takes the z axis to that direction.
inline Quaternion turnTowards(Vector3 direction) {
    const double across = std::hypot(direction.x, direction.y);
    const Vector3 axis = across > 0 ? Vector3{-direction.y / across, direction.x / across, 0} : Vector3{1, 0, 0};
    return turnAbout(axis, std::atan2(across, direction.z));
}

/// Where an inner frame is in an outer one. It takes inner coordinates to outer ones.
struct Pose {
    Vector3 position;
    Quaternion orientation;
};

inline Vector3 operator*(const Pose& pose, Vector3 point) {
    return pose.position + rotate(pose.orientation, point);
}
inline Pose operator*(const Pose& outer, const Pose& inner) {
    return {outer * inner.position, outer.orientation * inner.orientation};
}
inline Pose inverse(const Pose& pose) {
    return {-1 * rotate(inverse(pose.orientation), pose.position), inverse(pose.orientation)};
}

}  // namespace vtb
