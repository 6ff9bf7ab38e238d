#include "candump.hpp"

#include <algorithm>

namespace vtb::can {
namespace {

constexpr std::uint32_t socketCanLinkType = 227;

class Block {
public:
    template <class Number>
    Block& add(Number number) {
        body_.append(reinterpret_cast<const char*>(&number), sizeof number);
        return *this;
    }
    Block& addPadded(std::string_view bytes) {
        body_.append(bytes).append((4 - (bytes.size() % 4)) % 4, '\0');
        return *this;
    }
    Block& option(std::uint16_t code, std::string_view value) {
        return add(code).add(static_cast<std::uint16_t>(value.size())).addPadded(value);
    }
    std::string close(std::uint32_t type) const {
        const auto length = static_cast<std::uint32_t>(body_.size() + 12);
        return Block().add(type).add(length).addPadded(body_).add(length).body_;
    }

private:
    std::string body_;
};

}  // namespace

std::string pcapngHead(std::string_view interface) {
    Block section;  // its byte order, version 1.0, and an unknown length
    section.add(0x1A2B3C4DU).add(std::uint16_t{1}).add(std::uint16_t{0}).add(std::int64_t{-1});
    Block description;  // no limit on a packet's length, its name, and time stamps in nanoseconds
    description.add(socketCanLinkType).add(0U).option(2, interface).option(9, "\x09").option(0, "");
    return section.close(0x0A0D0D0A) + description.close(1);
}

std::string pcapngPacket(Duration stamp, const Frame& frame) {
    const std::uint32_t id =
        frame.id | (frame.extended ? Filter::extendedFlag : 0) | (frame.remote ? Filter::remoteFlag : 0);
    std::string packet(frame.fd ? 72 : 16, '\0');  // SocketCAN's canfd_frame or can_frame, but with a big-endian id
    for (unsigned i = 0; i < 4; ++i) packet[i] = static_cast<char>(id >> (24 - (8 * i)));
    packet[4] = static_cast<char>(frame.remote ? std::min<std::size_t>(frame.dlc, 8) : frame.data.size());
    packet[5] = static_cast<char>((frame.bitRateSwitch ? 1 : 0) + (frame.errorPassive ? 2 : 0) + (frame.fd ? 4 : 0));
    packet[7] = static_cast<char>(!frame.fd && frame.dlc > 8 ? frame.dlc : 0);
    std::ranges::copy(frame.data, packet.begin() + 8);
    const auto size = static_cast<std::uint32_t>(packet.size());
    Block block;
    block.add(0U).add(static_cast<std::uint32_t>(stamp.ns >> 32U)).add(static_cast<std::uint32_t>(stamp.ns));
    return block.add(size).add(size).addPadded(packet).close(6);
}

}  // namespace vtb::can
