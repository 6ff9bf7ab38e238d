// Rules that remember rows.
#include "rule.hpp"

#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::mediation {
namespace {

using Rows = std::vector<Row>;

/// Keeps the row in place of the one with its key, and returns that.
std::optional<Row> keepLatest(State<Rows>& kept, const Row& row, const Row& key) {
    std::optional<Row> previous;
    kept.edit([&](Rows& rows) {
        const auto found = std::ranges::find_if(rows, [&](const Row& each) { return hasKey(each, key); });
        if (found != rows.end()) {
            previous = std::exchange(*found, row);
        } else {
            rows.push_back(row);
        }
    });
    return previous;
}

class Merge final : public Rule {
public:
    static void describe(Class<Merge>& c) {
        c.help("Sends the latest value of every field of several streams as one row, once their rows have come.");
        c.port("in", &Merge::in_, rowReceiver(), &Merge::receive, "The streams");
        c.state("latest", &Merge::latest_, "The fields so far").hidden();
    }
    void settle() override {
        isDue_ = false;
        emit(*latest_);
    }

private:
    Time earliestToSend() const override { return std::min(earliestToReach(in_), isDue_ ? latest_->time : now()); }

    void receive(MessagePort& /*port*/, const Row& row) {
        latest_.edit([&](Row& latest) {
            latest.time = std::max(latest.time, row.time);
            for (const Cell& cell : row.cells) latest.put(cell);
        });
        isDue_ = true;
        requestSettle();
    }

    MessagePort in_;
    State<Row> latest_;
    bool isDue_ = false;
};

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
        c.port("in", &Aggregate::in_, rowReceiver(), &Aggregate::receive, "The rows");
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
            r.name("Group").field("key", &Group::key).field("totals", &Group::totals).field("counts", &Group::counts);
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

class Join final : public Rule {
public:
    static void describe(Class<Join>& c) {
        c.help(
            "Joins each row with the other side's latest row of the same key. Where both have a field, the right one "
            "is "
            "called right.NAME.");
        c.parameter("key", &Join::key_, "The fields that must be equal").fixed().required();
        c.parameter("within", &Join::within_, "How far apart the two rows' times may be").atLeast(0);
        c.port("left", &Join::left_, rowReceiver(), &Join::receive, "One stream");
        c.port("right", &Join::right_, rowReceiver(), &Join::receive, "The other");
        c.state("lefts", &Join::lefts_, "The latest row of each key").hidden();
        c.state("rights", &Join::rights_, "The same, of the other side").hidden();
    }

private:
    Time earliestToSend() const override { return std::min(earliestToReach(left_), earliestToReach(right_)); }

    void receive(MessagePort& port, const Row& row) {
        const std::optional<Row> key = keyOf(row, *key_);
        if (!key) return;
        const bool isLeft = &port == &left_;
        keepLatest(isLeft ? lefts_ : rights_, row, *key);
        const Rows& others = isLeft ? *rights_ : *lefts_;
        const auto other = std::ranges::find_if(others, [&](const Row& each) { return hasKey(each, *key); });
        if (other == others.end() || std::abs((row.time - other->time).ns) > within_->ns) return;
        Row joined{std::max(row.time, other->time), (isLeft ? row : *other).cells};
        for (Cell cell : (isLeft ? *other : row).cells) {
            if (key->find(cell.name) != nullptr) continue;
            if (joined.find(cell.name) != nullptr) cell.name.insert(0, "right.");
            joined.put(std::move(cell));
        }
        emit(joined);
    }

    Parameter<std::string> key_;
    Parameter<Duration> within_{Duration{Time::never().ns}};
    MessagePort left_;
    MessagePort right_;
    State<Rows> lefts_;
    State<Rows> rights_;
};

class Resample final : public Rule {
public:
    static void describe(Class<Resample>& c) {
        c.help(
            "Turns rows that come at any times into rows on a grid. 'hold' repeats the latest at each tick. 'linear' "
            "interpolates, so it sends a tick's row only once the row after it has come.");
        c.parameter("period", &Resample::period_, "The grid").fixed().required();
        c.parameter("method", &Resample::method_, "How to fill in").choices({"hold", "linear"}).fixed();
        c.parameter("by", &Resample::by_, "The fields that tell series apart; if not given, there is one").fixed();
        c.parameter("held", &Resample::held_, "The fields that 'linear' holds, such as counts and status codes")
            .fixed();
        c.port("in", &Resample::in_, rowReceiver(), &Resample::receive, "The rows");
        c.state("latest", &Resample::latest_, "The latest row of each series").hidden();
        c.method("tick", &Resample::tick, "Held rows are due").hidden();
    }
    void start() override {
        if (*method_ == Method::Hold) at(period_->ticksAt(now()) ? now() : period_->tickAfter(now()), &Resample::tick);
    }
    void settle() override {
        for (const Row& row : *latest_) emit({now(), row.cells});
    }

private:
    enum class Method : std::uint8_t { Hold, Linear };

    Time earliestToSend() const override {
        if (*method_ == Method::Hold) return now();
        Time earliest = earliestToReach(in_);
        for (const Row& row : *latest_) earliest = std::min(earliest, period_->tickAfter(row.time));
        return earliest;
    }

    void tick() {
        requestSettle();
        at(period_->tickAfter(now()), &Resample::tick);
    }

    void receive(MessagePort& /*port*/, const Row& row) {
        const std::optional<Row> key = keyOf(row, *by_);
        if (!key) return;
        const std::optional<Row> previous = keepLatest(latest_, row, *key);
        if (*method_ == Method::Hold) return;
        if (!previous) checkHeld(row);
        if (!previous && period_->ticksAt(row.time)) emit(row);
        if (!previous) return;
        for (Time time = period_->tickAfter(previous->time); time <= row.time; time = period_->tickAfter(time))
            emit(time == row.time ? row : between(*previous, row, time));
    }

    void checkHeld(const Row& first) const {
        for (const std::string_view name : split(*held_, " \t\r\n,")) warnIfFirstLacks(*this, first, name);
    }

    Row between(const Row& before, const Row& later, Time time) const {
        const double share = seconds(time - before.time) / seconds(later.time - before.time);
        Row row{time, before.cells};
        for (Cell& cell : row.cells) {
            const Cell* const next = later.find(cell.name);
            if (next != nullptr && !next->isText && !cell.isText) cell.number += share * (next->number - cell.number);
        }
        for (const std::string_view name : split(*held_, " \t\r\n,")) {
            if (const Cell* cell = before.find(name)) row.put(*cell);
        }
        return row;
    }

    Parameter<Period> period_;
    Parameter<Method> method_;
    Parameter<std::string> held_;
    Parameter<std::string> by_;
    MessagePort in_;
    State<Rows> latest_;
};

}  // namespace

void addStreamRules(Plugin& plugin) {
    plugin.add<Merge>("Merge");
    plugin.add<Aggregate>("Aggregate");
    plugin.add<Join>("Join");
    plugin.add<Resample>("Resample");
}

}  // namespace vtb::mediation
