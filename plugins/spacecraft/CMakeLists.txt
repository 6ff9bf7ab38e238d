vtb_add_bundled_plugin(spacecraft PLUGINS mechanics spacewire PACKAGES libmujoco-dev)
