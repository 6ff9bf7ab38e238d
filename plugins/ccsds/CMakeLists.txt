vtb_add_bundled_plugin(ccsds PLUGINS serial)
