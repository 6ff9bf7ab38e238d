#include "runtime.hpp"

namespace testxr {
namespace {

XrResult createSession(XrInstance handle, const XrSessionCreateInfo* given, XrSession* made) {
    Instance& instance = find(instances, handle);
    const XrSessionCreateInfo& info = typed(given, XR_TYPE_SESSION_CREATE_INFO);
    require(info.systemId == systemId, XR_ERROR_SYSTEM_INVALID, "there is no such system");
    require(instance.sessions.empty(), XR_ERROR_LIMIT_REACHED, "there is a session already");
    require(instance.knowsRequirements, XR_ERROR_GRAPHICS_REQUIREMENTS_CALL_MISSING, "nobody has asked what it needs");
    const auto* const binding = static_cast<const XrGraphicsBindingOpenGLXlibKHR*>(info.next);
    require(binding != nullptr && binding->type == XR_TYPE_GRAPHICS_BINDING_OPENGL_XLIB_KHR &&
                binding->xDisplay != nullptr && binding->glxFBConfig != nullptr && binding->glxDrawable != 0 &&
                binding->glxContext != nullptr && binding->glxContext == glXGetCurrentContext(),
            XR_ERROR_GRAPHICS_DEVICE_INVALID, "the GLX binding is incomplete, or not current");
    create(instance.sessions, {.context = binding->glxContext}, made);
    moveTo(XR_SESSION_STATE_IDLE);
    moveTo(XR_SESSION_STATE_READY);
    return XR_SUCCESS;
}

XrResult destroySession(XrSession handle) {
    require(sessionOf(handle).context == glXGetCurrentContext(), XR_ERROR_RUNTIME_FAILURE,
            "its context has gone first");
    theInstance().events.clear();
    return destroy(theInstance().sessions, sessionOf(handle));
}

XrResult pollEvent(XrInstance handle, XrEventDataBuffer* buffer) {
    Instance& instance = find(instances, handle);
    typed(buffer, XR_TYPE_EVENT_DATA_BUFFER);
    if (instance.events.empty() && !instance.sessions.empty()) followScript();
    if (instance.events.empty()) return XR_EVENT_UNAVAILABLE;
    Session& session = theSession();
    session.heard = instance.events.front();
    instance.events.pop_front();
    *reinterpret_cast<XrEventDataSessionStateChanged*>(buffer) = {XR_TYPE_EVENT_DATA_SESSION_STATE_CHANGED, nullptr,
                                                                  reinterpret_cast<XrSession>(&session), session.heard,
                                                                  std::max<XrTime>(session.lastTime, 1)};
    return XR_SUCCESS;
}

XrResult beginSession(XrSession handle, const XrSessionBeginInfo* info) {
    Session& session = sessionOf(handle);
    require(typed(info, XR_TYPE_SESSION_BEGIN_INFO).primaryViewConfigurationType == stereo,
            XR_ERROR_VIEW_CONFIGURATION_TYPE_UNSUPPORTED, "it is stereo");
    require(!session.isRunning, XR_ERROR_SESSION_RUNNING, "the session has begun already");
    require(session.heard == XR_SESSION_STATE_READY, XR_ERROR_SESSION_NOT_READY, "the session is not ready");
    session.isRunning = true;
    return XR_SUCCESS;
}

XrResult endSession(XrSession handle) {
    Session& session = sessionOf(handle);
    require(session.isRunning, XR_ERROR_SESSION_NOT_RUNNING, "the session has not begun");
    require(session.heard == XR_SESSION_STATE_STOPPING, XR_ERROR_SESSION_NOT_STOPPING, "the session is not stopping");
    session.isRunning = false;
    session.waited.clear();
    session.begun.reset();
    moveTo(XR_SESSION_STATE_IDLE);
    moveTo(session.isExiting ? XR_SESSION_STATE_EXITING : XR_SESSION_STATE_READY);
    return XR_SUCCESS;
}

XrResult requestExit(XrSession handle) {
    require(sessionOf(handle).isRunning, XR_ERROR_SESSION_NOT_RUNNING, "the session has not begun");
    sessionOf(handle).isExiting = true;
    moveTo(XR_SESSION_STATE_STOPPING);
    return XR_SUCCESS;
}

std::vector<XrReferenceSpaceType> referenceSpaces() {
    std::vector types{XR_REFERENCE_SPACE_TYPE_VIEW, XR_REFERENCE_SPACE_TYPE_LOCAL};
    if (setting("TEST_XR_SEATED").empty()) types.push_back(XR_REFERENCE_SPACE_TYPE_STAGE);
    return types;
}

XrResult listSpaces(XrSession handle, std::uint32_t room, std::uint32_t* count, XrReferenceSpaceType* types) {
    sessionOf(handle);
    return giveList(referenceSpaces().size(), room, count, types,
                    [](XrReferenceSpaceType& type, std::size_t i) { type = referenceSpaces()[i]; });
}

XrResult createReferenceSpace(XrSession handle, const XrReferenceSpaceCreateInfo* info, XrSpace* made) {
    const XrReferenceSpaceType type = typed(info, XR_TYPE_REFERENCE_SPACE_CREATE_INFO).referenceSpaceType;
    require(std::ranges::count(referenceSpaces(), type) != 0, XR_ERROR_REFERENCE_SPACE_UNSUPPORTED, "no such space");
    const Placing origin{{0, type == XR_REFERENCE_SPACE_TYPE_LOCAL ? 1.6 : 0, 0}};
    const Space space{origin * Placing::of(info->poseInReferenceSpace), type == XR_REFERENCE_SPACE_TYPE_VIEW};
    return create(sessionOf(handle).spaces, space, made);
}

XrResult destroySpace(XrSpace handle) {
    return destroy(theSession().spaces, find(theSession().spaces, handle));
}

XrResult locateSpace(XrSpace space, XrSpace base, XrTime time, XrSpaceLocation* location) {
    require(time > 0, XR_ERROR_TIME_INVALID, "a time is not positive");
    const std::optional<Placing> inner = locate(find(theSession().spaces, space));
    const std::optional<Placing> outer = locate(find(theSession().spaces, base));
    constexpr XrSpaceLocationFlags validAndTracked = 0xF;
    typed(location, XR_TYPE_SPACE_LOCATION).locationFlags = inner && outer ? validAndTracked : 0;
    // What is not valid is not to be read, and a program that does so should fail.
    location->pose = inner && outer ? (outer->inverse() * *inner).pose() : XrPosef{{NAN, 0, 0, 0}, {NAN, 0, 0}};
    return XR_SUCCESS;
}

XrResult locateViews(XrSession handle, const XrViewLocateInfo* info, XrViewState* state, std::uint32_t room,
                     std::uint32_t* count, XrView* views) {
    require(typed(info, XR_TYPE_VIEW_LOCATE_INFO).viewConfigurationType == stereo,
            XR_ERROR_VIEW_CONFIGURATION_TYPE_UNSUPPORTED, "it is stereo");
    require(info->displayTime > 0, XR_ERROR_TIME_INVALID, "a time is not positive");
    const std::optional<Placing> base = locate(find(sessionOf(handle).spaces, info->space));
    const std::optional<Placing> head = locate({.followsHead = true});
    typed(state, XR_TYPE_VIEW_STATE).viewStateFlags = base && head ? 0xF : 0;
    return giveList(2, room, count, views, [&](XrView& view, std::size_t eye) {
        const Placing offset{{eye == 0 ? -0.032 : 0.032, 0, 0}};
        typed(&view, XR_TYPE_VIEW).pose = base && head ? (base->inverse() * *head * offset).pose() : XrPosef();
        // As in real headsets, each eye sees further outwards than inwards, and further down than up.
        view.fov = eye == 0 ? XrFovf{-0.8F, 0.7F, 0.6F, -0.7F} : XrFovf{-0.7F, 0.8F, 0.6F, -0.7F};
    });
}

}  // namespace

Placing Placing::of(const XrPosef& pose) {
    const auto& [q, p] = pose;
    const Placing placing{{p.x, p.y, p.z}, {q.w, q.x, q.y, q.z}};
    require(std::abs(glm::length(placing.turn) - 1) < 0.01 && std::isfinite(glm::length(placing.position)),
            XR_ERROR_POSE_INVALID, "a pose is not finite, or its quaternion's length is not 1");
    return placing;
}

XrPosef Placing::pose() const {
    const glm::quat q(turn);
    const glm::vec3 p(position);
    return {{q.x, q.y, q.z, q.w}, {p.x, p.y, p.z}};
}

Session& theSession() {
    require(!theInstance().sessions.empty(), XR_ERROR_HANDLE_INVALID, "there is no session");
    return theInstance().sessions.front();
}

void moveTo(XrSessionState state) {
    XrSessionState& now = theSession().state;
    const auto queue = [&](int next) { theInstance().events.push_back(now = static_cast<XrSessionState>(next)); };
    const auto isShowing = [](int each) { return each >= XR_SESSION_STATE_READY && each <= XR_SESSION_STATE_FOCUSED; };
    // From ready to focused, and back to synchronized, no state is left out.
    const int last = state == XR_SESSION_STATE_STOPPING ? XR_SESSION_STATE_SYNCHRONIZED : state;
    while (isShowing(now) && isShowing(last) && now != last) queue(now < last ? now + 1 : now - 1);
    if (now != state) queue(state);
}

std::optional<Placing> locate(const Space& space) {
    if (!space.followsHead && space.action == nullptr) return space.offset;
    if (space.action != nullptr) {
        const bool isBound = std::ranges::count(space.action->bindings, space.hand + "/input/aim/pose") != 0;
        if (!isBound || !theSession().synced.contains(space.action->set)) return {};
    }
    const auto found = theInstance().tracked.find(space.followsHead ? "/user/head" : space.hand);
    if (found == theInstance().tracked.end()) return {};
    return found->second * space.offset;
}

void addSessionFunctions(Functions& functions) {
    OFFER(xrCreateSession, createSession);
    OFFER(xrDestroySession, destroySession);
    OFFER(xrPollEvent, pollEvent);
    OFFER(xrBeginSession, beginSession);
    OFFER(xrEndSession, endSession);
    OFFER(xrRequestExitSession, requestExit);
    OFFER(xrEnumerateReferenceSpaces, listSpaces);
    OFFER(xrCreateReferenceSpace, createReferenceSpace);
    OFFER(xrDestroySpace, destroySpace);
    OFFER(xrLocateSpace, locateSpace);
    OFFER(xrLocateViews, locateViews);
}

}  // namespace testxr
