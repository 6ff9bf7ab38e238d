// What both boards offer. Everything is driven by interrupts, so a program that waits puts the processor to sleep.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t*)(address))

typedef void Handler(void);

/// Enables that interrupt: a GIC id on the Zynq, an NVIC line on the MPS2. Handlers do not nest.
void onInterrupt(unsigned irq, Handler* handler);

static inline void interruptsOff(void) {
    __asm__ volatile("cpsid i" ::: "memory");
}
static inline void interruptsOn(void) {
    __asm__ volatile("cpsie i\nisb" ::: "memory");
}

/// Not for handlers. The condition is tested with interrupts off, so none can slip in before the sleep.
#define SLEEP_UNTIL(condition)                                 \
    do {                                                       \
        for (interruptsOff(); !(condition); interruptsOff()) { \
            __asm__ volatile("dsb\nwfi" ::: "memory");         \
            interruptsOn();                                    \
        }                                                      \
        interruptsOn();                                        \
    } while (0)

/// Since the start, in steps of 10 ns on the Zynq and 40 ns on the MPS2.
uint64_t nanoseconds(void);
/// The period is half a second at most.
void startTick(uint32_t microseconds, Handler* handler);
_Noreturn void restartBoard(void);

/// UART 0 or 1, as 8N1.
void uartOpen(unsigned uart, uint32_t baud);
/// Queues the bytes, and sleeps while the queue is full. Not for handlers.
void uartWrite(unsigned uart, const void* bytes, size_t size);
/// The next byte, or -1.
int uartRead(unsigned uart);
/// To UART 0; 127 characters at most.
__attribute__((format(printf, 1, 2))) void print(const char* format, ...);

/// Pins 0 to 31 on the Zynq, and 0 to 15 on the MPS2.
void gpioWrite(unsigned pin, bool level);
bool gpioRead(unsigned pin);
/// One pin at a time.
void gpioOnRise(unsigned pin, Handler* handler);
