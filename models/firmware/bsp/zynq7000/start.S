    .arm
    .section .vectors, "ax"
    .global vectors
vectors:
    b start
    b halt      @ undefined instruction
    b halt      @ supervisor call
    b halt      @ prefetch abort
    b halt      @ data abort
    b halt
    b interrupt
    b halt      @ fast interrupt

start:
    adr r0, vectors
    mcr p15, 0, r0, c12, c0, 0  @ VBAR
    cps #0x12
    ldr sp, =irqStackTop
    cps #0x13
    ldr sp, =stackTop
    mov r0, #0xf00000           @ the floating-point unit
    mcr p15, 0, r0, c1, c0, 2
    isb
    mov r0, #0x40000000
    vmsr fpexc, r0
    bl startClock
    ldr r0, =bssStart
    ldr r1, =bssEnd
    mov r2, #0
1:  cmp r0, r1
    strlo r2, [r0], #4
    blo 1b
    bl startBoard
    bl main
halt:
    wfi
    b halt

interrupt:
    sub lr, lr, #4
    push {r0-r4, r12, lr}
    vmrs r0, fpscr
    push {r0}
    vpush {d0-d7}
    bl dispatchInterrupt
    vpop {d0-d7}
    pop {r0}
    vmsr fpscr, r0
    ldm sp!, {r0-r4, r12, pc}^
