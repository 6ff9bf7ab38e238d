#pragma once

#include "rule_graph.hpp"

#include <deque>

namespace vtb {

/// Evaluates feed-throughs whose inputs have changed: in dependency order, each once for a wave, without recursion.
class Waves {
public:
    /// Orders the feed-throughs anew, keeping what was pending. Throws for a loop, and then changes nothing.
    void rebuild(Database& database);
    /// Evaluates all feed-throughs of new nodes, initial ones too, and what depends on them. Cycles are iterated.
    /// It goes over what has changed for as long as `again` says so.
    void initialize(Database& database, const std::function<bool(const Node&)>& isNew, Time now,
                    const std::function<bool()>& again);

    bool pending() const { return pendingCount_ != 0; }
    /// Runs one wave, and returns the last node in it. What it marks behind itself is left for the next.
    const Node& run(Time now);
    /// Forgets what is pending.
    void discard();

private:
    struct Trigger : Subscriber {
        Trigger(Waves& owner, std::size_t ruleRank);
        Waves& waves;
        std::size_t rank;
    };

    static void refuseLoops(const RuleGraph& graph);
    void adopt(const RuleGraph& graph);
    void mark(std::size_t rank);
    /// Unmarks and returns the first marked rank from `from` on; `end` if there is none before that.
    std::size_t take(std::size_t from, std::size_t end);
    void evaluate(std::size_t rank, Time now);
    void iterate(std::size_t first, std::size_t end, Time now);
    std::vector<double> outputsOf(std::size_t first, std::size_t end) const;

    std::vector<Rule> rules_;
    std::deque<Trigger> triggers_;
    std::vector<std::uint64_t> marks_;
    std::vector<std::uint64_t> markedWords_;  // a bit for each word of marks_, to skip quiet stretches
    std::size_t pendingCount_ = 0;
};

}  // namespace vtb
