#include <vtb/escape.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>
#include <boost/locale/utf.hpp>

#include <algorithm>
#include <charconv>
#include <utility>

namespace vtb {
namespace {

namespace utf = boost::locale::utf;

constexpr std::string_view replacement = "\ufffd";

bool isAlphanumeric(char c) {
    return isDigit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

std::string shellWord(const std::string& word) {
    const auto isPlain = [](char c) {
        return isAlphanumeric(c) || std::string_view("-_./:=,+@%").find(c) != std::string_view::npos;
    };
    if (!word.empty() && std::all_of(word.begin(), word.end(), isPlain)) return word;
    std::string quoted = "'";
    for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
    return quoted + "'";
}

}  // namespace

std::string validUtf8(std::string_view text) {
    std::string valid;
    while (!text.empty()) {
        const auto* end = text.begin();
        const utf::code_point point = utf::utf_traits<char>::decode(end, text.end());
        const bool isCharacter =
            point != utf::illegal && point != utf::incomplete && point != 0xfffe && point != 0xffff && point != 0;
        const std::string_view taken(text.begin(), isCharacter ? end : text.begin() + 1);
        valid += isCharacter ? taken : replacement;
        text.remove_prefix(taken.size());
    }
    return valid;
}

std::string escapeMarkup(std::string_view text) {
    std::string escaped;
    for (const char c : validUtf8(text)) {
        switch (c) {
            case '&': escaped += "&amp;"; break;
            case '<': escaped += "&lt;"; break;
            case '>': escaped += "&gt;"; break;
            case '"': escaped += "&quot;"; break;
            case '\'': escaped += "&#39;"; break;
            case '\n': escaped += "&#10;"; break;
            case '\t': escaped += "&#9;"; break;
            case '\r': escaped += "&#13;"; break;
            default: escaped += static_cast<unsigned char>(c) < ' ' ? replacement : std::string_view(&c, 1);
        }
    }
    return escaped;
}

std::string shellCommand(const std::vector<std::string>& words) {
    std::vector<std::string> quoted;
    std::transform(words.begin(), words.end(), std::back_inserter(quoted), shellWord);
    return join(quoted, " ");
}

std::string printable(std::string_view line) {
    std::string text;
    for (const auto* at = line.begin(); at != line.end();) {
        const auto* next = at;
        const utf::code_point letter = utf::utf_traits<char>::decode(next, line.end());
        const bool isControl = (letter < ' ' && letter != '\t') || (letter >= 0x7f && letter < 0xa0);
        if (isControl || !utf::is_valid_codepoint(letter)) {
            text += fmt::format("\\x{:02x}", static_cast<std::uint8_t>(*at++));
        } else {
            text.append(std::exchange(at, next), next);
        }
    }
    return text;
}

std::string percentEncode(std::string_view text) {
    std::string out;
    for (const char c : text) {
        const bool stays = isAlphanumeric(c) || std::string_view("-._~/:").find(c) != std::string_view::npos;
        out += stays ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
    return out;
}

std::string percentDecode(std::string_view text) {
    std::string out;
    for (std::size_t i = 0; i < text.size(); ++i) {
        unsigned char code = 0;
        const char* const digits = text.data() + i + 1;
        const bool isCode =
            text[i] == '%' && i + 2 < text.size() && std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
        out += isCode ? static_cast<char>(code) : text[i];
        i += isCode ? 2 : 0;
    }
    return out;
}

}  // namespace vtb
