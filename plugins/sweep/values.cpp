#include "values.hpp"

#include <vtb/error.hpp>
#include <vtb/text.hpp>
#include <vtb/unit.hpp>

#include <fmt/core.h>
#include <boost/math/special_functions/erf.hpp>

#include <algorithm>
#include <array>
#include <numbers>

namespace vtb::sweep {
namespace {

using Items = std::vector<std::string>;
using Curve = std::function<double(double)>;

constexpr double mostValues = 1e12;
constexpr std::array<std::string_view, 7> functionNames{"uniform", "normal",   "loguniform", "triangular",
                                                        "choice",  "linspace", "geomspace"};

bool isFunction(std::string_view name) {
    return std::ranges::find(functionNames, name) != functionNames.end();
}

std::string withUnit(const std::string& number, const std::string& unit) {
    return unit.empty() ? number : number + " " + unit;
}

/// Without the noise in the last digits, so that three steps of 0.1 are 0.3.
std::string tidyNumber(double number, double scale) {
    if (std::abs(number) < 1e-14 * scale) return "0";
    return formatNumber(parseNumber(fmt::format("{:.14g}", number)).value_or(number));
}

/// The unit of a number with one; nothing for other text.
std::optional<std::string> unitOf(std::string_view item) {
    if (!takeNumber(item)) return {};
    return std::string(trim(item));
}

bool isBare(const std::string& item) {
    return parseNumber(item).has_value();
}

bool hasUnit(const std::string& item) {
    const std::string unit = unitOf(item).value_or("");
    return !unit.empty() && Unit(unit).definition();
}

/// Such a number is most likely the rest of "1,000" or "0,05".
void refuseLeadingZeros(const std::string& item) {
    if (item.size() < 2 || item[0] != '0' || !isDigit(item[1]) || !(isBare(item) || hasUnit(item))) return;
    throw Error(
        fmt::format("'{}' has leading zeros, and a comma separates values; write numbers as 1000 or 0.05, "
                    "and put text in double quotes",
                    item));
}

/// "0,5, 1,5" is more likely two numbers than four.
void refuseDecimalCommas(std::string_view text, const Items& items) {
    const auto has = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
    const auto isNumber = [](const std::string& item) { return isBare(item) || hasUnit(item); };
    if (!(has(", ") || has(" ,")) || has(".") || !std::ranges::all_of(items, isNumber)) return;
    for (std::size_t at = 1; at + 1 < text.size(); ++at) {
        if (text[at] == ',' && isDigit(text[at - 1]) && isDigit(text[at + 1]))
            throw Error("only some of its commas have a space beside them; write decimal points, or space all alike");
    }
}

/// Cuts at the commas outside brackets and double quotes.
Items itemsOf(std::string_view text) {
    Items items(1);
    int depth = 0;
    bool quoted = false;
    for (const char c : text) {
        quoted = quoted != (c == '"');
        if (!quoted) depth += c == '(' || c == '[' ? 1 : c == ')' || c == ']' ? -1 : 0;
        if (c == ',' && depth <= 0 && !quoted) {
            items.emplace_back();
        } else {
            items.back() += c;
        }
    }
    if (quoted || depth > 0) throw Error(fmt::format("a {} is never closed", quoted ? "quote" : "bracket"));
    for (std::string& item : items) item = std::string(trim(item));
    if (std::find(items.begin(), items.end(), "") != items.end()) throw Error("a value is missing");
    if (items.size() > 1) std::ranges::for_each(items, &refuseLeadingZeros);
    refuseDecimalCommas(text, items);
    return items;
}

/// As in a vector, a unit at the end is that of all the numbers.
Items listOf(std::string_view text) {
    Items items = itemsOf(text);
    const std::string unit = unitOf(items.back()).value_or("");
    if (hasUnit(items.back()) && std::all_of(items.begin(), items.end() - 1, isBare))
        std::for_each(items.begin(), items.end() - 1, [&](std::string& item) { item = withUnit(item, unit); });
    if (const auto bare = std::ranges::find_if(items, &isBare);
        bare != items.end() && std::ranges::any_of(items, &hasUnit))
        throw Error(
            fmt::format("'{}' has no unit, but others have; give one to each number, or only to the last. "
                        "A comma separates values, so write decimal points",
                        *bare));
    for (std::string& item : items) {
        if (item.size() > 1 && item.front() == '"' && item.back() == '"') item = item.substr(1, item.size() - 2);
    }
    return items;
}

struct Quantities {
    /// In `given`, or else in the first unit among them. The one at `difference` converts without offset.
    Quantities(const Items& items, std::string_view given, std::size_t difference = -1) : unit(given) {
        for (const std::string& item : items) {
            if (!unitOf(item)) throw Error(fmt::format("'{}' is not a number", item));
            if (unit.empty()) unit = *unitOf(item);
        }
        for (const std::string& item : items) {
            std::string_view rest = item;
            const double number = *takeNumber(rest);
            const bool converts = !trim(rest).empty() && trim(rest) != unit;
            numbers.push_back(converts ? parseQuantity(item, Unit::parse(unit), numbers.size() == difference) : number);
            if (!std::isfinite(numbers.back())) throw Error(fmt::format("'{}' is not finite", item));
        }
    }

