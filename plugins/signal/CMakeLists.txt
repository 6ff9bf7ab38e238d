find_package(Eigen3 QUIET NO_MODULE)
vtb_add_bundled_plugin(signal LIBRARIES Eigen3::Eigen PACKAGES libeigen3-dev)

# It runs once for a node, and unoptimised it compiles in a third of the time.
set_source_files_properties(matrix_exponential.cpp PROPERTIES COMPILE_OPTIONS "-O0;-DEIGEN_DONT_VECTORIZE")
