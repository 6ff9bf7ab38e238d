#include <chrono>
#include <numbers>
#include <thread>

#include "runtime.hpp"

namespace testxr {
namespace {

constexpr XrDuration framePeriod = 11'111'111;
constexpr std::array<std::int64_t, 3> formats{GL_RGBA16F, GL_RGBA8, GL_SRGB8_ALPHA8};

void requireContext() {
    require(glXGetCurrentContext() == theSession().context, XR_ERROR_RUNTIME_FAILURE, "its context is not current");
    require(glGetError() == GL_NO_ERROR, XR_ERROR_RUNTIME_FAILURE, "the program has left an OpenGL error");
}

Swapchain& swapchainOf(XrSwapchain handle) {
    return find(theSession().swapchains, handle);
}

Session& running(XrSession handle) {
    require(sessionOf(handle).isRunning, XR_ERROR_SESSION_NOT_RUNNING, "the session has not begun");
    return sessionOf(handle);
}

XrResult listFormats(XrSession handle, std::uint32_t room, std::uint32_t* count, std::int64_t* list) {
    sessionOf(handle);
    return giveList(formats.size(), room, count, list,
                    [](std::int64_t& format, std::size_t i) { format = formats[i]; });
}

XrResult createSwapchain(XrSession handle, const XrSwapchainCreateInfo* given, XrSwapchain* made) {
    const XrSwapchainCreateInfo& info = typed(given, XR_TYPE_SWAPCHAIN_CREATE_INFO);
    require(std::ranges::count(formats, info.format) != 0, XR_ERROR_SWAPCHAIN_FORMAT_UNSUPPORTED, "no such format");
    require(info.width > 0 && info.width <= eyeSize.width && info.height > 0 && info.height <= eyeSize.height &&
                (info.usageFlags & XR_SWAPCHAIN_USAGE_COLOR_ATTACHMENT_BIT) != 0,
            XR_ERROR_VALIDATION_FAILURE, "a swapchain has a wrong size or usage");
    require(info.sampleCount == 1 && info.faceCount == 1 && info.arraySize == 1 && info.mipCount == 1,
            XR_ERROR_FEATURE_UNSUPPORTED, "a swapchain is not plain");
    requireContext();
    Swapchain chain{{static_cast<int>(info.width), static_cast<int>(info.height)}};
    glGenTextures(3, chain.images.data());
    for (const GLuint image : chain.images) {
        glBindTexture(GL_TEXTURE_2D, image);
        glTexImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(info.format), chain.size.width, chain.size.height, 0, GL_RGBA,
                     GL_UNSIGNED_BYTE, nullptr);
    }
    return create(sessionOf(handle).swapchains, chain, made);
}

XrResult destroySwapchain(XrSwapchain handle) {
    requireContext();
    glDeleteTextures(3, swapchainOf(handle).images.data());
    return destroy(theSession().swapchains, swapchainOf(handle));
}

XrResult listImages(XrSwapchain handle, std::uint32_t room, std::uint32_t* count, XrSwapchainImageBaseHeader* images) {
    const Swapchain& chain = swapchainOf(handle);
    return giveList(chain.images.size(), room, count, reinterpret_cast<XrSwapchainImageOpenGLKHR*>(images),
                    [&](XrSwapchainImageOpenGLKHR& image, std::size_t i) {
                        typed(&image, XR_TYPE_SWAPCHAIN_IMAGE_OPENGL_KHR).image = chain.images[i];
                    });
}

XrResult acquireImage(XrSwapchain handle, const XrSwapchainImageAcquireInfo* /*info*/, std::uint32_t* index) {
    Swapchain& chain = swapchainOf(handle);
    require(chain.acquired.size() < chain.images.size(), XR_ERROR_CALL_ORDER_INVALID, "all images are acquired");
    chain.acquired.push_back(*index = std::exchange(chain.next, (chain.next + 1) % 3));
    return XR_SUCCESS;
}

XrResult waitForImage(XrSwapchain handle, const XrSwapchainImageWaitInfo* info) {
    Swapchain& chain = swapchainOf(handle);
    typed(info, XR_TYPE_SWAPCHAIN_IMAGE_WAIT_INFO);
    require(!chain.acquired.empty() && !chain.isWaitedFor, XR_ERROR_CALL_ORDER_INVALID, "no image is to be waited for");
    chain.isWaitedFor = true;
    return XR_SUCCESS;
}

XrResult releaseImage(XrSwapchain handle, const XrSwapchainImageReleaseInfo* /*info*/) {
    Swapchain& chain = swapchainOf(handle);
    require(chain.isWaitedFor, XR_ERROR_CALL_ORDER_INVALID, "an image is released that nobody has waited for");
    requireContext();
    chain.isWaitedFor = false;
    chain.released = chain.acquired.front();
    chain.acquired.pop_front();
    return XR_SUCCESS;
}

XrResult waitForFrame(XrSession handle, const XrFrameWaitInfo* /*info*/, XrFrameState* state) {
    Session& session = running(handle);
    require(session.waited.empty(), XR_ERROR_CALL_ORDER_INVALID, "a second wait with no begin would last for ever");
    const auto now = [] {
        return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
    };
    std::this_thread::sleep_for(std::chrono::nanoseconds(session.lastTime - now()));
    session.waited.push_back(session.lastTime = now() + framePeriod);
    const bool isSeen = session.state == XR_SESSION_STATE_VISIBLE || session.state == XR_SESSION_STATE_FOCUSED;
    typed(state, XR_TYPE_FRAME_STATE).predictedDisplayTime = session.lastTime;
    state->predictedDisplayPeriod = framePeriod;
    state->shouldRender = isSeen ? XR_TRUE : XR_FALSE;
    return XR_SUCCESS;
}

XrResult beginFrame(XrSession handle, const XrFrameBeginInfo* /*info*/) {
    Session& session = running(handle);
    require(!session.waited.empty(), XR_ERROR_CALL_ORDER_INVALID, "a frame begins that nobody has waited for");
    const bool discards = std::exchange(session.begun, session.waited.front()).has_value();
    session.waited.pop_front();
    return discards ? XR_FRAME_DISCARDED : XR_SUCCESS;
}

GLuint imageOf(const XrCompositionLayerProjectionView& view) {
    Placing::of(typed(&view, XR_TYPE_COMPOSITION_LAYER_PROJECTION_VIEW).pose);
    const auto isSpan = [](double low, double high) {
        return -std::numbers::pi / 2 < low && low < high && high < std::numbers::pi / 2;
    };
    require(isSpan(view.fov.angleLeft, view.fov.angleRight) && isSpan(view.fov.angleDown, view.fov.angleUp),
            XR_ERROR_VALIDATION_FAILURE, "a field of view is empty or too wide");
    const Swapchain& chain = swapchainOf(view.subImage.swapchain);
    const auto& [corner, size] = view.subImage.imageRect;
    require(chain.released.has_value(), XR_ERROR_LAYER_INVALID, "a swapchain has released no image");
    require(corner.x >= 0 && corner.y >= 0 && size.width > 0 && size.height > 0 &&
                corner.x + size.width <= chain.size.width && corner.y + size.height <= chain.size.height,
            XR_ERROR_SWAPCHAIN_RECT_INVALID, "a rectangle lies outside its image");
    require(view.subImage.imageArrayIndex == 0, XR_ERROR_VALIDATION_FAILURE, "an image has no such layer");
    return chain.images.at(*chain.released);
}

XrResult endFrame(XrSession handle, const XrFrameEndInfo* given) {
    Session& session = running(handle);
    const XrFrameEndInfo& info = typed(given, XR_TYPE_FRAME_END_INFO);
    require(session.begun.has_value(), XR_ERROR_CALL_ORDER_INVALID, "a frame ends that has not begun");
    require(info.displayTime == session.begun, XR_ERROR_TIME_INVALID, "a frame is not for its predicted time");
    require(info.environmentBlendMode == XR_ENVIRONMENT_BLEND_MODE_OPAQUE, XR_ERROR_ENVIRONMENT_BLEND_MODE_UNSUPPORTED,
            "it is opaque");
    require(info.layerCount <= XR_MIN_COMPOSITION_LAYERS_SUPPORTED, XR_ERROR_LAYER_LIMIT_EXCEEDED, "too many layers");
    requireContext();
    std::vector<GLuint> shown;
    for (std::uint32_t i = 0; i < info.layerCount; ++i) {
        const auto* const layer = reinterpret_cast<const XrCompositionLayerProjection*>(info.layers[i]);
        require(layer != nullptr && layer->type == XR_TYPE_COMPOSITION_LAYER_PROJECTION, XR_ERROR_LAYER_INVALID,
                "a layer is no projection");
        find(session.spaces, layer->space);
        require(layer->viewCount == 2, XR_ERROR_VALIDATION_FAILURE, "a layer is not for two eyes");
        shown = {imageOf(layer->views[0]), imageOf(layer->views[1])};
    }
    session.shown = shown;
    session.begun.reset();
    if (session.state == XR_SESSION_STATE_READY) moveTo(XR_SESSION_STATE_FOCUSED);
    --theInstance().framesLeft;
    return XR_SUCCESS;
}

}  // namespace

void addFrameFunctions(Functions& functions) {
    OFFER(xrEnumerateSwapchainFormats, listFormats);
    OFFER(xrCreateSwapchain, createSwapchain);
    OFFER(xrDestroySwapchain, destroySwapchain);
    OFFER(xrEnumerateSwapchainImages, listImages);
    OFFER(xrAcquireSwapchainImage, acquireImage);
    OFFER(xrWaitSwapchainImage, waitForImage);
    OFFER(xrReleaseSwapchainImage, releaseImage);
    OFFER(xrWaitFrame, waitForFrame);
    OFFER(xrBeginFrame, beginFrame);
    OFFER(xrEndFrame, endFrame);
}

}  // namespace testxr
