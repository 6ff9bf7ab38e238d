# Lets other projects build plugins against this build tree: through find_package(vtb), or through pkg-config.
get_property(public_plugins GLOBAL PROPERTY VTB_PUBLIC_PLUGINS)
export(TARGETS vtb vtb_manifest ${public_plugins} NAMESPACE vtb:: FILE ${PROJECT_BINARY_DIR}/lib/cmake/vtb/vtbTargets.cmake)
configure_file(cmake/vtbPlugin.cmake lib/cmake/vtb/vtbPlugin.cmake COPYONLY)
file(CONFIGURE OUTPUT lib/cmake/vtb/vtbConfig.cmake @ONLY CONTENT [[
include(${CMAKE_CURRENT_LIST_DIR}/vtbTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/vtbPlugin.cmake)
]])
file(GENERATE OUTPUT lib/pkgconfig/vtb.pc CONTENT "Name: vtb
Description: ${PROJECT_DESCRIPTION}
Version: ${PROJECT_VERSION}
Cflags: -std=c++20 -I$<JOIN:$<TARGET_PROPERTY:vtb,INTERFACE_INCLUDE_DIRECTORIES>, -I>
Libs: -L$<TARGET_FILE_DIR:vtb> -Wl,-rpath,$<TARGET_FILE_DIR:vtb> -lvtb
")
