option(VTB_WEB_PAGE "Build the web and VR page, which fetches three.js and TypeScript through npm" ON)
find_program(VTB_NODE NAMES node nodejs)
find_program(VTB_NPM npm)
if(VTB_WEB_PAGE AND VTB_NODE AND VTB_NPM)
    add_library(vtb::npm INTERFACE IMPORTED)
endif()
vtb_add_bundled_plugin(vr LIBRARIES vtb::npm PLUGINS live PACKAGES npm)
if(NOT TARGET vtb_plugin_vr)
    return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS page/*)
add_custom_command(OUTPUT ${VTB_SHARE_DIRECTORY}/vr/index.html
    COMMAND ${VTB_NODE} ${CMAKE_CURRENT_SOURCE_DIR}/build-page.js ${CMAKE_CURRENT_BINARY_DIR}/npm ${VTB_SHARE_DIRECTORY}/vr
        $<IF:$<BOOL:${VTB_TESTS}>,include,omit>
    DEPENDS ${sources} build-page.js ${PROJECT_SOURCE_DIR}/package-lock.json
    COMMENT "Building the web and VR page" VERBATIM)
add_custom_target(vtb_web_page DEPENDS ${VTB_SHARE_DIRECTORY}/vr/index.html)
add_dependencies(vtb_plugin_vr vtb_web_page)
