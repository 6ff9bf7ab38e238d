# Lets other projects build plugins against this build tree: through find_package(vtb), or through pkg-config.
# Install.cmake does the same for an installed tree.
include(CMakePackageConfigHelpers)

get_property(VTB_PUBLIC_TARGETS GLOBAL PROPERTY VTB_PUBLIC_PLUGINS)
list(PREPEND VTB_PUBLIC_TARGETS vtb vtb_program vtb_manifest)
set(VTB_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/cmake/vtb)

export(TARGETS ${VTB_PUBLIC_TARGETS} NAMESPACE vtb:: FILE ${VTB_PACKAGE_DIRECTORY}/vtbTargets.cmake)
configure_file(cmake/vtbPlugin.cmake ${VTB_PACKAGE_DIRECTORY}/vtbPlugin.cmake COPYONLY)
configure_file(cmake/vtbConfig.cmake ${VTB_PACKAGE_DIRECTORY}/vtbConfig.cmake COPYONLY)
write_basic_package_version_file(${VTB_PACKAGE_DIRECTORY}/vtbConfigVersion.cmake COMPATIBILITY AnyNewerVersion)

function(vtb_write_pkgconfig file includes libraries)
    file(GENERATE OUTPUT ${file} CONTENT "Name: vtb
Description: ${PROJECT_DESCRIPTION}
Version: ${PROJECT_VERSION}
Cflags: -std=c++20 -I${includes}
Libs: -L${libraries} -Wl,-rpath,${libraries} -lvtb
")
endfunction()
vtb_write_pkgconfig(lib/pkgconfig/vtb.pc
    "$<JOIN:$<TARGET_PROPERTY:vtb,INTERFACE_INCLUDE_DIRECTORIES>, -I>" "$<TARGET_FILE_DIR:vtb>")
