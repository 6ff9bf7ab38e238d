#include "register_format.hpp"

#include <algorithm>

namespace vtb::serial {
namespace {

bool isSigned(RegisterFormat::Type type) {
    return static_cast<unsigned>(type) % 2 != 0;
}

}  // namespace

Bytes RegisterFormat::encode(double value) const {
    const double raw = (value - offset) / scale;
    const double range = std::ldexp(1.0, static_cast<int>(8 * size()));
    const double lowest = isSigned(type) ? -range / 2 : 0;
    const double whole = std::isnan(raw) ? 0 : std::clamp(std::round(raw), lowest, lowest + range - 1);
    const auto bits = type == Type::Float32 ? std::bit_cast<std::uint32_t>(static_cast<float>(raw))
                                            : static_cast<std::uint32_t>(static_cast<std::int64_t>(whole));
    Bytes bytes(size());
    for (std::size_t i = 0; i < bytes.size(); ++i)
        bytes[order == ByteOrder::Little ? i : bytes.size() - 1 - i] = static_cast<std::uint8_t>(bits >> (8 * i));
    return bytes;
}

double RegisterFormat::decode(std::span<const std::uint8_t> bytes) const {
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < size(); ++i)
        bits |= std::uint32_t{bytes[order == ByteOrder::Little ? i : size() - 1 - i]} << (8 * i);
    const double range = std::ldexp(1.0, static_cast<int>(8 * size()));
    const double raw =
        type == Type::Float32 ? std::bit_cast<float>(bits) : bits - (isSigned(type) && bits >= range / 2 ? range : 0);
    return (raw * scale) + offset;
}

}  // namespace vtb::serial
