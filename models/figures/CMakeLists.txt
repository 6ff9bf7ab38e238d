set(folder ${VTB_SHARE_DIRECTORY}/figures)
file(MAKE_DIRECTORY ${folder})

add_executable(vtb_make_figures figures.cpp figure.cpp)
target_link_libraries(vtb_make_figures PRIVATE nlohmann_json::nlohmann_json)
target_compile_options(vtb_make_figures PRIVATE -O0)  # it runs once, for a moment
set_target_properties(vtb_make_figures PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(OUTPUT ${folder}/person.glb ${folder}/bird.glb
    COMMAND vtb_make_figures ${folder} DEPENDS vtb_make_figures VERBATIM)
add_custom_target(vtb_figures DEPENDS ${folder}/person.glb ${folder}/bird.glb)
add_dependencies(vtb_program vtb_figures)
