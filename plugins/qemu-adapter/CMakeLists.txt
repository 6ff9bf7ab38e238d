vtb_add_bundled_plugin(qemu PLUGINS serial can spacewire)

# QEMU loads this library, and vtb never does. Its symbols come from QEMU; binding them at once shows one that is absent.
add_library(vtb_qemu_bridge MODULE bridge/emulator.c bridge/lockstep.c)
set_target_properties(vtb_qemu_bridge PROPERTIES
    PREFIX "" OUTPUT_NAME qemu-bridge LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/vtb
    C_STANDARD 11 COMPILE_DEFINITIONS _GNU_SOURCE C_VISIBILITY_PRESET hidden COMPILE_OPTIONS "-Wall;-Wextra;-Wshadow" LINK_OPTIONS LINKER:-z,now)
if(TARGET vtb_plugin_qemu)
    add_dependencies(vtb_plugin_qemu vtb_qemu_bridge)
endif()
