// CAN controller 0 of the Zynq, with 11-bit identifiers.
#pragma once

#include "board.h"

struct CanFrame {
    uint16_t id;
    uint8_t size;
    uint8_t data[8];
};

/// The bit rate must divide 2 MHz.
void canOpen(uint32_t bitrate);
/// False if the FIFO is full.
bool canSend(const struct CanFrame* frame);
/// False if nothing has come.
bool canReceive(struct CanFrame* frame);
