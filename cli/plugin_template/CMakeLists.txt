cmake_minimum_required(VERSION 3.25)
project(myplugin CXX)
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()

if(NOT TARGET vtb::vtb)  # a project around this one may have fetched it
    find_package(vtb REQUIRED)
endif()
vtb_add_plugin(myplugin SOURCES plugin.cpp)

enable_testing()
vtb_add_model_test(example example.xml)

install(TARGETS vtb_plugin_myplugin DESTINATION lib/vtb/plugins)
install(FILES ${PROJECT_BINARY_DIR}/plugins/myplugin.plugin DESTINATION lib/vtb/plugins)
