#pragma once

#include "space.hpp"

#define XR_USE_GRAPHICS_API_OPENGL
#include <openxr/openxr_platform.h>

#include <memory>

/// What every use of OpenXR needs.
namespace vtb::openxr {

/// Throws, with the result's name, if a call has failed. `doing` reads on from "OpenXR cannot".
XrResult check(XrResult result, const char* doing);

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, XrResult (*)(Handle)>;

/// OpenXR gives a list in two calls: its length, and then its content.
template <class Element, class Call>
std::vector<Element> listOf(const char* doing, const Element& blank, const Call& call) {
    std::uint32_t count = 0;
    check(call(0, &count, nullptr), doing);
    std::vector<Element> list(count, blank);
    check(call(count, &count, list.data()), doing);
    list.resize(count);
    return list;
}

inline constexpr XrPosef restPose{{0, 0, 0, 1}, {0, 0, 0}};

inline Pose toPose(const XrPosef& pose) {
    const auto& [q, p] = pose;
    return {{p.x, p.y, p.z}, glm::normalize(glm::dquat(q.w, q.x, q.y, q.z))};
}

}  // namespace vtb::openxr
