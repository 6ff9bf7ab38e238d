vtb_add_bundled_plugin(spacewire LIBRARIES Boost::headers PACKAGES libboost-dev)
