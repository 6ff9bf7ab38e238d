#pragma once

#include <vtb/mediation/row.hpp>

#include <optional>
#include <set>

namespace vtb::mediation {

void addSignalEnds(Plugin& plugin);
void addRowRules(Plugin& plugin);
void addStreamRules(Plugin& plugin);
void addAggregate(Plugin& plugin);
void addMeanings(Plugin& plugin);
void addPresentation(Plugin& plugin);

/// A node that sends rows.
class Rule : public Component {
public:
    static void describe(Class<Rule>& c);

protected:
    Rule() = default;

    /// The earliest time that a row can bear which it has yet to send. Ask in a settle call, when none is under way.
    virtual Time earliestToSend() const { return now(); }
    /// The same, of all that send to this port.
    Time earliestToReach(const MessagePort& port) const;

    void emit(const Row& row);
    /// Null if the row lacks it, which gets one warning for each name.
    const Cell* lookUp(const Row& row, const std::string& name);
    /// The row's cells of those names; nothing if it lacks one.
    std::optional<Row> keyOf(const Row& row, std::string_view names);

private:
    MessagePort out_;
    State<std::int64_t> sent_;
    std::set<std::string> missed_;
    mutable bool isAsking_ = false;  // ends a loop of rules
};

/// Its number, or the one that its text spells in the plainest way: "7" is 7, but "007" and "7.0" are only texts.
std::optional<double> numberOf(const Cell& cell);
/// Whether the row has each cell of the key, with the same value; see `numberOf`.
bool hasKey(const Row& row, const Row& key);

/// Warns, with the nearest name, unless the row has that field.
void warnIfFirstLacks(const Node& node, const Row& first, std::string_view name);

using Pairs = std::vector<std::pair<std::string, std::string>>;
/// Reads "a = b; c = d". Throws, naming the parameter, if it is malformed or a left side repeats.
Pairs parsePairs(std::string_view text, std::string_view parameter);
/// A number if the text is one, unless it stands in quotes.
Cell literalCell(std::string name, std::string_view text);

}  // namespace vtb::mediation
