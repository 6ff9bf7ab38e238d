// For either board. Blinks an LED on pin 7 at 10 Hz, and reports each press of a button on pin 3. It sleeps in between.
#include <board.h>

enum { LedPin = 7, ButtonPin = 3 };

volatile uint32_t ticks;
volatile uint32_t presses;

static void tick(void) {
    if (++ticks % 5 == 0) gpioWrite(LedPin, ticks % 10 != 0);
}

static void press(void) {
    ++presses;
}

int main(void) {
    startTick(10000, tick);
    uartOpen(0, 115200);
    gpioOnRise(ButtonPin, press);
    print("ready\n");
    for (unsigned reported = 0;;) {
        SLEEP_UNTIL(presses != reported);
        print("press %u at %u ms\n", ++reported, (unsigned)(nanoseconds() / 1000000));
    }
}
