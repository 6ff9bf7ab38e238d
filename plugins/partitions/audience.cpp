#include "audience.hpp"

#include <vtb/connector.hpp>

#include <algorithm>

namespace vtb::partitions {
namespace {

class ColumnFinder final : public ResultWriter {
public:
    explicit ColumnFinder(std::vector<std::string>& paths) : paths_(paths) {}
    void begin(std::span<const ResultColumn> columns) override {
        for (const ResultColumn& column : columns) paths_.push_back(column.path);
    }
    void row(Time /*time*/, std::span<const void* const> /*values*/) override {}
    void finish() override {}

private:
    std::vector<std::string>& paths_;
};

}  // namespace

class Onlooker final : public Division {
public:
    static void describe(Class<Onlooker>& c) { c.observer(); }
    bool runsHere(const Node& node) const override {
        return &node == this || dynamic_cast<const Judge*>(&node) != nullptr;
    }
    void stop(const std::string& reason) { requestStop(reason); }
};

Audience::Audience(Simulation& simulation)
    : simulation_(simulation), database_(simulation.database()), numbering_(database_), plan_(database_) {
    // An input shows what it was where it runs, faults and all; only that of a cut follows its source here.
    for (Node* node : nodesOf(database_)) {
        auto* const connector = dynamic_cast<Connector*>(node);
        for (Wire& wire : connector != nullptr ? connector->wires() : std::span<Wire>()) {
            if (!isLateCut(&wire)) blocks_.push_back(wire.intercept([](const Value&) { return false; }));
        }
    }
    for (Node* node : database_.root().children()) {
        if (pacing_ == nullptr && node->classInfo().name() == "Pacing") pacing_ = node;
    }
    onlooker_ = &addDivision<Onlooker>(database_);
    handler_ = database_.setLogHandler(nullptr);
    database_.setLogHandler(handler_);
}

std::vector<std::int64_t> Audience::watched(const RunRequest& request) {
    std::vector<MemberRef> members;
    std::vector<std::string> paths;
    if (request.recordsRows) simulation_.record(std::make_unique<ColumnFinder>(paths), request.recording);
    members.reserve(paths.size());
    for (const std::string& path : paths)
        members.push_back({&database_.property(path).owner(), &database_.property(path).member()});
    for (Node* node : nodesOf(database_)) {
        if (plan_.partitionOf(*node) != Plan::everywhere) continue;
        for (const MemberRef& operand : namedBy(*node)) members.push_back(operand);
    }
    std::vector<std::int64_t> numbers;
    for (const MemberRef& member : members) {
        if (member.member == nullptr || !member.member->isProperty() || member.node == pacing_) continue;
        const Wire* const wire = member.property().isDriven() ? database_.wireInto(member.property()) : nullptr;
        numbers.push_back(numbering_.numberOf(isLateCut(wire) ? wire->from() : member));
    }
    return numbers;
}

void Audience::show(const PaceStatistics& pace) {
    if (pacing_ == nullptr) return;
    pacing_->property("lateness").publish(seconds(pace.lateness));
    pacing_->property("maxLateness").publish(seconds(pace.maxLateness));
    pacing_->property("slipped").publish(seconds(pace.slipped));
    pacing_->property("overruns").publish(pace.overruns);
}

void Audience::take(Frame& frame) {
    for (Update& update : frame.watched) waiting_.emplace(update.time, std::move(update));
}

bool Audience::follow(Time time) {
    simulation_.start();
    while (!waiting_.empty() && waiting_.begin()->first <= time) {
        const Update update = std::move(waiting_.extract(waiting_.begin()).mapped());
        if (update.time > simulation_.now() && simulation_.runUntil(update.time) == RunStatus::Interrupted)
            return false;
        numbering_.apply(update);
    }
    return simulation_.runUntil(time) != RunStatus::Interrupted;
}

void Audience::stop(const std::string& reason) {
    onlooker_->stop(reason);
}

bool Audience::isLateCut(const Wire* wire) const {
    return !plan_.isFree && std::any_of(plan_.cuts().begin(), plan_.cuts().end(), [&](const Cut& cut) {
        return cut.wire == wire && cut.lookahead == Cut::Lookahead::InputTask;
    });
}

}  // namespace vtb::partitions
