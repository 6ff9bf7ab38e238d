# Each script is one test, with cases of its own. VTB_SCREENSHOTS names a folder for what the browser has shown.
file(GLOB scripts CONFIGURE_DEPENDS *.test.js)
foreach(script IN LISTS scripts)
    cmake_path(GET script STEM name)
    add_test(NAME plugins/vr/${name} COMMAND ${VTB_NODE} ${script} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(plugins/vr/${name} PROPERTIES
        ENVIRONMENT VTB_BUILD=${PROJECT_BINARY_DIR} SKIP_REGULAR_EXPRESSION "SKIPPED:" TIMEOUT 900)
endforeach()
