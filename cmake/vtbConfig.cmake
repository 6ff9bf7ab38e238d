include(${CMAKE_CURRENT_LIST_DIR}/vtbTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/vtbGuiTargets.cmake OPTIONAL)  # it comes with the desktop program
include(${CMAKE_CURRENT_LIST_DIR}/vtbPlugin.cmake)
