set(packages "pybind11-dev python3-dev python3-numpy")
set(Python_EXECUTABLE ${VTB_PYTHON_EXECUTABLE})
find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module NumPy)
find_path(VTB_PYBIND11 pybind11/pybind11.h)
if(NOT (Python_FOUND AND VTB_PYBIND11))
    if(VTB_REQUIRE_ALL_PLUGINS OR (VTB_TESTS AND "$ENV{CI}" STREQUAL "true"))
        message(FATAL_ERROR "The Python package lacks a library; install ${packages}")
    endif()
    message(STATUS "Leaving out the Python package; install ${packages} to get it")
    return()
endif()

set(site ${PROJECT_BINARY_DIR}/lib/python3/dist-packages)
file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
Python_add_library(vtb_python_native MODULE WITH_SOABI ${sources})
target_include_directories(vtb_python_native SYSTEM PRIVATE ${VTB_PYBIND11})
target_link_libraries(vtb_python_native PRIVATE vtb vtb_internal fmt::fmt)
target_compile_options(vtb_python_native PRIVATE -O1)  # its time goes to the interpreter, and it compiles slowly
# In a wheel, the rest of vtb lies inside the package.
set_target_properties(vtb_python_native PROPERTIES
    OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${site}/vtb CXX_VISIBILITY_PRESET hidden
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/_runtime/lib;$ORIGIN/../../..")

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} vtb/*.py vtb/*.pyi vtb/py.typed)
foreach(module IN LISTS modules)
    configure_file(${module} ${site}/${module} COPYONLY)
endforeach()
configure_file(examples/test_spacecraft.py ${VTB_SHARE_DIRECTORY}/examples/test_spacecraft.py COPYONLY)

get_property(plugins TARGET vtb_program PROPERTY MANUALLY_ADDED_DEPENDENCIES)
list(FILTER plugins INCLUDE REGEX "^vtb_plugin_")
add_custom_command(OUTPUT ${site}/vtb/classes.pyi
    COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${site} --unset=VTB_PLUGIN_PATH
        ${Python_EXECUTABLE} -B -m vtb.stubs ${site}/vtb/classes.pyi
    DEPENDS vtb_python_native ${plugins} ${site}/vtb/stubs.py ${site}/vtb/classes.py VERBATIM)
# The sanitizers' libraries cannot be loaded into a Python that has started without them.
if(VTB_SANITIZE)
    return()
endif()
add_custom_target(vtb_python ALL DEPENDS ${site}/vtb/classes.pyi vtb_program)

if(VTB_INSTALL)
    add_custom_target(wheel
        COMMAND ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/packaging/make_wheel.py
            ${PROJECT_BINARY_DIR} ${PROJECT_BINARY_DIR}/packages --cmake ${CMAKE_COMMAND}
        DEPENDS vtb_python VERBATIM)
endif()
