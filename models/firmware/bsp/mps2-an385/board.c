// The MPS2 with AN385: start-up, interrupts, timers, UARTs and GPIO.
#include "uart_queues.h"

#define TIMER(offset) REGISTER(0x40000000 + (offset))
#define UART(number, offset) REGISTER(0x40004000 + (0x1000 * (number)) + (offset))
#define GPIO(offset) REGISTER(0x40010000 + (offset))
#define SYSTEM(offset) REGISTER(0xe000e000 + (offset))

enum { TicksAMicrosecond = 25, FirstIrq = 16, VectorCount = 48, SysTickVector = 15 };
enum { UartData = 0x0, UartState = 0x4, UartPending = 0xc, Sending = 1, Receiving = 2 };

extern uint32_t dataImage[], dataStart[], dataEnd[], bssStart[], bssEnd[], stackTop[];
int main(void);

static Handler* vectors[VectorCount] __attribute__((aligned(256)));
static Handler* riseHandler;
static volatile uint32_t timerLaps;

static void halt(void) {
    for (;;) __asm__ volatile("wfi");
}

static void countLap(void) {
    TIMER(0xc) = 1;
    ++timerLaps;
}

void start(void) {
    TIMER(0x8) = ~0U;
    TIMER(0x0) = 9;
    for (uint32_t *from = dataImage, *to = dataStart; to != dataEnd;) *to++ = *from++;
    for (uint32_t* to = bssStart; to != bssEnd;) *to++ = 0;
    for (int i = 0; i < VectorCount; ++i) vectors[i] = halt;
    SYSTEM(0xd08) = (uint32_t)vectors;
    onInterrupt(8, countLap);
    main();
    halt();
}

__attribute__((section(".vectors"), used)) static const struct {
    uint32_t* stack;
    Handler* handlers[3];
} bootVectors = {stackTop, {start, halt, halt}};

void onInterrupt(unsigned irq, Handler* handler) {
    vectors[FirstIrq + irq] = handler;
    SYSTEM(0x100) = 1U << irq;
}

uint64_t nanoseconds(void) {
    for (;;) {
        const uint32_t laps = timerLaps;
        const uint32_t ticks = ~TIMER(0x4);
        const uint32_t uncounted = TIMER(0xc) != 0 && ticks < 1U << 31;
        if (laps == timerLaps) return (((uint64_t)(laps + uncounted) << 32) | ticks) * (1000 / TicksAMicrosecond);
    }
}

void startTick(uint32_t microseconds, Handler* handler) {
    vectors[SysTickVector] = handler;
    SYSTEM(0x14) = (microseconds * TicksAMicrosecond) - 1;
    SYSTEM(0x18) = 0;
    SYSTEM(0x10) = 7;
}

void restartBoard(void) {
    SYSTEM(0xd0c) = 0x05fa0004;
    for (;;) {
    }
}

void uartFeed(unsigned uart) {
    if (!queueIsEmpty(&uartSending[uart]) && (UART(uart, UartState) & Sending) == 0)
        UART(uart, UartData) = queueTake(&uartSending[uart]);
}

static void serveUart(unsigned uart) {
    const uint32_t pending = UART(uart, UartPending);
    UART(uart, UartPending) = pending;
    if ((pending & Receiving) != 0) queuePut(&uartReceived[uart], (uint8_t)UART(uart, UartData));
    uartFeed(uart);
}
static void serveUart0(void) {
    serveUart(0);
}
static void serveUart1(void) {
    serveUart(1);
}

void uartOpen(unsigned uart, uint32_t baud) {
    UART(uart, 0x10) = ((TicksAMicrosecond * 1000000) + (baud / 2)) / baud;
    UART(uart, 0x08) = 0xf;
    for (unsigned way = 0; way < 2; ++way) onInterrupt((2 * uart) + way, uart == 0 ? serveUart0 : serveUart1);
}

void gpioWrite(unsigned pin, bool level) {
    GPIO((pin < 8 ? 0x400 : 0x800) + (4U << (pin % 8))) = level ? 0xffff : 0;
    GPIO(0x10) = 1U << pin;
}

bool gpioRead(unsigned pin) {
    return (GPIO(0x0) >> pin) & 1;
}

static void serveGpio(void) {
    GPIO(0x38) = 0xffff;
    riseHandler();
}

void gpioOnRise(unsigned pin, Handler* handler) {
    riseHandler = handler;
    GPIO(0x28) = 1U << pin;
    GPIO(0x30) = 1U << pin;
    GPIO(0x20) = 1U << pin;
    onInterrupt(6, serveGpio);
}
