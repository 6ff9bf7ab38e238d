find_package(Boost 1.74 REQUIRED COMPONENTS serialization)
# The peers are linked into this program only, which is not part of the product: ns-3 is under the GPL.
find_library(VTB_SYSTEMC systemc REQUIRED)
find_library(VTB_NS3_CORE ns3-core REQUIRED)

add_library(bench_systemc OBJECT peers/systemc.cpp)
set_target_properties(bench_systemc PROPERTIES CXX_STANDARD 17)  # Debian's SystemC links only from C++17

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "(gui|page)_cases.cpp$")
add_executable(vtb_bench ${sources} peers/ns3.cpp peers/signals2.cpp)
set_target_properties(vtb_bench PROPERTIES OUTPUT_NAME vtb-bench)
target_include_directories(vtb_bench PRIVATE ${PROJECT_SOURCE_DIR}/plugins/fmi)
set_source_files_properties(hydraulics_cases.cpp interaction_cases.cpp page_cases.cpp spacecraft_cases.cpp
    PROPERTIES COMPILE_DEFINITIONS VTB_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
target_link_libraries(vtb_bench PRIVATE
    vtb bench_systemc ${VTB_SYSTEMC} ${VTB_NS3_CORE} Boost::serialization fmt::fmt pugixml::pugixml ${CMAKE_DL_LIBS})
target_link_libraries(vtb_bench PRIVATE vtb_plugin_entities vtb_plugin_scene CycloneDDS::ddsc)
target_link_libraries(vtb_bench PRIVATE vtb_plugin_live nlohmann_json::nlohmann_json)

if(TARGET vtb_plugin_vr)
    target_sources(vtb_bench PRIVATE page_cases.cpp)
endif()
if(TARGET vtb_gui)
    target_sources(vtb_bench PRIVATE gui_cases.cpp)
    target_link_libraries(vtb_bench PRIVATE vtb_gui_widgets)
    add_dependencies(vtb_bench vtb_gui)
endif()

vtb_add_fmu(Increment FOLDER ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(vtb_bench vtb_program vtb_fmu_Increment)
vtb_add_firmware(busy BOARD zynq7000 SOURCES firmware/busy.c FOLDER ${CMAKE_CURRENT_BINARY_DIR} FOR vtb_bench)
