find_package(doctest REQUIRED)
include(${doctest_DIR}/doctest.cmake)

add_compile_options(-O0)  # it is the product that must be fast; tests must compile fast

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support OBJECT ${sources})
target_include_directories(test_support PUBLIC support)
target_link_libraries(test_support PUBLIC vtb doctest::doctest fmt::fmt Threads::Threads PRIVATE PkgConfig::libzip)
target_compile_definitions(test_support
    PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS DOCTEST_CONFIG_DOUBLE_STRINGIFY
    PRIVATE VTB_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")

add_custom_target(core_tests)

# One program for the sources in a folder. Its tests are named FOLDER/CASE.
function(vtb_add_tests folder)
    string(REPLACE "/" "_" target "test_${folder}")
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    add_executable(${target} ${sources})
    target_link_libraries(${target} PRIVATE test_support ${ARGN})
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    doctest_discover_tests(${target} TEST_PREFIX "${folder}/" PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED:" TIMEOUT 600)
    if(folder MATCHES "^core/")
        add_dependencies(core_tests ${target})
    else()
        add_dependencies(${target} vtb_program)
    endif()
endfunction()

foreach(layer base vsd scheduler plugin io model run)
    vtb_add_tests(core/${layer})
endforeach()
vtb_add_tests(plugins/signal)
vtb_add_tests(plugins/fmi nlohmann_json::nlohmann_json)
vtb_add_tests(system)

add_subdirectory(core/plugin/samples)
add_subdirectory(plugins/fmi/fmus)
