#pragma once

#include <compare>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

namespace vtb {

/// A span of simulated time.
struct Duration {
    std::int64_t ns = 0;

    friend constexpr auto operator<=>(Duration, Duration) = default;
    friend constexpr Duration operator+(Duration a, Duration b) { return {a.ns + b.ns}; }
    friend constexpr Duration operator-(Duration a, Duration b) { return {a.ns - b.ns}; }
    friend constexpr Duration operator*(Duration a, std::int64_t times) { return {a.ns * times}; }
};

/// An instant, counted from the start of the run.
struct Time {
    std::int64_t ns = 0;

    /// Later than any instant that a run reaches.
    static constexpr Time never() { return {std::numeric_limits<std::int64_t>::max()}; }

    friend constexpr auto operator<=>(Time, Time) = default;
    friend constexpr Duration operator-(Time a, Time b) { return {a.ns - b.ns}; }
    /// A sum beyond the range of the clock is `never()`.
    friend constexpr Time operator+(Time time, Duration span) {
        std::int64_t sum = 0;
        return __builtin_add_overflow(time.ns, span.ns, &sum) ? never() : Time{sum};
    }
};

constexpr double seconds(Duration span) {
    return static_cast<double>(span.ns) / 1e9;
}
constexpr double seconds(Time time) {
    return seconds(Duration{time.ns});
}

/// Rounds to the nearest nanosecond. Throws beyond the range of the clock, about 292 years.
Duration fromSeconds(double value);

/// An exact ratio of nanoseconds, so that 60 Hz never drifts. The default, zero, means "none".
class Period {
public:
    constexpr Period() = default;
    /// Throws unless the ratio is zero or at least one nanosecond.
    Period(std::int64_t nanoseconds, std::int64_t divisor);
    Period(Duration span) : Period(span.ns, 1) {}  // NOLINT(google-explicit-constructor): every span is a period

    std::int64_t numerator() const { return numerator_; }
    std::int64_t denominator() const { return denominator_; }
    explicit operator bool() const { return numerator_ != 0; }

    /// `k` periods from the start, rounded to the nearest nanosecond.
    Time tick(std::int64_t k) const;
    /// The number of the last tick at or before `time`.
    std::int64_t ticksUntil(Time time) const;
    Time tickAfter(Time time) const { return tick(ticksUntil(time) + 1); }
    bool ticksAt(Time time) const { return tick(ticksUntil(time)) == time; }

    friend bool operator==(const Period&, const Period&) = default;

private:
    std::int64_t numerator_ = 0;
    std::int64_t denominator_ = 1;
};

double seconds(Period period);

/// Reads "10 ms", "1.5" (seconds) or "never" exactly, with no detour through floating point.
Duration parseDuration(std::string_view text);
/// Reads a duration, a frequency ("60 Hz") or a fraction ("1/60 s").
Period parsePeriod(std::string_view text);

/// Appends exact decimal seconds, with no trailing zeros.
void appendSeconds(std::string& out, Duration span);
/// Text that the functions above read back exactly, such as "1.5 s".
std::string toString(Duration span);
std::string toString(Time time);
std::string toString(Period period);

namespace literals {
constexpr Duration operator""_ns(unsigned long long count) {
    return {static_cast<std::int64_t>(count)};
}
constexpr Duration operator""_us(unsigned long long count) {
    return operator""_ns(count) * 1'000;
}
constexpr Duration operator""_ms(unsigned long long count) {
    return operator""_ns(count) * 1'000'000;
}
constexpr Duration operator""_s(unsigned long long count) {
    return operator""_ns(count) * 1'000'000'000;
}
}  // namespace literals

}  // namespace vtb
