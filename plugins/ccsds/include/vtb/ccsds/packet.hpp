#pragma once

#include <vtb/plugin.hpp>

#include <optional>
#include <span>

/// Space packets after CCSDS 133.0-B.
namespace vtb::ccsds {

struct VTB_EXPORT PrimaryHeader {
    static constexpr std::size_t size = 6;
    static constexpr unsigned idleApid = 0x7ff;
    static constexpr unsigned countModulus = 0x4000;
    static constexpr std::size_t longestData = 0x10000;

    bool isTelecommand = false;
    bool hasSecondaryHeader = false;
    unsigned apid = 0;
    unsigned count = 0;
    std::size_t dataSize = 1;  ///< Of all that follows the header.

    /// Nothing if there are too few bytes, or the version is not that of a space packet.
    static std::optional<PrimaryHeader> read(std::span<const std::uint8_t> packet);
    /// As that of a packet that is no segment.
    Bytes bytes() const;
};

/// Its messages are Bytes: one whole packet each, either way.
VTB_EXPORT PortKind packetKind();

}  // namespace vtb::ccsds
