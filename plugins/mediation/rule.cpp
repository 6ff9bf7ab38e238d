#include "rule.hpp"

#include <vtb/connector.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::mediation {
namespace {

std::size_t findOutsideQuotes(std::string_view text, std::string_view wanted) {
    bool quoted = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        quoted = quoted != (text[at] == '\'');
        if (!quoted && wanted.find(text[at]) != std::string_view::npos) return at;
    }
    return text.size();
}

}  // namespace

void Rule::describe(Class<Rule>& c) {
    c.help("Sends rows: named numbers and texts, with a time.");
    c.port("out", &Rule::out_, rowSenderKind(), "The rows that it makes");
    c.state("sent", &Rule::sent_, "How many it has sent");
}

Time Rule::earliestToReach(const MessagePort& port) const {
    Time earliest = now();
    if (std::exchange(isAsking_, true)) return earliest;
    for (const Wire* wire : port.wires()) {
        if (const auto* sender = dynamic_cast<const Rule*>(&wire->receiver().owner()))
            earliest = std::min(earliest, sender->earliestToSend());
    }
    isAsking_ = false;
    return earliest;
}

void Rule::emit(const Row& row) {
    sent_ = *sent_ + 1;
    send(out_, row);
}

const Cell* Rule::lookUp(const Row& row, const std::string& name) {
    const Cell* const cell = row.find(name);
    if (cell != nullptr || !missed_.insert(name).second) return cell;
    NearestName nearest(name);
    for (const Cell& each : row.cells) nearest.consider(each.name);
    log(Severity::Warning, fmt::format("rows without the field '{}' are passed over{}", name, nearest.hint()));
    return nullptr;
}

std::optional<Row> Rule::keyOf(const Row& row, std::string_view names) {
    Row key{row.time};
    for (const std::string_view name : split(names, " \t\r\n,")) {
        const Cell* const cell = lookUp(row, std::string(name));
        if (cell == nullptr) return std::nullopt;
        key.cells.push_back(*cell);
    }
    return key;
}

std::optional<double> numberOf(const Cell& cell) {
    if (!cell.isText) return cell.number;
    const std::optional<double> number = parseNumber(cell.text);
    const bool isPlain = number && std::isfinite(*number) &&
                         (cell.text == formatNumber(*number) || cell.text == fmt::format("{:.0f}", *number));
    return isPlain ? number : std::nullopt;
}

bool hasKey(const Row& row, const Row& key) {
    return std::ranges::all_of(key.cells, [&](const Cell& wanted) {
        const Cell* const cell = row.find(wanted.name);
        if (cell == nullptr) return false;
        return cell->isText && wanted.isText ? cell->text == wanted.text : numberOf(*cell) == numberOf(wanted);
    });
}

void warnIfFirstLacks(const Node& node, const Row& first, std::string_view name) {
    if (first.find(name) != nullptr) return;
    NearestName nearest(name);
    for (const Cell& each : first.cells) nearest.consider(each.name);
    node.log(Severity::Warning, fmt::format("the first row has no field '{}'{}", name, nearest.hint()));
}

Pairs parsePairs(std::string_view text, std::string_view parameter) {
    Pairs pairs;
    while (!text.empty()) {
        const std::size_t end = findOutsideQuotes(text, ";");
        const std::string_view pair = trim(text.substr(0, end));
        text.remove_prefix(std::min(end + 1, text.size()));
        if (pair.empty()) continue;
        const std::size_t equals = findOutsideQuotes(pair, "=");
        const std::string_view right = pair.substr(std::min(equals + 1, pair.size()));
        if (equals == 0 || right.empty() || findOutsideQuotes(right, "=") != right.size())
            throw Error(fmt::format("in '{}': '{}' is not one pair; write 'a = b; c = d'", parameter, pair));
        const std::string left(trim(pair.substr(0, equals)));
        if (std::ranges::any_of(pairs, [&](const auto& earlier) { return earlier.first == left; }))
            throw Error(fmt::format("in '{}': '{}' is given twice", parameter, left));
        pairs.emplace_back(left, trim(right));
    }
    return pairs;
}

Cell literalCell(std::string name, std::string_view text) {
    if (const std::optional<double> number = parseNumber(text)) return {std::move(name), *number};
    const bool quoted = text.size() > 1 && text.starts_with('\'') && text.ends_with('\'');
    return {std::move(name), 0, std::string(quoted ? text.substr(1, text.size() - 2) : text), true};
}

}  // namespace vtb::mediation

VTB_PLUGIN(mediation, VTB_VERSION, plugin) {
    using namespace vtb::mediation;
    plugin.add(rowSenderKind());
    plugin.add(rowReceiverKind());
    plugin.add<Rule>("Rule");
    for (const auto add : {addSignalEnds, addRowRules, addStreamRules, addMeanings, addPresentation}) add(plugin);
}
