# The build tree has the layout of an installed one, so a plugin needs no rule of its own. They install every program
# and library that is built into bin/ or lib/, the manifests, all public headers, and all of share/vtb.
#
# The components are runtime, gui, dev and python; and sumo, whose dependencies are too large for runtime.

function(vtb_list_targets folder result)
    get_property(targets DIRECTORY ${folder} PROPERTY BUILDSYSTEM_TARGETS)
    get_property(children DIRECTORY ${folder} PROPERTY SUBDIRECTORIES)
    foreach(child IN LISTS children)
        vtb_list_targets(${child} more)
        list(APPEND targets ${more})
    endforeach()
    set(${result} ${targets} PARENT_SCOPE)
endfunction()

function(vtb_find_component target result)
    get_target_property(folder ${target} SOURCE_DIR)
    if(folder STREQUAL "${PROJECT_SOURCE_DIR}/gui")
        set(${result} gui PARENT_SCOPE)
    elseif(folder STREQUAL "${PROJECT_SOURCE_DIR}/python")
        set(${result} python PARENT_SCOPE)
    elseif(folder STREQUAL "${PROJECT_SOURCE_DIR}/plugins/sumo")
        set(${result} sumo PARENT_SCOPE)
    elseif(target STREQUAL "vtb_manifest")
        set(${result} dev PARENT_SCOPE)
    else()
        set(${result} runtime PARENT_SCOPE)
    endif()
endfunction()

# Libraries are found from where the file lies, so that the tree can be moved.
function(vtb_link_relatively target destination)
    get_target_property(is_settled ${target} BUILD_WITH_INSTALL_RPATH)
    if(is_settled)
        return()
    endif()
    foreach(folder lib lib/vtb/plugins)
        cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${destination})
        set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $ORIGIN/${folder})
    endforeach()
    set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

function(vtb_install_target target)
    get_target_property(type ${target} TYPE)
    set(folder "")
    if(type STREQUAL "EXECUTABLE")
        get_target_property(folder ${target} RUNTIME_OUTPUT_DIRECTORY)
    elseif(type MATCHES "^(SHARED|MODULE)_LIBRARY$")
        get_target_property(folder ${target} LIBRARY_OUTPUT_DIRECTORY)
    endif()
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_BINARY_DIR})
    if(folder MATCHES "^(bin|lib)(/|$)")
        vtb_link_relatively(${target} ${folder})
    elseif(target IN_LIST VTB_PUBLIC_TARGETS)
        set(folder lib)
    else()
        return()
    endif()

    vtb_find_component(${target} component)
    set(export "")
    if(target IN_LIST VTB_PUBLIC_TARGETS)
        set(export EXPORT vtbTargets)
        if(component STREQUAL "gui")
            set(export EXPORT vtbGuiTargets)
        endif()
        get_property(headers TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
        list(TRANSFORM headers REPLACE "^\\$<BUILD_INTERFACE:(.*)>$" "\\1")
        install(DIRECTORY ${headers} DESTINATION . COMPONENT dev)
    endif()
    install(TARGETS ${target} ${export}
        RUNTIME DESTINATION ${folder} COMPONENT ${component}
        LIBRARY DESTINATION ${folder} COMPONENT ${component} NAMELINK_COMPONENT dev
        INCLUDES DESTINATION include)
endfunction()

vtb_list_targets(${PROJECT_SOURCE_DIR} targets)
foreach(target IN LISTS targets)
    vtb_install_target(${target})
endforeach()

install(DIRECTORY ${VTB_PLUGIN_DIRECTORY} DESTINATION lib/vtb COMPONENT runtime
    FILES_MATCHING PATTERN *.plugin PATTERN sumo.plugin EXCLUDE)
if(TARGET vtb_plugin_sumo)
    install(FILES ${VTB_PLUGIN_DIRECTORY}/sumo.plugin DESTINATION lib/vtb/plugins COMPONENT sumo)
else()
    install(FILES ${VTB_PLUGIN_DIRECTORY}/sumo.plugin DESTINATION lib/vtb/plugins COMPONENT runtime OPTIONAL)
endif()
install(DIRECTORY ${VTB_SHARE_DIRECTORY} DESTINATION share COMPONENT runtime USE_SOURCE_PERMISSIONS)
install(FILES README.md LICENSE DESTINATION share/doc/vtb COMPONENT runtime)
install(FILES plugins/qemu-adapter/bridge/COPYING DESTINATION share/doc/vtb RENAME COPYING.qemu-bridge COMPONENT runtime)
install(DIRECTORY docs DESTINATION share/doc/vtb COMPONENT runtime)

install(EXPORT vtbTargets NAMESPACE vtb:: DESTINATION lib/cmake/vtb COMPONENT dev)
install(FILES cmake/vtbConfig.cmake cmake/vtbPlugin.cmake ${VTB_PACKAGE_DIRECTORY}/vtbConfigVersion.cmake
    DESTINATION lib/cmake/vtb COMPONENT dev)
vtb_write_pkgconfig(packaging/vtb.pc "\${pcfiledir}/../../include" "\${pcfiledir}/..")
install(FILES ${PROJECT_BINARY_DIR}/packaging/vtb.pc DESTINATION lib/pkgconfig COMPONENT dev)

if(TARGET vtb_gui)
    install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/vtb/gui-plugins DESTINATION lib/vtb COMPONENT gui
        FILES_MATCHING PATTERN *.plugin)
    install(EXPORT vtbGuiTargets NAMESPACE vtb:: DESTINATION lib/cmake/vtb COMPONENT gui)
endif()
if(TARGET vtb_python)
    install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/python3 DESTINATION lib COMPONENT python
        PATTERN *.so EXCLUDE PATTERN __pycache__ EXCLUDE)
endif()
