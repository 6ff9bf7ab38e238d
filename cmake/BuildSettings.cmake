# How the project's own code is compiled, and where the results go.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# The build tree has the layout of an installed one, so the library finds plugins and data beside itself.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(VTB_PLUGIN_DIRECTORY ${PROJECT_BINARY_DIR}/lib/vtb/plugins)
set(VTB_SHARE_DIRECTORY ${PROJECT_BINARY_DIR}/share/vtb)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers)
add_compile_options(-Wno-restrict)  # GCC 12 sees overlaps in std::string that are not there
# Fused multiply-adds would make results depend on the processor.
add_compile_options(-ffp-contract=off -fno-plt -fno-semantic-interposition)
if(NOT DEFINED CMAKE_COMPILE_WARNING_AS_ERROR)
    set(CMAKE_COMPILE_WARNING_AS_ERROR ${PROJECT_IS_TOP_LEVEL})
endif()

if(VTB_SANITIZE)
    add_compile_options(-fsanitize=${VTB_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${VTB_SANITIZE})
    if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)  # it links the sanitizers into programs alone
        string(APPEND CMAKE_CXX_CREATE_SHARED_LIBRARY " -Wl,-z,undefs")
    endif()
endif()

find_program(VTB_CCACHE ccache)
if(VTB_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    # With the base folder, checkouts in different places share their results.
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${VTB_CCACHE})
endif()

# The system's own first, for which its NumPy and pybind11 are made; PATH may start with that of a version manager.
find_program(VTB_PYTHON_EXECUTABLE python3 HINTS /usr/bin DOC "The Python that the package and the tests are for")

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(Boost 1.74 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(muparser REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
pkg_check_modules(udunits REQUIRED IMPORTED_TARGET udunits)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
