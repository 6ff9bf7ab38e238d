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

enum class Purpose : std::uint8_t { Seed, Draw, Shuffle };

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

bool isRemark(const std::string& name) {
    static const std::set<std::string> names{"case", "run",     "id",     "name",       "label",
                                             "note", "comment", "remark", "description"};
    const std::string word = lowerCase(name);
    return names.contains(word) || (word.ends_with('s') && names.contains(word.substr(0, word.size() - 1)));
}

/// Not "Exported at 10:30" or "Project: heater".
bool looksLikePath(const std::string& cell) {
    const std::size_t colon = cell.find(':');
    return colon != std::string::npos && colon + 1 < cell.size() && !isSpace(cell[colon + 1]) &&
           !isDigit(cell[colon + 1]) && cell[colon + 1] != '/' && cell[colon + 1] != '\\';
}

/// Takes the unit off "room:mass [t]". A bracket without a space before it is part of the member's name.
std::string takeUnit(std::string& name) {
    const std::size_t open = name.rfind(name.ends_with(']') ? " [" : " (");
    if (open == std::string::npos || !(name.ends_with(']') || name.ends_with(')'))) return {};
    std::string unit = name.substr(open + 2, name.size() - open - 3);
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

Design::Design(const Arguments& arguments, Database& model, std::int64_t seed) : seed_(seed) {
    const bool atSnapshot = !arguments.from.empty();
    if (!arguments.cases.empty()) readCases(arguments.cases, model, atSnapshot);
    if (arguments.samples) samples_ = wholeNumberOf("--samples", *arguments.samples, 1);
    latin_ = lowerCase(arguments.sampling) == "lhs" || lowerCase(arguments.sampling) == "latin";
    if (!latin_ && arguments.sampling != "random")
        throw Error({"--sampling"}, fmt::format("'{}' is neither random nor lhs", arguments.sampling));

    double count = static_cast<double>(cases_.size()) * static_cast<double>(samples_);
    for (const std::string& text : arguments.varied) {
        const Override given = parseOverride("--vary", text);
        blaming({given.origin}, [&] {
            addFactor(given.path, model, atSnapshot);
            const Values& values = varied_.emplace_back(parseValues(given.text, factors_.back().isWhole()));
            if (values.count == 0 && !arguments.samples) throw Error("a distribution needs --samples");
            count *= static_cast<double>(std::max<std::uint64_t>(values.count, 1));
        });
    }
    if (factors_.empty() && !arguments.samples) throw Error("nothing is varied; give --vary, --cases or --samples");
    if (count > mostRuns) throw Error(fmt::format("that would be {:.4g} runs, and the limit is {}", count, mostRuns));
    runCount_ = static_cast<std::uint64_t>(count);
    checkVaried();
    if (atSnapshot) checkComponents(arguments.sets);
}

void Design::addFactor(const std::string& path, Database& model, bool atSnapshot) {
    Factor factor(path, model, atSnapshot);
    for (const Factor& other : factors_) {
        if (other.place() == factor.place()) throw Error(fmt::format("{} is varied twice", path));
    }
    factors_.push_back(std::move(factor));
}

void Design::readCases(const std::string& file, Database& model, bool atSnapshot) {
    const CsvTexts table = readCsvTexts(file, &looksLikePath);
    if (table.header.cells.empty()) throw Error({file}, "has no header with paths, such as gain:k");
    if (table.rows.empty()) throw Error({file, table.header.line}, "there are no cases under this header");
    cases_.assign(table.rows.size(), {});
    for (std::size_t column = 0; column < table.header.cells.size(); ++column) {
        std::string path = table.header.cells[column];
        if (isRemark(path)) continue;
        const std::string unit = takeUnit(path);
        blaming({file, table.header.line}, [&] { addFactor(path, model, atSnapshot); });
        for (std::size_t row = 0; row < cases_.size(); ++row) {
            std::string& text = cases_[row].emplace_back(table.rows[row].cells[column]);
            if (text.empty()) continue;
            const std::vector<std::string_view> words = split(text);
            if (!unit.empty() && !words.empty() && parseNumber(words.back())) text += " " + unit;
            try {
                checkValue(factors_.back(), text);
            } catch (const Error& error) {
                throw Error({file, table.rows[row].line}, path + ": " + error.what());
            }
        }
    }
}

void Design::checkValue(const Factor& factor, const std::string& text) {
    factor.check(text);
    if (factor.member().textUse != TextUse::InputFile) return;
    const std::string file = findFile(text, {});
    if (std::find(inputFiles_.begin(), inputFiles_.end(), file) == inputFiles_.end()) inputFiles_.push_back(file);
}

void Design::checkVaried() {
    for (std::size_t i = 0; i < varied_.size(); ++i) {
        const Factor& factor = factors_[factors_.size() - varied_.size() + i];
        const Values& values = varied_[i];
        blaming({"--vary " + factor.path()}, [&] {
            for (std::uint64_t index = 0; index < values.count; ++index) checkValue(factor, values.at(index));
        });
        for (std::uint64_t sample = 0; values.count == 0 && sample < samples_; ++sample) {
            blaming({fmt::format("--vary {}, as drawn for run {}", factor.path(), sample)},
                    [&] { checkValue(factor, values.quantile(shareOf(i, sample))); });
        }
    }
}

/// The model as it is built does not know what a vector has become by the time of a snapshot.
void Design::checkComponents(const std::vector<std::string>& sets) const {
    for (const Factor& factor : factors_) {
        const std::string& whole = factor.memberPath();
        const std::size_t varied = std::ranges::count(factors_, whole, &Factor::memberPath);
        if (whole == factor.path() || varied >= componentsOf(factor.member().type()).size() ||
            std::ranges::any_of(sets, [&](const std::string& set) { return set.starts_with(whole + "="); }))
            continue;
        throw Error({"--vary " + factor.path()},
                    fmt::format("with --from, give the other components too, with --vary or --set {}=...", whole));
    }
}

double Design::shareOf(std::size_t varied, std::uint64_t sample) const {
    // Few enough bits that rounding leaves a share inside its stratum, and below 1.
    const auto bits = randomBits(seed_, Purpose::Draw, varied, sample) >> (latin_ ? 40U : 12U);
    const double draw = (static_cast<double>(bits) + 0.5) * (latin_ ? 0x1p-24 : 0x1p-52);
    if (!latin_) return draw;
    return (static_cast<double>(shuffled(seed_, varied, sample, samples_)) + draw) / static_cast<double>(samples_);
}

std::vector<std::optional<std::string>> Design::valuesOf(std::uint64_t run) const {
    std::vector<std::optional<std::string>> values(factors_.size());
    const std::size_t columns = factors_.size() - varied_.size();
    std::uint64_t rest = run / samples_;
    for (std::size_t i = varied_.size(); i-- > 0;) {
        const Values& each = varied_[i];
        values[columns + i] = each.count == 0 ? each.quantile(shareOf(i, run % samples_)) : each.at(rest % each.count);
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

std::int64_t Design::seedOf(std::uint64_t run) const {
    // 48 bits, which a spreadsheet's 15 digits hold.
    return static_cast<std::int64_t>(randomBits(seed_, Purpose::Seed, 0, run) >> 16U);
}

}  // namespace vtb::sweep
