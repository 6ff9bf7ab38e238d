#include <vtb/error.hpp>
#include <vtb/text.hpp>
#include <vtb/words.hpp>

#include <utility>

namespace vtb {

std::vector<std::string> splitWords(std::string_view text) {
    std::vector<std::string> words;
    bool inWord = false;
    char quote = 0;
    for (const char c : text) {
        if (quote == 0 && isSpace(c)) {
            inWord = false;
            continue;
        }
        if (!std::exchange(inWord, true)) words.emplace_back();
        if (quote == 0 && (c == '\'' || c == '"')) {
            quote = c;
        } else if (c == quote) {
            quote = 0;
        } else {
            words.back() += c;
        }
    }
    if (quote != 0) throw Error("a quote is not closed in " + std::string(text));
    return words;
}

}  // namespace vtb
