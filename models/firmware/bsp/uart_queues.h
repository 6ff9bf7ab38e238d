// Between the UART functions of board.h and each board's interrupt handlers.
#pragma once

#include "board.h"

struct ByteQueue {
    volatile uint8_t in;
    volatile uint8_t out;
    volatile uint8_t bytes[256];
};

extern struct ByteQueue uartSending[2];
extern struct ByteQueue uartReceived[2];

static inline bool queueIsEmpty(const struct ByteQueue* queue) {
    return queue->in == queue->out;
}
static inline bool queuePut(struct ByteQueue* queue, uint8_t byte) {
    if ((uint8_t)(queue->in + 1) == queue->out) return false;
    queue->bytes[queue->in] = byte;
    ++queue->in;
    return true;
}
static inline uint8_t queueTake(struct ByteQueue* queue) {
    const uint8_t byte = queue->bytes[queue->out];
    ++queue->out;
    return byte;
}

/// Moves what fits from the queue to the device. Interrupts are off.
void uartFeed(unsigned uart);
