#include "inp_text.hpp"

#include <vtb/files.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace vtb::hydraulics {
namespace {

char capital(char c) {
    return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
}

/// Of the white space that starts the text, a no-break space included.
std::size_t gapAt(std::string_view text) {
    return !text.empty() && isSpace(text.front()) ? 1 : text.starts_with("\u00a0") ? 2 : 0;
}

}  // namespace

InpLine::InpLine(const std::string& file, int number, std::string_view text)
    : file_(&file), number_(number), text_(text) {
    for (std::string_view rest = text.substr(0, text.find(';')); !rest.empty();) {
        std::size_t length = gapAt(rest);
        if (length == 0 && rest.front() == '"') {
            length = std::min(rest.find('"', 1), rest.size());
            words_.push_back(rest.substr(1, length++ - 1));
        } else if (length == 0) {
            while (length < rest.size() && gapAt(rest.substr(length)) == 0) ++length;
            words_.push_back(rest.substr(0, length));
        }
        rest.remove_prefix(std::min(length, rest.size()));
    }
}

void InpLine::refuse(const std::string& reason) const {
    throw Error({*file_, number_}, reason);
}

bool InpLine::says(std::size_t at, std::string_view keyword) const {
    return std::ranges::equal((*this)[at].substr(0, keyword.size()), keyword, {}, capital);
}

std::optional<std::size_t> InpLine::find(std::size_t at, std::span<const std::string_view> choices) const {
    for (std::size_t i = 0; i < choices.size(); ++i) {
        if ((*this)[at].size() == choices[i].size() && says(at, choices[i])) return i;
    }
    return std::nullopt;
}

std::size_t InpLine::choose(std::size_t at, std::string_view what, std::span<const std::string_view> choices) const {
    if (const std::optional<std::size_t> found = find(at, choices)) return *found;
    refuse(fmt::format("{} '{}' is none of {}", what, word(at, what), join({choices.begin(), choices.end()}, ", ")));
}

std::string_view InpLine::word(std::size_t at, std::string_view what) const {
    if ((*this)[at].empty()) refuse(fmt::format("the line ends before its {}", what));
    return words_[at];
}

double InpLine::number(std::size_t at, std::string_view what) const {
    const std::optional<double> value = parseNumber(word(at, what));
    if (value && std::isfinite(*value)) return *value;
    std::string pointed(words_[at]);
    std::ranges::replace(pointed, ',', '.');
    refuse(fmt::format("{} '{}' is not a number{}", what, words_[at],
                       !value && parseNumber(pointed) ? "; write " + pointed : ""));
}

double InpLine::positive(std::size_t at, std::string_view what) const {
    if (number(at, what) <= 0) refuse(fmt::format("{} {} must be above 0", what, words_[at]));
    return number(at, what);
}

double InpLine::atLeastZero(std::size_t at, std::string_view what) const {
    if (number(at, what) < 0) refuse(fmt::format("{} {} cannot be negative", what, words_[at]));
    return number(at, what);
}

double InpLine::time(std::size_t at, std::string_view what) const {
    const std::vector<std::string_view> pieces = split(word(at, what), ":");
    double hours = pieces.size() == 1 ? number(at, what) : 0;
    for (std::size_t i = 0; pieces.size() > 1 && i < pieces.size(); ++i)
        hours += parseNumber(pieces[i]).value_or(std::nan("")) / std::pow(60, i);
    const bool isClock = says(at + 1, "AM") || says(at + 1, "PM");
    if (pieces.empty() || pieces.size() > 3 || !(hours >= 0) || (isClock && hours >= 13))
        refuse(fmt::format("{} '{}' is not a time; write hours, or hours:minutes", what, words_[at]));
    double seconds = 3600 * (isClock ? std::fmod(hours, 12) + (says(at + 1, "PM") ? 12 : 0) : hours);
    if (!isClock && at + 1 < size()) {
        constexpr std::array<std::pair<std::string_view, double>, 4> units{
            {{"SEC", 1}, {"MIN", 60}, {"HOU", 3600}, {"DAY", 86400}}};
        const auto* const unit =
            std::ranges::find_if(units, [&](const auto& each) { return says(at + 1, each.first); });
        if (unit == units.end() || (pieces.size() > 1 && unit->second != 3600))
            refuse(fmt::format("'{}' cannot follow the time {}; use SEC, MIN, HOURS, DAYS, AM or PM", words_[at + 1],
                               words_[at]));
        seconds = hours * unit->second;
    }
    if (seconds > 9e9) refuse(fmt::format("{} {} lies beyond the clock's 292 years", what, words_[at]));
    return std::round(seconds);
}

InpText::InpText(std::string file) : file_(std::move(file)), text_(decodeText(readFile(file_), file_).text) {
    cut();
}

InpText::InpText(std::string file, std::string text) : file_(std::move(file)), text_(std::move(text)) {
    cut();
}

void InpText::cut() {
    std::vector<InpLine>* section = nullptr;
    int number = 0;
    for (std::string_view rest = text_; !rest.empty();) {
        const auto length = static_cast<std::size_t>(
            std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; }) - rest.begin());
        const std::string_view text = trim(rest.substr(0, length));
        rest.remove_prefix(std::min(rest.size(), length + (rest.substr(length).starts_with("\r\n") ? 2 : 1)));
        InpLine line(file_, ++number, text);
        if (text.starts_with('[')) {
            std::string name(trim(text.substr(1, text.find(']') - 1)));
            std::ranges::transform(name, name.begin(), capital);
            if (name == "END") return;
            section = &sections[name];
        } else if (line.size() != 0 && text != "\x1a") {
            (section != nullptr ? *section : sections["TITLE"]).push_back(std::move(line));
        }
    }
}

}  // namespace vtb::hydraulics
