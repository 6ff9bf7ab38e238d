vtb_add_bundled_plugin(agents PLUGINS entities scene PACKAGES libeigen3-dev)
