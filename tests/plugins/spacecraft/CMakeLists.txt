target_link_libraries(test_plugins_spacecraft PRIVATE vtb_plugin_mechanics)
if(TARGET test_plugins_qemu-adapter)
    # For its firmware.
    get_target_property(firmware test_plugins_qemu-adapter MANUALLY_ADDED_DEPENDENCIES)
    add_dependencies(test_plugins_spacecraft ${firmware})
endif()
