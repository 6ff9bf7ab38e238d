# vtb_add_fmu(NAME FOLDER folder [PLATFORM platform])
#
# Builds NAME/model.cpp and NAME/modelDescription.xml of the current source folder into folder/NAME.fmu, as the target
# vtb_fmu_NAME. models/fmus/fmu_shell.hpp says what model.cpp must define. With a PLATFORM, the folder of its
# library, it defines the FMI functions itself instead.
add_library(vtb_fmu_shell OBJECT ${PROJECT_SOURCE_DIR}/models/fmus/fmu_shell.cpp)
target_include_directories(vtb_fmu_shell PUBLIC ${PROJECT_SOURCE_DIR}/models/fmus ${PROJECT_SOURCE_DIR}/plugins/fmi)

function(vtb_add_fmu name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "FOLDER;PLATFORM" "")
    set(content ${CMAKE_CURRENT_BINARY_DIR}/${name})
    set(description ${CMAKE_CURRENT_SOURCE_DIR}/${name}/modelDescription.xml)
    add_library(vtb_fmu_${name}_binary MODULE ${name}/model.cpp)
    if(arg_PLATFORM)
        target_include_directories(vtb_fmu_${name}_binary PRIVATE ${PROJECT_SOURCE_DIR}/plugins/fmi)
    else()
        set(arg_PLATFORM linux64)
        target_link_libraries(vtb_fmu_${name}_binary PRIVATE vtb_fmu_shell)
    endif()
    set_target_properties(vtb_fmu_${name}_binary PROPERTIES
        PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${content}/binaries/${arg_PLATFORM})
    file(MAKE_DIRECTORY ${content} ${arg_FOLDER})
    add_custom_command(OUTPUT ${arg_FOLDER}/${name}.fmu
        COMMAND ${CMAKE_COMMAND} -E copy ${description} .
        COMMAND ${CMAKE_COMMAND} -E tar cf ${arg_FOLDER}/${name}.fmu --format=zip modelDescription.xml binaries
        WORKING_DIRECTORY ${content}
        DEPENDS vtb_fmu_${name}_binary ${description} VERBATIM)
    add_custom_target(vtb_fmu_${name} ALL DEPENDS ${arg_FOLDER}/${name}.fmu)
endfunction()
