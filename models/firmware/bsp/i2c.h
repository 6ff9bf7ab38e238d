// One Cadence I2C master, such as those of the Zynq.
#pragma once

#include "board.h"

#define ZYNQ_I2C0 0xe0004000, 57

/// As in `i2cOpen(ZYNQ_I2C0, 400000)`. The clock comes out at `bitrate` or below.
void i2cOpen(uint32_t address, unsigned irq, uint32_t bitrate);
/// Writes, then reads after a repeated start; 16 bytes each at most. It sleeps meanwhile. False without an acknowledge.
bool i2cTransfer(uint8_t target, const uint8_t* out, size_t outSize, uint8_t* in, size_t inSize);
