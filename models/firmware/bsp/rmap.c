#include "rmap.h"

#include "big_endian.h"

#include <string.h>

enum { Protocol = 1, IsCommand = 0x40, IsWrite = 0x20, IsVerified = 0x10, WantsReply = 0x08, Increments = 0x04 };
enum { CommandHeader = 16, WriteReplyHeader = 8, ReadReplyHeader = 12 };
enum { BadKey = 3, BadDataCrc = 4, EarlyEnd = 5, TooMuchData = 6, NotAuthorised = 10, BadTarget = 12 };

/// Over bytes that end in their own CRC, it is 0.
static uint8_t crcOf(const uint8_t* bytes, size_t size) {
    uint8_t crc = 0;
    for (size_t i = 0; i < size; ++i) {
        crc ^= bytes[i];
        for (int bit = 0; bit < 8; ++bit) crc = (uint8_t)((crc >> 1) ^ ((crc & 1) != 0 ? 0xe0 : 0));
    }
    return crc;
}

/// Closes the header, and adds any data.
static size_t seal(uint8_t* packet, size_t header, const void* data, size_t size) {
    packet[header - 1] = crcOf(packet, header - 1);
    if (data == NULL) return header;
    memcpy(packet + header, data, size);
    packet[header + size] = crcOf(data, size);
    return header + size + 1;
}

size_t rmapEncode(uint8_t* packet, const struct RmapCommand* command) {
    memcpy(packet, command->there.ports, command->there.length);
    uint8_t* const header = packet + command->there.length;
    const size_t back = command->back.length != 0 ? RmapLongestPath : 0;  // with zeros in front
    header[0] = command->target;
    header[1] = Protocol;
    header[2] = IsCommand | WantsReply | Increments | (command->data != NULL ? IsWrite | IsVerified : 0) | (back / 4);
    header[3] = command->key;
    memset(header + 4, 0, back);
    memcpy(header + 4 + back - command->back.length, command->back.ports, command->back.length);
    uint8_t* const rest = header + 4 + back;
    rest[0] = command->initiator;
    putBigEndian(rest + 1, command->transaction, 2);
    rest[3] = 0;
    putBigEndian(rest + 4, command->address, 4);
    putBigEndian(rest + 8, command->size, 3);
    return command->there.length + seal(header, CommandHeader + back, command->data, command->size);
}

bool rmapDecodeReply(const uint8_t* packet, size_t size, struct RmapReply* reply) {
    if (size < WriteReplyHeader || packet[1] != Protocol || (packet[2] & IsCommand) != 0) return false;
    *reply = (struct RmapReply){.status = packet[3], .transaction = (uint16_t)bigEndianAt(packet + 5, 2)};
    if ((packet[2] & IsWrite) != 0) return size == WriteReplyHeader && crcOf(packet, size) == 0;
    if (size <= ReadReplyHeader || crcOf(packet, ReadReplyHeader) != 0) return false;
    reply->size = bigEndianAt(packet + 8, 3);
    reply->data = packet + ReadReplyHeader;
    return size == ReadReplyHeader + reply->size + 1 && crcOf(reply->data, reply->size + 1) == 0;
}

static uint8_t judge(const struct RmapMemory* memory, const uint8_t* packet, size_t size) {
    const uint32_t address = bigEndianAt(packet + 8, 4);
    const uint32_t length = bigEndianAt(packet + 12, 3);
    const bool writes = (packet[2] & IsWrite) != 0;
    const size_t expected = CommandHeader + (writes ? length + 1 : 0);
    if (packet[0] != memory->target) return BadTarget;
    if (packet[3] != memory->key) return BadKey;
    if ((packet[2] & Increments) == 0 || (!writes && (packet[2] & IsVerified) != 0)) return NotAuthorised;
    if (packet[7] != 0 || address > memory->size || length > memory->size - address) return NotAuthorised;
    if (size != expected) return size < expected ? EarlyEnd : TooMuchData;
    return crcOf(packet + CommandHeader, size - CommandHeader) == 0 ? RmapSuccess : BadDataCrc;
}

size_t rmapServe(const struct RmapMemory* memory, const uint8_t* packet, size_t size, uint8_t* reply) {
    if (size < CommandHeader || packet[1] != Protocol || (packet[2] & 0xc3) != IsCommand) return 0;
    if (crcOf(packet, CommandHeader) != 0) return 0;
    const uint8_t status = judge(memory, packet, size);
    const bool writes = (packet[2] & IsWrite) != 0;
    uint8_t* const place = memory->bytes + (status == RmapSuccess ? bigEndianAt(packet + 8, 4) : 0);
    const uint32_t length = status == RmapSuccess ? bigEndianAt(packet + 12, 3) : 0;
    if (writes) memcpy(place, packet + CommandHeader, length);
    if ((packet[2] & WantsReply) == 0) return 0;
    const uint8_t header[] = {packet[4], Protocol, packet[2] & ~IsCommand, status, packet[0], packet[5], packet[6], 0};
    memcpy(reply, header, sizeof header);
    if (writes) return seal(reply, WriteReplyHeader, NULL, 0);
    putBigEndian(reply + 8, length, 3);
    return seal(reply, ReadReplyHeader, place, length);
}
