vtb_add_bundled_plugin(fmi LIBRARIES nlohmann_json::nlohmann_json PACKAGES nlohmann-json3-dev)
# Only a header: the solver is looked for at run time, so Co-Simulation needs no SUNDIALS.
vtb_add_plugin_folder(continuous)
target_link_libraries(vtb_plugin_fmi PRIVATE vtb_ode_solver_header)

file(GLOB headers CONFIGURE_DEPENDS headers/*.h)
foreach(header IN LISTS headers)
    cmake_path(GET header FILENAME name)
    configure_file(${header} ${VTB_SHARE_DIRECTORY}/fmi-headers/${name} COPYONLY)
endforeach()

# The binary of every exported FMU, which finds vtb among its resources.
add_library(vtb_exported_fmu MODULE exported/exported_fmu.cpp)
target_link_libraries(vtb_exported_fmu PRIVATE vtb::vtb)
set_target_properties(vtb_exported_fmu PROPERTIES
    PREFIX "" OUTPUT_NAME exported-fmu LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/vtb CXX_VISIBILITY_PRESET hidden
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/../../resources/vtb/lib)
add_dependencies(vtb_program vtb_exported_fmu)
