#pragma once

#include "xr.hpp"

namespace vtb::openxr {

struct HandState {
    std::optional<Pose> pose;  ///< In the room; nothing while it is not tracked.
    bool selects = false;      ///< The trigger.
    bool squeezes = false;
    double sideways = 0;  ///< Of the thumbstick, from -1 on the left to 1.
};

/// The left hand, and the right.
using HandStates = std::array<HandState, 2>;

/// The actions of a session, bound for the controllers that OpenXR 1.0 knows. Their handles end with the instance.
class Controllers {
public:
    Controllers(XrInstance instance, XrSession session);

    /// While another program has the focus, no hand is tracked and nothing is pressed.
    HandStates read(XrSpace room, XrTime time);
    void pulse(std::size_t hand);

private:
    XrPath pathOf(const std::string& text) const;
    XrAction makeAction(XrActionType type, const char* name, const char* label) const;
    void suggestBindings() const;

    XrInstance instance_;
    XrSession session_;
    std::array<XrPath, 2> hands_;
    XrActionSet set_ = XR_NULL_HANDLE;
    XrAction aim_, select_, squeeze_, turn_, buzz_;
    std::array<XrSpace, 2> spaces_{};
};

}  // namespace vtb::openxr
