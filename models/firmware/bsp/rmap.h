// RMAP (ECSS-E-ST-50-52C): incrementing reads and verified writes, each with a reply. Only commands can take a path.
#pragma once

#include "board.h"

enum { RmapOverhead = 17, RmapSuccess = 0, RmapLongestPath = 4 };

/// Router ports to take in turn.
struct RmapPath {
    uint8_t length;
    uint8_t ports[RmapLongestPath];
};

struct RmapCommand {
    uint8_t target;
    uint8_t key;
    uint8_t initiator;
    uint16_t transaction;
    uint32_t address;
    uint32_t size;
    const void* data;       ///< To write; null to read.
    struct RmapPath there;  ///< Both are empty where logical addresses lead the way.
    struct RmapPath back;
};

struct RmapReply {
    uint8_t status;
    uint16_t transaction;
    uint32_t size;
    const uint8_t* data;  ///< Of a read; it points into the packet.
};

struct RmapMemory {
    uint8_t target;
    uint8_t key;
    uint8_t* bytes;  ///< From address 0.
    uint32_t size;
};

/// Returns the packet's size, which is at most `RmapOverhead` more than the data's, and twice `RmapLongestPath`.
size_t rmapEncode(uint8_t* packet, const struct RmapCommand* command);
/// False unless it is a sound reply.
bool rmapDecodeReply(const uint8_t* packet, size_t size, struct RmapReply* reply);
/// Carries out a command, and returns the size of the reply; 0 if there is none. The reply needs room for the memory
/// and `RmapOverhead`.
size_t rmapServe(const struct RmapMemory* memory, const uint8_t* packet, size_t size, uint8_t* reply);
