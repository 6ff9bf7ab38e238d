#include "conditions.hpp"

#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace vtb::database {
namespace {

bool isQuote(std::string_view text) {
    return text.starts_with('\'') || text.starts_with('"');
}

/// A bare word, or a quoted one in which a doubled quote stands for itself.
std::string takeWord(std::string_view& text) {
    std::string word;
    if (!isQuote(text)) {
        word = text.substr(0, text.find_first_of(" \t\r\n=<>!"));
        if (word.empty()) throw Error("in 'where': a name or value is missing before '" + std::string(text) + "'");
        text = trim(text.substr(word.size()));
        return word;
    }
    for (const char quote = text.front(); text.starts_with(quote);) {
        const std::size_t end = text.find(quote, 1);
        if (end == std::string_view::npos) throw Error("in 'where': a quote is not closed");
        word += text.substr(1, end - (text.substr(end + 1).starts_with(quote) ? 0 : 1));
        text.remove_prefix(end + 1);
    }
    text = trim(text);
    return word;
}

Relation takeRelation(std::string_view& text) {
    constexpr std::array<std::pair<std::string_view, Relation>, 8> symbols{{{"==", Relation::Equal},
                                                                            {"=", Relation::Equal},
                                                                            {"!=", Relation::Unequal},
                                                                            {"<>", Relation::Unequal},
                                                                            {"<=", Relation::AtMost},
                                                                            {">=", Relation::AtLeast},
                                                                            {"<", Relation::Below},
                                                                            {">", Relation::Above}}};
    for (const auto& [symbol, relation] : symbols) {
        if (!text.starts_with(symbol)) continue;
        text = trim(text.substr(symbol.size()));
        return relation;
    }
    throw Error(fmt::format("in 'where': expected =, !=, <, <=, > or >= before '{}'", text));
}

}  // namespace

std::vector<Clause> parseClauses(std::string_view text) {
    std::vector<Clause> clauses;
    for (text = trim(text); !text.empty();) {
        if (!clauses.empty() && lowerCase(takeWord(text)) != "and")
            throw Error("in 'where': join comparisons with 'and', and put a text with spaces in quotes");
        if (text.starts_with('('))
            throw Error("in 'where': leave out the brackets; for more than comparisons joined by 'and', make a view");
        Clause& clause = clauses.emplace_back();
        clause.column = takeWord(text);
        clause.relation = takeRelation(text);
        clause.isQuoted = isQuote(text);
        clause.isParameter = text.starts_with(':');
        text.remove_prefix(clause.isParameter ? 1 : 0);
        clause.value = takeWord(text);
        if (!clause.isQuoted && !clause.isParameter && readingsOf(clause.value, false).size() == 1) {
            throw Error(
                fmt::format("in 'where': {} is not a plain number, true or false; put a text in quotes, "
                            "and ':' before the name of a parameter",
                            clause.value));
        }
    }
    return clauses;
}

Tuple readingsOf(const std::string& text, bool isQuoted) {
    Tuple readings;
    std::int64_t integer = 0;
    const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), integer);
    if (!isQuoted && failure == std::errc() && end == text.data() + text.size()) {
        readings.push_back(Datum::ofInteger(integer));
    } else if (const std::optional<double> number = parseNumber(text); number && !isQuoted) {
        readings.push_back(Datum::ofReal(*number));
    } else if (const std::string word = lowerCase(text); !isQuoted && (word == "true" || word == "false")) {
        const bool truth = word == "true";
        readings = {Datum::ofInteger(truth ? 1 : 0),
                    {Datum::Form::Boolean, truth ? 1 : 0},
                    Datum::ofText(word),
                    Datum::ofText(truth ? "True" : "False"),
                    Datum::ofText(truth ? "TRUE" : "FALSE")};
    }
    readings.push_back(Datum::ofText(text));
    return readings;
}

Datum numberIn(const Datum& datum) {
    if (datum.form != Datum::Form::Text) return datum;
    return parseNumber(datum.text) ? readingsOf(std::string(trim(datum.text)), false).front() : Datum();
}

Datum timeKey(const Datum& time) {
    if (time.form != Datum::Form::Text) return time;
    if (const std::optional<std::int64_t> stamp = parseTimestamp(time.text)) return Datum::ofInteger(*stamp);
    return parseNumber(time.text) || trim(time.text).empty() ? numberIn(time) : time;
}

void refuseTime(const std::string& text, std::string_view what) {
    throw Error(
        fmt::format("{} is '{}', which is neither a number nor a date such as 2024-03-01T12:00:00Z", what, text));
}

long double magnitudeOf(const Datum& number) {
    return number.form == Datum::Form::Real ? number.real : static_cast<long double>(number.integer);
}

}  // namespace vtb::database
