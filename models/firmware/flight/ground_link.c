#include "ground_link.h"

#include <big_endian.h>
#include <string.h>

enum { GroundUart = 0, Marker = 0x1acffc1d, MarkerSize = 4, HeaderSize = 6, CrcSize = 2, ApidBits = 0x7ff };
enum { VersionAndType = 0xf000, Telecommand = 0x1000, Unsegmented = 0xc000 };

static uint16_t crcOf(const uint8_t* bytes, size_t size) {
    uint16_t crc = 0xffff;
    for (size_t i = 0; i < size; ++i) {
        crc ^= (uint16_t)(bytes[i] << 8);
        for (int bit = 0; bit < 8; ++bit) crc = (uint16_t)((crc << 1) ^ ((crc & 0x8000) != 0 ? 0x1021 : 0));
    }
    return crc;
}

void openGroundLink(void) {
    uartOpen(GroundUart, 115200);
}

bool receiveTelecommand(struct Packet* packet) {
    static uint32_t lastFour;
    static uint8_t bytes[HeaderSize + LongestData + CrcSize];
    static size_t have;
    for (int byte; (byte = uartRead(GroundUart)) >= 0;) {
        if (lastFour != Marker) {
            lastFour = (lastFour << 8) | (uint8_t)byte;
            continue;
        }
        bytes[have++] = (uint8_t)byte;
        if (have < HeaderSize) continue;
        const size_t size = HeaderSize + bigEndianAt(bytes + 4, 2) + 1;
        if (size <= sizeof bytes && have < size) continue;
        const bool isSound = have == size && size > HeaderSize + CrcSize && crcOf(bytes, size) == 0 &&
                             (bigEndianAt(bytes, 2) & VersionAndType) == Telecommand;
        packet->apid = bigEndianAt(bytes, 2) & ApidBits;
        packet->size = isSound ? (uint16_t)(size - HeaderSize - CrcSize) : 0;
        memcpy(packet->data, bytes + HeaderSize, packet->size);
        lastFour = 0;
        have = 0;
        return true;
    }
    return false;
}

void sendTelemetry(const struct Packet* packet, uint16_t count) {
    uint8_t bytes[MarkerSize + HeaderSize + LongestData + CrcSize];
    uint8_t* const header = bytes + MarkerSize;
    const size_t checked = HeaderSize + packet->size;
    putBigEndian(bytes, Marker, MarkerSize);
    putBigEndian(header, packet->apid, 2);
    putBigEndian(header + 2, Unsegmented | count, 2);
    putBigEndian(header + 4, packet->size + CrcSize - 1, 2);
    memcpy(header + HeaderSize, packet->data, packet->size);
    putBigEndian(header + checked, crcOf(header, checked), CrcSize);
    uartWrite(GroundUart, bytes, MarkerSize + checked + CrcSize);
}

void appendNumber(struct Packet* packet, uint32_t value, int size) {
    putBigEndian(packet->data + packet->size, value, size);
    packet->size += size;
}

void appendFloat(struct Packet* packet, float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    appendNumber(packet, bits, sizeof bits);
}

float floatAt(const struct Packet* packet, int offset) {
    const uint32_t bits = bigEndianAt(packet->data + offset, 4);
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}
