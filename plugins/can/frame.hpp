#pragma once

#include <vtb/can/can.hpp>

#include <algorithm>

namespace vtb::can {

inline constexpr std::uint32_t largestStandardId = 0x7FF;
inline constexpr std::uint32_t largestExtendedId = 0x1FFF'FFFF;

PortKind busKind();

/// With or without "0x".
std::optional<std::uint32_t> parseHex(std::string_view text);
/// Reads a list of ID, ID:MASK and ID~MASK, as candump does. Throws.
std::vector<Filter> parseFilters(std::string_view text);

inline bool passes(const std::vector<Filter>& filters, const Frame& frame) {
    return filters.empty() || std::ranges::any_of(filters, [&](const Filter& filter) { return filter.passes(frame); });
}

}  // namespace vtb::can
