# vtb_add_plugin(NAME SOURCES file... [LIBRARIES target...] [FOLDER folder])
#
# Builds the target vtb_plugin_NAME as NAME.so, and writes its manifest NAME.plugin beside it. The folder defaults to
# plugins/ in the build tree; put it in VTB_PLUGIN_PATH. Installed beside other plugins, it finds those that it links.
function(vtb_add_plugin name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "FOLDER" "SOURCES;LIBRARIES")
    if(NOT arg_FOLDER)
        set(arg_FOLDER ${PROJECT_BINARY_DIR}/plugins)
    endif()
    set(target vtb_plugin_${name})
    add_library(${target} SHARED ${arg_SOURCES})
    target_link_libraries(${target} PRIVATE vtb::vtb ${arg_LIBRARIES})
    target_link_options(${target} PRIVATE LINKER:--no-undefined)
    set_target_properties(${target} PROPERTIES
        PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${arg_FOLDER} CXX_VISIBILITY_PRESET hidden)
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $ORIGIN $ORIGIN/../..)
    add_custom_command(TARGET ${target} POST_BUILD
        COMMAND vtb::manifest $<TARGET_FILE:${target}> ${arg_FOLDER}/${name}.plugin
        BYPRODUCTS ${arg_FOLDER}/${name}.plugin VERBATIM)
endfunction()

# vtb_add_model_test(NAME MODEL [option...])
#
# Adds a test that runs the model with --verify, and with the plugins in plugins/ of the build tree.
function(vtb_add_model_test name model)
    add_test(NAME ${name} COMMAND vtb::program run ${model} --verify ${ARGN}
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES
        ENVIRONMENT_MODIFICATION VTB_PLUGIN_PATH=path_list_prepend:${PROJECT_BINARY_DIR}/plugins)
endfunction()
