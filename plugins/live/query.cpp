#include "query.hpp"

#include "limits.hpp"

#include <vtb/text.hpp>

#include <fmt/core.h>

namespace vtb::live {
namespace {

using Test = std::function<bool(const Query::Lookup&)>;

bool areComparable(const Json& a, const Json& b) {
    return (a.is_number() && b.is_number()) || a.type() == b.type();
}

class QueryReader {
public:
    explicit QueryReader(std::string_view text) : rest_(text) {}

    Test whole() {
        Test test = joined('|', 0);
        if (!rest_.empty()) refuse();
        return test;
    }

private:
    [[noreturn]] void refuse() const {
        throw Error(rest_.empty() ? "'q' ends too early" : fmt::format("'q' cannot be read from '{:.40}' on", rest_));
    }

    bool take(std::string_view word) {
        rest_ = trim(rest_);
        if (!rest_.starts_with(word)) return false;
        rest_.remove_prefix(word.size());
        return true;
    }

    std::string takeUntil(std::size_t end) {
        const std::string_view word = rest_.substr(0, end);
        rest_.remove_prefix(word.size());
        return std::string(word);
    }

    Test joined(char sign, int depth) {
        std::vector<Test> parts;
        for (bool more = true; more; more = take({&sign, 1}))
            parts.push_back(sign == '|' ? joined(';', depth) : term(depth));
        return [parts, sign](const Query::Lookup& lookup) {
            const auto holds = [&](const Test& part) { return part(lookup); };
            return sign == '|' ? std::ranges::any_of(parts, holds) : std::ranges::all_of(parts, holds);
        };
    }

    Json literal() {
        for (const std::string_view quote : {"\"", "'"}) {
            if (!take(quote)) continue;
            std::string text = takeUntil(rest_.find(quote));
            if (!take(quote)) refuse();
            return text;
        }
        const std::string word(trim(takeUntil(std::min(rest_.find_first_of(",;|)"), rest_.find("..")))));
        if (word.empty()) refuse();
        if (word == "true" || word == "false") return word == "true";
        const std::optional<double> number = parseNumber(word);
        return number ? Json(*number) : Json(word);
    }

    std::function<bool(const Json&)> equality() {
        std::vector<Json> list{literal()};
        if (take("..")) {
            return [low = list.front(), high = literal()](const Json& value) {
                return areComparable(value, low) && value >= low && value <= high;
            };
        }
        while (take(",")) list.push_back(literal());
        // Of an array, any element may fit.
        return [list](const Json& value) {
            return std::find_first_of(value.begin(), value.end(), list.begin(), list.end()) != value.end();
        };
    }

    std::function<bool(const Json&)> comparison() {
        if (take("==")) return equality();
        if (take("!=")) return std::not_fn(equality());
        if (const bool negated = take("!~="); negated || take("~=")) {
            const Json text = literal();
            return [negated,
                    pattern = Pattern(text.is_string() ? text.get<std::string>() : textOf(text))](const Json& value) {
                return value.is_string() && pattern.finds(value.get<std::string>()) != negated;
            };
        }
        const bool above = take(">");
        if (!above && !take("<")) return [](const Json&) { return true; };
        const bool orEqual = take("=");
        return [above, orEqual, bound = literal()](const Json& value) {
            return areComparable(value, bound) && (value == bound ? orEqual : (value > bound) == above);
        };
    }

    Test term(int depth) {
        if (take("(")) {
            if (depth > limits::jsonDepth) throw Error(fmt::format("'q' may nest {} brackets", limits::jsonDepth));
            Test inner = joined('|', depth + 1);
            if (!take(")")) refuse();
            return inner;
        }
        const std::string name(trim(takeUntil(rest_.find_first_of("=!<>~;|()\""))));
        if (name.empty()) refuse();
        return [name, holds = comparison()](const Query::Lookup& lookup) {
            const Json value = lookup(name);
            return !value.is_null() && holds(value);
        };
    }

    std::string_view rest_;
};

}  // namespace

Query::Query(std::string_view text) {
    if (text.size() > limits::headerBytes) throw Error(fmt::format("'q' may have {} bytes", limits::headerBytes));
    if (!trim(text).empty()) test_ = QueryReader(text).whole();
}

Pattern::Pattern(std::string_view text) {
    constexpr std::size_t longest = 256;
    constexpr Step anything{std::nullopt, true, true};
    if (text.size() > longest) throw Error(fmt::format("a pattern may have {} characters", longest));
    if (!text.starts_with('^')) steps_.push_back(anything);
    for (std::size_t i = text.starts_with('^') ? 1 : 0; i < text.size(); ++i) {
        const char c = text[i];
        const bool escapesSign =
            c == '\\' && i + 1 < text.size() && std::isalnum(static_cast<unsigned char>(text[i + 1])) == 0;
        if (c == '$' && i + 1 == text.size()) return;
        if (escapesSign) {
            steps_.push_back({text[++i]});
        } else if ((c == '*' || c == '+' || c == '?') && !steps_.empty()) {
            steps_.back().optional = steps_.back().optional || c != '+';
            steps_.back().repeats = steps_.back().repeats || c != '?';
        } else if (std::string_view("\\[](){}|^$*+?").find(c) != std::string_view::npos) {
            throw Error(fmt::format("a pattern here has only characters and . * + ? ^ $, so not '{}'", text));
        } else {
            steps_.push_back({c == '.' ? std::nullopt : std::optional(c)});
        }
    }
    steps_.push_back(anything);
}

bool Pattern::finds(std::string_view text) const {
    // Whether the steps so far can end before each character.
    std::vector<bool> reached(text.size() + 1);
    reached[0] = true;
    for (const Step& step : steps_) {
        std::vector<bool> next = step.optional ? reached : std::vector<bool>(reached.size());
        for (std::size_t i = 0; i < text.size(); ++i) {
            if (step.character.value_or(text[i]) == text[i] && (reached[i] || (step.repeats && next[i])))
                next[i + 1] = true;
        }
        reached = std::move(next);
    }
    return reached.back();
}

}  // namespace vtb::live
