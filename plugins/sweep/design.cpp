#include "design.hpp"

#include <vtb/csv_texts.hpp>
#include <vtb/files.hpp>
#include <vtb/overrides.hpp>
#include <vtb/random.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace vtb::sweep {
namespace {

constexpr std::uint64_t mostRuns = 100'000'000;

enum class Purpose : std::uint8_t { Seed, Draw, Shuffle, Point };

std::uint64_t randomBits(std::uint64_t seed, Purpose purpose, std::uint64_t stream, std::uint64_t index) {
    const auto low = [](std::uint64_t word) { return static_cast<std::uint32_t>(word); };
    const auto bits = philox({low(index), low(index >> 32U), low(stream), static_cast<std::uint32_t>(purpose)},
                             {low(seed), low(seed >> 32U)});
    return (std::uint64_t{bits[0]} << 32U) | bits[1];
}

/// A random order of 0 ... count - 1 that needs no table: a Feistel network, repeated until it lands below the count.
std::uint64_t shuffled(std::uint64_t seed, std::uint64_t stream, std::uint64_t index, std::uint64_t count) {
    const std::uint64_t half = (std::bit_width(count) + 1) / 2;
    const std::uint64_t mask = (std::uint64_t{1} << half) - 1;
    do {
        for (std::uint64_t round = 0; round < 8; ++round) {
            const std::uint64_t right = index & mask;
            const std::uint64_t mixed = randomBits(seed, Purpose::Shuffle, stream, (round << 32U) | right);
            index = (right << half) | (((index >> half) ^ mixed) & mask);
        }
    } while (index >= count);
    return index;
}

bool isAmong(const std::set<std::string>& words, const std::string& text) {
    const std::string word = lowerCase(text);
    return words.contains(word) || (word.ends_with('s') && words.contains(word.substr(0, word.size() - 1)));
}

bool namesCase(const std::string& heading) {
    return isAmong({"case", "id", "name", "label"}, heading);
}

bool isRemark(const std::string& heading) {
    return namesCase(heading) || isAmong({"run", "note", "comment", "remark", "description"}, heading);
}

/// The word by which a spreadsheet marks the row as the sum of others; empty for a case.
std::string totalIn(const CsvTexts::Row& row, const CsvTexts::Row& header) {
    for (std::size_t column = 0; column < header.cells.size(); ++column) {
        std::string word(trim(row.cells[column]));
        if (word.ends_with(':')) word.pop_back();
        if (isRemark(header.cells[column]) && isAmong({"total", "subtotal", "grand total", "sum"}, word)) return word;
    }
    return {};
}

/// Empty if no column names them.
std::vector<std::string> caseNamesIn(const CsvTexts& table) {
    std::vector<std::string> names;
    for (std::size_t column = 0; column < table.header.cells.size(); ++column) {
        if (!namesCase(table.header.cells[column])) continue;
        names.resize(table.rows.size());
        for (std::size_t row = 0; row < names.size(); ++row)
            names[row] = std::string(trim(names[row] + " " + table.rows[row].cells[column]));
    }
    return names;
}

/// Not "Exported at 10:30" or "Project: heater".
bool looksLikePath(const std::string& cell) {
    const std::size_t colon = cell.find(':');
    return colon != std::string::npos && colon + 1 < cell.size() && !isSpace(cell[colon + 1]) &&
           !isDigit(cell[colon + 1]) && cell[colon + 1] != '/' && cell[colon + 1] != '\\';
}

/// Takes the unit off "room:mass [t]" or "room:mass(t)". A number in brackets is an index, unless it stands apart.
std::string takeUnit(std::string& name) {
    const std::size_t open = name.rfind(name.ends_with(']') ? '[' : '(');
    if (open == std::string::npos || open == 0 || !(name.ends_with(']') || name.ends_with(')'))) return {};
    std::string unit = name.substr(open + 1, name.size() - open - 2);
    if (!isSpace(name[open - 1]) && unit.find_first_not_of("0123456789, ") == std::string::npos) return {};
    name = std::string(trim(name.substr(0, open)));
    return unit;
}

template <class Step>
void blaming(const Location& location, const Step& step) {
    try {
        step();
    } catch (const Error& error) {
        throw Error(location, error.what());
    }
}

}  // namespace

