#pragma once

#include <vtb/ccsds/packet.hpp>

namespace vtb::ccsds {

/// value = raw * scale + offset. Fields follow each other bit by bit, with the most significant bit first.
struct FieldLayout {
    enum class Coding : std::uint8_t { Unsigned, Signed, Float };

    std::string name;
    std::string help;
    Coding coding = Coding::Unsigned;
    std::size_t firstBit = 0;  ///< From the end of the primary header.
    unsigned bits = 8;
    double scale = 1;
    double offset = 0;
    Unit unit;
    std::vector<Choice> labels;
    std::optional<std::uint64_t> constant;  ///< Raw bits that tell packets of one APID apart.

    /// Rounds. Throws if it does not fit.
    std::uint64_t rawOf(double value) const;
    double valueOf(std::uint64_t raw) const;
    std::uint64_t read(std::span<const std::uint8_t> data) const;
    void write(std::span<std::uint8_t> data, std::uint64_t raw) const;
};

struct PacketLayout {
    std::string name;
    std::string help;
    PrimaryHeader header;  ///< Its size includes any error control.
    std::vector<FieldLayout> fields;

    /// Whether the header and the constants are this layout's. It may be too short for the other fields.
    bool identifies(const PrimaryHeader& seen, std::span<const std::uint8_t> data) const;
};

struct PacketLayouts {
    bool hasErrorControl = false;
    std::vector<PacketLayout> packets;
};

/// Throws, with the line, whatever is wrong in it.
PacketLayouts readPacketLayouts(const std::string& file);

/// CRC-16 with the polynomial 1021 and the start FFFF. Over a packet that ends in its own, it is 0.
std::uint16_t errorControlOf(std::span<const std::uint8_t> bytes);

}  // namespace vtb::ccsds
