target_link_libraries(test_plugins_live PRIVATE nlohmann_json::nlohmann_json)

# ngsijs is under the AGPL, so it is installed only here. Without it, its test says so.
find_program(VTB_NPM npm)
if(VTB_NPM)
    set(from ${CMAKE_CURRENT_SOURCE_DIR}/ngsijs)
    set(to ${CMAKE_CURRENT_BINARY_DIR}/ngsijs)
    configure_file(${from}/package.json ${to}/package.json COPYONLY)
    configure_file(${from}/package-lock.json ${to}/package-lock.json COPYONLY)
    configure_file(${from}/visit.js ${to}/visit.js COPYONLY)
    add_custom_command(OUTPUT ${to}/node_modules/.package-lock.json
        COMMAND ${VTB_NPM} ci --silent --no-audit --no-fund --ignore-scripts || ${CMAKE_COMMAND} -E true
        DEPENDS ${to}/package-lock.json WORKING_DIRECTORY ${to} COMMENT "Installing ngsijs")
    add_custom_target(live_ngsijs DEPENDS ${to}/node_modules/.package-lock.json)
    add_dependencies(test_plugins_live live_ngsijs)
endif()