    std::string unit;
    std::vector<double> numbers;
};

void require(bool holds, const char* usage) {
    if (!holds) throw Error(fmt::format("write {}", usage));
}

void checkCount(double count) {
    if (!(count < mostValues))
        throw Error(fmt::format("that is {:.3g} values, far more than a campaign has runs", count));
}

Values rangeOf(std::string_view text) {
    Items parts;
    for (std::size_t dots = 0; dots != std::string_view::npos; text.remove_prefix(std::min(dots + 2, text.size()))) {
        dots = text.find("..");
        parts.emplace_back(trim(text.substr(0, dots)));
    }
    const char* const usage = "FROM..TO or FROM..TO..STEP, such as 0..1..0.25, with a step that is not 0";
    require(parts.size() <= 3 && !parts[1].starts_with('.'), usage);
    const Quantities given(parts, {}, 2);
    const double from = given.numbers[0];
    const double span = given.numbers[1] - from;
    const double step = std::copysign(parts.size() == 3 ? given.numbers[2] : 1, span);
    require(step != 0, usage);
    checkCount(span / step);
    if (parts.size() == 2 && span != std::trunc(span) && std::abs(span - std::round(span)) > 1e-9)
        throw Error("steps of 1 do not lead to its end; give the step too, as in 0..0.5..0.1");
    if (span != 0 && span / step < 1 - 1e-9) {
        const auto shown = [&](std::size_t i) { return withUnit(formatNumber(given.numbers[i]), given.unit); };
        throw Error(
            fmt::format("that is read as from {} to {} in steps of {}, which is more than the span; write "
                        "FROM..TO..STEP, with a unit on each if they differ",
                        shown(0), shown(1), parts.size() == 3 ? shown(2) : "1"));
    }
    return {static_cast<std::uint64_t>((span / step * (1 + 1e-13)) + 1e-9) + 1, [=](std::uint64_t index) {
                return withUnit(tidyNumber(from + (static_cast<double>(index) * step), std::abs(from)), given.unit);
            }};
}

Values spacedValues(Items items, std::string_view unit, bool geometric) {
    const char* const usage = geometric ? "geomspace(FROM,TO,COUNT), with ends above 0 and a count of at least 2"
                                        : "linspace(FROM,TO,COUNT), with a count of at least 2";
    const double count = items.size() == 3 ? parseNumber(items.back()).value_or(0) : 0;
    require(count >= 2 && count == std::trunc(count), usage);
    checkCount(count);
    items.pop_back();
    const Quantities ends(items, unit);
    const double from = ends.numbers[0];
    const double to = ends.numbers[1];
    require(!geometric || (from > 0 && to > 0), usage);
    return {static_cast<std::uint64_t>(count), [=](std::uint64_t index) {
                const double part = static_cast<double>(index) / (count - 1);
                return withUnit(geometric ? tidyNumber(from * std::pow(to / from, part), 0)
                                          : tidyNumber(std::lerp(from, to, part), std::abs(from)),
                                ends.unit);
            }};
}

Curve normalCurve(const std::vector<double>& a) {
    const char* const usage =
        "normal(MEAN,SIGMA) or normal(MEAN,SIGMA,LOW,HIGH), with SIGMA above 0 and LOW below HIGH";
    require((a.size() == 2 || a.size() == 4) && a[1] > 0, usage);
    const auto shareBelow = [&](double x) { return std::erfc((a[0] - x) / a[1] / std::numbers::sqrt2) / 2; };
    const double low = a.size() == 4 ? shareBelow(a[2]) : 0;
    const double high = a.size() == 4 ? shareBelow(a[3]) : 1;
    require(low < high, usage);
    return [=](double share) {
        const double twice = std::clamp(2 * std::lerp(low, high, share), 1e-300, 2 - 0x1p-52);
        const double x = a[0] - (a[1] * std::numbers::sqrt2 * boost::math::erfc_inv(twice));
        return a.size() == 4 ? std::clamp(x, a[2], a[3]) : x;
    };
}

Curve curveOf(const std::string& name, const std::vector<double>& a, bool whole) {
    if (name == "normal") return normalCurve(a);
    if (name == "uniform") {
        require(a.size() == 2 && a[0] < a[1], "uniform(LOW,HIGH), with LOW below HIGH");
        const double margin = whole ? 0.5 : 0;  // so that the ends are as likely as any other whole number
        return [=](double share) { return std::clamp(std::lerp(a[0] - margin, a[1] + margin, share), a[0], a[1]); };
    }
    if (name == "loguniform") {
        require(a.size() == 2 && a[0] > 0 && a[0] < a[1], "loguniform(LOW,HIGH), with LOW above 0 and below HIGH");
        return [=](double share) { return a[0] * std::pow(a[1] / a[0], share); };
    }
    require(a.size() == 3 && a[0] <= a[1] && a[1] <= a[2] && a[0] < a[2], "triangular(LOW,PEAK,HIGH), in rising order");
    return [=](double share) {
        const double width = a[2] - a[0];
        return share * width < a[1] - a[0] ? a[0] + std::sqrt(share * width * (a[1] - a[0]))
                                           : a[2] - std::sqrt((1 - share) * width * (a[2] - a[1]));
    };
}

Values functionValues(const std::string& name, std::string_view inside, std::string_view unit, bool whole) {
    if (name == "linspace" || name == "geomspace") return spacedValues(itemsOf(inside), unit, name == "geomspace");
    if (name == "choice") {
        Items items = listOf(inside);
        for (std::string& item : items) item = withUnit(item, std::string(unit));
        return {.quantile = [items](double share) {
            const auto index = static_cast<std::size_t>(share * static_cast<double>(items.size()));
            return items[std::min(index, items.size() - 1)];
        }};
    }
    if (!isFunction(name)) {
        NearestName nearest(name);
        for (const std::string_view each : functionNames) nearest.consider(each);
        throw Error(fmt::format("there is no distribution or range '{}'{}", name,
                                nearest.best().empty() ? "; put text in double quotes" : nearest.hint()));
    }
    const Items items = itemsOf(inside);
    if (name == "normal" && unit.empty() && items.size() > 1 && isBare(items[0]) &&
        !unitOf(items[1]).value_or("").empty()) {
        throw Error(
            fmt::format("the sigma '{}' has a unit, so the mean '{}' needs one too; a sigma is no share of the mean",
                        items[1], items[0]));
    }
    const Quantities given(items, unit, name == "normal" ? 1 : -1);
    return {.quantile = [=, curve = curveOf(name, given.numbers, whole)](double share) {
        return withUnit(formatNumber(whole ? std::round(curve(share)) + 0.0 : curve(share)), given.unit);
    }};
}

}  // namespace

Values parseValues(std::string_view text, bool whole) {
    const Items items = listOf(text);
    text = trim(text);
    const std::string lower = lowerCase(text);
    const std::string name = lower.substr(0, lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz"));
    // Only a known name may stand apart from its bracket, since "steel (cold)" is a text.
    const std::size_t open = isFunction(name) ? lower.find_first_not_of(' ', name.size()) : name.size();
    if (items.size() == 1 && !name.empty() && open < text.size() && text[open] == '(') {
        const std::size_t close = text.rfind(')');
        if (close == std::string_view::npos) throw Error("a bracket is never closed");
        return functionValues(name, text.substr(open + 1, close - open - 1), trim(text.substr(close + 1)), whole);
    }
    const std::size_t dots = text.find("..");
    if (items.size() == 1 && dots != std::string_view::npos && unitOf(text.substr(0, dots))) return rangeOf(text);
    return {items.size(), [items](std::uint64_t index) { return items[index]; }};
}

}  // namespace vtb::sweep
