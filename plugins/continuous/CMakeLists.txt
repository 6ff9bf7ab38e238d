# For plugins that look for a solver at run time. It is there even if this plugin is left out.
add_library(vtb_ode_solver_header INTERFACE)
target_include_directories(vtb_ode_solver_header INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/include)

# SUNDIALS's own package file would pull in MPI, which CVODE does not need.
find_path(VTB_CVODE_INCLUDE cvode/cvode.h)
find_library(VTB_CVODE sundials_cvode)
if(VTB_CVODE AND VTB_CVODE_INCLUDE)
    add_library(cvode INTERFACE IMPORTED)
    target_include_directories(cvode INTERFACE ${VTB_CVODE_INCLUDE})
    target_link_libraries(cvode INTERFACE ${VTB_CVODE})
endif()
vtb_add_bundled_plugin(continuous LIBRARIES cvode Boost::headers PACKAGES libsundials-dev)
