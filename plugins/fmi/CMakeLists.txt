vtb_add_bundled_plugin(fmi LIBRARIES Boost::serialization nlohmann_json::nlohmann_json
    PACKAGES libboost-serialization-dev nlohmann-json3-dev)
