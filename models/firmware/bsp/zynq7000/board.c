// The Zynq-7000: memory map, interrupt controller, timers, UARTs and GPIO.
#include "uart_queues.h"

#define GIC_CPU(offset) REGISTER(0xf8f00100 + (offset))
#define GLOBAL_TIMER(offset) REGISTER(0xf8f00200 + (offset))
#define PRIVATE_TIMER(offset) REGISTER(0xf8f00600 + (offset))
#define GIC(offset) REGISTER(0xf8f01000 + (offset))
#define UART(number, offset) REGISTER(0xe0000000 + (0x1000 * (number)) + (offset))
#define GPIO(offset) REGISTER(0xe000a000 + (offset))

enum { TimerTicksAMicrosecond = 100, UartClock = 100000000, IrqCount = 96 };
enum { UartEnable = 0x08, UartDisable = 0x0c, UartPending = 0x14, UartStatus = 0x2c, UartFifo = 0x30 };
enum { RxTrigger = 0x1, RxEmpty = 0x2, TxEmpty = 0x8 };

static Handler* handlers[IrqCount];
static Handler* tickHandler;
static Handler* riseHandler;
static uint32_t pageTable[4096] __attribute__((aligned(16384)));

/// Each megabyte stands for itself: RAM uncached, so that DMA needs no upkeep, and the rest as devices.
static void mapMemory(void) {
    for (uint32_t i = 0; i < 4096; ++i) pageTable[i] = (i << 20) | (i < 1024 || i == 4095 ? 0x1c02 : 0xc16);
    uint32_t control = 0;
    __asm__ volatile("dsb\nmcr p15, 0, %0, c2, c0, 0\nmcr p15, 0, %1, c3, c0, 0" ::"r"(pageTable), "r"(1) : "memory");
    __asm__ volatile("mrc p15, 0, %0, c1, c0, 0" : "=r"(control));
    __asm__ volatile("mcr p15, 0, %0, c1, c0, 0\nisb" ::"r"(control | 1));
}

void startClock(void) {
    GLOBAL_TIMER(0x8) = 0;
    GLOBAL_TIMER(0x0) = 0;
    GLOBAL_TIMER(0x4) = 0;
    GLOBAL_TIMER(0x8) = 1;
}

void startBoard(void) {
    mapMemory();
    GIC(0x0) = 1;
    GIC_CPU(0x4) = 0xf0;
    GIC_CPU(0x0) = 1;
    interruptsOn();
}

void dispatchInterrupt(void) {
    const uint32_t acknowledged = GIC_CPU(0xc);
    const uint32_t irq = acknowledged & 0x3ff;
    if (irq >= IrqCount) return;
    handlers[irq]();
    GIC_CPU(0x10) = acknowledged;
}

void onInterrupt(unsigned irq, Handler* handler) {
    handlers[irq] = handler;
    GIC(0x800 + (irq & ~3U)) |= 1U << (irq % 4 * 8);
    GIC(0x100 + (irq / 32 * 4)) = 1U << (irq % 32);
}

uint64_t nanoseconds(void) {
    for (;;) {
        const uint32_t high = GLOBAL_TIMER(0x4);
        const uint32_t low = GLOBAL_TIMER(0x0);
        if (high == GLOBAL_TIMER(0x4)) return (((uint64_t)high << 32) | low) * (1000 / TimerTicksAMicrosecond);
    }
}

static void serveTick(void) {
    PRIVATE_TIMER(0xc) = 1;
    tickHandler();
}

void startTick(uint32_t microseconds, Handler* handler) {
    tickHandler = handler;
    onInterrupt(29, serveTick);
    PRIVATE_TIMER(0x0) = (microseconds * TimerTicksAMicrosecond) - 1;
    PRIVATE_TIMER(0x8) = 7;
}

void restartBoard(void) {
    REGISTER(0xf8000008) = 0xdf0d;
    REGISTER(0xf8000200) = 1;
    for (;;) {
    }
}

void uartFeed(unsigned uart) {
    struct ByteQueue* const queue = &uartSending[uart];
    if ((UART(uart, UartStatus) & TxEmpty) != 0) {
        for (int room = 64; room > 0 && !queueIsEmpty(queue); --room) UART(uart, UartFifo) = queueTake(queue);
    }
    UART(uart, UartPending) = TxEmpty;
    UART(uart, queueIsEmpty(queue) ? UartDisable : UartEnable) = TxEmpty;
}

static void serveUart(unsigned uart) {
    const uint32_t pending = UART(uart, UartPending);
    while ((UART(uart, UartStatus) & RxEmpty) == 0) queuePut(&uartReceived[uart], (uint8_t)UART(uart, UartFifo));
    UART(uart, UartPending) = pending;
    if (!queueIsEmpty(&uartSending[uart])) uartFeed(uart);
}
static void serveUart0(void) {
    serveUart(0);
}
static void serveUart1(void) {
    serveUart(1);
}

void uartOpen(unsigned uart, uint32_t baud) {
    UART(uart, 0x00) = 0x2b;  // off, and both FIFOs emptied
    UART(uart, 0x04) = 0x20;
    UART(uart, 0x18) = (UartClock + (7 * baud / 2)) / (7 * baud);
    UART(uart, 0x34) = 6;
    UART(uart, 0x20) = 1;
    UART(uart, 0x00) = 0x14;
    UART(uart, UartEnable) = RxTrigger;
    onInterrupt(uart == 0 ? 59 : 82, uart == 0 ? serveUart0 : serveUart1);
}

void gpioWrite(unsigned pin, bool level) {
    static uint32_t outputs;
    const uint32_t bit = 1U << (pin % 16);
    GPIO(pin / 16 * 4) = (~bit << 16) | (level ? bit : 0);
    if ((outputs >> pin) & 1) return;
    outputs |= 1U << pin;
    GPIO(0x204) = outputs;
    GPIO(0x208) = outputs;
}

bool gpioRead(unsigned pin) {
    return (GPIO(0x60) >> pin) & 1;
}

static void serveGpio(void) {
    GPIO(0x218) = ~0U;
    riseHandler();
}

void gpioOnRise(unsigned pin, Handler* handler) {
    riseHandler = handler;
    GPIO(0x220) = 1U << pin;
    GPIO(0x218) = ~0U;
    GPIO(0x210) = 1U << pin;
    onInterrupt(52, serveGpio);
}
