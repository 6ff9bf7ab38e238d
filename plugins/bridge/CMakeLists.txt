vtb_add_bundled_plugin(bridge PLUGINS can ccsds serial spacewire)
