#include "runtime.hpp"

namespace testxr {
namespace {

/// What both hands have in each interaction profile of the specification, besides poses and a vibration.
const std::map<std::string, std::set<std::string>>& profiles() {
    static const std::map<std::string, std::set<std::string>> all{
        {"khr/simple_controller", {"select/click", "menu/click"}},
        {"oculus/touch_controller",
         {"squeeze/value", "trigger/value", "trigger/touch", "thumbstick/x", "thumbstick/y", "thumbstick/click"}},
        {"valve/index_controller",
         {"a/click", "b/click", "squeeze/value", "squeeze/force", "trigger/click", "trigger/value", "thumbstick/x",
          "thumbstick/y", "thumbstick/click", "trackpad/x", "trackpad/y", "trackpad/force"}},
        {"htc/vive_controller",
         {"squeeze/click", "menu/click", "trigger/click", "trigger/value", "trackpad/x", "trackpad/y",
          "trackpad/click"}},
        {"microsoft/motion_controller",
         {"menu/click", "squeeze/click", "trigger/value", "thumbstick/x", "thumbstick/y", "trackpad/x", "trackpad/y"}},
    };
    return all;
}

bool isName(const std::string& text, const char* also = "") {
    return !text.empty() &&
           text.find_first_not_of(std::string("abcdefghijklmnopqrstuvwxyz0123456789-_.") + also) == std::string::npos;
}

XrResult makePath(XrInstance handle, const char* given, XrPath* path) {
    std::vector<std::string>& paths = find(instances, handle).paths;
    const std::string text = given;
    require(isName(text, "/") && text.front() == '/' && text.back() != '/' && text.find("//") == std::string::npos,
            XR_ERROR_PATH_FORMAT_INVALID, "'" + text + "' is no path");
    if (std::ranges::count(paths, text) == 0) paths.push_back(text);
    *path = std::ranges::find(paths, text) - paths.begin() + 1;
    return XR_SUCCESS;
}

std::string textOf(XrPath path) {
    require(path != XR_NULL_PATH && path <= theInstance().paths.size(), XR_ERROR_PATH_INVALID, "there is no such path");
    return theInstance().paths[path - 1];
}

XrResult createActionSet(XrInstance handle, const XrActionSetCreateInfo* info, XrActionSet* made) {
    std::list<ActionSet>& sets = find(instances, handle).actionSets;
    const std::string name = typed(info, XR_TYPE_ACTION_SET_CREATE_INFO).actionSetName;
    require(isName(name), XR_ERROR_PATH_FORMAT_INVALID, "'" + name + "' is no name");
    require(info->localizedActionSetName[0] != 0, XR_ERROR_LOCALIZED_NAME_INVALID, "a label is empty");
    require(std::ranges::count(sets, name, &ActionSet::name) == 0, XR_ERROR_NAME_DUPLICATED, "a name is taken");
    return create(sets, {name}, made);
}

XrResult createAction(XrActionSet handle, const XrActionCreateInfo* info, XrAction* made) {
    std::list<Action>& actions = theInstance().actions;
    Action action{&find(theInstance().actionSets, handle), typed(info, XR_TYPE_ACTION_CREATE_INFO).actionName,
                  info->actionType};
    const auto isTwin = [&](const Action& other) { return other.set == action.set && other.name == action.name; };
    require(!action.set->isAttached, XR_ERROR_ACTIONSETS_ALREADY_ATTACHED, "its set is attached");
    require(isName(action.name), XR_ERROR_PATH_FORMAT_INVALID, "'" + action.name + "' is no name");
    require(info->localizedActionName[0] != 0, XR_ERROR_LOCALIZED_NAME_INVALID, "a label is empty");
    require(std::ranges::none_of(actions, isTwin), XR_ERROR_NAME_DUPLICATED, "a name is taken");
    for (std::uint32_t i = 0; i < info->countSubactionPaths; ++i) {
        const std::string hand = textOf(info->subactionPaths[i]);
        require((hand == "/user/hand/left" || hand == "/user/hand/right") && action.hands.insert(hand).second,
                XR_ERROR_PATH_UNSUPPORTED, "'" + hand + "' is no hand, or is given twice");
    }
    return create(actions, std::move(action), made);
}

bool fits(const Action& action, const std::string& path, const std::set<std::string>& inputs) {
    for (const std::string hand : {"/user/hand/left/", "/user/hand/right/"}) {
        if (!path.starts_with(hand)) continue;
        const std::string rest = path.substr(hand.size());
        if (action.type == XR_ACTION_TYPE_VIBRATION_OUTPUT) return rest == "output/haptic";
        if (action.type == XR_ACTION_TYPE_POSE_INPUT) return rest == "input/aim/pose" || rest == "input/grip/pose";
        return rest.starts_with("input/") && inputs.contains(rest.substr(6));
    }
    return false;
}

XrResult suggestBindings(XrInstance handle, const XrInteractionProfileSuggestedBinding* given) {
    Instance& instance = find(instances, handle);
    const auto& info = typed(given, XR_TYPE_INTERACTION_PROFILE_SUGGESTED_BINDING);
    const std::string path = textOf(info.interactionProfile);
    const auto profile = std::ranges::find_if(
        profiles(), [&](const auto& each) { return path == "/interaction_profiles/" + each.first; });
    require(profile != profiles().end(), XR_ERROR_PATH_UNSUPPORTED, "'" + path + "' is no profile");
    require(std::ranges::none_of(instance.actionSets, &ActionSet::isAttached), XR_ERROR_ACTIONSETS_ALREADY_ATTACHED,
            "bindings come after the sets are attached");
    const std::string plugged = setting("TEST_XR_CONTROLLERS");
    for (std::uint32_t i = 0; i < info.countSuggestedBindings; ++i) {
        Action& action = find(instance.actions, info.suggestedBindings[i].action);
        const std::string input = textOf(info.suggestedBindings[i].binding);
        require(fits(action, input, profile->second), XR_ERROR_PATH_UNSUPPORTED,
                input + " does not suit '" + action.name + "' in " + path);
        if (profile->first == (plugged.empty() ? "oculus/touch_controller" : plugged)) action.bindings.push_back(input);
    }
    return XR_SUCCESS;
}

XrResult attachSets(XrSession handle, const XrSessionActionSetsAttachInfo* info) {
    require(!std::exchange(sessionOf(handle).hasActions, true), XR_ERROR_ACTIONSETS_ALREADY_ATTACHED, "attached twice");
    for (std::uint32_t i = 0; i < typed(info, XR_TYPE_SESSION_ACTION_SETS_ATTACH_INFO).countActionSets; ++i)
        find(theInstance().actionSets, info->actionSets[i]).isAttached = true;
    return XR_SUCCESS;
}

XrResult syncActions(XrSession handle, const XrActionsSyncInfo* info) {
    Session& session = sessionOf(handle);
    session.synced.clear();
    for (std::uint32_t i = 0; i < typed(info, XR_TYPE_ACTIONS_SYNC_INFO).countActiveActionSets; ++i) {
        ActionSet& set = find(theInstance().actionSets, info->activeActionSets[i].actionSet);
        require(set.isAttached, XR_ERROR_ACTIONSET_NOT_ATTACHED, "a set is not attached");
        if (session.state == XR_SESSION_STATE_FOCUSED) session.synced.insert(&set);
    }
    session.inputs = theInstance().inputs;
    return session.state == XR_SESSION_STATE_FOCUSED ? XR_SUCCESS : XR_SESSION_NOT_FOCUSED;
}

Action& actionOf(XrAction handle, XrActionType type, XrPath hand) {
    Action& action = find(theInstance().actions, handle);
    require(action.type == type, XR_ERROR_ACTION_TYPE_MISMATCH, "'" + action.name + "' has another type");
    require(hand == XR_NULL_PATH || action.hands.contains(textOf(hand)), XR_ERROR_PATH_UNSUPPORTED, "no such hand");
    return action;
}

/// The strongest of the inputs that are bound; nothing if the action is not active.
std::optional<double> inputOf(XrSession handle, const XrActionStateGetInfo* info, XrActionType type) {
    Session& session = sessionOf(handle);
    const XrPath hand = typed(info, XR_TYPE_ACTION_STATE_GET_INFO).subactionPath;
    const Action& action = actionOf(info->action, type, hand);
    require(action.set->isAttached, XR_ERROR_ACTIONSET_NOT_ATTACHED, "a set is not attached");
    std::optional<double> strongest;
    for (const std::string& input : action.bindings) {
        if (!session.synced.contains(action.set) || (hand != XR_NULL_PATH && !input.starts_with(textOf(hand))))
            continue;
        if (!strongest || std::abs(session.inputs[input]) > std::abs(*strongest)) strongest = session.inputs[input];
    }
    return strongest;
}

XrResult readBoolean(XrSession handle, const XrActionStateGetInfo* info, XrActionStateBoolean* state) {
    const std::optional<double> input = inputOf(handle, info, XR_ACTION_TYPE_BOOLEAN_INPUT);
    typed(state, XR_TYPE_ACTION_STATE_BOOLEAN).currentState = input > 0.5 ? XR_TRUE : XR_FALSE;
    state->isActive = input ? XR_TRUE : XR_FALSE;
    return XR_SUCCESS;
}

XrResult readFloat(XrSession handle, const XrActionStateGetInfo* info, XrActionStateFloat* state) {
    const std::optional<double> input = inputOf(handle, info, XR_ACTION_TYPE_FLOAT_INPUT);
    typed(state, XR_TYPE_ACTION_STATE_FLOAT).currentState = static_cast<float>(input.value_or(0));
    state->isActive = input ? XR_TRUE : XR_FALSE;
    return XR_SUCCESS;
}

XrResult createActionSpace(XrSession handle, const XrActionSpaceCreateInfo* given, XrSpace* made) {
    const XrActionSpaceCreateInfo& info = typed(given, XR_TYPE_ACTION_SPACE_CREATE_INFO);
    Action& action = actionOf(info.action, XR_ACTION_TYPE_POSE_INPUT, info.subactionPath);
    const Space space{Placing::of(info.poseInActionSpace), false, &action, textOf(info.subactionPath)};
    return create(sessionOf(handle).spaces, space, made);
}

XrResult vibrate(XrSession handle, const XrHapticActionInfo* info, const XrHapticBaseHeader* feedback) {
    const XrPath hand = typed(info, XR_TYPE_HAPTIC_ACTION_INFO).subactionPath;
    const Action& action = actionOf(info->action, XR_ACTION_TYPE_VIBRATION_OUTPUT, hand);
    const auto& vibration = typed(reinterpret_cast<const XrHapticVibration*>(feedback), XR_TYPE_HAPTIC_VIBRATION);
    require(action.set->isAttached, XR_ERROR_ACTIONSET_NOT_ATTACHED, "a set is not attached");
    require(vibration.amplitude >= 0 && vibration.amplitude <= 1, XR_ERROR_VALIDATION_FAILURE, "a wrong amplitude");
    if (sessionOf(handle).state != XR_SESSION_STATE_FOCUSED) return XR_SESSION_NOT_FOCUSED;
    if (!action.bindings.empty()) ++theInstance().pulses;
    return XR_SUCCESS;
}

}  // namespace

void addActionFunctions(Functions& functions) {
    OFFER(xrStringToPath, makePath);
    OFFER(xrCreateActionSet, createActionSet);
    OFFER(xrCreateAction, createAction);
    OFFER(xrSuggestInteractionProfileBindings, suggestBindings);
    OFFER(xrAttachSessionActionSets, attachSets);
    OFFER(xrSyncActions, syncActions);
    OFFER(xrGetActionStateBoolean, readBoolean);
    OFFER(xrGetActionStateFloat, readFloat);
    OFFER(xrCreateActionSpace, createActionSpace);
    OFFER(xrApplyHapticFeedback, vibrate);
}

}  // namespace testxr
