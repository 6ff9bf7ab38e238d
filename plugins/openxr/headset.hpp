#pragma once

#include "controllers.hpp"
#include "eye_buffer.hpp"
#include "gl_context.hpp"

#include <deque>

namespace vtb::openxr {

/// One eye's picture, to be drawn.
struct Eye {
    unsigned framebuffer = 0;
    int width = 0;
    int height = 0;
    glm::dmat4 view;  ///< From the room.
    glm::dmat4 projection;
};

/// What is shown in a headset.
class Show {
public:
    struct Frame {
        double elapsed = 0;        ///< Real seconds since the last one.
        std::optional<Pose> head;  ///< Nothing while it is not tracked, or not worn.
        HandStates hands;
    };

    virtual void update(const Frame& frame, Controllers& controllers) = 0;
    virtual void draw(const Eye& eye) = 0;

protected:
    ~Show() = default;
};

/// An OpenXR session, with its OpenGL context. It belongs to the thread that makes it.
class Headset {
public:
    /// Throws, naming the cure, if there is no runtime, headset or display.
    Headset();
    ~Headset();
    Headset(const Headset&) = delete;
    Headset& operator=(const Headset&) = delete;

    /// The names of the runtime and the headset.
    const std::string& name() const { return name_; }
    /// Shows one frame, or waits a moment while the session rests. False once it is over.
    bool step(Show& show);
    /// Asks for the end, which further steps bring.
    void leave();

private:
    void findSystem();
    void requireOpenGl();
    void makeRoom();
    void takeEvents();
    void change(XrSessionState state);
    void showFrame(Show& show);

    std::optional<GlContext> context_;  // a runtime may use it until its instance is gone
    Owned<XrInstance> instance_{nullptr, xrDestroyInstance};
    XrSystemId system_ = XR_NULL_SYSTEM_ID;
    Owned<XrSession> session_{nullptr, xrDestroySession};
    XrSpace room_ = XR_NULL_HANDLE;
    std::optional<Controllers> controllers_;
    std::deque<EyeBuffer> eyes_;
    std::string name_;
    XrTime lastShown_ = 0;
    bool isRunning_ = false;
    bool isLeaving_ = false;
    bool isOver_ = false;
};

}  // namespace vtb::openxr
