find_package(Qt6 6.4 QUIET COMPONENTS Widgets OpenGL Svg)
vtb_add_renderer()
vtb_add_plugin_folder(catalog)
vtb_add_plugin_folder(live)

if(NOT (Qt6_FOUND AND TARGET vtb_render AND TARGET vtb_plugin_catalog AND TARGET vtb_plugin_live))
    if(VTB_REQUIRE_ALL_PLUGINS OR (VTB_TESTS AND "$ENV{CI}" STREQUAL "true"))
        message(FATAL_ERROR "The desktop program lacks a library; install ${VTB_GUI_PACKAGES}")
    endif()
    message(STATUS "Leaving out the desktop program; install ${VTB_GUI_PACKAGES} to get it")
    return()
endif()

# All that a GUI plugin sees. Qt's keywords would take names that the library uses.
add_library(vtb_gui_api INTERFACE)
add_library(vtb::gui ALIAS vtb_gui_api)
set_target_properties(vtb_gui_api PROPERTIES EXPORT_NAME gui)
target_include_directories(vtb_gui_api INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_definitions(vtb_gui_api INTERFACE QT_NO_KEYWORDS)
set_property(GLOBAL APPEND PROPERTY VTB_PUBLIC_PLUGINS vtb_gui_api)

# Nor does what lies behind the widgets.
file(GLOB sources CONFIGURE_DEPENDS editing/*.cpp diagram/*.cpp running/*.cpp)
add_library(vtb_gui_session STATIC ${sources})
target_include_directories(vtb_gui_session PUBLIC .)
target_link_libraries(vtb_gui_session PUBLIC
    vtb vtb_internal vtb::gui vtb_plugin_scene vtb_plugin_catalog vtb_plugin_live fmt::fmt Threads::Threads)

file(GLOB sources CONFIGURE_DEPENDS widgets/*.cpp)
add_library(vtb_gui_widgets STATIC ${sources})
target_link_libraries(vtb_gui_widgets PUBLIC vtb_gui_session vtb_render Qt6::Widgets PRIVATE vtb_render_internal Qt6::OpenGL Qt6::Svg)

add_executable(vtb_gui main.cpp)
set_target_properties(vtb_gui PROPERTIES OUTPUT_NAME vtb-gui)
target_link_libraries(vtb_gui PRIVATE vtb_gui_widgets)

# In a folder of its own, so that no headless command loads it.
file(GLOB sources CONFIGURE_DEPENDS panels/*.cpp)
vtb_add_plugin(panels SOURCES ${sources} LIBRARIES vtb::gui Qt6::Widgets FOLDER ${PROJECT_BINARY_DIR}/lib/vtb/gui-plugins)
target_compile_definitions(vtb_plugin_panels PRIVATE VTB_VERSION="${PROJECT_VERSION}")
add_dependencies(vtb_gui vtb_plugin_panels vtb_program)

# Widgets spend their time inside Qt, and unoptimised they compile in half the time.
target_compile_options(vtb_gui_widgets PRIVATE -O0)
target_compile_options(vtb_plugin_panels PRIVATE -O0)
