vtb_add_bundled_plugin(partitions PLUGINS dds PACKAGES cyclonedds-dev)
