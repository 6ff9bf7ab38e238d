set(folder ${VTB_SHARE_DIRECTORY}/campus)

add_executable(vtb_sensor_network sensor_network.cpp named_data.cpp)
set_target_properties(vtb_sensor_network PROPERTIES OUTPUT_NAME sensor-network RUNTIME_OUTPUT_DIRECTORY ${folder})
add_dependencies(vtb_program vtb_sensor_network)

pkg_check_modules(sqlite3 QUIET IMPORTED_TARGET sqlite3)
if(TARGET PkgConfig::sqlite3)
    add_executable(vtb_run_sql tool/run_sql.cpp)
    target_link_libraries(vtb_run_sql PRIVATE PkgConfig::sqlite3)
    set_target_properties(vtb_run_sql PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    file(MAKE_DIRECTORY ${folder})
    add_custom_command(OUTPUT ${folder}/weather.sqlite
        COMMAND vtb_run_sql ${CMAKE_CURRENT_SOURCE_DIR}/weather.sql ${folder}/weather.sqlite
        DEPENDS vtb_run_sql weather.sql VERBATIM)
    add_custom_target(vtb_weather DEPENDS ${folder}/weather.sqlite)
    add_dependencies(vtb_program vtb_weather)
endif()
