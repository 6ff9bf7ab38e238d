#include "conditions.hpp"

#include <vtb/declaration.hpp>
#include <vtb/mediation/row.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <set>

namespace vtb::database {
namespace {

struct SourceShape {
    std::vector<Declaration> columns;
    std::vector<Clause> clauses;  ///< With the names of the node's parameters.
};

class Source final : public Client {
public:
    static void describe(Class<Source>& c) {
        c.help(
            "Plays recorded data in the order of its time, a page at a time. Each column is an output, held between "
            "rows "
            "and over empty cells. Until the first row, that row holds.");
        c.parameter("file", &Source::file_, "The SQLite file").inputFile();
        c.parameter("columns", &Source::columns_, "The outputs, such as 'T[degC] station[text]'").shaping().required();
        c.parameter("where", &Source::where_, "Such as 'height > 2 and station = :station'; ':' makes a parameter")
            .shaping();
        c.parameter("time", &Source::time_, "The column of the time: numbers, dates or ISO 8601 text").fixed();
        c.parameter("timeUnit", &Source::timeUnit_, "What 1 in that column is, such as '1 ms'").above(0).fixed();
        c.parameter("start", &Source::start_,
                    "Its value at time 0: a number, a date or 'first'; by default 0, or the first of dates")
            .fixed();
        c.parameter("page", &Source::page_, "How many rows to read at once").atLeast(1).fixed();
        c.port("rows", &Source::rows_, mediation::rowSenderKind(), "Each row, at its time");
        c.state("played", &Source::played_, "How many rows have been played");
        c.state("pages", &Source::pages_, "How many pages have been read").unhashed();
        c.state("lastTime", &Source::lastTime_, "The time of the last row played, as it is stored").hidden();
        c.state("playedThen", &Source::playedThen_, "How many rows of that time have been played").hidden();
        c.state("origin", &Source::origin_, "The stored time that is time 0, in nanoseconds").hidden();
        c.method("play", &Source::play, "Plays the rows that are due").hidden();
        c.shape(&addColumns);
    }

    void validate() override {
        Client::validate();
        if (!start_->empty() && *start_ != "first") nanosecondsOf(readingsOf(*start_, false).front(), "'start'");
        if (!file_->empty() && !isRunning()) connect();
        if (!isRunning()) store_.reset();
    }

    void initialize() override {
        connect();
        if (const std::string warning = store_->select(query_); !warning.empty()) log(Severity::Warning, warning);
        const Tuple* const first = upcoming();
        if (first == nullptr) throw Error(fmt::format("no row of '{}' has a time and meets 'where'", table()));
        const Datum& time = first->front();
        const bool isDate =
            time.form == Datum::Form::Date || (time.form == Datum::Form::Text && !parseNumber(time.text));
        if (*start_ == "first" || (start_->empty() && isDate)) {
            origin_ = nanosecondsOf(time, "a row's time");
        } else if (!start_->empty()) {
            origin_ = nanosecondsOf(readingsOf(*start_, false).front(), "'start'");
        } else {
            warnIfOutOfReach(Time{nanosecondsOf(time, "a row's time")});
        }
        show(*first);
        play();
    }

    void restoreState(const PrivateState& /*state*/) override {
        waiting_.clear();
        exhausted_ = false;
    }
    void finish() override { store_.reset(); }

private:
    static void addColumns(Shape& shape) {
        const auto made = std::make_shared<SourceShape>();
        made->columns = declareMembers(shape, Role::Output, "columns", "A column");
        made->clauses = parseClauses(shape.text("where"));
        std::set<std::string> parameters;
        for (Clause& clause : made->clauses) {
            if (!clause.isParameter) continue;
            const bool isOutput =
                std::ranges::find(made->columns, clause.value, &Declaration::name) != made->columns.end();
            clause.value = isOutput ? "where." + clause.value : shape.freeName(clause.value);
            if (parameters.insert(clause.value).second)
                shape.add(Role::Parameter, clause.value, typeOf<std::string>(), "A value in 'where'")
                    .fixed()
                    .required();
        }
        shape.share(made);
    }

    const SourceShape& shaped() const { return classInfo().shared<SourceShape>(); }

