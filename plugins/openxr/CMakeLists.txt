find_package(OpenGL QUIET COMPONENTS OpenGL GLX)
find_package(X11 QUIET)
pkg_check_modules(openxr QUIET IMPORTED_TARGET openxr)
pkg_check_modules(cairo QUIET IMPORTED_TARGET cairo)
vtb_add_renderer()
vtb_add_bundled_plugin(openxr
    LIBRARIES vtb_render PkgConfig::openxr PkgConfig::cairo OpenGL::OpenGL OpenGL::GLX X11::X11 Threads::Threads
    PLUGINS live scene PACKAGES libopenxr-dev libcairo2-dev libgl-dev libglx-dev libglm-dev libtinygltf-dev)
if(TARGET vtb_plugin_openxr)
    # In a folder of its own, so that the linter reads no other source with Xlib's macros.
    target_sources(vtb_plugin_openxr PRIVATE xlib/gl_context.cpp)
    target_link_libraries(vtb_plugin_openxr PRIVATE vtb_render_internal)
    target_compile_definitions(vtb_plugin_openxr PRIVATE GL_GLEXT_PROTOTYPES)
endif()
