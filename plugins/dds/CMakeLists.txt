find_package(CycloneDDS QUIET GLOBAL)
vtb_add_bundled_plugin(dds LIBRARIES CycloneDDS::ddsc PLUGINS entities PACKAGES cyclonedds-dev)
