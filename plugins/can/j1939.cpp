#include "j1939.hpp"

#include <algorithm>

namespace vtb::can {
namespace {

constexpr std::uint32_t controlGroup = 0xEC00;
constexpr std::uint32_t packetGroup = 0xEB00;
constexpr std::uint8_t requestToSend = 16;
constexpr std::uint8_t announcement = 32;

constexpr std::uint8_t byteOf(std::size_t number, unsigned place) {
    return static_cast<std::uint8_t>(number >> (8 * place));
}

}  // namespace

bool isTransportFrame(const Frame& frame) {
    const std::uint32_t group = parameterGroupOf(frame.id);
    return frame.extended && frame.data.size() == 8 && (group == controlGroup || group == packetGroup);
}

std::optional<Frame> reassemble(std::vector<Transport>& transports, const Frame& frame) {
    if (!isTransportFrame(frame)) return {};
    const Bytes& data = frame.data;
    const std::uint32_t addresses = frame.id & 0xFFFFU;
    const auto open = std::ranges::find(transports, addresses, &Transport::addresses);
    if (parameterGroupOf(frame.id) == controlGroup) {
        if (data[0] != requestToSend && data[0] != announcement) return {};
        if (open != transports.end()) transports.erase(open);
        std::uint32_t id = ((data[7] & 3U) << 24U) | (data[6] << 16U) | (data[5] << 8U);
        id = hasDestination(id) ? (id & ~0xFFFFU) | addresses : id | (addresses & 0xFFU);
        transports.push_back({addresses, static_cast<std::uint32_t>(data[1] | (data[2] << 8U)), {id, true}});
        return {};
    }
    // A packet out of turn is passed over: a connection sends it again, and a broadcast is lost.
    if (open == transports.end() || data[0] != (open->message.data.size() / 7) + 1) return {};
    open->message.data.insert(open->message.data.end(), data.begin() + 1, data.end());
    if (open->message.data.size() < open->size) return {};
    Frame message = std::move(open->message);
    message.data.resize(open->size);
    transports.erase(open);
    return message;
}

std::vector<Frame> broadcastFrames(const Frame& message) {
    const std::size_t size = message.data.size();
    const std::size_t packets = (size + 6) / 7;
    const std::uint32_t group = parameterGroupOf(message.id);
    const std::uint32_t toAll = 0x1C00'FF00U | (message.id & 0xFFU);
    std::vector<Frame> frames{{.id = toAll | (controlGroup << 8U),
                               .extended = true,
                               .data = {announcement, byteOf(size, 0), byteOf(size, 1), byteOf(packets, 0), 0xFF,
                                        byteOf(group, 0), byteOf(group, 1), byteOf(group, 2)}}};
    for (std::size_t i = 0; i < packets; ++i) {
        Bytes data(8, 0xFF);
        data[0] = byteOf(i + 1, 0);
        std::copy_n(&message.data[7 * i], std::min<std::size_t>(7, size - (7 * i)), &data[1]);
        frames.push_back({.id = toAll | (packetGroup << 8U), .extended = true, .data = std::move(data)});
    }
    return frames;
}

}  // namespace vtb::can
