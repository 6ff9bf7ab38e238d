# Stands in for STAR-Dundee's library.
add_library(star_stand_in MODULE star/library.cpp)
set_target_properties(star_stand_in PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(test_plugins_bridge star_stand_in)
target_link_libraries(test_plugins_bridge PRIVATE vtb_plugin_can)
