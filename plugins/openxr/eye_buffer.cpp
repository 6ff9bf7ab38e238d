#include "eye_buffer.hpp"

#include <GL/gl.h>
#include <GL/glext.h>

#include <algorithm>

namespace vtb::openxr {
namespace {

constexpr int samplesPerPixel = 4;

/// The renderer writes sRGB, and a runtime takes any other format for linear light.
GLenum chooseFormat(XrSession session) {
    const auto formats = listOf("list its image formats", std::int64_t(),
                                [&](auto... list) { return xrEnumerateSwapchainFormats(session, list...); });
    for (const GLenum format : {GL_SRGB8_ALPHA8, GL_SRGB8, GL_RGBA8}) {
        if (std::ranges::count(formats, format) != 0) return format;
    }
    throw Error("the OpenXR runtime offers no image format with 8 bits to a colour", ErrorCode::RunFailed);
}

}  // namespace

EyeBuffer::EyeBuffer(XrSession session, const XrViewConfigurationView& view)
    : size_{static_cast<int>(view.recommendedImageRectWidth), static_cast<int>(view.recommendedImageRectHeight)} {
    const GLenum format = chooseFormat(session);
    const XrSwapchainCreateInfo info{.type = XR_TYPE_SWAPCHAIN_CREATE_INFO,
                                     .usageFlags = XR_SWAPCHAIN_USAGE_COLOR_ATTACHMENT_BIT,
                                     .format = format,
                                     .sampleCount = 1,
                                     .width = view.recommendedImageRectWidth,
                                     .height = view.recommendedImageRectHeight,
                                     .faceCount = 1,
                                     .arraySize = 1,
                                     .mipCount = 1};
    XrSwapchain swapchain = XR_NULL_HANDLE;
    check(xrCreateSwapchain(session, &info, &swapchain), "make a swapchain");
    swapchain_.reset(swapchain);
    images_ = listOf("list a swapchain's images", XrSwapchainImageOpenGLKHR{XR_TYPE_SWAPCHAIN_IMAGE_OPENGL_KHR},
                     [&](std::uint32_t room, std::uint32_t* count, void* images) {
                         return xrEnumerateSwapchainImages(swapchain, room, count,
                                                           static_cast<XrSwapchainImageBaseHeader*>(images));
                     });

    glGenFramebuffers(2, framebuffers_.data());
    glGenRenderbuffers(2, renderbuffers_.data());
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer());
    const auto attach = [&](GLuint buffer, GLenum kind, GLenum as) {
        glBindRenderbuffer(GL_RENDERBUFFER, buffer);
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, samplesPerPixel, kind, size_.width, size_.height);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, as, GL_RENDERBUFFER, buffer);
    };
    attach(renderbuffers_[0], format, GL_COLOR_ATTACHMENT0);
    attach(renderbuffers_[1], GL_DEPTH_COMPONENT24, GL_DEPTH_ATTACHMENT);
    if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        throw Error("OpenGL cannot draw images of the headset's size", ErrorCode::RunFailed);
}

EyeBuffer::~EyeBuffer() {
    glDeleteFramebuffers(2, framebuffers_.data());
    glDeleteRenderbuffers(2, renderbuffers_.data());
    glFinish();
}

XrSwapchainSubImage EyeBuffer::present() {
    std::uint32_t index = 0;
    const XrSwapchainImageAcquireInfo acquire{XR_TYPE_SWAPCHAIN_IMAGE_ACQUIRE_INFO};
    const XrSwapchainImageWaitInfo wait{XR_TYPE_SWAPCHAIN_IMAGE_WAIT_INFO, nullptr, XR_INFINITE_DURATION};
    const XrSwapchainImageReleaseInfo release{XR_TYPE_SWAPCHAIN_IMAGE_RELEASE_INFO};
    check(xrAcquireSwapchainImage(swapchain_.get(), &acquire, &index), "give an image");
    check(xrWaitSwapchainImage(swapchain_.get(), &wait), "free an image");
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer());
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffers_[1]);
    glFramebufferTexture2D(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, images_.at(index).image, 0);
    const auto [width, height] = size_;
    glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    check(xrReleaseSwapchainImage(swapchain_.get(), &release), "take an image");
    return {swapchain_.get(), {{0, 0}, size_}, 0};
}

}  // namespace vtb::openxr
