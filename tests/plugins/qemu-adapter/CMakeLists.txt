foreach(board zynq7000 mps2-an385)
    vtb_add_firmware(probe-${board} BOARD ${board} SOURCES probe.c
        FOLDER ${CMAKE_CURRENT_BINARY_DIR} FOR test_plugins_qemu-adapter)
endforeach()
