// Rules that look at one row at a time.
#include "rule.hpp"

#include <vtb/expression.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::mediation {
namespace {

class Filter final : public Rule {
public:
    static void describe(Class<Filter>& c) {
        c.help("Passes the rows for which a condition holds.");
        c.parameter("where", &Filter::where_, "A condition on fields, such as \"T > 20 and room == 'hall'\"")
            .fixed()
            .required();
        c.port("in", &Filter::in_, rowReceiverKind(), &Filter::receive, "The rows");
        c.port("rejected", &Filter::rejected_, rowSenderKind(), "Those that do not pass");
    }

    // A quoted text becomes an operand of its own, {'N}.
    void prepare() override {
        std::string formula;
        std::string_view rest = *where_;
        literals_.clear();
        for (std::size_t open = rest.find('\''); open != std::string_view::npos; open = rest.find('\'')) {
            const std::size_t close = rest.find('\'', open + 1);
            if (close == std::string_view::npos) throw Error("in 'where': a quote is not closed");
            formula += fmt::format("{}{{'{}}}", rest.substr(0, open), literals_.size());
            literals_.push_back({"", 0, std::string(rest.substr(open + 1, close - open - 1)), true});
            rest.remove_prefix(close + 1);
        }
        condition_.emplace(formula.append(rest));
    }

private:
    Time earliestToSend() const override { return earliestToReach(in_); }

    void receive(MessagePort& /*port*/, const Row& row) {
        if (holdsFor(row)) {
            emit(row);
        } else {
            send(rejected_, row);
        }
    }

    bool holdsFor(const Row& row) {
        std::vector<const Cell*> cells;
        auto literal = literals_.begin();
        for (const std::string& operand : condition_->operands()) {
            const std::string name = operand.starts_with('{') ? operand.substr(1, operand.size() - 2) : operand;
            cells.push_back(name.starts_with('\'') ? &*literal++ : lookUp(row, name));
            if (cells.back() == nullptr || std::isnan(cells.back()->number)) return false;
        }
        const bool holds = holdsWithTexts(cells, true);
        const auto text = std::ranges::find_if(cells, [](const Cell* cell) { return !numberOf(*cell); });
        if (text == cells.end() || holds == holdsWithTexts(cells, false)) return holds;
        throw Error(fmt::format("'where' orders a text such as '{}' against a number", (*text)->text));
    }

    /// Formulas are over reals, so a text stands as its rank among the texts, far above or far below any measurement.
    /// Which of the two matters only to a condition that makes no sense.
    bool holdsWithTexts(const std::vector<const Cell*>& cells, bool above) {
        for (std::size_t i = 0; i < cells.size(); ++i) {
            const auto rank = std::ranges::count_if(
                cells, [&](const Cell* other) { return other->isText && other->text < cells[i]->text; });
            const double place = static_cast<double>(rank) + (above ? 1 : -static_cast<double>(cells.size()));
            condition_->values()[i] = numberOf(*cells[i]).value_or(0x1p900 * place);
        }
        const double result = condition_->evaluate();
        return result != 0 && !std::isnan(result);
    }

    Parameter<std::string> where_;
    MessagePort in_;
    MessagePort rejected_;
    std::vector<Cell> literals_;
    std::optional<Expression> condition_;
};

class Map final : public Rule {
public:
    static void describe(Class<Map>& c) {
        c.help("Translates the values of one field, such as an enumeration's, and then renames fields.");
        c.parameter("field", &Map::field_, "The field whose values are translated").fixed();
        c.parameter("values", &Map::values_, "Old and new values, such as '0 = off; 1 = heating'").fixed();
        c.parameter("otherwise", &Map::otherwise_, "What any other value becomes; if not given, it fails the run")
            .fixed();
        c.parameter("names", &Map::names_, "Old and new names, such as 'temp = T; id = room'").fixed();
        c.port("in", &Map::in_, rowReceiverKind(), &Map::receive, "The rows");
    }
    void prepare() override {
        newNames_ = parsePairs(*names_, "names");
        newValues_ = parsePairs(*values_, "values");
        if (field_->empty() != newValues_.empty()) throw Error("'field' and 'values' go together");
        if (newNames_.empty() && newValues_.empty()) throw Error("give 'names', or 'field' and 'values'");
    }

private:
    Time earliestToSend() const override { return earliestToReach(in_); }

    void receive(MessagePort& /*port*/, const Row& row) {
        if (!field_->empty() && lookUp(row, *field_) == nullptr) return;
        Row mapped{row.time};
        for (const Cell& old : row.cells) {
            Cell cell = old.name == *field_ ? translated(old) : old;
            const auto name = std::ranges::find(newNames_, old.name, &Pairs::value_type::first);
            if (name != newNames_.end()) cell.name = name->second;
            if (mapped.find(cell.name) != nullptr)
                throw Error("two fields of a row would be called '" + cell.name + "'");
            mapped.cells.push_back(std::move(cell));
        }
        emit(mapped);
    }

    Cell translated(const Cell& cell) const {
        const Row value{{}, {cell}};
        for (const auto& [from, to] : newValues_) {
            if (hasKey(value, {{}, {literalCell(cell.name, from)}})) return literalCell(cell.name, to);
        }
        if (!otherwise_->empty()) return literalCell(cell.name, *otherwise_);
        throw Error(fmt::format("'{}' is '{}', which 'values' does not list; add it, or give 'otherwise'", cell.name,
                                textOf(cell)));
    }

    Parameter<std::string> field_;
    Parameter<std::string> values_;
    Parameter<std::string> otherwise_;
    Parameter<std::string> names_;
    MessagePort in_;
    Pairs newNames_;
    Pairs newValues_;
};

}  // namespace

void addRowRules(Plugin& plugin) {
    plugin.add<Filter>("Filter");
    plugin.add<Map>("Map");
}

}  // namespace vtb::mediation
