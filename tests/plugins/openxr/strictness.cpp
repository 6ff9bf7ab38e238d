#include "plugins/openxr/gl_context.hpp"
#include "rig.hpp"

#define XR_USE_GRAPHICS_API_OPENGL
#include <openxr/openxr_platform.h>

namespace vtb::test {
namespace {

XrInstance openInstance() {
    const char* const extension = XR_KHR_OPENGL_ENABLE_EXTENSION_NAME;
    const XrInstanceCreateInfo info{.type = XR_TYPE_INSTANCE_CREATE_INFO,
                                    .applicationInfo = {"test", 1, "", 0, XR_CURRENT_API_VERSION},
                                    .enabledExtensionCount = 1,
                                    .enabledExtensionNames = &extension};
    XrInstance instance = XR_NULL_HANDLE;
    REQUIRE(xrCreateInstance(&info, &instance) == XR_SUCCESS);
    return instance;
}

XrSession openSession(XrInstance instance, const openxr::GlContext& context) {
    const XrSystemGetInfo wanted{XR_TYPE_SYSTEM_GET_INFO, nullptr, XR_FORM_FACTOR_HEAD_MOUNTED_DISPLAY};
    XrSessionCreateInfo info{XR_TYPE_SESSION_CREATE_INFO, context.binding()};
    REQUIRE(xrGetSystem(instance, &wanted, &info.systemId) == XR_SUCCESS);
    XrSession session = XR_NULL_HANDLE;
    CHECK(xrCreateSession(instance, &info, &session) == XR_ERROR_GRAPHICS_REQUIREMENTS_CALL_MISSING);
    PFN_xrVoidFunction ask = nullptr;
    xrGetInstanceProcAddr(instance, "xrGetOpenGLGraphicsRequirementsKHR", &ask);
    XrGraphicsRequirementsOpenGLKHR needs{XR_TYPE_GRAPHICS_REQUIREMENTS_OPENGL_KHR};
    reinterpret_cast<PFN_xrGetOpenGLGraphicsRequirementsKHR>(ask)(instance, info.systemId, &needs);
    REQUIRE(xrCreateSession(instance, &info, &session) == XR_SUCCESS);
    return session;
}

XrResult suggest(XrInstance instance, XrAction action, const std::string& profile, const std::string& input) {
    XrActionSuggestedBinding binding{action};
    XrInteractionProfileSuggestedBinding info{XR_TYPE_INTERACTION_PROFILE_SUGGESTED_BINDING, nullptr, XR_NULL_PATH, 1,
                                              &binding};
    REQUIRE(xrStringToPath(instance, ("/interaction_profiles/" + profile).c_str(), &info.interactionProfile) ==
            XR_SUCCESS);
    REQUIRE(xrStringToPath(instance, ("/user/hand/left/input/" + input).c_str(), &binding.binding) == XR_SUCCESS);
    return xrSuggestInteractionProfileBindings(instance, &info);
}

void checkBindings(XrInstance instance, XrSession session) {
    const XrActionSetCreateInfo setInfo{XR_TYPE_ACTION_SET_CREATE_INFO, nullptr, "set", "Set"};
    XrActionSet set = XR_NULL_HANDLE;
    REQUIRE(xrCreateActionSet(instance, &setInfo, &set) == XR_SUCCESS);
    const XrActionCreateInfo actionInfo{
        XR_TYPE_ACTION_CREATE_INFO, nullptr, "grab", XR_ACTION_TYPE_BOOLEAN_INPUT, 0, nullptr, "Grab"};
    XrAction grab = XR_NULL_HANDLE;
    REQUIRE(xrCreateAction(set, &actionInfo, &grab) == XR_SUCCESS);
    const std::string simple = "khr/simple_controller";
    CHECK(suggest(instance, grab, simple, "select/click") == XR_SUCCESS);
    CHECK(suggest(instance, grab, simple, "trigger/value") == XR_ERROR_PATH_UNSUPPORTED);
    CHECK(suggest(instance, grab, simple, "aim/pose") == XR_ERROR_PATH_UNSUPPORTED);
    CHECK(suggest(instance, grab, "khr/no_controller", "select/click") == XR_ERROR_PATH_UNSUPPORTED);
    const XrSessionActionSetsAttachInfo attach{XR_TYPE_SESSION_ACTION_SETS_ATTACH_INFO, nullptr, 1, &set};
    REQUIRE(xrAttachSessionActionSets(session, &attach) == XR_SUCCESS);
    CHECK(suggest(instance, grab, simple, "select/click") == XR_ERROR_ACTIONSETS_ALREADY_ATTACHED);
}

}  // namespace

TEST_CASE("the test runtime refuses wrong orders, values and bindings, and the validation layer wrong types") {
    if (!hasOpenXrTools()) return;
    const Xvfb x;
    const Scratch scratch;
    for (const std::string& setting : openXrEnvironment(x))
        setenv(setting.substr(0, setting.find('=')).c_str(), setting.substr(setting.find('=') + 1).c_str(), 1);
    setenv("XR_CORE_VALIDATION_FILE_NAME", scratch.path("layer.txt").c_str(), 1);
    const openxr::GlContext context;
    XrInstance instance = openInstance();
    XrSession session = openSession(instance, context);

    XrFrameEndInfo end{XR_TYPE_FRAME_END_INFO, nullptr, 1, XR_ENVIRONMENT_BLEND_MODE_OPAQUE};
    const XrSessionBeginInfo begin{XR_TYPE_SESSION_BEGIN_INFO, nullptr, XR_VIEW_CONFIGURATION_TYPE_PRIMARY_STEREO};
    CHECK(xrEndFrame(session, &end) == XR_ERROR_SESSION_NOT_RUNNING);
    CHECK(xrBeginSession(session, &begin) == XR_ERROR_SESSION_NOT_READY);
    for (int count = 0; count < 2; ++count) {
        XrEventDataBuffer event{XR_TYPE_EVENT_DATA_BUFFER};
        CHECK(xrPollEvent(instance, &event) == XR_SUCCESS);
    }
    CHECK(xrBeginSession(session, &begin) == XR_SUCCESS);
    CHECK(xrEndSession(session) == XR_ERROR_SESSION_NOT_STOPPING);
    CHECK(xrBeginFrame(session, nullptr) == XR_ERROR_CALL_ORDER_INVALID);
    CHECK(xrEndFrame(session, &end) == XR_ERROR_CALL_ORDER_INVALID);
    XrFrameState frame{XR_TYPE_FRAME_STATE};
    CHECK(xrWaitFrame(session, nullptr, &frame) == XR_SUCCESS);
    CHECK(xrBeginFrame(session, nullptr) == XR_SUCCESS);
    CHECK(xrEndFrame(session, &end) == XR_ERROR_TIME_INVALID);

    XrReferenceSpaceCreateInfo room{XR_TYPE_REFERENCE_SPACE_CREATE_INFO, nullptr, XR_REFERENCE_SPACE_TYPE_STAGE};
    XrSpace space = XR_NULL_HANDLE;
    CHECK(xrCreateReferenceSpace(session, &room, &space) == XR_ERROR_POSE_INVALID);
    const XrSwapchainCreateInfo plain{
        XR_TYPE_SWAPCHAIN_CREATE_INFO, nullptr, 0, XR_SWAPCHAIN_USAGE_COLOR_ATTACHMENT_BIT, 0x8058, 1, 8, 8, 1, 1, 1};
    XrSwapchain swapchain = XR_NULL_HANDLE;
    REQUIRE(xrCreateSwapchain(session, &plain, &swapchain) == XR_SUCCESS);
    CHECK(xrReleaseSwapchainImage(swapchain, nullptr) == XR_ERROR_CALL_ORDER_INVALID);
    XrPath path = XR_NULL_PATH;
    CHECK(xrStringToPath(instance, "/user/Hand", &path) == XR_ERROR_PATH_FORMAT_INVALID);
    checkBindings(instance, session);

    room.type = XR_TYPE_VIEW;
    CHECK(xrCreateReferenceSpace(session, &room, &space) == XR_ERROR_VALIDATION_FAILURE);
    CHECK(xrDestroySession(session) == XR_SUCCESS);
    CHECK(xrDestroyInstance(instance) == XR_SUCCESS);
    unsetenv("XR_CORE_VALIDATION_FILE_NAME");
    CHECK_CONTAINS(scratch.read("layer.txt"), "VALID_ERROR");
}

}  // namespace vtb::test
