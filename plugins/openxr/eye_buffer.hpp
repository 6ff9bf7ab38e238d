#pragma once

#include "xr.hpp"

namespace vtb::openxr {

/// What one eye is drawn into: a framebuffer with several samples to a pixel, and the swapchain that gets the result.
class EyeBuffer {
public:
    EyeBuffer(XrSession session, const XrViewConfigurationView& view);
    ~EyeBuffer();
    EyeBuffer(const EyeBuffer&) = delete;
    EyeBuffer& operator=(const EyeBuffer&) = delete;

    unsigned framebuffer() const { return framebuffers_[0]; }
    XrExtent2Di size() const { return size_; }
    /// Hands what has been drawn to the runtime.
    XrSwapchainSubImage present();

private:
    XrExtent2Di size_;
    Owned<XrSwapchain> swapchain_{nullptr, xrDestroySwapchain};
    std::vector<XrSwapchainImageOpenGLKHR> images_;
    std::array<unsigned, 2> framebuffers_{};   ///< To draw into, and for the swapchain's image.
    std::array<unsigned, 2> renderbuffers_{};  ///< Colour and depth.
};

}  // namespace vtb::openxr
