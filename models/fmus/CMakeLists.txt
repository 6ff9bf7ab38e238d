foreach(fmu Room Building HeatPump SolarArray Tracker)
    vtb_add_fmu(${fmu} FOLDER ${VTB_SHARE_DIRECTORY})
    add_dependencies(vtb_program vtb_fmu_${fmu})
endforeach()
