#include <vtb/text.hpp>

#include <array>
#include <charconv>
#include <cmath>
#include <utility>

namespace vtb {
namespace {

/// Up to 15 digits and a power of ten are both exact in a double, so one division rounds correctly.
std::optional<double> takeShortDecimal(std::string_view& text) {
    constexpr int exactDigits = 15;
    const bool negative = text.starts_with('-');
    std::size_t at = negative ? 1 : 0;
    std::int64_t whole = 0;
    std::int64_t divisor = 1;
    int digits = 0;
    for (bool inFraction = false; at < text.size() && digits <= exactDigits; ++at) {
        if (text[at] == '.' && !std::exchange(inFraction, true)) continue;
        if (!isDigit(text[at])) break;
        whole = (whole * 10) + (text[at] - '0');
        divisor *= inFraction ? 10 : 1;
        ++digits;
    }
    if (digits == 0 || digits > exactDigits || (at < text.size() && text[at] != ' ')) return std::nullopt;
    text.remove_prefix(at);
    const double size = static_cast<double>(whole) / static_cast<double>(divisor);
    return negative ? -size : size;
}

}  // namespace

std::string_view trim(std::string_view text) {
    constexpr std::string_view noBreak = "\u00a0";
    constexpr std::string_view narrowNoBreak = "\u202f";
    while (!text.empty()) {
        if (isSpace(text.front())) {
            text.remove_prefix(1);
        } else if (isSpace(text.back())) {
            text.remove_suffix(1);
        } else if (static_cast<unsigned char>(text.front() | text.back()) < 0x80) {
            break;
        } else {
            const std::size_t before = text.size();
            for (const std::string_view space : {noBreak, narrowNoBreak}) {
                if (text.starts_with(space)) text.remove_prefix(space.size());
                if (text.ends_with(space)) text.remove_suffix(space.size());
            }
            if (text.size() == before) break;
        }
    }
    return text;
}

std::string lowerCase(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) {
        if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    }
    return lower;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> pieces;
    while (!text.empty()) {
        const std::size_t end = text.find_first_of(separators);
        const std::string_view piece = trim(text.substr(0, end));
        if (!piece.empty()) pieces.push_back(piece);
        if (end == std::string_view::npos) break;
        text.remove_prefix(end + 1);
    }
    return pieces;
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
    std::string joined;
    for (const std::string& piece : pieces) {
        if (&piece != pieces.data()) joined += separator;
        joined += piece;
    }
    return joined;
}

std::optional<double> takeNumber(std::string_view& text) {
    if (const std::optional<double> number = takeShortDecimal(text)) return number;
    constexpr std::string_view typesetMinus = "\u2212";
    std::string_view rest = text;
    const bool negative = rest.starts_with('-') || rest.starts_with(typesetMinus);
    if (rest.starts_with('-') || rest.starts_with('+')) {
        rest.remove_prefix(1);
    } else if (negative) {
        rest.remove_prefix(typesetMinus.size());
    }
    if (rest.starts_with('-')) return std::nullopt;

    double value = 0;
    const auto [end, problem] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
    if (problem != std::errc() || std::isnan(value)) return std::nullopt;
    text = rest.substr(static_cast<std::size_t>(end - rest.data()));
    return negative ? -value : value;
}

std::optional<double> parseNumber(std::string_view text) {
    text = trim(text);
    const std::optional<double> value = takeNumber(text);
    return text.empty() ? value : std::nullopt;
}

std::optional<std::uint64_t> parseWhole(std::string_view text, int base) {
    if (base == 10 && (text.starts_with("0x") || text.starts_with("0X"))) return parseWhole(text.substr(2), 16);
    const char* const end = text.data() + text.size();
    std::uint64_t number = 0;
    const auto [stop, problem] = std::from_chars(
        text.data(), end, number, base);  // NOLINT(bugprone-suspicious-stringview-data-usage): it has its end
    return problem == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

void appendNumber(std::string& out, double value) {
    std::array<char, 48> digits{};
    // Round figures read better as 100000 than as the shorter 1e+05.
    const bool plain = std::abs(value) >= 1e-4 && std::abs(value) < 1e15;
    char* const first = digits.data();
    const auto result = plain ? std::to_chars(first, first + digits.size(), value, std::chars_format::fixed)
                              : std::to_chars(first, first + digits.size(), value);
    out.append(first, result.ptr);
}

std::string formatNumber(double value) {
    std::string text;
    appendNumber(text, value);
    return text;
}

}  // namespace vtb
