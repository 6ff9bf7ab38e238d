#pragma once

/// MuJoCo, made safe to call: it throws, and never exits, prints or writes a log.

#include <vtb/geometry.hpp>

#include <mujoco/mujoco.h>

#include <memory>

namespace vtb::mechanics {

struct MujocoDeleter {
    void operator()(mjModel* model) const { mj_deleteModel(model); }
    void operator()(mjData* data) const { mj_deleteData(data); }
};
using ModelPointer = std::unique_ptr<mjModel, MujocoDeleter>;
using DataPointer = std::unique_ptr<mjData, MujocoDeleter>;

/// Reads URDF or MJCF in UTF-8. The files that it names are looked for beside `file`, which may be empty.
ModelPointer compileModel(const std::string& text, const std::string& file);

/// Row `index` of one of MuJoCo's arrays.
template <class T>
T* rowOf(T* array, int index, int width) {
    return array + (static_cast<std::ptrdiff_t>(index) * width);
}
inline Vector3 vectorAt(const double* array, int index = 0) {
    const double* const row = rowOf(array, index, 3);
    return {row[0], row[1], row[2]};
}
inline Quaternion quaternionAt(const double* array, int index = 0) {
    const double* const row = rowOf(array, index, 4);
    return {row[0], row[1], row[2], row[3]};
}
inline void store(double* place, Vector3 v) {
    place[0] = v.x;
    place[1] = v.y;
    place[2] = v.z;
}
inline void store(double* place, Quaternion q) {
    place[0] = q.w;
    store(place + 1, Vector3{q.x, q.y, q.z});
}

/// Text that reads back exactly, for MJCF and model files alike.
std::string numbers(const Array& values);
std::string numbers(Vector3 v);
std::string numbers(Quaternion q);

}  // namespace vtb::mechanics
