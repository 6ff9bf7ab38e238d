#include "uart_queues.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

struct ByteQueue uartSending[2];
struct ByteQueue uartReceived[2];

void uartWrite(unsigned uart, const void* bytes, size_t size) {
    const uint8_t* next = bytes;
    const uint8_t* const end = next + size;
    while (next != end) {
        SLEEP_UNTIL(queuePut(&uartSending[uart], *next));
        for (++next; next != end && queuePut(&uartSending[uart], *next);) ++next;
        interruptsOff();
        uartFeed(uart);
        interruptsOn();
    }
}

int uartRead(unsigned uart) {
    return queueIsEmpty(&uartReceived[uart]) ? -1 : queueTake(&uartReceived[uart]);
}

void print(const char* format, ...) {
    char text[128];
    va_list arguments;
    va_start(arguments, format);
    const int size = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (size > 0) uartWrite(0, text, (size_t)size < sizeof text ? (size_t)size : sizeof text - 1);
}

// The C library's formatting links its allocator, but there is no heap.
void* _sbrk(ptrdiff_t increment) {  // NOLINT(readability-identifier-naming)
    (void)increment;
    errno = ENOMEM;
    return (void*)-1;
}
