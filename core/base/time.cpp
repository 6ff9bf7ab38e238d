#include "unit_database.hpp"

#include <vtb/error.hpp>
#include <vtb/text.hpp>
#include <vtb/time.hpp>
#include <vtb/unit.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

namespace vtb {
namespace {

__extension__ using Wide = __int128;

constexpr std::int64_t nsPerSecond = 1'000'000'000;
constexpr std::int64_t largestCount = std::numeric_limits<std::int64_t>::max();

struct Ratio {
    Wide over = 0;
    Wide under = 1;
};

struct ClockUnit {
    std::string_view symbol;
    std::int64_t size;  ///< In nanoseconds, or in hertz for a frequency.
    bool frequency = false;
};

constexpr auto clockUnits = std::to_array<ClockUnit>({
    {"", nsPerSecond},
    {"s", nsPerSecond},
    {"ms", 1'000'000},
    {"us", 1'000},
    {"\u00b5s", 1'000},
    {"\u03bcs", 1'000},
    {"ns", 1},
    {"min", 60 * nsPerSecond},
    {"h", 3'600 * nsPerSecond},
    {"d", 86'400 * nsPerSecond},
    {"Hz", 1, true},
    {"kHz", 1'000, true},
    {"MHz", 1'000'000, true},
    {"GHz", nsPerSecond, true},
});

Ratio reduced(Ratio ratio) {
    Wide a = ratio.over < 0 ? -ratio.over : ratio.over;
    Wide b = ratio.under;
    while (b != 0) a = std::exchange(b, a % b);
    return {ratio.over / a, ratio.under / a};
}

Error beyondClock(std::string_view text) {
    return Error(fmt::format("'{}' is beyond the range of the clock, which is about 292 years", text));
}

/// The decimal that the user typed, from text that is known to be a finite number.
Ratio exactDecimal(std::string_view number, bool negative) {
    constexpr Wide fullPrecision = Wide{nsPerSecond} * nsPerSecond * 100;
    Ratio ratio;
    int exponent = 0;
    bool inFraction = false;
    for (std::size_t i = 0; i < number.size(); ++i) {
        const char c = number[i];
        if (c == 'e' || c == 'E') {
            exponent += static_cast<int>(std::clamp(parseNumber(number.substr(i + 1)).value_or(0), -999.0, 999.0));
            break;
        }
        if (c == '.') inFraction = true;
        if (!isDigit(c)) continue;
        const bool kept = ratio.over < fullPrecision;
        if (kept) ratio.over = (ratio.over * 10) + (c - '0');
        exponent += static_cast<int>(!kept) - static_cast<int>(inFraction);
    }
    for (; exponent > 0 && ratio.over != 0; --exponent) {
        if (ratio.over > fullPrecision) throw beyondClock(number);
        ratio.over *= 10;
    }
    for (; exponent < 0; ++exponent) {
        if (ratio.under < fullPrecision) {
            ratio.under *= 10;
        } else {
            ratio.over /= 10;
        }
    }
    if (negative) ratio.over = -ratio.over;
    return ratio;
}

/// A unit outside the table of exact ones, such as "hours" or "1/s".
ClockUnit lookUpClockUnit(std::string_view symbol, bool allowFrequency) {
    const Unit unit = Unit::parse(symbol);
    const bool frequency = allowFrequency && unit.convertsTo(Unit("Hz"));
    const double size = unit.conversionTo(Unit(frequency ? "Hz" : "s")).scale * (frequency ? 1 : 1e9);
    if (size < 1 || size > 1e17 || (frequency && size != std::round(size))) {
        throw Error(fmt::format("'{}' does not fit the clock; use ns, us, ms, s, min, h, d or Hz", symbol));
    }
    return {symbol, std::llround(size), frequency};
}

Ratio parseNanoseconds(std::string_view text, bool allowFrequency) {
    text = trim(text);
    std::string_view rest = text;
    const std::optional<double> rough = takeNumber(rest);
    if (!rough) throw Error(fmt::format("'{}' is not a time; write a number and a unit, such as '10 ms'", text));
    if (std::isinf(*rough)) throw beyondClock(text);
    Ratio ratio = exactDecimal(text.substr(0, text.size() - rest.size()), *rough < 0);

    if (rest.size() > 1 && rest[0] == '/' && isDigit(rest[1])) {
        std::int64_t divisor = 0;
        const char* const end = std::from_chars(rest.data() + 1, rest.data() + rest.size(), divisor).ptr;
        if (divisor == 0 || __builtin_mul_overflow(ratio.under, divisor, &ratio.under)) {
            throw Error(fmt::format("'{}' is not a usable fraction", text));
        }
        rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
    }
    const std::string_view symbol = unitAfterNumber(text, rest);
    const auto* known = std::find_if(clockUnits.begin(), clockUnits.end(), [&](const ClockUnit& unit) {
        return unit.symbol == symbol && (allowFrequency || !unit.frequency);
    });
    const ClockUnit unit = known != clockUnits.end() ? *known : lookUpClockUnit(symbol, allowFrequency);
    if (__builtin_mul_overflow(ratio.over, unit.size, &ratio.over)) throw beyondClock(text);
    if (!unit.frequency) return ratio;

    if (ratio.over <= 0) throw Error(fmt::format("'{}' is no frequency; it must be above 0", text));
    if (__builtin_mul_overflow(ratio.under, nsPerSecond, &ratio.under)) throw beyondClock(text);
    return {ratio.under, ratio.over};
}

}  // namespace

Duration fromSeconds(double value) {
    const double count = value * 1e9;
    if (!(std::abs(count) < 0x1p63)) throw beyondClock(formatNumber(value) + " s");
    return {std::llround(count)};
}

Period::Period(std::int64_t nanoseconds, std::int64_t divisor) {
    if (nanoseconds < 0 || divisor <= 0) throw Error("a period must be above 0");
    if (nanoseconds != 0 && nanoseconds < divisor)
        throw Error("a period must be at least 1 ns, the clock's resolution");
    const std::int64_t common = divisor == 1 ? 1 : std::gcd(nanoseconds, divisor);
    numerator_ = nanoseconds / common;
    denominator_ = divisor / common;
}

Time Period::tick(std::int64_t k) const {
    Wide count = Wide{k} * numerator_;
    if (denominator_ != 1) count = (count + (denominator_ / 2)) / denominator_;
    return count >= largestCount ? Time::never() : Time{static_cast<std::int64_t>(count)};
}

std::int64_t Period::ticksUntil(Time time) const {
    if (numerator_ == 0) throw Error("a period of zero has no ticks");
    if (denominator_ == 1) return time.ns / numerator_;
    const auto k = static_cast<std::int64_t>(Wide{time.ns} * denominator_ / numerator_);
    return tick(k + 1) <= time ? k + 1 : k;  // the next tick may have been rounded down onto `time`
}

double seconds(Period period) {
    return static_cast<double>(period.numerator()) / (static_cast<double>(period.denominator()) * 1e9);
}

Duration parseDuration(std::string_view text) {
    if (trim(text) == "never") return {largestCount};
    const Ratio ratio = parseNanoseconds(text, false);
    const Wide half = ratio.over < 0 ? -(ratio.under / 2) : ratio.under / 2;
    const Wide count = (ratio.over + half) / ratio.under;
    if (count > largestCount || count < -largestCount) throw beyondClock(text);
    if (count == 0 && ratio.over != 0) throw Error(fmt::format("'{}' is below 1 ns, the clock's resolution", text));
    return {static_cast<std::int64_t>(count)};
}

Period parsePeriod(std::string_view text) {
    Ratio ratio = parseNanoseconds(text, true);
    if (ratio.over <= 0) throw Error(fmt::format("'{}' is out of range; a period must be above 0", trim(text)));
    if (ratio.over > largestCount || ratio.under > largestCount) ratio = reduced(ratio);
    // Only digits far below a nanosecond are lost here.
    while (ratio.under > 1 && std::max(ratio.over, ratio.under) > largestCount)
        ratio = {ratio.over / 2, ratio.under / 2};
    if (ratio.over > largestCount) throw beyondClock(text);
    if (ratio.over < ratio.under) throw Error(fmt::format("'{}' is below 1 ns, the clock's resolution", trim(text)));
    return {static_cast<std::int64_t>(ratio.over), static_cast<std::int64_t>(ratio.under)};
}

void appendSeconds(std::string& out, Duration span) {
    constexpr auto second = static_cast<std::uint64_t>(nsPerSecond);
    const auto bits = static_cast<std::uint64_t>(span.ns);
    const std::uint64_t size = span.ns < 0 ? -bits : bits;
    std::array<char, 24> digits{};
    char* const first = digits.data();
    if (span.ns < 0) out += '-';
    out.append(first, std::to_chars(first, first + digits.size(), size / second).ptr);
    if (size % second == 0) return;
    char* end = std::to_chars(first, first + digits.size(), second + (size % second)).ptr;
    while (end[-1] == '0') --end;
    digits[0] = '.';
    out.append(first, end);
}

std::string toString(Duration span) {
    if (span.ns == largestCount) return "never";
    std::string text;
    appendSeconds(text, span);
    return text + " s";
}

std::string toString(Time time) {
    return toString(Duration{time.ns});
}

std::string toString(Period period) {
    if (period.denominator() == 1) return toString(Duration{period.numerator()});
    const Wide perSecond = Wide{period.denominator()} * nsPerSecond;
    if (perSecond % period.numerator() == 0) {
        return fmt::format("{} Hz", static_cast<std::int64_t>(perSecond / period.numerator()));
    }
    return fmt::format("{}/{} ns", period.numerator(), period.denominator());
}

}  // namespace vtb
