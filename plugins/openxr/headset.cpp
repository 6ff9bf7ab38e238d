#include "headset.hpp"

#include <GL/gl.h>
#include <GL/glext.h>
#include <fmt/core.h>

#include <glm/gtc/matrix_transform.hpp>

#include <algorithm>
#include <thread>

namespace vtb::openxr {
namespace {

constexpr XrViewConfigurationType stereo = XR_VIEW_CONFIGURATION_TYPE_PRIMARY_STEREO;

XrInstance makeInstance() {
    const char* const extension = XR_KHR_OPENGL_ENABLE_EXTENSION_NAME;
    const XrInstanceCreateInfo info{.type = XR_TYPE_INSTANCE_CREATE_INFO,
                                    .applicationInfo = {"vtb", 1, "vtb", 1, XR_MAKE_VERSION(1, 0, 0)},
                                    .enabledExtensionCount = 1,
                                    .enabledExtensionNames = &extension};
    XrInstance instance = XR_NULL_HANDLE;
    const XrResult result = xrCreateInstance(&info, &instance);
    if (result == XR_ERROR_EXTENSION_NOT_PRESENT) throw Error("the OpenXR runtime cannot show OpenGL");
    if (result == XR_ERROR_RUNTIME_UNAVAILABLE || result == XR_ERROR_INSTANCE_LOST ||
        result == XR_ERROR_RUNTIME_FAILURE)
        throw Error("no OpenXR runtime answers; start SteamVR or Monado, or name its manifest in XR_RUNTIME_JSON");
    check(result, "start");
    return instance;
}

Eye eyeOf(const EyeBuffer& buffer, const XrView& view) {
    constexpr double near = 0.05;
    constexpr double far = 2000;
    const auto edge = [&](double angle) { return near * std::tan(angle); };
    const auto& [left, right, up, down] = view.fov;
    const Pose pose = toPose(view.pose);
    return {buffer.framebuffer(), buffer.size().width, buffer.size().height,
            glm::translate(glm::mat4_cast(glm::conjugate(pose.turn)), -pose.position),
            glm::frustum(edge(left), edge(right), edge(down), edge(up), near, far)};
}

}  // namespace

Headset::Headset() {
    instance_.reset(makeInstance());
    findSystem();
    context_.emplace();
    requireOpenGl();
    const XrSessionCreateInfo info{XR_TYPE_SESSION_CREATE_INFO, context_->binding(), 0, system_};
    XrSession session = XR_NULL_HANDLE;
    check(xrCreateSession(instance_.get(), &info, &session), "open a session");
    session_.reset(session);
    makeRoom();
    controllers_.emplace(instance_.get(), session);
    const auto views = listOf(
        "describe the eyes", XrViewConfigurationView{XR_TYPE_VIEW_CONFIGURATION_VIEW},
        [&](auto... list) { return xrEnumerateViewConfigurationViews(instance_.get(), system_, stereo, list...); });
    for (const XrViewConfigurationView& view : views) eyes_.emplace_back(session, view);
}

Headset::~Headset() = default;

void Headset::findSystem() {
    const XrSystemGetInfo wanted{XR_TYPE_SYSTEM_GET_INFO, nullptr, XR_FORM_FACTOR_HEAD_MOUNTED_DISPLAY};
    XrInstanceProperties runtime{XR_TYPE_INSTANCE_PROPERTIES};
    check(xrGetInstanceProperties(instance_.get(), &runtime), "describe itself");
    const XrResult result = xrGetSystem(instance_.get(), &wanted, &system_);
    if (result == XR_ERROR_FORM_FACTOR_UNAVAILABLE)
        throw Error(fmt::format("{} finds no headset; plug it in, and switch it on", runtime.runtimeName));
    check(result, "find a headset");
    XrSystemProperties system{XR_TYPE_SYSTEM_PROPERTIES};
    check(xrGetSystemProperties(instance_.get(), system_, &system), "describe the headset");
    name_ = fmt::format("{} on {}", system.systemName, runtime.runtimeName);
}

void Headset::requireOpenGl() {
    PFN_xrVoidFunction ask = nullptr;
    check(xrGetInstanceProcAddr(instance_.get(), "xrGetOpenGLGraphicsRequirementsKHR", &ask), "use OpenGL");
    XrGraphicsRequirementsOpenGLKHR needs{XR_TYPE_GRAPHICS_REQUIREMENTS_OPENGL_KHR};
    check(reinterpret_cast<PFN_xrGetOpenGLGraphicsRequirementsKHR>(ask)(instance_.get(), system_, &needs),
          "use OpenGL");
    GLint major = 0;
    GLint minor = 0;
    glGetIntegerv(GL_MAJOR_VERSION, &major);
    glGetIntegerv(GL_MINOR_VERSION, &minor);
    const XrVersion least = needs.minApiVersionSupported;
    if (XR_MAKE_VERSION(major, minor, 0) >= least) return;
    throw Error(fmt::format("the OpenXR runtime needs OpenGL {}.{}, and the X display offers {}.{}",
                            XR_VERSION_MAJOR(least), XR_VERSION_MINOR(least), major, minor));
}

/// A runtime that does not know the floor starts from the head.
void Headset::makeRoom() {
    constexpr float eyeHeight = 1.6F;
    const auto kinds = listOf("list its spaces", XR_REFERENCE_SPACE_TYPE_VIEW,
                              [&](auto... list) { return xrEnumerateReferenceSpaces(session_.get(), list...); });
    XrReferenceSpaceCreateInfo info{XR_TYPE_REFERENCE_SPACE_CREATE_INFO, nullptr, XR_REFERENCE_SPACE_TYPE_STAGE,
                                    restPose};
    if (std::ranges::count(kinds, XR_REFERENCE_SPACE_TYPE_STAGE) == 0) {
        info.referenceSpaceType = XR_REFERENCE_SPACE_TYPE_LOCAL;
        info.poseInReferenceSpace.position.y = -eyeHeight;
    }
    check(xrCreateReferenceSpace(session_.get(), &info, &room_), "find the room");
}

bool Headset::step(Show& show) {
    takeEvents();
    if (isOver_) return false;
    if (isRunning_) {
        showFrame(show);
    } else {
        constexpr std::chrono::milliseconds rest(50);
        std::this_thread::sleep_for(rest);
        show.update({.elapsed = std::chrono::duration<double>(rest).count()}, *controllers_);
    }
    return true;
}

void Headset::leave() {
    if (std::exchange(isLeaving_, true)) return;
    isOver_ = !isRunning_ || XR_FAILED(xrRequestExitSession(session_.get()));
}

void Headset::takeEvents() {
    while (!isOver_) {
        XrEventDataBuffer event{XR_TYPE_EVENT_DATA_BUFFER};
        if (check(xrPollEvent(instance_.get(), &event), "give its events") != XR_SUCCESS) return;
        if (event.type == XR_TYPE_EVENT_DATA_INSTANCE_LOSS_PENDING) change(XR_SESSION_STATE_LOSS_PENDING);
        if (event.type == XR_TYPE_EVENT_DATA_SESSION_STATE_CHANGED)
            change(reinterpret_cast<const XrEventDataSessionStateChanged&>(event).state);
    }
}

void Headset::change(XrSessionState state) {
    const XrSessionBeginInfo begin{XR_TYPE_SESSION_BEGIN_INFO, nullptr, stereo};
    switch (state) {
        case XR_SESSION_STATE_READY:
            check(xrBeginSession(session_.get(), &begin), "begin the session");
            isRunning_ = true;
            lastShown_ = 0;
            break;
        case XR_SESSION_STATE_STOPPING:
            check(xrEndSession(session_.get()), "end the session");
            isRunning_ = false;
            isOver_ = isLeaving_;
            break;
        case XR_SESSION_STATE_EXITING: isOver_ = true; break;
        case XR_SESSION_STATE_LOSS_PENDING: throw Error("the headset is lost", ErrorCode::RunFailed);
        default: break;
    }
}

void Headset::showFrame(Show& show) {
    XrSession session = session_.get();
    const XrFrameWaitInfo wait{XR_TYPE_FRAME_WAIT_INFO};
    const XrFrameBeginInfo begin{XR_TYPE_FRAME_BEGIN_INFO};
    XrFrameState timing{XR_TYPE_FRAME_STATE};
    check(xrWaitFrame(session, &wait, &timing), "wait for a frame");
    check(xrBeginFrame(session, &begin), "begin a frame");
    const XrTime time = timing.predictedDisplayTime;

    const XrViewLocateInfo locate{XR_TYPE_VIEW_LOCATE_INFO, nullptr, stereo, time, room_};
    XrViewState tracking{XR_TYPE_VIEW_STATE};
    const auto views = listOf("find the eyes", XrView{XR_TYPE_VIEW},
                              [&](auto... list) { return xrLocateViews(session, &locate, &tracking, list...); });
    constexpr XrFlags64 valid = XR_VIEW_STATE_POSITION_VALID_BIT | XR_VIEW_STATE_ORIENTATION_VALID_BIT;
    Show::Frame frame{.elapsed = lastShown_ == 0 ? 0 : seconds(Duration{time - lastShown_}),
                      .hands = controllers_->read(room_, time)};
    lastShown_ = time;
    if (timing.shouldRender != XR_FALSE && (tracking.viewStateFlags & valid) == valid) {
        frame.head = toPose(views.front().pose);
        frame.head->position = (frame.head->position + toPose(views.back().pose).position) / 2.0;
    }
    show.update(frame, *controllers_);

    std::vector<XrCompositionLayerProjectionView> pictures;
    for (std::size_t i = 0; frame.head && i < views.size(); ++i) {
        show.draw(eyeOf(eyes_.at(i), views[i]));
        pictures.push_back(
            {XR_TYPE_COMPOSITION_LAYER_PROJECTION_VIEW, nullptr, views[i].pose, views[i].fov, eyes_[i].present()});
    }
    const XrCompositionLayerProjection layer{.type = XR_TYPE_COMPOSITION_LAYER_PROJECTION,
                                             .space = room_,
                                             .viewCount = static_cast<std::uint32_t>(pictures.size()),
                                             .views = pictures.data()};
    const auto* const layers = reinterpret_cast<const XrCompositionLayerBaseHeader*>(&layer);
    const XrFrameEndInfo end{.type = XR_TYPE_FRAME_END_INFO,
                             .displayTime = time,
                             .environmentBlendMode = XR_ENVIRONMENT_BLEND_MODE_OPAQUE,
                             .layerCount = frame.head ? 1U : 0U,
                             .layers = frame.head ? &layers : nullptr};
    check(xrEndFrame(session, &end), "end a frame");
}

}  // namespace vtb::openxr
