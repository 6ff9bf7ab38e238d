// Never sleeps, and touches only devices that QEMU has itself, so that it also runs without vtb.
#include <board.h>

volatile uint32_t work;

// At a fixed address, where the benchmark's peer can watch it.
static void tick(void) {
    ++REGISTER(0x800000);
}

int main(void) {
    static uint32_t table[64];
    startTick(1000, tick);
    for (uint32_t x = 1;;) {
        x = (x * 1664525) + 1013904223;
        table[x >> 26] += x;
        work += table[x & 63] | 1;
    }
}
