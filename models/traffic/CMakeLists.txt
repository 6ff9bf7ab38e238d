find_program(VTB_NETCONVERT netconvert)
if(VTB_NETCONVERT)
    set(network ${VTB_SHARE_DIRECTORY}/traffic/junction.net.xml)
    file(MAKE_DIRECTORY ${VTB_SHARE_DIRECTORY}/traffic)
    add_custom_command(OUTPUT ${network}
        COMMAND ${VTB_NETCONVERT} --xml-validation never --node-files junction.nod.xml --edge-files junction.edg.xml
            --no-turnarounds --output-file ${network}
        COMMAND sed -i "/<!-- generated on/,/-->/d" ${network}  # that comment holds the date and the build's path
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        DEPENDS junction.nod.xml junction.edg.xml VERBATIM)
    add_custom_target(vtb_junction DEPENDS ${network})
    add_dependencies(vtb_program vtb_junction)
endif()
