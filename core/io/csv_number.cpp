#include "csv_number.hpp"

#include <vtb/text.hpp>

#include <algorithm>

namespace vtb {
namespace {

std::string_view takeDigits(std::string_view& text) {
    const std::string_view digits(text.begin(), std::find_if_not(text.begin(), text.end(), isDigit));
    text.remove_prefix(digits.size());
    return digits;
}

bool takeAny(std::string_view& text, std::initializer_list<std::string_view> prefixes) {
    const auto* found = std::find_if(prefixes.begin(), prefixes.end(),
                                     [&](std::string_view prefix) { return text.starts_with(prefix); });
    if (found != prefixes.end()) text.remove_prefix(found->size());
    return found != prefixes.end();
}

}  // namespace

std::optional<std::string> plainNumber(std::string_view cell, char decimalMark) {
    std::string plain;
    if (takeAny(cell, {"-", "\u2212"})) {
        plain = "-";
    } else {
        takeAny(cell, {"+"});
    }
    const std::string_view lead = takeDigits(cell);
    plain += lead;
    const bool canGroup = !lead.empty() && lead.size() <= 3 && lead.front() != '0';
    while (canGroup && takeAny(cell, {decimalMark == '.' ? "," : ".", " ", "'", "\u00a0", "\u202f", "\u2019"})) {
        const std::string_view group = takeDigits(cell);
        if (group.size() != 3) return std::nullopt;
        plain += group;
    }
    if (cell.starts_with(decimalMark)) {
        plain += '.';
        cell.remove_prefix(1);
    }
    plain += cell;
    if (cell.find_first_of(".,") != std::string_view::npos || !parseNumber(plain)) return std::nullopt;
    return plain;
}

}  // namespace vtb
