ENTRY(vectors)
SECTIONS {
    . = 0x100000;
    .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) }
    .ARM.exidx : { *(.ARM.exidx*) }
    /* On a page of its own, because an emulator is slow to write beside code. */
    .data ALIGN(4096) : { *(.data*) }
    .bss (NOLOAD) : ALIGN(4) { bssStart = .; *(.bss* COMMON) . = ALIGN(4); bssEnd = .; }
    .stack (NOLOAD) : ALIGN(8) { . += 0x4000; irqStackTop = .; . += 0x10000; stackTop = .; }
}
/* Not loaded and not cleared, so it outlasts a reset. */
keptWords = 0xfffc0000;
