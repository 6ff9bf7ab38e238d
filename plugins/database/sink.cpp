#include "store.hpp"

#include <vtb/numbers.hpp>
#include <vtb/path.hpp>
#include <vtb/simulation.hpp>

#include <algorithm>
#include <chrono>

namespace vtb::database {
namespace {

void appendData(Tuple& row, const Member& member, const Value& value) {
    const std::size_t components = componentsOf(member.type()).size();
    for (std::size_t i = 0; i < components; ++i)
        row.push_back(value.empty() ? Datum() : Datum::ofReal(numberOf(value.type(), value.data(), i)));
    if (components != 0) return;
    if (value.empty() || value == Time::never()) {
        row.emplace_back();
    } else if (value.kind() == Kind::Real || value.kind() == Kind::Time) {
        row.push_back(Datum::ofReal(value.as<double>()));
    } else if (member.type().isNumber()) {
        row.push_back(Datum::ofInteger(value.as<std::int64_t>()));
    } else {
        row.push_back(Datum::ofText(member.format.format(value)));
    }
}

class Sink final : public Client {
public:
    static void describe(Class<Sink>& c) {
        c.help(
            "Writes results to a table, under the columns run, time and the paths. It replaces the rows of its run's "
            "name, and leaves all others.");
        c.observer();
        c.parameter("file", &Sink::file_, "The SQLite file, which is made if need be").outputFile();
        c.parameter("select", &Sink::select_, "Patterns, separated by spaces").paths().fixed().required();
        c.parameter("every", &Sink::every_, "Time between rows; if not given, a row for each change").fixed();
        c.parameter("run", &Sink::run_, "Tells this run's rows from others; by default the model's name").fixed();
        c.parameter("batch", &Sink::batch_, "How many rows to write at once, at most").atLeast(1).fixed();
        c.state("lastRow", &Sink::lastRow_, "The time of its last row").hidden();
        c.method("tick", &Sink::tick, "A row is due").hidden();
    }

    void prepare() override {
        refuseSharedCollection();
        for (const std::string_view pattern : splitPaths(*select_)) {
            for (const auto& [path, property] : database().select(pattern, *parent())) {
                if (std::ranges::find(watched_, property, &Watched::property) != watched_.end()) continue;
                watched_.push_back({property->owner().id(), property, &property->member()});
                const std::string_view components = componentsOf(property->member().type());
                for (const char letter : components) columns_.push_back(path + "." + letter);
                if (components.empty()) columns_.push_back(path);
            }
        }
    }

    void initialize() override {
        lastRow_ = Time{now().ns - 1};
        for (const Watched& each : watched_) {
            keep(each.property->subscribe([this](Property&) {
                if (!*every_) requestSample();
            }));
        }
        tick();
    }

    void sample() override {
        const Time previous = *lastRow_;
        if (now() == previous) return;
        lastRow_ = now();
        if (Simulation::of(*this).mode() != RunMode::Live) {
            isInStep_ = false;
            return;
        }
        if (!store_) store_ = open(*file_, true);
        // What an earlier run, or a course that has been abandoned, has left after the previous row.
        if (!std::exchange(isInStep_, true)) store_->discardAfter(table(), runName(), seconds(previous));
        Tuple& row = rows_.emplace_back(Tuple{Datum::ofText(runName()), Datum::ofReal(seconds(now()))});
        for (const Watched& each : watched_)
            appendData(row, *each.member, database().find(each.node) != nullptr ? each.property->get() : Value());
        if (std::cmp_greater_equal(rows_.size(), *batch_) || WallClock::now() - flushed_ > std::chrono::seconds(1))
            flush();
    }

    void restoreState(const PrivateState& /*state*/) override {
        flush();
        isInStep_ = false;
    }
    void finish() override {
        flush();
        store_.reset();
    }

private:
    using WallClock = std::chrono::steady_clock;

    struct Watched {
        NodeId node;
        Property* property;
        const Member* member;
    };

    const std::string& runName() const { return run_->empty() ? database().root().name() : *run_; }

    void refuseSharedCollection() const {
        const Node& root = database().root();
        for (const Node* node = &root; node != nullptr; node = node->nextUnder(root)) {
            const auto* const other = dynamic_cast<const Client*>(node);
            if (other == nullptr || other == this || !sharesCollectionWith(*other)) continue;
            const auto* const sink = dynamic_cast<const Sink*>(other);
            if (sink == nullptr)
                throw Error(node->path() + " reads the collection '" + table() + "'; write to another");
            if (sink->runName() == runName())
                throw Error(node->path() + " writes the collection '" + table() +
                            "' too; give another 'table' or 'run'");
        }
    }

    void tick() {
        requestSample();
        if (*every_) at(every_->tickAfter(now()), &Sink::tick);
    }

    void flush() {
        if (!rows_.empty()) store_->append(table(), columns_, std::exchange(rows_, {}));
        flushed_ = WallClock::now();
    }

    Parameter<std::string> file_;
    Parameter<std::string> select_;
    Parameter<Period> every_;
    Parameter<std::string> run_;
    Parameter<int> batch_{1000};
    State<Time> lastRow_;
    std::vector<Watched> watched_;
    std::vector<std::string> columns_{"run", "time"};
    std::unique_ptr<Store> store_;
    std::vector<Tuple> rows_;
    WallClock::time_point flushed_;
    bool isInStep_ = false;  // the table ends with the previous row
};

}  // namespace

void addSink(Plugin& plugin) {
    plugin.add<Sink>("Sink");
}

}  // namespace vtb::database
