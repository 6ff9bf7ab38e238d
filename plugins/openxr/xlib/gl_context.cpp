#include "../gl_context.hpp"

#include <vtb/error.hpp>

#include <array>

#define XR_USE_PLATFORM_XLIB
#define XR_USE_GRAPHICS_API_OPENGL
#include <GL/glx.h>
#include <openxr/openxr_platform.h>

namespace vtb::openxr {

struct GlContext::State : XrGraphicsBindingOpenGLXlibKHR {
    State() : XrGraphicsBindingOpenGLXlibKHR{XR_TYPE_GRAPHICS_BINDING_OPENGL_XLIB_KHR} {}
    ~State() {
        if (xDisplay == nullptr) return;
        if (glxContext != nullptr) {
            glXMakeContextCurrent(xDisplay, None, None, nullptr);
            glXDestroyContext(xDisplay, glxContext);
        }
        if (glxDrawable != None) glXDestroyPbuffer(xDisplay, glxDrawable);
        XCloseDisplay(xDisplay);
    }
    State(const State&) = delete;
    State& operator=(const State&) = delete;
};

GlContext::GlContext() : state_(std::make_unique<State>()) {
    State& x = *state_;
    x.xDisplay = XOpenDisplay(nullptr);
    if (x.xDisplay == nullptr) throw Error("VR needs an X display for OpenGL, and cannot open one; is DISPLAY set?");
    const std::array wanted{GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT | GLX_WINDOW_BIT, GLX_RED_SIZE, 8, 0};
    int count = 0;
    GLXFBConfig* const configs = glXChooseFBConfig(x.xDisplay, DefaultScreen(x.xDisplay), wanted.data(), &count);
    if (count > 0) x.glxFBConfig = configs[0];
    if (configs != nullptr) XFree(configs);
    const auto create = reinterpret_cast<PFNGLXCREATECONTEXTATTRIBSARBPROC>(
        glXGetProcAddress(reinterpret_cast<const GLubyte*>("glXCreateContextAttribsARB")));
    if (x.glxFBConfig != nullptr && create != nullptr) {
        const std::array version{GLX_CONTEXT_MAJOR_VERSION_ARB, 3, GLX_CONTEXT_MINOR_VERSION_ARB, 3, 0};
        // Xlib's own handler would end the process at a refusal.
        const auto handler = XSetErrorHandler([](Display*, XErrorEvent*) { return 0; });
        x.glxContext = create(x.xDisplay, x.glxFBConfig, nullptr, True, version.data());
        XSync(x.xDisplay, False);
        XSetErrorHandler(handler);
    }
    if (x.glxContext == nullptr) throw Error("VR needs OpenGL 3.3, which the X display does not offer");
    int visual = 0;
    glXGetFBConfigAttrib(x.xDisplay, x.glxFBConfig, GLX_VISUAL_ID, &visual);
    x.visualid = visual;
    const std::array size{GLX_PBUFFER_WIDTH, 1, GLX_PBUFFER_HEIGHT, 1, 0};
    x.glxDrawable = glXCreatePbuffer(x.xDisplay, x.glxFBConfig, size.data());
    glXMakeContextCurrent(x.xDisplay, x.glxDrawable, x.glxDrawable, x.glxContext);
}

GlContext::~GlContext() = default;

const void* GlContext::binding() const {
    return static_cast<const XrGraphicsBindingOpenGLXlibKHR*>(state_.get());
}

}  // namespace vtb::openxr
