#include "rule.hpp"

#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::mediation {
namespace {

class Aggregate final : public Rule {
public:
    static void describe(Class<Aggregate>& c) {
        c.help("Sends one row for each period and group of the rows whose times lie in it, stamped with its start.");
        c.parameter("period", &Aggregate::period_, "Length of a window").fixed().required();
        c.parameter("by", &Aggregate::by_, "The fields whose values make a group; if not given, there is one").fixed();
        c.parameter("fields", &Aggregate::fields_,
                    "Such as 'average = mean(T); n = count()'; also sum, min, max, first and last")
            .fixed()
            .required();
        c.port("in", &Aggregate::in_, rowReceiverKind(), &Aggregate::receive, "The rows");
        c.state("groups", &Aggregate::groups_, "Those of the open windows, earliest first").hidden();
        c.state("closed", &Aggregate::closed_, "The end of the last window sent").hidden();
        c.state("nextLook", &Aggregate::nextLook_, "When a window may close next").hidden();
        c.method("look", &Aggregate::look, "A window may be over").hidden();
    }
    void settle() override {
        const Time open = startOf(earliestToReach(in_));
        const auto complete = [&](const Group& group) { return group.key.time < open; };
        for (const Group& group : *groups_) {
            if (!complete(group)) break;
            emit(summary(group));
            closed_ = period_->tickAfter(group.key.time);
        }
        groups_.edit([&](std::vector<Group>& groups) { std::erase_if(groups, complete); });
        if (!groups_->empty()) lookLater();
    }
    void prepare() override {
        terms_.clear();
        for (const auto& [name, call] : parsePairs(*fields_, "fields")) {
            const std::size_t open = call.find('(');
            const auto function = std::ranges::find(functionNames, trim(std::string_view(call).substr(0, open)));
            if (open == std::string::npos || !call.ends_with(')') || function == functionNames.end()) {
                throw Error(fmt::format(
                    "in 'fields': '{}' is not count(), or mean, sum, min, max, first or last of a field", call));
            }
            const Term& term =
                terms_.emplace_back(Term{name, static_cast<Function>(function - functionNames.begin()),
                                         std::string(trim(call.substr(open + 1, call.size() - open - 2)))});
            if (term.field.empty() && term.function != Function::Count)
                throw Error(fmt::format("in 'fields': '{}' names no field", call));
        }
    }

private:
    enum class Function : std::uint8_t { Count, Mean, Sum, Min, Max, First, Last };
    static constexpr std::array<std::string_view, 7> functionNames{"count", "mean",  "sum", "min",
                                                                   "max",   "first", "last"};

    struct Term {
        std::string name;
        Function function;
        std::string field;
    };
    struct Group {
        Row key;                   ///< Its time is the start of the window.
        std::vector<Cell> totals;  ///< One for each term, as are the counts.
        Array counts;

        static void describe(Record<Group>& r) {
            r.name("mediation.Group")
                .field("key", &Group::key)
                .field("totals", &Group::totals)
                .field("counts", &Group::counts);
        }
    };

    Time startOf(Time time) const { return period_->tick(period_->ticksUntil(time)); }

    Time earliestToSend() const override {
        return std::min(startOf(earliestToReach(in_)), groups_->empty() ? now() : groups_->front().key.time);
    }

    void look() { requestSettle(); }
    void lookLater() {
        if (*nextLook_ > now()) return;
        nextLook_ = period_->tickAfter(now());
        at(*nextLook_, &Aggregate::look);
    }

    void receive(MessagePort& /*port*/, const Row& row) {
        std::optional<Row> key = keyOf(row, *by_);
        if (!key) return;
        if (row.time < *closed_) {
            if (!std::exchange(hasWarned_, true))
                log(Severity::Warning, "rows that come after their window has been sent are passed over");
            return;
        }
        key->time = startOf(row.time);
        groups_.edit([&](std::vector<Group>& groups) {
            const auto window =
                std::ranges::equal_range(groups, key->time, {}, [](const Group& each) { return each.key.time; });
            auto group = std::ranges::find_if(window, [&](const Group& each) { return hasKey(each.key, *key); });
            if (group == window.end())
                group = groups.insert(group, {*key, std::vector<Cell>(terms_.size()), Array(terms_.size())});
            for (std::size_t i = 0; i < terms_.size(); ++i) add(terms_[i], row, group->totals[i], group->counts[i]);
        });
        if (groups_->front().key.time < startOf(now())) requestSettle();
        lookLater();
    }

    void add(const Term& term, const Row& row, Cell& total, double& count) {
        const Cell any;
        const Cell* const cell = term.field.empty() ? &any : lookUp(row, term.field);
        if (cell == nullptr || std::isnan(cell->number)) return;
        if (cell->isText && term.function > Function::Count && term.function < Function::First)
            throw Error(fmt::format("'{}' needs numbers, but '{}' is '{}'", term.name, term.field, cell->text));
        if (++count == 1 || term.function == Function::Last) {
            total = *cell;
        } else if (term.function == Function::Mean || term.function == Function::Sum) {
            total.number += cell->number;
        } else if (term.function == Function::Min || term.function == Function::Max) {
            if ((cell->number < total.number) == (term.function == Function::Min)) total = *cell;
        }
    }

    Row summary(const Group& group) const {
        Row row = group.key;
        for (std::size_t i = 0; i < terms_.size(); ++i) {
            const Function function = terms_[i].function;
            Cell cell = function == Function::Count ? Cell{"", group.counts[i]} : group.totals[i];
            cell.name = terms_[i].name;
            if (function == Function::Mean) cell.number /= group.counts[i];
            if (function == Function::Count || group.counts[i] != 0) row.put(std::move(cell));
        }
        return row;
    }

    Parameter<Period> period_;
    Parameter<std::string> by_;
    Parameter<std::string> fields_;
    MessagePort in_;
    State<std::vector<Group>> groups_;
    State<Time> closed_;
    State<Time> nextLook_;
    bool hasWarned_ = false;
    std::vector<Term> terms_;
};

}  // namespace

void addAggregate(Plugin& plugin) {
    plugin.add<Aggregate>("Aggregate");
}

}  // namespace vtb::mediation
