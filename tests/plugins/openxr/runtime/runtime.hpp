#pragma once

/// An OpenXR 1.0 runtime with no hardware. It refuses what the specification forbids, also where the validation layer
/// does not look, and writes each refusal to standard error as "XR_VIOLATION: ...". script.cpp says how a test moves
/// it.

#define XR_USE_PLATFORM_XLIB
#define XR_USE_GRAPHICS_API_OPENGL
#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>

#include <algorithm>
#include <array>
#include <deque>
#include <list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <GL/glx.h>
#include <openxr/openxr_platform.h>

namespace testxr {

constexpr XrSystemId systemId = 7;
constexpr XrExtent2Di eyeSize{480, 400};
constexpr XrViewConfigurationType stereo = XR_VIEW_CONFIGURATION_TYPE_PRIMARY_STEREO;

struct Violation {
    XrResult result;
    std::string rule;
};

inline void require(bool holds, XrResult otherwise, const std::string& rule) {
    if (!holds) throw Violation{otherwise, rule};
}

template <class Struct>
Struct& typed(Struct* given, XrStructureType type) {
    require(given != nullptr && given->type == type, XR_ERROR_VALIDATION_FAILURE, "a struct is absent or mistyped");
    return *given;
}

/// The two calls by which OpenXR gives a list.
template <class Element, class Put>
XrResult giveList(std::size_t length, std::uint32_t room, std::uint32_t* count, Element* elements, const Put& put) {
    require(count != nullptr && (room == 0 || elements != nullptr), XR_ERROR_VALIDATION_FAILURE, "a list has no place");
    *count = static_cast<std::uint32_t>(length);
    require(room == 0 || room >= length, XR_ERROR_SIZE_INSUFFICIENT, "a list does not fit");
    for (std::size_t i = 0; room != 0 && i < length; ++i) put(elements[i], i);
    return XR_SUCCESS;
}

struct Placing {
    glm::dvec3 position{0};
    glm::dquat turn{1, 0, 0, 0};

    /// Refuses what is not finite, and a quaternion whose length is not 1.
    static Placing of(const XrPosef& pose);
    XrPosef pose() const;
    Placing operator*(const Placing& inner) const { return {position + (turn * inner.position), turn * inner.turn}; }
    Placing inverse() const { return {glm::conjugate(turn) * -position, glm::conjugate(turn)}; }
};

struct ActionSet {
    std::string name;
    bool isAttached = false;
};

struct Action {
    ActionSet* set;
    std::string name;
    XrActionType type;
    std::set<std::string> hands;
    std::vector<std::string> bindings;  ///< For the controllers that are plugged in.
};

struct Space {
    Placing offset;
    bool followsHead = false;
    Action* action = nullptr;
    std::string hand;
};

struct Swapchain {
    XrExtent2Di size;
    std::array<GLuint, 3> images{};
    std::deque<std::uint32_t> acquired;
    std::uint32_t next = 0;
    bool isWaitedFor = false;
    std::optional<std::uint32_t> released;
};

struct Session {
    GLXContext context = nullptr;
    XrSessionState state = XR_SESSION_STATE_UNKNOWN;  ///< The last that has been queued.
    XrSessionState heard = XR_SESSION_STATE_UNKNOWN;  ///< The last that the program has polled.
    bool isRunning = false;
    bool isExiting = false;
    bool hasActions = false;
    std::deque<XrTime> waited;
    std::optional<XrTime> begun;
    XrTime lastTime = 0;
    std::set<ActionSet*> synced;
    std::map<std::string, double> inputs;  ///< As they were at the last sync.
    std::vector<GLuint> shown;             ///< The images of the last frame.
    std::list<Space> spaces;
    std::list<Swapchain> swapchains;
};

struct Instance {
    bool hasOpenGl = false;
    bool knowsRequirements = false;
    std::vector<std::string> paths;
    std::list<ActionSet> actionSets;
    std::list<Action> actions;
    std::list<Session> sessions;
    std::deque<XrSessionState> events;

    // What the script moves and hears.
    std::map<std::string, Placing> tracked{{"/user/head", {{0, 1.6, 0}}}};
    std::map<std::string, double> inputs;
    long framesLeft = 0;
    bool owesAnswer = false;
    int pulses = 0;
};

inline std::list<Instance> instances;

template <class Object, class Handle>
Object& find(std::list<Object>& objects, Handle handle) {
    const auto found = std::ranges::find_if(objects, [&](Object& each) { return &each == static_cast<void*>(handle); });
    require(found != objects.end(), XR_ERROR_HANDLE_INVALID, "a handle is dead or foreign");
    return *found;
}

template <class Object, class Handle>
XrResult create(std::list<Object>& objects, Object object, Handle* handle) {
    require(handle != nullptr, XR_ERROR_VALIDATION_FAILURE, "a handle has no place");
    *handle = reinterpret_cast<Handle>(&objects.emplace_back(std::move(object)));
    return XR_SUCCESS;
}

template <class Object>
XrResult destroy(std::list<Object>& objects, const Object& object) {
    objects.remove_if([&](const Object& each) { return &each == &object; });
    return XR_SUCCESS;
}

Instance& theInstance();
Session& theSession();
inline Session& sessionOf(XrSession handle) {
    return find(theInstance().sessions, handle);
}
/// An environment variable, or nothing.
std::string setting(const char* name);
/// Queues the events that lead to that state.
void moveTo(XrSessionState state);
/// Where a space is in the room; nothing while it is not tracked.
std::optional<Placing> locate(const Space& space);
/// Carries out the test's commands until they ask for frames.
void followScript();

using Functions = std::map<std::string, PFN_xrVoidFunction, std::less<>>;
void addSessionFunctions(Functions& functions);
void addFrameFunctions(Functions& functions);
void addActionFunctions(Functions& functions);

XrResult report(const Violation& violation);

/// Offers a function under its name, if it has the type that the headers give that name.
template <auto Function, class... Arguments>
void offer(Functions& functions, const char* name, XrResult (*)(Arguments...)) {
    XrResult (*const guarded)(Arguments...) = [](Arguments... arguments) {
        try {
            return Function(arguments...);
        } catch (const Violation& violation) {
            return report(violation);
        }
    };
    functions[name] = reinterpret_cast<PFN_xrVoidFunction>(guarded);
}

#define OFFER(name, function) offer<&(function)>(functions, #name, PFN_##name())

}  // namespace testxr
