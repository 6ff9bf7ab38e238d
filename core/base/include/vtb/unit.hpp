#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace vtb {

/// to = from * scale + offset.
struct Conversion {
    double scale = 1;
    double offset = 0;

    double operator()(double value) const { return (value * scale) + offset; }
    bool isIdentity() const { return scale == 1 && offset == 0; }
};

/// What a unit is in SI: value * factor + offset, in the product of the base units raised to `powers`.
struct UnitDefinition {
    /// Angle and information count as dimensions, so that Hz, rad/s and bit/s stay apart.
    enum Base : std::uint8_t { Kilogram, Metre, Second, Ampere, Kelvin, Mole, Candela, Radian, Bit, BaseCount };

    std::array<int, BaseCount> powers{};
    double factor = 1;
    double offset = 0;
};

/// A unit of measure in UDUNITS-2 notation. The default is "no unit", which differs from the dimensionless "1".
class Unit {
public:
    Unit() = default;
    /// Looks nothing up until a conversion is asked for.
    explicit Unit(std::string_view symbol) : symbol_(symbol) {}
    /// A unit that another tool defines. Where the symbol is known and agrees, its angles and bits are kept.
    Unit(std::string_view symbol, const UnitDefinition& definition) : symbol_(symbol), foreign_(definition) {}
    /// Throws unless `symbol` is empty or a known unit.
    static Unit parse(std::string_view symbol);

    const std::string& symbol() const { return symbol_; }
    bool empty() const { return symbol_.empty(); }
    /// Nothing for a symbol that nobody defines.
    std::optional<UnitDefinition> definition() const;

    bool convertsTo(const Unit& other) const;
    /// Throws if the two measure different things. A `difference` converts without offset.
    Conversion conversionTo(const Unit& other, bool difference = false) const;

private:
    std::string symbol_;
    std::optional<UnitDefinition> foreign_;
};

/// Reads a number with an optional unit, and gives it in `unit`. A bare number is in `unit` already.
double parseQuantity(std::string_view text, const Unit& unit, bool difference = false);

}  // namespace vtb
