#pragma once

/// The bits of a frame, for the bus and its tests.

#include <vtb/can/can.hpp>

namespace vtb::can {

/// A frame as it is on the wire, by ISO 11898-1:2015. Bits count from SOF, stuff bits included; 0 is dominant.
struct WireImage {
    /// CRC delimiter, ACK slot, ACK delimiter, 7 of EOF and 3 of intermission.
    static constexpr int trailerBits = 13;

    std::array<std::uint8_t, 96> bytes{};  ///< The first `length` bits, MSB first; the last byte is filled with 1s.
    int length = 0;                        ///< Through the CRC, and a stuff bit after it.
    int formatEnd = 0;                     ///< Of an FD frame: the bits through BRS.
    int fastBits = 0;                      ///< At the data bit rate: from the bit after BRS through the CRC delimiter.
    std::uint32_t crc = 0;

    int total() const { return length + trailerBits; }
    int ackSlot() const { return length + 1; }
    /// As its sender drives it, so the whole trailer is recessive.
    bool bit(int index) const { return index >= length || ((bytes[index / 8] >> (7 - (index % 8))) & 1) != 0; }
};

/// The frame must have no flaw.
VTB_EXPORT WireImage wireImageOf(const Frame& frame);

/// The arbitration field as a number. The lower one wins.
constexpr std::uint32_t arbitrationRank(const Frame& frame) {
    const std::uint32_t remote = frame.remote ? 1 : 0;
    if (!frame.extended) return (frame.id << 21U) | (remote << 20U);
    return ((frame.id >> 18U) << 21U) | (3U << 19U) | ((frame.id & 0x3FFFFU) << 1U) | remote;
}

}  // namespace vtb::can
