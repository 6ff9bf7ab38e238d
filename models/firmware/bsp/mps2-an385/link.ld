ENTRY(start)
MEMORY {
    CODE (rx) : ORIGIN = 0, LENGTH = 4M
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 4M
}
SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > CODE
    .ARM.exidx : { *(.ARM.exidx*) } > CODE
    .data : ALIGN(4) { dataStart = .; *(.data*) . = ALIGN(4); dataEnd = .; } > RAM AT > CODE
    dataImage = LOADADDR(.data);
    .bss (NOLOAD) : ALIGN(4) { bssStart = .; *(.bss* COMMON) . = ALIGN(4); bssEnd = .; } > RAM AT > RAM
    .stack (NOLOAD) : ALIGN(8) { . += 0x8000; stackTop = .; } > RAM
}
/* Not loaded and not cleared, so it outlasts a reset. */
keptWords = 0x21000000;
