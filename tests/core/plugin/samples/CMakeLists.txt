set(folder ${CMAKE_CURRENT_BINARY_DIR}/plugins)
vtb_add_plugin(lower SOURCES lower.cpp FOLDER ${folder})
vtb_add_plugin(upper SOURCES upper.cpp FOLDER ${folder})
add_dependencies(vtb_plugin_upper vtb_plugin_lower)

# These cannot be loaded, so they have no manifest.
foreach(name stale circular)
    add_library(sample_${name} MODULE ${name}.cpp)
    target_link_libraries(sample_${name} PRIVATE vtb)
    set_target_properties(sample_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${folder})
endforeach()

add_dependencies(test_core_plugin vtb_plugin_upper sample_stale sample_circular)
add_dependencies(test_system vtb_plugin_upper sample_stale)