Design::Design(const Arguments& arguments, Database& model, std::int64_t seed, std::optional<Time> snapshot)
    : snapshot_(snapshot), seed_(seed) {
    if (!arguments.cases.empty()) readCases(arguments.cases, model);
    if (arguments.samples) samples_ = wholeNumberOf("--samples", *arguments.samples, 1);
    latin_ = lowerCase(arguments.sampling) == "lhs" || lowerCase(arguments.sampling) == "latin";
    if (!latin_ && arguments.sampling != "random")
        throw Error({"--sampling"}, fmt::format("'{}' is neither random nor lhs", arguments.sampling));

    double count = static_cast<double>(cases_.size()) * static_cast<double>(samples_);
    for (const std::string& text : arguments.varied) {
        const Override given = parseOverride("--vary", text);
        blaming({given.origin}, [&] {
            addFactor(given.path, model);
            const Values& values = varied_.emplace_back(parseValues(given.text, factors_.back().isWhole()));
            if (values.count == 0 && !arguments.samples) throw Error("a distribution needs --samples");
            count *= static_cast<double>(std::max<std::uint64_t>(values.count, 1));
        });
    }
    if (factors_.empty() && !arguments.samples) throw Error("nothing is varied; give --vary, --cases or --samples");
    if (count > mostRuns) throw Error(fmt::format("that would be {:.15g} runs, and the limit is {}", count, mostRuns));
    runCount_ = static_cast<std::uint64_t>(count);
    checkVaried();
    if (snapshot_) checkComponents(arguments.sets);
}

void Design::addFactor(const std::string& path, Database& model) {
    Factor factor(path, model, snapshot_.has_value());
    for (const Factor& other : factors_) {
        if (other.place() == factor.place()) throw Error(fmt::format("{} is varied twice", path));
    }
    factors_.push_back(std::move(factor));
}

/// Returns the heading's unit. Brackets may also belong to a member's name, which comes first.
std::string Design::addColumn(std::string heading, Database& model) {
    std::string unit;
    try {
        model.property(heading);
    } catch (const Error&) {
        if (!componentIn(heading, model)) unit = takeUnit(heading);
    }
    addFactor(heading, model);
    return unit;
}

void Design::readCases(const std::string& file, Database& model) {
    CsvTexts table = readCsvTexts(file, &looksLikePath);
    if (table.header.cells.empty()) throw Error({file}, "has no header with paths, such as gain:k");
    std::erase_if(table.rows, [&](const CsvTexts::Row& row) {
        const std::string word = totalIn(row, table.header);
        if (word.empty()) return false;
        warnings_.push_back(fmt::format(
            "{}:{}: warning: the row '{}' is left out; if it is a case, give it another name", file, row.line, word));
        return true;
    });
    caseNames_ = caseNamesIn(table);
    if (table.rows.empty()) throw Error({file, table.header.line}, "there are no cases under this header");
    cases_.assign(table.rows.size(), {});
    for (std::size_t column = 0; column < table.header.cells.size(); ++column) {
        if (isRemark(table.header.cells[column])) continue;
        std::string unit;
        blaming({file, table.header.line}, [&] { unit = addColumn(table.header.cells[column], model); });
        for (std::size_t row = 0; row < cases_.size(); ++row) {
            std::string& text = cases_[row].emplace_back(table.rows[row].cells[column]);
            if (text.empty()) continue;
            const std::vector<std::string_view> words = split(text);
            if (!unit.empty() && !words.empty() && parseNumber(words.back())) text += " " + unit;
            try {
                checkValue(factors_.back(), text);
            } catch (const Error& error) {
                throw Error({file, table.rows[row].line}, factors_.back().path() + ": " + error.what());
            }
        }
    }
}

void Design::checkValue(const Factor& factor, const std::string& text) {
    factor.check(text);
    if (snapshot_) factor.checkNotBefore(*snapshot_, text);
    if (factor.member().textUse != TextUse::InputFile) return;
    const std::string file = findFile(text, {});
    if (std::find(inputFiles_.begin(), inputFiles_.end(), file) == inputFiles_.end()) inputFiles_.push_back(file);
}

