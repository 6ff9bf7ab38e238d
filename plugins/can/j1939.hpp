#pragma once

/// SAE J1939: parameter groups, and the transport protocol for messages of more than 8 bytes.

#include <vtb/can/can.hpp>

namespace vtb::can {

inline constexpr std::size_t longestJ1939Message = std::size_t{255} * 7;

/// Whether the third byte of the id is a destination, instead of part of the parameter group.
constexpr bool hasDestination(std::uint32_t id) {
    return ((id >> 16U) & 0xFFU) < 240;
}
constexpr std::uint32_t parameterGroupOf(std::uint32_t id) {
    return (id >> 8U) & (hasDestination(id) ? 0x3FF00U : 0x3FFFFU);
}

/// A long message that is on its way.
struct Transport {
    std::uint32_t addresses = 0;  ///< Destination and source, as in the id.
    std::uint32_t size = 0;
    Frame message;

    static void describe(Record<Transport>& r) {
        r.name("can.Transport").field("addresses", &Transport::addresses).field("size", &Transport::size);
        r.field("message", &Transport::message);
    }
};

/// Listens to broadcasts and to connections between any nodes. Gives the message that this frame completes.
std::optional<Frame> reassemble(std::vector<Transport>& transports, const Frame& frame);
bool isTransportFrame(const Frame& frame);
/// The announcement (BAM) and the packets of a long message.
std::vector<Frame> broadcastFrames(const Frame& message);

}  // namespace vtb::can
