vtb_add_bundled_plugin(can)
