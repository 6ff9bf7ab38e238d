// Rules that remember rows.
#include "rule.hpp"

#include <vtb/text.hpp>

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
        c.port("in", &Merge::in_, rowReceiverKind(), &Merge::receive, "The streams");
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

class Join final : public Rule {
public:
    static void describe(Class<Join>& c) {
        c.help(
            "Joins each row with the other side's latest row of the same key. Where both have a field, the right one "
            "is called right.NAME.");
        c.parameter("key", &Join::key_, "The fields that must be equal").fixed().required();
        c.parameter("within", &Join::within_, "How far apart the two rows' times may be").atLeast(0);
        c.port("left", &Join::left_, rowReceiverKind(), &Join::receive, "One stream");
        c.port("right", &Join::right_, rowReceiverKind(), &Join::receive, "The other");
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
        c.port("in", &Resample::in_, rowReceiverKind(), &Resample::receive, "The rows");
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
    addAggregate(plugin);
    plugin.add<Join>("Join");
    plugin.add<Resample>("Resample");
}

}  // namespace vtb::mediation
