// CCSDS space packets on UART 0. Each follows the marker 1A CF FC 1D, and ends in a CRC-16.
#pragma once

#include <board.h>

enum { LongestData = 58 };

struct Packet {
    uint16_t apid;
    uint16_t size;
    uint8_t data[LongestData];
};

void openGroundLink(void);
/// False if no whole telecommand has come. One that is damaged has the size 0.
bool receiveTelecommand(struct Packet* packet);
/// `count` is the APID's sequence count.
void sendTelemetry(const struct Packet* packet, uint16_t count);

void appendNumber(struct Packet* packet, uint32_t value, int size);
void appendFloat(struct Packet* packet, float value);
float floatAt(const struct Packet* packet, int offset);
