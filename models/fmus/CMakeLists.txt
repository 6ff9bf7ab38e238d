vtb_add_fmu(Room FOLDER ${VTB_SHARE_DIRECTORY})
add_dependencies(vtb_program vtb_fmu_Room)
