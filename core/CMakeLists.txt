# Each layer sees only the headers of the layers before it. Together they are one shared library.
add_library(vtb SHARED)
add_library(vtb::vtb ALIAS vtb)
set_target_properties(vtb PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(vtb PUBLIC cxx_std_20)
target_link_options(vtb PRIVATE LINKER:-Bsymbolic-functions LINKER:--no-undefined)

# The headers in a layer's folder `internal`, for the front ends and tests. They are not installed.
add_library(vtb_internal INTERFACE)

set(visible_headers "")
macro(vtb_add_layer name)
    list(APPEND visible_headers ${CMAKE_CURRENT_SOURCE_DIR}/${name}/include ${CMAKE_CURRENT_SOURCE_DIR}/${name}/internal)
    target_include_directories(vtb_internal INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/${name}/internal)
    file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
    add_library(vtb_${name} OBJECT ${sources})
    target_include_directories(vtb_${name} PRIVATE ${visible_headers})
    target_link_libraries(vtb_${name} PRIVATE fmt::fmt ${ARGN})
    target_sources(vtb PRIVATE $<TARGET_OBJECTS:vtb_${name}>)
    target_link_libraries(vtb PRIVATE fmt::fmt ${ARGN})
    target_include_directories(vtb INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/${name}/include>)
endmacro()

vtb_add_layer(base Boost::headers muparser::muparser PkgConfig::udunits)
vtb_add_layer(vsd)
vtb_add_layer(scheduler Boost::headers Threads::Threads)
vtb_add_layer(plugin pugixml::pugixml ${CMAKE_DL_LIBS})
vtb_add_layer(io Boost::headers PkgConfig::libzip Threads::Threads)
vtb_add_layer(model Boost::headers pugixml::pugixml)
vtb_add_layer(run Boost::headers CLI11::CLI11 Threads::Threads)

file(READ base/include/vtb/version.hpp header)
if(NOT header MATCHES "_MAJOR ${PROJECT_VERSION_MAJOR}\n[^\n]*_MINOR ${PROJECT_VERSION_MINOR}\n")
    message(FATAL_ERROR "vtb/version.hpp does not have the version ${PROJECT_VERSION}")
endif()
set_source_files_properties(plugin/plugins.cpp PROPERTIES COMPILE_DEFINITIONS VTB_VERSION="${PROJECT_VERSION}")
# It runs once, and unoptimised it compiles in half the time.
set_source_files_properties(run/command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)
