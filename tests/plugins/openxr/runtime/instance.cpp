#include <cstdio>
#include <cstring>
#include <iostream>

#include "runtime.hpp"

namespace testxr {
namespace {

template <class Chars>
void write(Chars& to, const char* text) {
    std::snprintf(to, sizeof to, "%s", text);
}

XrResult listExtensions(const char* /*layer*/, std::uint32_t room, std::uint32_t* count, XrExtensionProperties* list) {
    return giveList(1, room, count, list, [](XrExtensionProperties& extension, std::size_t) {
        write(typed(&extension, XR_TYPE_EXTENSION_PROPERTIES).extensionName, XR_KHR_OPENGL_ENABLE_EXTENSION_NAME);
        extension.extensionVersion = XR_KHR_opengl_enable_SPEC_VERSION;
    });
}

XrResult createInstance(const XrInstanceCreateInfo* given, XrInstance* handle) {
    const XrInstanceCreateInfo& info = typed(given, XR_TYPE_INSTANCE_CREATE_INFO);
    const XrVersion version = info.applicationInfo.apiVersion;
    require(instances.empty(), XR_ERROR_LIMIT_REACHED, "there is an instance already");
    require(info.applicationInfo.applicationName[0] != 0, XR_ERROR_NAME_INVALID, "the program has no name");
    require(XR_VERSION_MAJOR(version) == 1 && XR_VERSION_MINOR(version) == 0, XR_ERROR_API_VERSION_UNSUPPORTED,
            "this is OpenXR 1.0");
    Instance instance;
    for (std::uint32_t i = 0; i < info.enabledExtensionCount; ++i) {
        instance.hasOpenGl = std::strcmp(info.enabledExtensionNames[i], XR_KHR_OPENGL_ENABLE_EXTENSION_NAME) == 0;
        require(instance.hasOpenGl, XR_ERROR_EXTENSION_NOT_PRESENT, "an extension is unknown");
    }
    return create(instances, std::move(instance), handle);
}

XrResult destroyInstance(XrInstance handle) {
    require(find(instances, handle).sessions.empty(), XR_ERROR_RUNTIME_FAILURE, "a session is left behind");
    std::cerr << "xr: the instance has ended\n";
    return destroy(instances, find(instances, handle));
}

XrResult describeInstance(XrInstance handle, XrInstanceProperties* properties) {
    find(instances, handle);
    write(typed(properties, XR_TYPE_INSTANCE_PROPERTIES).runtimeName, "the test runtime");
    properties->runtimeVersion = XR_MAKE_VERSION(1, 0, 0);
    return XR_SUCCESS;
}

Instance& withSystem(XrInstance handle, XrSystemId system) {
    require(system == systemId, XR_ERROR_SYSTEM_INVALID, "there is no such system");
    return find(instances, handle);
}

XrResult getSystem(XrInstance handle, const XrSystemGetInfo* info, XrSystemId* system) {
    find(instances, handle);
    require(typed(info, XR_TYPE_SYSTEM_GET_INFO).formFactor == XR_FORM_FACTOR_HEAD_MOUNTED_DISPLAY,
            XR_ERROR_FORM_FACTOR_UNSUPPORTED, "it is worn on the head");
    if (!setting("TEST_XR_UNPLUGGED").empty()) return XR_ERROR_FORM_FACTOR_UNAVAILABLE;
    *system = systemId;
    return XR_SUCCESS;
}

XrResult describeSystem(XrInstance handle, XrSystemId system, XrSystemProperties* properties) {
    withSystem(handle, system);
    write(typed(properties, XR_TYPE_SYSTEM_PROPERTIES).systemName, "a scripted headset");
    properties->systemId = system;
    properties->graphicsProperties = {eyeSize.height, eyeSize.width, XR_MIN_COMPOSITION_LAYERS_SUPPORTED};
    properties->trackingProperties = {XR_TRUE, XR_TRUE};
    return XR_SUCCESS;
}

XrResult describeViews(XrInstance handle, XrSystemId system, XrViewConfigurationType type, std::uint32_t room,
                       std::uint32_t* count, XrViewConfigurationView* views) {
    withSystem(handle, system);
    require(type == stereo, XR_ERROR_VIEW_CONFIGURATION_TYPE_UNSUPPORTED, "it is stereo");
    return giveList(2, room, count, views, [](XrViewConfigurationView& view, std::size_t) {
        typed(&view, XR_TYPE_VIEW_CONFIGURATION_VIEW);
        view = {view.type, view.next, eyeSize.width, eyeSize.width, eyeSize.height, eyeSize.height, 1, 1};
    });
}

XrResult giveRequirements(XrInstance handle, XrSystemId system, XrGraphicsRequirementsOpenGLKHR* needs) {
    Instance& instance = withSystem(handle, system);
    require(instance.hasOpenGl, XR_ERROR_FUNCTION_UNSUPPORTED, "the OpenGL extension is not enabled");
    typed(needs, XR_TYPE_GRAPHICS_REQUIREMENTS_OPENGL_KHR).minApiVersionSupported = XR_MAKE_VERSION(3, 3, 0);
    needs->maxApiVersionSupported = XR_MAKE_VERSION(4, 6, 0);
    instance.knowsRequirements = true;
    return XR_SUCCESS;
}

XrResult getFunction(XrInstance /*handle*/, const char* name, PFN_xrVoidFunction* function) {
    static const Functions all = [] {
        Functions functions;
        OFFER(xrGetInstanceProcAddr, getFunction);
        OFFER(xrEnumerateInstanceExtensionProperties, listExtensions);
        OFFER(xrCreateInstance, createInstance);
        OFFER(xrDestroyInstance, destroyInstance);
        OFFER(xrGetInstanceProperties, describeInstance);
        OFFER(xrGetSystem, getSystem);
        OFFER(xrGetSystemProperties, describeSystem);
        OFFER(xrEnumerateViewConfigurationViews, describeViews);
        OFFER(xrGetOpenGLGraphicsRequirementsKHR, giveRequirements);
        addSessionFunctions(functions);
        addFrameFunctions(functions);
        addActionFunctions(functions);
        return functions;
    }();
    const auto found = all.find(name);
    *function = found != all.end() ? found->second : nullptr;
    return *function != nullptr ? XR_SUCCESS : XR_ERROR_FUNCTION_UNSUPPORTED;
}

}  // namespace

Instance& theInstance() {
    require(!instances.empty(), XR_ERROR_HANDLE_INVALID, "there is no instance");
    return instances.front();
}

std::string setting(const char* name) {
    const char* const value = std::getenv(name);
    return value != nullptr ? value : "";
}

XrResult report(const Violation& violation) {
    std::cerr << "XR_VIOLATION: " << violation.rule << '\n';
    return violation.result;
}

/// The loader's side of the negotiation, which the 1.0.20 headers leave out.
struct RuntimeRequest {
    int structType;
    std::uint32_t structVersion;
    std::size_t structSize;
    std::uint32_t interfaceVersion;
    XrVersion apiVersion;
    PFN_xrGetInstanceProcAddr getInstanceProcAddr;
};

extern "C" XrResult xrNegotiateLoaderRuntimeInterface(const void* /*loader*/, RuntimeRequest* request) {
    if (request->structSize != sizeof(RuntimeRequest)) return XR_ERROR_INITIALIZATION_FAILED;
    request->interfaceVersion = 1;
    request->apiVersion = XR_CURRENT_API_VERSION;
    request->getInstanceProcAddr = &getFunction;
    return XR_SUCCESS;
}

}  // namespace testxr
