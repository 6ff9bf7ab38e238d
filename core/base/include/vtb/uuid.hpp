#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace vtb {

/// An RFC 4122 identifier.
struct Uuid {
    std::array<std::uint8_t, 16> bytes{};

    /// Takes either letter case, and braces. Throws for anything else.
    static Uuid parse(std::string_view text);
    /// The version 5 UUID of `name` in the namespace that this one names.
    Uuid derive(std::string_view name) const;
    std::string toString() const;

    friend auto operator<=>(const Uuid&, const Uuid&) = default;
};

}  // namespace vtb
