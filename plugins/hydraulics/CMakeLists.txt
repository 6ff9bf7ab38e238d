find_package(Eigen3 QUIET NO_MODULE)
vtb_add_bundled_plugin(hydraulics LIBRARIES Eigen3::Eigen PLUGINS scene PACKAGES libeigen3-dev)

# Vector instructions give the same results as scalar ones here, because nothing is fused or reordered.
set_source_files_properties(head_loss.cpp elimination.cpp solver.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")
