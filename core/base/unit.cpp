#include "unit_database.hpp"

#include <vtb/error.hpp>
#include <vtb/text.hpp>
#include <vtb/unit.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace vtb {
namespace {

bool samePhysicalPowers(const UnitDefinition& a, const UnitDefinition& b) {
    return std::equal(a.powers.begin(), a.powers.begin() + UnitDefinition::Radian, b.powers.begin());
}

bool areReciprocal(const UnitDefinition& a, const UnitDefinition& b) {
    return std::equal(a.powers.begin(), a.powers.end(), b.powers.begin(), [](int x, int y) { return x == -y; });
}

bool mentionsAny(const std::string& symbol, std::initializer_list<std::string_view> parts) {
    return std::any_of(parts.begin(), parts.end(),
                       [&](std::string_view part) { return symbol.find(part) != std::string::npos; });
}

/// Torque and energy share a dimension, so only their spelling tells them apart.
bool mixesTorqueAndEnergy(const Unit& a, const Unit& b, const UnitDefinition& definition) {
    if (definition.powers != UnitDefinition{.powers = {1, 2, -2}}.powers) return false;
    const auto torque = [](const Unit& unit) { return mentionsAny(unit.symbol(), {"N", "newton", "lbf"}); };
    const auto energy = [](const Unit& unit) { return mentionsAny(unit.symbol(), {"J", "joule", "W", "cal", "eV"}); };
    return (torque(a) && energy(b)) || (energy(a) && torque(b));
}

/// Why one unit does not convert to another; empty if it does.
std::string obstacle(const Unit& a, const UnitDefinition& from, const Unit& b, const UnitDefinition& to) {
    if (from.powers == to.powers) return mixesTorqueAndEnergy(a, b, from) ? "one is a torque, the other an energy" : "";
    if (samePhysicalPowers(from, to)) return "they count different things (angles, bits or plain numbers)";
    if (areReciprocal(from, to)) return "one is the reciprocal of the other";
    const auto named = [&](std::string_view symbol) { return a.symbol() == symbol || b.symbol() == symbol; };
    if (named("C") || named("F")) return "C is the coulomb and F the farad; temperatures are degC and degF";
    return "their dimensions differ";
}

Error unknownUnit(std::string_view symbol) {
    return Error(fmt::format("'{}' is not a known unit; units are written like m/s2, N.m, degC or kbit/s", symbol));
}

}  // namespace

Unit Unit::parse(std::string_view symbol) {
    Unit unit(trim(symbol));
    if (!unit.empty() && !unit.definition()) throw unknownUnit(symbol);
    return unit;
}

std::optional<UnitDefinition> Unit::definition() const {
    const std::optional<UnitDefinition> known = lookUpUnit(symbol_);
    if (!foreign_) return known;
    const bool agrees = known && samePhysicalPowers(*known, *foreign_) &&
                        std::abs(known->factor - foreign_->factor) <= 1e-6 * known->factor &&
                        std::abs(known->offset - foreign_->offset) <= 1e-6 * known->offset;
    return agrees ? known : foreign_;
}

bool Unit::convertsTo(const Unit& other) const {
    const auto from = definition();
    const auto to = other.definition();
    return from && to ? obstacle(*this, *from, other, *to).empty() : symbol_ == other.symbol_;
}

Conversion Unit::conversionTo(const Unit& other, bool difference) const {
    const bool sameSymbol = symbol_ == other.symbol_;
    if (sameSymbol && !foreign_ && !other.foreign_) return {};
    const auto from = definition();
    const auto to = other.definition();
    if (!from || !to) {
        if (sameSymbol) return {};
        throw unknownUnit(from ? other.symbol_ : symbol_);
    }
    const std::string reason = obstacle(*this, *from, other, *to);
    if (!reason.empty()) throw Error(fmt::format("{} does not convert to {}: {}", symbol_, other.symbol_, reason));
    return {from->factor / to->factor, difference ? 0 : (from->offset - to->offset) / to->factor};
}

std::string_view unitAfterNumber(std::string_view text, std::string_view rest) {
    rest = trim(rest);
    if (rest.empty()) return rest;
    if (rest.front() == ',') {
        throw Error(fmt::format("'{}' has a comma; write a decimal point, and no thousands separator", text));
    }
    // The unit library would take a second number for a factor: "1 000 m" as 0 m.
    const bool perUnit = rest.size() > 2 && rest.starts_with("1/") && !isDigit(rest[2]);
    const std::size_t digit = rest.find_first_of("0123456789", perUnit ? 1 : 0);
    const bool strayNumber =
        digit != std::string_view::npos &&
        (digit == 0 || std::string_view(" ./*+(").find(rest[digit - 1]) != std::string_view::npos ||
         (digit == 1 && rest[0] == '-'));
    if (strayNumber || rest.find_first_of("'_:") == 0) {
        throw Error(fmt::format("'{}' is not one number followed by a unit", text));
    }
    return rest;
}

double parseQuantity(std::string_view text, const Unit& unit, bool difference) {
    text = trim(text);
    std::string_view rest = text;
    const std::optional<double> number = takeNumber(rest);
    if (!number) throw Error(fmt::format("'{}' is not a number", text));
    if (rest.empty()) return *number;
    const std::string_view symbol = unitAfterNumber(text, rest);
    if (symbol == unit.symbol()) return *number;

    const Unit typed = Unit::parse(symbol);
    if (unit.empty() && !typed.convertsTo(Unit("1"))) {
        throw Error(fmt::format("'{}' has a unit, but there is none to convert it to; write a plain number", text));
    }
    const Conversion conversion = typed.conversionTo(unit.empty() ? Unit("1") : unit, difference);
    // 9 mm is 9 / 1000 m; multiplying by 0.001 would miss 0.009 in the last digit.
    const double divisor = std::round(1 / conversion.scale);
    if (divisor > 1 && 1 / divisor == conversion.scale) return (*number / divisor) + conversion.offset;
    return conversion(*number);
}

}  // namespace vtb
