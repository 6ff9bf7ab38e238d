// Does what the first character on its UART says.
#include <board.h>

#ifdef __ARM_ARCH_7M__
enum { GpioRegisters = 0x40010020, UartStatus = 0x40004004, DoublerIrq = 30 };
#else
enum { GpioRegisters = 0xe000a21c, UartStatus = 0xe000002c, DoublerIrq = 62 };
#endif
enum { Doubler = 0x50000000, Nowhere = 0x50100000 };

extern volatile uint32_t keptWords[];

volatile uint32_t ticks;
volatile uint32_t work;
volatile uint32_t boots;
volatile uint32_t result;
volatile uint64_t stamp;
volatile uint32_t flippable = 0x100;
volatile int16_t negative = -1234;
volatile float fraction = 0.375F;
volatile double table[3] = {1.5, -2.25, 1e100};

static void tick(void) {
    stamp = nanoseconds();
    ++ticks;
}

/// Shows to the instruction how far the main loop has come.
static void showProgress(void) {
    tick();
    result = (result * 31) + work + (uint32_t)stamp;
    gpioWrite(7, result & 0x100);
}

__attribute__((noinline)) void milestone(void) {
    print("%x\n", (unsigned)result);
}

/// Polls, sleeps, and makes several accesses in one instruction as well as conditional ones.
static void toil(void) {
    startTick(250, showProgress);
    gpioOnRise(3, showProgress);
    for (uint32_t x = 1, round = 1;; ++round) {
        for (uint32_t n = x >> 21; n != 0; --n) work += (x = (x * 1664525) + 1013904223) >> 8;
        x = (x * 1664525) + 1013904223;
        __asm__ volatile("ldm %0, {r2, r3}\ncmp %0, #0\nitt ne\nstrne r2, [%0]\nstrne r2, [%0]" ::"l"(GpioRegisters)
                         : "r2", "r3", "cc", "memory");
        for (int i = 0; i < 10; ++i) work += REGISTER(UartStatus);
        for (int byte = uartRead(0); byte >= 0; byte = uartRead(0)) work += (uint32_t)byte;
        if (round % 16 == 0) milestone();
        if (round % 2 == 0) __asm__ volatile("wfi");
    }
}

static void serveDoubler(void) {
    stamp = nanoseconds();
    result = REGISTER(Doubler + 4);
}

__attribute__((naked, noinline, target("thumb"))) uint32_t answer(void) {
    __asm__("movs r0, #1\nbx lr");
}
static void keepAnswer(void) {
    result = answer();
}

/// No exception can be taken any more, and then one is caused.
static void breakExceptions(void) {
#ifdef __ARM_ARCH_7M__
    __asm__ volatile("cpsid f\nudf");
#else
    __asm__ volatile("mcr p15, 0, %0, c3, c0, 0\nisb\nudf" ::"r"(0));
#endif
}

static void touchStrays(void) {
    for (int i = 0; i < 3; ++i) {
        result = REGISTER(Nowhere) + 7;
        REGISTER(Nowhere + 8) = 1;
        REGISTER((UartStatus & ~0xfffU) + 0x800) = 1;
    }
}

static void obey(int command) {
    switch (command) {
        case 'w': toil(); break;
        case 't': startTick(10000, tick); break;
        case 'g': gpioOnRise(3, tick); break;
        case 'a': startTick(1000, keepAnswer); break;
        case 'r': restartBoard(); break;
        case 'z': ((Handler*)0x300001)(); break;
        case 'n': ((Handler*)0x30000000)(); break;
        case 'W':  // the MPS2's watchdog, with 1 ms to its interrupt and another to the reset
            REGISTER(0x40008000) = 25000;
            REGISTER(0x40008008) = 3;
            break;
        case 'x': breakExceptions(); break;
        case 'm': touchStrays(); break;
        case 'p': print("hello\r\n\033[2J\n"); break;
        case 'd':
            onInterrupt(DoublerIrq, serveDoubler);
            REGISTER(Doubler) = 21;
            break;
        case 'G': gpioOnRise(3, tick); __attribute__((fallthrough));
        case 'b':
            for (;;) ++work;
        case 's':
            for (interruptsOff();;) ++work;
        default: uartWrite(0, &command, 1);
    }
}

int main(void) {
    boots = ++keptWords[0];
    flippable |= (uint32_t)(negative == 0 || fraction == 0 || table[0] == 0);  // so that the linker keeps them
    uartOpen(0, 115200);
    for (;;) {
        int command = -1;
        SLEEP_UNTIL((command = uartRead(0)) >= 0);
        obey(command);
    }
}
