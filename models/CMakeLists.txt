# The examples find their FMUs and firmware in the library path, which also holds the components in lib/
# and the types in catalog/.
add_subdirectory(fmus)
add_subdirectory(firmware)
add_subdirectory(campus)
add_subdirectory(figures)
add_subdirectory(traffic)

file(GLOB components CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} lib/* catalog/*/*)
foreach(component IN LISTS components)
    configure_file(${component} ${VTB_SHARE_DIRECTORY}/${component} COPYONLY)
endforeach()
