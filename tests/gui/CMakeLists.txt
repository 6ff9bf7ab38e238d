find_package(X11 REQUIRED)
target_sources(test_gui PRIVATE input/input.cpp ../plugins/live/served_run.cpp)
target_link_libraries(test_gui PRIVATE X11::X11 X11::Xtst)
add_dependencies(test_gui vtb_gui)
