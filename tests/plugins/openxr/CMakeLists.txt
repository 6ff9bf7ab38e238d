find_package(OpenGL REQUIRED COMPONENTS OpenGL GLX)
find_package(X11 REQUIRED)
pkg_check_modules(openxr REQUIRED IMPORTED_TARGET openxr)

file(GLOB sources CONFIGURE_DEPENDS runtime/*.cpp)
add_library(test_xr_runtime MODULE ${sources})
target_link_libraries(test_xr_runtime PRIVATE OpenGL::OpenGL OpenGL::GLX)
set_target_properties(test_xr_runtime PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/tests/test_xr_runtime.json CONTENT
    [[{"file_format_version": "1.0.0", "runtime": {"library_path": "./$<TARGET_FILE_NAME:test_xr_runtime>"}}]])

set(plugin ${PROJECT_SOURCE_DIR}/plugins/openxr)
target_sources(test_plugins_openxr PRIVATE
    ../live/served_run.cpp ${plugin}/drag.cpp ${plugin}/stance.cpp ${plugin}/xlib/gl_context.cpp)
target_include_directories(test_plugins_openxr PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(test_plugins_openxr PRIVATE vtb_plugin_live vtb_render vtb_render_internal
    PkgConfig::openxr OpenGL::GLX X11::X11)
add_dependencies(test_plugins_openxr test_xr_runtime)
