#pragma once

#include <cstdint>
#include <string>

namespace vtb::bridge {

/// The functions of STAR-Dundee's STAR-System that the Brick's bridge calls. Each has "STAR_" before its name there.
struct StarApi {
    struct Item {
        int type;  ///< 0 for a packet, 1 for a time-code.
        void* payload;
    };
    static constexpr int bothWays = 3;
    static constexpr int eop = 1;
    static constexpr int eep = 2;
    static constexpr int started = 1;  ///< Also what a wait returns that has timed out.
    static constexpr int complete = 2;
    static constexpr int packets = 1;
    static constexpr int timeCodes = 4;

    /// Throws, with the cure. The library stays loaded, since it has threads of its own.
    explicit StarApi(const std::string& file);

    std::uint32_t* (*getDeviceList)(std::uint32_t* count);
    void (*destroyDeviceList)(std::uint32_t* list);
    char* (*getDeviceName)(std::uint32_t device);
    char* (*getDeviceSerialNumber)(std::uint32_t device);
    void (*destroyString)(char* text);
    std::uint32_t (*openChannelToLocalDevice)(std::uint32_t device, int direction, std::uint8_t channel, int queued);
    int (*closeChannel)(std::uint32_t channel);
    Item* (*createPacket)(void* address, std::uint8_t* data, unsigned length, int end);
    Item* (*createTimeCode)(std::uint8_t value);
    void (*destroyStreamItem)(Item* item);
    void* (*createTxOperation)(Item** items, unsigned count);
    void* (*createRxOperation)(int count, int mask);
    int (*submitTransferOperation)(std::uint32_t channel, void* operation);
    int (*waitOnTransferOperationCompletion)(void* operation, int milliseconds);
    Item* (*getTransferItem)(void* operation, unsigned index);
    int (*cancelTransferOperation)(void* operation);
    int (*disposeTransferOperation)(void* operation);
    std::uint8_t* (*getPacketData)(void* packet, unsigned* length);
    void (*destroyPacketData)(std::uint8_t* data);
    int (*getPacketEop)(void* packet);
    std::uint8_t (*getTimeCodeValue)(void* code);
};

}  // namespace vtb::bridge
