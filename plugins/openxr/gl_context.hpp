#pragma once

#include <memory>

namespace vtb::openxr {

/// OpenGL 3.3 through GLX, with no window. It is current on the thread that makes it, for as long as it lives.
class GlContext {
public:
    /// Throws if there is no X display, or its OpenGL is too old.
    GlContext();
    ~GlContext();
    GlContext(const GlContext&) = delete;
    GlContext& operator=(const GlContext&) = delete;

    /// The XrGraphicsBindingOpenGLXlibKHR for a session. Xlib's macros stay out of this header.
    const void* binding() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace vtb::openxr
