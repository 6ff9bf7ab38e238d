#pragma once

#include "team.hpp"

#include <vtb/division.hpp>

namespace vtb::partitions {

/// Names members by their place in the model as it is built, which is the same in every process.
class Numbering {
public:
    /// Prepares every node first, since that may make more.
    explicit Numbering(Database& database);

    /// Negative for a node that has been made since.
    std::int64_t placeOf(const Node& node) const;
    std::int64_t numberOf(const MemberRef& member) const;
    /// Its node is null once that is deleted.
    MemberRef memberAt(std::int64_t number) const;
    /// Publishes the value for the property that it names.
    void apply(const Update& update) const;

private:
    Database* database_;
    std::vector<NodeId> ids_;
    std::unordered_map<std::uint32_t, std::int64_t> placeOfSlot_;
};

/// In the simulation that runs one partition: collects what leaves it, and lets in what comes.
class Border final : public Division {
public:
    static void describe(Class<Border>& c);
    void setUp(const Plan& plan, const Numbering& numbering, Team& team, int self,
               const std::vector<std::int64_t>& watched);

    bool runsHere(const Node& node) const override { return &node == this || plan_->partitionOf(node) == self_; }
    bool exchangeInitialValues() override;
    void tasksSaved() override;
    void sample() override;

    /// How far all may go, if nothing happens anywhere before `earliest`. They meet again there.
    Time nextMeeting(Time earliest);
    /// What has left since the last one, once the present instant is over.
    Frame outgoing();
    void admit(const Frame& frame);

private:
    struct Source {
        std::int64_t number;
        std::size_t cut;  // of a signal
        bool changed = true;
        Time changedAt;
    };

    void watch(std::deque<Source>& list, std::int64_t number, std::size_t cut);
    void setUpCut(std::size_t index);
    void collect(std::deque<Source>& list, std::vector<Update>& updates, bool onlyOfTasks = false);
    void refuseUntimely(Time allowed) const;
    void meetBeforeEvents();

    const Plan* plan_ = nullptr;
    const Numbering* numbering_ = nullptr;
    Team* team_ = nullptr;
    int self_ = 0;
    std::deque<Source> signals_;
    std::deque<Source> watched_;
    std::vector<std::pair<NodeId, Cut>> guarded_;  // cuts that nothing here may intercept, with their connectors
    std::vector<Period> cutPeriods_;
    std::vector<Period> ownPeriods_;
    Duration latency_ = Time::never() - Time();
    Frame leaving_;
    Time meeting_;
    bool meetsBeforeEvents_ = false;
    bool hasMet_ = true;
    int initialRounds_ = 0;
};

}  // namespace vtb::partitions
