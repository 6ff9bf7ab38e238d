#include <vtb/results/markup.hpp>
#include <vtb/text.hpp>

#include <boost/locale/utf.hpp>

#include <algorithm>

namespace vtb::results {
namespace {

constexpr std::string_view replacement = "\ufffd";

std::string shellWord(const std::string& word) {
    const auto isPlain = [](char c) {
        return isDigit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') ||
               std::string_view("-_./:=,+@%").find(c) != std::string_view::npos;
    };
    if (!word.empty() && std::all_of(word.begin(), word.end(), isPlain)) return word;
    std::string quoted = "'";
    for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
    return quoted + "'";
}

}  // namespace

std::string validUtf8(std::string_view text) {
    namespace utf = boost::locale::utf;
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

std::string escape(std::string_view text) {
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

}  // namespace vtb::results
