#include "controllers.hpp"

#include <cstdio>

namespace vtb::openxr {
namespace {

constexpr std::array handPaths{"/user/hand/left", "/user/hand/right"};

/// What a kind of controller calls its inputs; null for one that it lacks.
struct Profile {
    const char* name;
    const char* select;
    const char* squeeze;
    const char* turn;
};

constexpr std::array profiles{
    Profile{"khr/simple_controller", "select/click", nullptr, nullptr},
    Profile{"oculus/touch_controller", "trigger/value", "squeeze/value", "thumbstick/x"},
    Profile{"valve/index_controller", "trigger/value", "squeeze/force", "thumbstick/x"},
    Profile{"htc/vive_controller", "trigger/value", "squeeze/click", "trackpad/x"},
    Profile{"microsoft/motion_controller", "trigger/value", "squeeze/click", "thumbstick/x"},
};

}  // namespace

Controllers::Controllers(XrInstance instance, XrSession session)
    : instance_(instance), session_(session), hands_{pathOf(handPaths[0]), pathOf(handPaths[1])} {
    const XrActionSetCreateInfo info{XR_TYPE_ACTION_SET_CREATE_INFO, nullptr, "visit", "Visit"};
    check(xrCreateActionSet(instance, &info, &set_), "make an action set");
    aim_ = makeAction(XR_ACTION_TYPE_POSE_INPUT, "aim", "Point");
    select_ = makeAction(XR_ACTION_TYPE_BOOLEAN_INPUT, "select", "Grab or teleport");
    squeeze_ = makeAction(XR_ACTION_TYPE_BOOLEAN_INPUT, "squeeze", "Grab");
    turn_ = makeAction(XR_ACTION_TYPE_FLOAT_INPUT, "turn", "Turn round");
    buzz_ = makeAction(XR_ACTION_TYPE_VIBRATION_OUTPUT, "buzz", "Feel a grab");
    suggestBindings();
    for (std::size_t hand = 0; hand < hands_.size(); ++hand) {
        const XrActionSpaceCreateInfo space{XR_TYPE_ACTION_SPACE_CREATE_INFO, nullptr, aim_, hands_[hand], restPose};
        check(xrCreateActionSpace(session, &space, &spaces_[hand]), "follow a hand");
    }
    const XrSessionActionSetsAttachInfo attach{XR_TYPE_SESSION_ACTION_SETS_ATTACH_INFO, nullptr, 1, &set_};
    check(xrAttachSessionActionSets(session, &attach), "attach the actions");
}

XrPath Controllers::pathOf(const std::string& text) const {
    XrPath path = XR_NULL_PATH;
    check(xrStringToPath(instance_, text.c_str(), &path), "read a path");
    return path;
}

XrAction Controllers::makeAction(XrActionType type, const char* name, const char* label) const {
    XrActionCreateInfo info{XR_TYPE_ACTION_CREATE_INFO, nullptr, "", type, 2, hands_.data()};
    std::snprintf(info.actionName, sizeof info.actionName, "%s", name);
    std::snprintf(info.localizedActionName, sizeof info.localizedActionName, "%s", label);
    XrAction action = XR_NULL_HANDLE;
    check(xrCreateAction(set_, &info, &action), "make an action");
    return action;
}

void Controllers::suggestBindings() const {
    for (const Profile& profile : profiles) {
        std::vector<XrActionSuggestedBinding> bindings;
        for (const std::string hand : handPaths) {
            for (const auto& [action, input] : {std::pair(aim_, "aim/pose"),
                                                {select_, profile.select},
                                                {squeeze_, profile.squeeze},
                                                {turn_, profile.turn}}) {
                if (input != nullptr) bindings.push_back({action, pathOf(hand + "/input/" + input)});
            }
            bindings.push_back({buzz_, pathOf(hand + "/output/haptic")});
        }
        const XrInteractionProfileSuggestedBinding suggestion{
            XR_TYPE_INTERACTION_PROFILE_SUGGESTED_BINDING, nullptr,
            pathOf(std::string("/interaction_profiles/") + profile.name), static_cast<std::uint32_t>(bindings.size()),
            bindings.data()};
        check(xrSuggestInteractionProfileBindings(instance_, &suggestion), "bind the controllers");
    }
}

HandStates Controllers::read(XrSpace room, XrTime time) {
    const XrActiveActionSet active{set_, XR_NULL_PATH};
    const XrActionsSyncInfo sync{XR_TYPE_ACTIONS_SYNC_INFO, nullptr, 1, &active};
    HandStates states;
    if (check(xrSyncActions(session_, &sync), "read the controllers") != XR_SUCCESS) return states;
    for (std::size_t hand = 0; hand < hands_.size(); ++hand) {
        const auto stateOf = [&](XrAction action, auto state, auto get) {
            const XrActionStateGetInfo info{XR_TYPE_ACTION_STATE_GET_INFO, nullptr, action, hands_[hand]};
            check(get(session_, &info, &state), "read a button");
            return state.currentState;
        };
        const XrActionStateBoolean button{XR_TYPE_ACTION_STATE_BOOLEAN};
        states[hand].selects = stateOf(select_, button, xrGetActionStateBoolean) != XR_FALSE;
        states[hand].squeezes = stateOf(squeeze_, button, xrGetActionStateBoolean) != XR_FALSE;
        states[hand].sideways = stateOf(turn_, XrActionStateFloat{XR_TYPE_ACTION_STATE_FLOAT}, xrGetActionStateFloat);
        XrSpaceLocation place{XR_TYPE_SPACE_LOCATION};
        check(xrLocateSpace(spaces_[hand], room, time, &place), "find a hand");
        constexpr XrFlags64 valid = XR_SPACE_LOCATION_POSITION_VALID_BIT | XR_SPACE_LOCATION_ORIENTATION_VALID_BIT;
        if ((place.locationFlags & valid) == valid) states[hand].pose = toPose(place.pose);
    }
    return states;
}

void Controllers::pulse(std::size_t hand) {
    constexpr XrDuration length = 30'000'000;
    const XrHapticActionInfo info{XR_TYPE_HAPTIC_ACTION_INFO, nullptr, buzz_, hands_.at(hand)};
    const XrHapticVibration vibration{XR_TYPE_HAPTIC_VIBRATION, nullptr, length, XR_FREQUENCY_UNSPECIFIED, 0.5F};
    check(xrApplyHapticFeedback(session_, &info, reinterpret_cast<const XrHapticBaseHeader*>(&vibration)), "buzz");
}

}  // namespace vtb::openxr
