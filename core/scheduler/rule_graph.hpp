#pragma once

#include <vtb/scheduler.hpp>

namespace vtb {

/// One feed-through of one node.
struct Rule {
    Node* node = nullptr;
    const FeedThrough* description = nullptr;
};

/// Which feed-throughs feed which, and the order that follows from it.
class RuleGraph {
public:
    /// `initialOf` picks the nodes whose initial feed-throughs count too; null for none.
    RuleGraph(Database& database, const std::function<bool(const Node&)>& initialOf);

    /// Each after those that feed it, except within a cycle.
    const std::vector<Rule>& order() const { return order_; }
    /// The stretches of `order()` that are cycles, as first and end index.
    const std::vector<std::pair<std::size_t, std::size_t>>& cycles() const { return cycles_; }
    /// One way round that cycle.
    FeedThroughLoop describe(std::size_t cycle) const;

private:
    struct Edge {
        std::uint32_t from;
        std::uint32_t to;
        const Wire* wire;
    };

    void findEdges(Database& database);
    void sort();

    std::vector<Rule> order_;
    std::vector<Edge> edges_;  // by `from`
    std::vector<std::pair<std::size_t, std::size_t>> cycles_;
};

}  // namespace vtb
