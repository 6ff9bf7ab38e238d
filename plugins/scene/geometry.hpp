#pragma once

#include <vtb/type.hpp>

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

}  // namespace vtb::scene
