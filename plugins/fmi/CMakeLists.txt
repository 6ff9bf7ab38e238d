vtb_add_bundled_plugin(fmi LIBRARIES nlohmann_json::nlohmann_json PACKAGES nlohmann-json3-dev)
