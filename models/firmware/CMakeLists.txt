find_program(VTB_ARM_GCC arm-none-eabi-gcc)
if(NOT VTB_ARM_GCC)
    if(VTB_REQUIRE_ALL_PLUGINS OR (VTB_TESTS AND "$ENV{CI}" STREQUAL "true"))
        message(FATAL_ERROR "The firmware needs gcc-arm-none-eabi and libnewlib-arm-none-eabi")
    endif()
    message(STATUS "Leaving out the firmware; install gcc-arm-none-eabi and libnewlib-arm-none-eabi to get it")
endif()

# The board library's sources, for firmware of one's own.
file(GLOB_RECURSE library CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} bsp/*)
foreach(file IN LISTS library)
    configure_file(${file} ${VTB_SHARE_DIRECTORY}/firmware/${file} COPYONLY)
endforeach()

# vtb_add_firmware(NAME BOARD zynq7000|mps2-an385 SOURCES file... [DEFINES name=value...] [FOLDER folder] [FOR target])
#
# Links the sources with the board support library into NAME.elf. By default that is built with the program, into
# firmware/ of the library path.
function(vtb_add_firmware name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "BOARD;FOLDER;FOR" "SOURCES;DEFINES")
    if(NOT VTB_ARM_GCC)
        return()
    endif()
    if(NOT arg_FOLDER)
        set(arg_FOLDER ${VTB_SHARE_DIRECTORY}/firmware)
    endif()
    if(NOT arg_FOR)
        set(arg_FOR vtb_program)
    endif()
    if(arg_BOARD STREQUAL "zynq7000")
        set(processor -mcpu=cortex-a9 -mfpu=vfpv3-d16 -mfloat-abi=hard)
    else()
        set(processor -mcpu=cortex-m3 -mthumb)
    endif()
    set(bsp ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/bsp)
    file(GLOB library CONFIGURE_DEPENDS ${bsp}/*.c ${bsp}/${arg_BOARD}/*.c ${bsp}/${arg_BOARD}/*.S)
    file(GLOB headers CONFIGURE_DEPENDS ${bsp}/*.h ${CMAKE_CURRENT_SOURCE_DIR}/*.h)
    list(TRANSFORM arg_DEFINES PREPEND -D)
    file(MAKE_DIRECTORY ${arg_FOLDER})
    add_custom_command(OUTPUT ${arg_FOLDER}/${name}.elf
        COMMAND ${VTB_ARM_GCC} ${processor} -std=gnu11 -O2 -g -Wall -Wextra -Werror -ffunction-sections -fdata-sections
            ${arg_DEFINES} -I${bsp} ${arg_SOURCES} ${library} -nostartfiles --specs=nano.specs -lm
            -T${bsp}/${arg_BOARD}/link.ld -Wl,--gc-sections,--no-warn-rwx-segments -o ${arg_FOLDER}/${name}.elf
        DEPENDS ${arg_SOURCES} ${library} ${headers} ${bsp}/${arg_BOARD}/link.ld
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMENT "Building the firmware ${name}.elf" VERBATIM)
    add_custom_target(vtb_firmware_${name} DEPENDS ${arg_FOLDER}/${name}.elf)
    add_dependencies(${arg_FOR} vtb_firmware_${name})
endfunction()

vtb_add_firmware(blink-zynq7000 BOARD zynq7000 SOURCES blink.c)
vtb_add_firmware(blink-mps2-an385 BOARD mps2-an385 SOURCES blink.c)
vtb_add_firmware(collector BOARD zynq7000 SOURCES collector.c)
vtb_add_firmware(archive BOARD zynq7000 SOURCES archive.c)
vtb_add_firmware(balance BOARD mps2-an385 SOURCES balance.c)
add_subdirectory(flight)