void Design::checkVaried() {
    for (std::size_t i = 0; i < varied_.size(); ++i) {
        const Factor& factor = factors_[factors_.size() - varied_.size() + i];
        const Values& values = varied_[i];
        blaming({"--vary " + factor.path()}, [&] {
            try {
                for (std::uint64_t index = 0; index < values.count; ++index) checkValue(factor, values.at(index));
            } catch (const Error& error) {
                // Most likely a list or a range as another tool spells it.
                if (values.count != 1 || split(values.at(0), " ;:,").size() < 2) throw;
                throw Error(error.message() + "; write several values as 1,2,3 or 1..3");
            }
        });
        for (std::uint64_t run = 0; values.count == 0 && run < runCount_; ++run) {
            blaming({fmt::format("--vary {}, as drawn for run {}", factor.path(), run)},
                    [&] { checkValue(factor, values.quantile(shareOf(i, run))); });
        }
    }
}

/// The model as it is built does not know what a vector has become by the time of a snapshot.
void Design::checkComponents(const std::vector<std::string>& sets) const {
    for (const Factor& factor : factors_) {
        const std::string& whole = factor.memberPath();
        const std::size_t varied = std::ranges::count(factors_, whole, &Factor::memberPath);
        if (whole == factor.path() || varied >= factor.componentCount() ||
            std::ranges::any_of(sets, [&](const std::string& set) { return set.starts_with(whole + "="); }))
            continue;
        throw Error({"--vary " + factor.path()},
                    fmt::format("with --from, give the other components too, with --vary or --set {}=...", whole));
    }
}

/// Each point of the grid has draws of its own. Shared ones would repeat every coincidence between a value and a
/// failure, until it looked like a cause.
double Design::shareOf(std::size_t varied, std::uint64_t run) const {
    const std::uint64_t sample = run % samples_;
    const std::uint64_t point = run / samples_;
    const std::uint64_t seed = point == 0 ? seed_ : randomBits(seed_, Purpose::Point, 0, point);
    // Few enough bits that rounding leaves a share inside its stratum, and below 1.
    const auto bits = randomBits(seed, Purpose::Draw, varied, sample) >> (latin_ ? 40U : 12U);
    const double draw = (static_cast<double>(bits) + 0.5) * (latin_ ? 0x1p-24 : 0x1p-52);
    if (!latin_) return draw;
    return (static_cast<double>(shuffled(seed, varied, sample, samples_)) + draw) / static_cast<double>(samples_);
}

std::vector<std::optional<std::string>> Design::valuesOf(std::uint64_t run) const {
    std::vector<std::optional<std::string>> values(factors_.size());
    const std::size_t columns = factors_.size() - varied_.size();
    std::uint64_t rest = run / samples_;
    for (std::size_t i = varied_.size(); i-- > 0;) {
        const Values& each = varied_[i];
        values[columns + i] = each.count == 0 ? each.quantile(shareOf(i, run)) : each.at(rest % each.count);
        rest /= std::max<std::uint64_t>(each.count, 1);
    }
    for (std::size_t i = 0; i < columns; ++i) {
        if (!cases_[rest][i].empty()) values[i] = cases_[rest][i];
    }
    return values;
}

std::vector<std::string> Design::textsOf(std::uint64_t run) const {
    std::vector<std::string> texts;
    for (const std::optional<std::string>& value : valuesOf(run))
        texts.push_back(value ? *value : factors_[texts.size()].usual());
    return texts;
}

std::string Design::caseOf(std::uint64_t run) const {
    return namesCases() ? caseNames_[run / (runCount_ / cases_.size())] : "";
}

std::int64_t Design::seedOf(std::uint64_t run) const {
    // 48 bits, which a spreadsheet's 15 digits hold.
    return static_cast<std::int64_t>(randomBits(seed_, Purpose::Seed, 0, run) >> 16U);
}

}  // namespace vtb::sweep
