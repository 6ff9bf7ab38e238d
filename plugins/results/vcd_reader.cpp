#include "signals.hpp"

#include <vtb/error.hpp>
#include <vtb/files.hpp>
#include <vtb/path.hpp>
#include <vtb/text.hpp>
#include <vtb/unit.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

namespace vtb::results {
namespace {

std::string withoutEscapes(std::string_view word) {
    std::string text;
    for (std::size_t at = 0; at < word.size(); ++at) {
        unsigned code = 0;
        const char* const digits = word.data() + at + 1;
        const bool escaped =
            word[at] == '\\' && at + 3 < word.size() && std::from_chars(digits, digits + 3, code, 8).ptr == digits + 3;
        text += escaped ? static_cast<char>(code) : word[at];
        at += escaped ? 3 : 0;
    }
    return text;
}

double numberOfBits(std::string_view bits) {
    std::uint64_t word = 0;
    const auto [end, error] = std::from_chars(bits.begin(), bits.end(), word, 2);
    return error == std::errc() && end == bits.end() ? static_cast<double>(static_cast<std::int64_t>(word))
                                                     : std::nan("");
}

class VcdReader {
public:
    explicit VcdReader(const std::string& file)
        : file_(file), text_(decodeText(readFile(file), file).text), rest_(text_) {}

    Signals read() {
        for (std::string_view word = next(); word != "$enddefinitions"; word = next()) {
            if (!word.starts_with('$')) refuse("this is not a VCD file, or its definitions are cut off");
            define(word, untilEnd());
        }
        for (std::string_view word = next(); !word.empty(); word = next()) {
            if (word == "$comment") untilEnd();
            if (word.starts_with('#')) addRow(word.substr(1));
            if (!word.starts_with('#') && !word.starts_with('$')) change(word);
        }
        return std::move(read_);
    }

private:
    [[noreturn]] void refuse(const std::string& message) const {
        throw Error({file_, 1 + static_cast<int>(std::count(text_.data(), rest_.data(), '\n'))}, message);
    }

    std::string_view next() {
        const auto* const start = std::find_if_not(rest_.begin(), rest_.end(), isSpace);
        const auto* const end = std::find_if(start, rest_.end(), isSpace);
        rest_ = {end, rest_.end()};
        return {start, end};
    }

    std::vector<std::string> untilEnd() {
        std::vector<std::string> words;
        for (std::string_view word = next(); word != "$end" && !word.empty(); word = next()) words.emplace_back(word);
        return words;
    }

    void define(std::string_view keyword, const std::vector<std::string>& words) {
        if (keyword == "$timescale") nanoseconds_ = parseQuantity(join(words, " "), Unit("ns"));
        if (keyword == "$scope" && words.size() >= 2) scopes_.push_back(escapeName(withoutEscapes(words[1])));
        if (keyword == "$upscope" && !scopes_.empty()) scopes_.pop_back();
        if (keyword == "$comment" && words.size() == 3 && words[0] == "unit" && byCode_.contains(words[1]))
            read_.signals.back().unit = withoutEscapes(words[2]);
        if (keyword != "$var" || words.size() < 4) return;
        byCode_.emplace(words[2], read_.signals.size());
        isText_.push_back(words[0] == "string");
        read_.signals.push_back({join(scopes_, "/") + ":" + withoutEscapes(words[3])});
    }

    void addRow(std::string_view stamp) {
        std::int64_t ticks = 0;
        if (std::from_chars(stamp.begin(), stamp.end(), ticks).ptr != stamp.end())
            refuse("'#" + std::string(stamp) + "' is not a time");
        read_.times.push_back({nanoseconds_ == 1 ? ticks : std::llround(static_cast<double>(ticks) * nanoseconds_)});
        for (std::size_t i = 0; i < read_.signals.size(); ++i) {
            Signals::Signal& signal = read_.signals[i];
            if (isText_[i]) {
                signal.texts.push_back(signal.texts.empty() ? "" : signal.texts.back());
            } else {
                signal.values.push_back(signal.values.empty() ? std::nan("") : signal.values.back());
            }
        }
    }

    void change(std::string_view word) {
        const char kind = lowerCase(word.substr(0, 1)).front();
        const bool isScalar = kind != 'b' && kind != 'r' && kind != 's';
        const std::string_view value = isScalar ? word.substr(0, 1) : word.substr(1);
        const auto [first, last] = byCode_.equal_range(isScalar ? word.substr(1) : next());
        if (first == last) refuse("this value belongs to no variable");
        if (read_.times.empty()) addRow("0");
        for (auto entry = first; entry != last; ++entry) {
            Signals::Signal& signal = read_.signals[entry->second];
            if (isText_[entry->second]) {
                signal.texts.back() = withoutEscapes(value);
            } else {
                signal.values.back() = kind == 'r' ? parseNumber(value).value_or(std::nan("")) : numberOfBits(value);
            }
        }
    }

    std::string file_;
    std::string text_;
    std::string_view rest_;
    double nanoseconds_ = 1;
    std::vector<std::string> scopes_;
    std::multimap<std::string, std::size_t, std::less<>> byCode_;
    std::vector<bool> isText_;
    Signals read_;
};

}  // namespace

Signals readVcd(const std::string& file) {
    return VcdReader(file).read();
}

}  // namespace vtb::results
