// The SpaceWire interface in the Zynq's FPGA.
#pragma once

#include "board.h"

enum { SpwLongestPacket = 2048 };

/// Starts the link.
void spwOpen(void);
/// Whether the link runs.
bool spwIsUp(void);
/// Copies the packet. False if it is too long, or the ring is full.
bool spwSend(const void* packet, size_t size);
/// Copies the next packet that has come whole and fits, and returns its size; 0 if there is none.
size_t spwReceive(void* packet, size_t room);
