vtb_add_bundled_plugin(sweep LIBRARIES Boost::headers Threads::Threads PLUGINS results PACKAGES libhdf5-dev)
