#include <vtb/ccsds/packet.hpp>

namespace vtb::ccsds {

std::optional<PrimaryHeader> PrimaryHeader::read(std::span<const std::uint8_t> packet) {
    if (packet.size() < size || packet[0] >> 5U != 0) return std::nullopt;
    const auto word = [&](std::size_t at) { return (unsigned{packet[at]} << 8U) | packet[at + 1]; };
    return PrimaryHeader{.isTelecommand = (packet[0] & 0x10U) != 0,
                         .hasSecondaryHeader = (packet[0] & 0x08U) != 0,
                         .apid = word(0) & idleApid,
                         .count = word(2) % countModulus,
                         .dataSize = std::size_t{word(4)} + 1};
}

Bytes PrimaryHeader::bytes() const {
    Bytes header;
    for (const unsigned word : {(isTelecommand ? 0x1000U : 0) | (hasSecondaryHeader ? 0x0800U : 0) | apid,
                                0xc000U | (count % countModulus), static_cast<unsigned>(dataSize - 1)}) {
        header.push_back(static_cast<std::uint8_t>(word >> 8U));
        header.push_back(static_cast<std::uint8_t>(word));
    }
    return header;
}

PortKind packetKind() {
    return {.name = "ccsds.Packets", .help = "Whole space packets, either way", .message = &typeOf<Bytes>()};
}

}  // namespace vtb::ccsds
