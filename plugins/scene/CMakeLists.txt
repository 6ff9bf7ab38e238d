find_package(Eigen3 QUIET NO_MODULE)
vtb_add_bundled_plugin(scene LIBRARIES Eigen3::Eigen nlohmann_json::nlohmann_json PACKAGES libeigen3-dev)
