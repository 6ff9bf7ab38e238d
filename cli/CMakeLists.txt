file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(vtb_program ${sources})
add_executable(vtb::program ALIAS vtb_program)
set_target_properties(vtb_program PROPERTIES OUTPUT_NAME vtb EXPORT_NAME program)
target_link_libraries(vtb_program PRIVATE vtb vtb_internal fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
set_source_files_properties(gui.cpp PROPERTIES COMPILE_DEFINITIONS "VTB_GUI_PACKAGES=\"${VTB_GUI_PACKAGES}\"")
# It runs once, and unoptimised it compiles in half the time.
set_source_files_properties(json.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(vtb_manifest manifest/main.cpp)
add_executable(vtb::manifest ALIAS vtb_manifest)
set_target_properties(vtb_manifest PROPERTIES OUTPUT_NAME vtb-manifest EXPORT_NAME manifest)
target_link_libraries(vtb_manifest PRIVATE vtb)

file(GLOB templates CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/plugin_template plugin_template/*)
foreach(template IN LISTS templates)
    configure_file(plugin_template/${template} ${VTB_SHARE_DIRECTORY}/plugin-template/${template} COPYONLY)
endforeach()
