find_package(doctest REQUIRED)
include(${doctest_DIR}/doctest.cmake)

add_compile_options(-O0)  # it is the product that must be fast; tests must compile fast

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support OBJECT ${sources})
target_include_directories(test_support PUBLIC support)
target_link_libraries(test_support PUBLIC vtb vtb_internal doctest::doctest fmt::fmt Threads::Threads PRIVATE PkgConfig::libzip)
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

# A test for each function in the folder's test_*.py, named as those above.
function(vtb_add_python_tests folder)
    file(GLOB files CONFIGURE_DEPENDS ${folder}/test_*.py)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
    foreach(file IN LISTS files)
        file(STRINGS ${file} functions REGEX "^def test_")
        list(TRANSFORM functions REPLACE "^def test_([A-Za-z0-9_]*).*" "\\1")
        foreach(function IN LISTS functions)
            string(REPLACE "_" " " name "${folder}/${function}")
            add_test(NAME ${name} COMMAND ${VTB_PYTHON_EXECUTABLE} -B -m pytest ${file}::test_${function})
            set_tests_properties(${name} PROPERTIES
                SKIP_REGULAR_EXPRESSION "SKIPPED " TIMEOUT 1800 ENVIRONMENT VTB_BUILD=${PROJECT_BINARY_DIR})
        endforeach()
    endforeach()
endfunction()

foreach(layer base vsd scheduler plugin io model run)
    vtb_add_tests(core/${layer})
endforeach()
vtb_add_tests(system nlohmann_json::nlohmann_json)
add_subdirectory(core/plugin/samples)
add_subdirectory(fuzz)
vtb_add_python_tests(python)
vtb_add_python_tests(packaging)
vtb_add_python_tests(manual)
vtb_add_python_tests(stress)
vtb_add_python_tests(compatibility)

# A plugin's tests need a CMakeLists.txt only for more: to link test_plugins_NAME to a library, or to build an FMU.
foreach(plugin IN LISTS VTB_PLUGINS)
    get_property(target DIRECTORY ${PROJECT_SOURCE_DIR}/plugins/${plugin} PROPERTY BUILDSYSTEM_TARGETS)
    list(FILTER target INCLUDE REGEX "^vtb_plugin_")
    file(GLOB sources CONFIGURE_DEPENDS plugins/${plugin}/*.cpp)
    if(target)
        vtb_add_python_tests(plugins/${plugin})
    endif()
    if(NOT target OR NOT sources)
        continue()
    elseif(NOT EXISTS ${PROJECT_SOURCE_DIR}/plugins/${plugin}/include)
        set(target "")  # only a plugin with public headers is linked
    endif()
    vtb_add_tests(plugins/${plugin} ${target})
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/plugins/${plugin}/CMakeLists.txt)
        add_subdirectory(plugins/${plugin})
    endif()
endforeach()

if(TARGET vtb_gui)
    vtb_add_tests(gui vtb_gui_widgets)
    add_subdirectory(gui)
endif()
