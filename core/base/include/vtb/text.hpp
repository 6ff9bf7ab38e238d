#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Text helpers. None of them depends on the locale.
namespace vtb {

constexpr bool isSpace(char c) {
    return c == ' ' || c == '\t' || c == '\n' || c == '\r';
}
constexpr bool isDigit(char c) {
    return c >= '0' && c <= '9';
}

/// Drops outer white space, no-break spaces included.
std::string_view trim(std::string_view text);
/// ASCII letters only.
std::string lowerCase(std::string_view text);
/// The non-empty, trimmed pieces between any of the separators.
std::vector<std::string_view> split(std::string_view text, std::string_view separators = " \t\r\n");
std::string join(const std::vector<std::string>& pieces, std::string_view separator);

/// Reads the number that starts `text` and drops it from there. Takes a sign, an exponent and "inf", but not "nan".
std::optional<double> takeNumber(std::string_view& text);
/// The number that is all of `text`, apart from outer white space.
std::optional<double> parseNumber(std::string_view text);
/// The whole number that is all of `text`, in that base and without a sign. In base 10, "0x" makes it hexadecimal.
std::optional<std::uint64_t> parseWhole(std::string_view text, int base = 10);
/// Nanoseconds since 1970 of an ISO 8601 date from 1900 to 2190, with an optional time and zone.
std::optional<std::int64_t> parseTimestamp(std::string_view text);

/// Appends the shortest digits that read back as exactly `value`.
void appendNumber(std::string& out, double value);
std::string formatNumber(double value);

}  // namespace vtb
