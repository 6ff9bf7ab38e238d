# MuJoCo's own package file asks for the development files of libraries that only MuJoCo itself uses.
find_path(VTB_MUJOCO_INCLUDE mujoco/mujoco.h)
find_library(VTB_MUJOCO mujoco)
if(VTB_MUJOCO AND VTB_MUJOCO_INCLUDE)
    add_library(mujoco INTERFACE IMPORTED)
    target_include_directories(mujoco INTERFACE ${VTB_MUJOCO_INCLUDE})
    target_link_libraries(mujoco INTERFACE ${VTB_MUJOCO})
endif()
vtb_add_bundled_plugin(mechanics LIBRARIES mujoco pugixml::pugixml PACKAGES libmujoco-dev)
