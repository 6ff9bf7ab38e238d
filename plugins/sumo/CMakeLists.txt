find_path(VTB_LIBSUMO_INCLUDE libsumo/libsumo.h)
find_library(VTB_LIBSUMO sumocpp)
if(VTB_LIBSUMO AND VTB_LIBSUMO_INCLUDE)
    # libsumo holds one simulation for each process, so only this program links it.
    add_executable(vtb_sumo_host host/main.cpp)
    target_include_directories(vtb_sumo_host SYSTEM PRIVATE ${VTB_LIBSUMO_INCLUDE})
    target_link_libraries(vtb_sumo_host PRIVATE vtb::vtb ${VTB_LIBSUMO})
    set_target_properties(vtb_sumo_host PROPERTIES
        OUTPUT_NAME sumo-host RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/vtb)
    add_library(sumo_host INTERFACE)
    add_dependencies(sumo_host vtb_sumo_host)
endif()
vtb_add_bundled_plugin(sumo LIBRARIES sumo_host pugixml::pugixml PACKAGES sumo)
