#include "layout.hpp"

#include <vtb/text.hpp>

#include <fmt/core.h>
#include <boost/crc.hpp>

#include <algorithm>

namespace vtb::ccsds {

std::uint64_t FieldLayout::rawOf(double value) const {
    const double raw = (value - offset) / scale;
    if (coding == Coding::Float && bits == 64) return std::bit_cast<std::uint64_t>(raw);
    const double span = std::ldexp(1.0, static_cast<int>(bits));
    double lowest = coding == Coding::Signed ? -span / 2 : 0;
    double highest = lowest + span - 1;
    if (coding == Coding::Float) {
        highest = std::numeric_limits<float>::max();
        lowest = -highest;
        if (!std::isfinite(raw) || std::abs(raw) <= highest)
            return std::bit_cast<std::uint32_t>(static_cast<float>(raw));
    } else if (const double whole = std::round(raw); whole >= lowest && whole < lowest + span) {
        const auto all = whole < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(whole))
                                   : static_cast<std::uint64_t>(whole);
        return all & (~std::uint64_t{0} >> (64 - bits));
    }
    const double oneEnd = (lowest * scale) + offset;
    const double otherEnd = (highest * scale) + offset;
    throw Error(fmt::format("{} does not fit in the field '{}', which holds {:g} to {:g}{}{}", formatNumber(value),
                            name, std::min(oneEnd, otherEnd), std::max(oneEnd, otherEnd), unit.empty() ? "" : " ",
                            unit.symbol()));
}

double FieldLayout::valueOf(std::uint64_t raw) const {
    auto number = static_cast<double>(raw);
    if (coding == Coding::Signed)
        number = static_cast<double>(static_cast<std::int64_t>(raw << (64 - bits)) >> (64 - bits));
    if (coding == Coding::Float)
        number = bits == 64 ? std::bit_cast<double>(raw) : std::bit_cast<float>(static_cast<std::uint32_t>(raw));
    return (number * scale) + offset;
}

std::uint64_t FieldLayout::read(std::span<const std::uint8_t> data) const {
    std::uint64_t raw = 0;
    for (std::size_t bit = firstBit; bit < firstBit + bits; ++bit)
        raw = (raw << 1U) | ((data[bit / 8] >> (7 - (bit % 8))) & 1U);
    return raw;
}

void FieldLayout::write(std::span<std::uint8_t> data, std::uint64_t raw) const {
    for (std::size_t bit = firstBit + bits; bit-- > firstBit; raw >>= 1U)
        data[bit / 8] |= static_cast<std::uint8_t>((raw & 1U) << (7 - (bit % 8)));
}

bool PacketLayout::identifies(const PrimaryHeader& seen, std::span<const std::uint8_t> data) const {
    return seen.isTelecommand == header.isTelecommand && seen.apid == header.apid &&
           std::ranges::all_of(fields, [&](const FieldLayout& field) {
               return !field.constant ||
                      (field.firstBit + field.bits <= 8 * data.size() && field.read(data) == *field.constant);
           });
}

std::uint16_t errorControlOf(std::span<const std::uint8_t> bytes) {
    boost::crc_optimal<16, 0x1021, 0xffff, 0, false, false> crc;
    crc.process_bytes(bytes.data(), bytes.size());
    return static_cast<std::uint16_t>(crc.checksum());
}

}  // namespace vtb::ccsds
