vtb_add_bundled_plugin(entities PLUGINS scene PACKAGES libeigen3-dev)
