#pragma once

#include <vtb/scene/scene.hpp>

#include <Eigen/Geometry>

namespace vtb::scene {

inline Eigen::Vector3d toEigen(Vector3 v) {
    return {v.x, v.y, v.z};
}
inline Eigen::Quaterniond toEigen(Quaternion q) {
    return Eigen::Quaterniond(q.w, q.x, q.y, q.z).normalized();
}
inline Vector3 toVector(const Eigen::Vector3d& v) {
    return {v.x(), v.y(), v.z()};
}
inline Quaternion toQuaternion(const Eigen::Quaterniond& q) {
    return {q.w(), q.x(), q.y(), q.z()};
}

/// Along the world's axes, round the box that its form fills.
inline Eigen::AlignedBox3d boundsOf(const Item& item) {
    const Eigen::Vector3d half = toEigen(item.orientation).toRotationMatrix().cwiseAbs() * toEigen(item.size) / 2;
    return {toEigen(item.position) - half, toEigen(item.position) + half};
}

}  // namespace vtb::scene
