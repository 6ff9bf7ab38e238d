vtb_add_fmu(Probe FOLDER ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(test_plugins_fmi vtb_fmu_Probe)
