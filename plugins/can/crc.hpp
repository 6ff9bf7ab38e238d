#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace vtb::can {

/// A CRC that is fed MSB first, by bytes or by single bits, since CAN's do not cover whole bytes.
template <unsigned Width, std::uint32_t Polynomial>
class Crc {
public:
    explicit Crc(std::uint32_t initial = 0) : value_(initial) {}

    void addBit(bool bit) { value_ = shifted(value_, bit); }
    void addByte(std::uint8_t byte) { value_ = ((value_ << 8U) & mask) ^ table[(value_ >> (Width - 8)) ^ byte]; }
    Crc& add(std::span<const std::uint8_t> bytes) {
        for (const std::uint8_t byte : bytes) addByte(byte);
        return *this;
    }
    std::uint32_t value() const { return value_; }

private:
    static constexpr std::uint32_t mask = (1U << Width) - 1;

    static constexpr std::uint32_t shifted(std::uint32_t value, bool bit) {
        return ((value << 1U) ^ (((value >> (Width - 1)) != 0) != bit ? Polynomial : 0)) & mask;
    }
    static constexpr std::array<std::uint32_t, 256> table = [] {
        std::array<std::uint32_t, 256> entries{};
        for (std::uint32_t byte = 0; byte < 256; ++byte) {
            entries[byte] = byte << (Width - 8);
            for (int i = 0; i < 8; ++i) entries[byte] = shifted(entries[byte], false);
        }
        return entries;
    }();

    std::uint32_t value_;
};

}  // namespace vtb::can
