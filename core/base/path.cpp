#include <vtb/path.hpp>
#include <vtb/text.hpp>

#include <algorithm>

namespace vtb {
namespace {

constexpr std::size_t notFound = std::string_view::npos;

bool needsEscape(char c) {
    return c == '/' || c == ':' || c == '*' || c == ' ' || c == '\\';
}

bool startsEscape(std::string_view text, std::size_t at) {
    return text[at] == '\\' && at + 1 < text.size() && needsEscape(text[at + 1]);
}

std::size_t findUnescaped(std::string_view text, char wanted) {
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] == wanted) return i;
        if (startsEscape(text, i)) ++i;
    }
    return notFound;
}

}  // namespace

std::string escapeName(std::string_view name) {
    std::string written;
    for (const char c : name) {
        if (needsEscape(c)) written += '\\';
        written += c;
    }
    return written;
}

std::string unescapeName(std::string_view written) {
    std::string name;
    for (std::size_t i = 0; i < written.size(); ++i) {
        if (startsEscape(written, i)) ++i;
        name += written[i];
    }
    return name;
}

Path::Path(std::string_view text) {
    if (!text.ends_with("\\ ")) text = trim(text);
    const std::size_t colon = findUnescaped(text, ':');
    steps_ = text.substr(0, colon);
    if (colon != notFound) member_ = text.substr(colon + 1);
    absolute_ = steps_.starts_with('/');
}

std::optional<std::string_view> Path::takeStep() {
    while (!steps_.empty()) {
        const std::size_t slash = findUnescaped(steps_, '/');
        const std::string_view step = steps_.substr(0, slash);
        steps_.remove_prefix(slash == notFound ? steps_.size() : slash + 1);
        if (!step.empty() && step != ".") return step;
    }
    return std::nullopt;
}

std::vector<std::string_view> splitPaths(std::string_view list) {
    std::vector<std::string_view> paths;
    std::size_t start = 0;
    bool inMember = false;
    int brackets = 0;
    for (std::size_t i = 0; i <= list.size(); ++i) {
        if (i == list.size() || (isSpace(list[i]) && brackets == 0)) {
            if (i > start) paths.push_back(list.substr(start, i - start));
            start = i + 1;
            inMember = false;
        } else if (startsEscape(list, i)) {
            ++i;
        } else if (list[i] == ':') {
            inMember = true;
        } else if (inMember) {
            brackets = std::max(0, brackets + static_cast<int>(list[i] == '[') - static_cast<int>(list[i] == ']'));
        }
    }
    return paths;
}

bool hasWildcard(std::string_view pattern) {
    return findUnescaped(pattern, '*') != notFound;
}

bool matchesName(std::string_view pattern, std::string_view name) {
    std::size_t p = 0;
    std::size_t n = 0;
    std::size_t afterStar = notFound;
    std::size_t starEnd = 0;
    while (n < name.size()) {
        const std::size_t literal = p < pattern.size() && startsEscape(pattern, p) ? p + 1 : p;
        if (p < pattern.size() && pattern[p] == '*') {
            afterStar = ++p;
            starEnd = n;
        } else if (literal < pattern.size() && pattern[literal] == name[n]) {
            p = literal + 1;
            ++n;
        } else if (afterStar != notFound) {
            p = afterStar;
            n = ++starEnd;
        } else {
            return false;
        }
    }
    return pattern.find_first_not_of('*', p) == notFound;
}

}  // namespace vtb
