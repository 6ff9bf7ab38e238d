// Hexadecimal text, as slcan and socketcand have it.
#include "can_session.hpp"

#include <vtb/text.hpp>

#include <fmt/format.h>

namespace vtb::bridge {

std::optional<std::uint32_t> readHex(std::string_view digits) {
    return digits.size() <= 8 ? std::optional<std::uint32_t>(parseWhole(digits, 16)) : std::nullopt;
}

bool readHexBytes(std::string_view digits, Bytes& bytes) {
    for (; digits.size() >= 2; digits.remove_prefix(2)) {
        const auto byte = readHex(digits.substr(0, 2));
        if (!byte) return false;
        bytes.push_back(static_cast<std::uint8_t>(*byte));
    }
    return digits.empty();
}

std::string hexOf(const Bytes& bytes) {
    return fmt::format("{:02X}", fmt::join(bytes, ""));
}

}  // namespace vtb::bridge