    void connect() {
        query_ = {.table = table(), .columns = {*time_}, .page = *page_};
        for (const Declaration& column : shaped().columns) query_.columns.push_back(column.name);
        std::vector<std::string> needed = query_.columns;
        for (const Clause& clause : shaped().clauses) {
            const std::string value = clause.isParameter ? get(clause.value).as<std::string>() : clause.value;
            query_.conditions.push_back({clause.column, clause.relation, readingsOf(value, clause.isQuoted)});
            needed.push_back(clause.column);
        }
        store_ = open(*file_, false);
        store_->check(table(), needed);
    }

    void warnIfOutOfReach(Time first) const {
        constexpr Time surelyAnEpoch{100'000'000'000'000'000};  // three years
        if (first <= std::min(database().root().stop(), surelyAnEpoch)) return;
        log(Severity::Warning,
            fmt::format("the first row is not due until {}; to begin with it, write start=\"first\"", toString(first)));
    }

    /// A page starts at the time last played, so reading costs the same anywhere in the table.
    const Tuple* upcoming() {
        if (waiting_.empty() && !exhausted_) {
            std::ranges::move(store_->read(*lastTime_, *playedThen_), std::back_inserter(waiting_));
            exhausted_ = std::cmp_less(waiting_.size(), *page_);
            pages_ = *pages_ + 1;
        }
        return waiting_.empty() ? nullptr : &waiting_.front();
    }

    std::int64_t nanosecondsOf(const Datum& time, std::string_view what) const {
        if (time.form == Datum::Form::Text) {
            if (const auto stamp = parseTimestamp(time.text)) return *stamp;
            if (parseNumber(time.text)) return nanosecondsOf(numberIn(time), what);
            refuseTime(time.text, what);
        }
        const long double unit = time.form == Datum::Form::Date ? 1e6L : static_cast<long double>(timeUnit_->ns);
        const long double count = magnitudeOf(time);
        if (!(std::abs(count * unit) < 7e18L) || count * unit < -2.21e18L)
            throw Error(fmt::format("{} is {}, which is beyond the clock; see 'timeUnit'", what, time.number()));
        return std::llround(count * unit);
    }

    mediation::Row show(const Tuple& tuple) {
        mediation::Row row{now()};
        for (std::size_t i = 1; i < tuple.size(); ++i) {
            const Declaration& column = shaped().columns[i - 1];
            const bool isText = tuple[i].form == Datum::Form::Text;
            if (tuple[i].form == Datum::Form::Null || (isText && trim(tuple[i].text).empty())) continue;
            Property& output = property(column.member);
            mediation::publish({column.name, tuple[i].number(), tuple[i].text, isText}, output);
            const Value value = output.get();
            row.cells.push_back(value.kind() == Kind::Text
                                    ? mediation::Cell{column.name, 0, value.as<std::string>(), true}
                                    : mediation::Cell{column.name, value.as<double>()});
        }
        return row;
    }

    void play() {
        for (const Tuple* tuple = upcoming(); tuple != nullptr; tuple = upcoming()) {
            const std::int64_t stored = nanosecondsOf(tuple->front(), "a row's time");
            const Time time{stored - *origin_};
            if (time > now()) {
                at(time, &Source::play);
                return;
            }
            const std::int64_t last = *playedThen_ != 0 ? nanosecondsOf(*lastTime_, "a row's time") : stored;
            if (stored < last) {
                throw Error(
                    fmt::format("'{}' does not sort by time; store numbers as numbers, and dates in one zone", *time_));
            }
            const bool isSame = magnitudeOf(timeKey(tuple->front())) == magnitudeOf(timeKey(*lastTime_));
            playedThen_ = isSame ? *playedThen_ + 1 : 1;
            lastTime_ = tuple->front();
            played_ = *played_ + 1;
            const mediation::Row row = show(*tuple);
            if (time == now()) send(rows_, row);
            waiting_.pop_front();
        }
    }

    Parameter<std::string> file_;
    Parameter<std::string> columns_;
    Parameter<std::string> where_;
    Parameter<std::string> time_{"time"};
    Parameter<Duration> timeUnit_{Duration{1'000'000'000}};
    Parameter<std::string> start_;
    Parameter<int> page_{1000};
    MessagePort rows_;
    State<std::int64_t> played_;
    State<std::int64_t> pages_;
    State<Datum> lastTime_;
    State<std::int64_t> playedThen_;
    State<std::int64_t> origin_;
    Query query_;
    std::unique_ptr<Store> store_;
    std::deque<Tuple> waiting_;
    bool exhausted_ = false;
};

}  // namespace

void addSource(Plugin& plugin) {
    plugin.add<Source>("Source");
}

}  // namespace vtb::database
