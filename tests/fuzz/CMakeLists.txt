add_library(fuzz_targets OBJECT target.cpp text_targets.cpp)
target_link_libraries(fuzz_targets PUBLIC vtb fmt::fmt Threads::Threads PRIVATE Boost::headers pugixml::pugixml)
set_source_files_properties(target.cpp PROPERTIES COMPILE_DEFINITIONS VTB_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")

# vtb_add_fuzz_targets(GROUP PLUGINS name... [SOURCES file...])
#
# Adds GROUP_targets.cpp if its plugins are built. SOURCES are parsers under plugins/ that no library exports.
function(vtb_add_fuzz_targets group)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PLUGINS;SOURCES")
    list(TRANSFORM arg_PLUGINS PREPEND vtb_plugin_)
    foreach(plugin IN LISTS arg_PLUGINS)
        if(NOT TARGET ${plugin})
            return()
        endif()
    endforeach()
    list(TRANSFORM arg_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/plugins/)
    set_source_files_properties(${arg_SOURCES} PROPERTIES COMPILE_OPTIONS "${parser_options}")
    target_sources(fuzz_targets PRIVATE ${group}_targets.cpp ${arg_SOURCES})
    target_link_libraries(fuzz_targets PUBLIC ${arg_PLUGINS})
    set_property(SOURCE target.cpp APPEND PROPERTY COMPILE_DEFINITIONS VTB_FUZZ_${group})
endfunction()

if(VTB_SANITIZE MATCHES fuzzer)
    set(parser_options -O1)
    add_executable(vtb_fuzz program/main.cpp)
    target_compile_options(vtb_fuzz PRIVATE -fno-sanitize=fuzzer-no-link)  # part of it runs before libFuzzer is set up
    target_link_libraries(vtb_fuzz PRIVATE fuzz_targets)
    # Hydraulics picks functions as it loads, which calls libFuzzer; so it must be loaded later, and not linked.
    target_link_options(vtb_fuzz PRIVATE -fsanitize=fuzzer LINKER:--as-needed)
    set_target_properties(vtb_fuzz PROPERTIES OUTPUT_NAME vtb-fuzz)
    if(TARGET vtb_plugin_catalog)
        add_dependencies(vtb_fuzz vtb_plugin_catalog)
    endif()
endif()

vtb_add_fuzz_targets(run PLUGINS signal)
vtb_add_fuzz_targets(can PLUGINS can SOURCES can/candump.cpp can/frame.cpp)
vtb_add_fuzz_targets(bridge PLUGINS bridge ccsds spacewire SOURCES ccsds/layout.cpp ccsds/layout_reader.cpp)
vtb_add_fuzz_targets(import PLUGINS hydraulics scene SOURCES catalog/component_type.cpp sweep/values.cpp
    fmi/model_description.cpp fmi/ssp_files.cpp fmi/ssp_import.cpp fmi/xml.cpp)
vtb_add_fuzz_targets(live PLUGINS live signal)
vtb_add_fuzz_targets(reader PLUGINS hydraulics scene SOURCES database/conditions.cpp fmi/modelica_source.cpp
    mechanics/dialects.cpp qemu-adapter/board.cpp qemu-adapter/firmware.cpp results/vcd_reader.cpp)
vtb_add_fuzz_targets(statement PLUGINS signal scene entities continuous mediation scenario spacewire)
target_include_directories(fuzz_targets PRIVATE ${PROJECT_SOURCE_DIR}/plugins/catalog/include)

add_executable(test_fuzz replay.cpp)
target_link_libraries(test_fuzz PRIVATE test_support fuzz_targets)
add_dependencies(test_fuzz vtb_program)
set_target_properties(test_fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
doctest_discover_tests(test_fuzz TEST_PREFIX fuzz/ PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED:" TIMEOUT 600)
