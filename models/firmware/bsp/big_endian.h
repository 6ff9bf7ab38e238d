// Numbers as they travel on buses.
#pragma once

#include <stdint.h>

static inline void putBigEndian(uint8_t* to, uint32_t value, int size) {
    for (int i = 0; i < size; ++i) to[i] = (uint8_t)(value >> (8 * (size - 1 - i)));
}

static inline uint32_t bigEndianAt(const uint8_t* from, int size) {
    uint32_t value = 0;
    for (int i = 0; i < size; ++i) value = (value << 8) | from[i];
    return value;
}
