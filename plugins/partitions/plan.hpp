#pragma once

#include <vtb/plugin.hpp>

#include <unordered_map>

namespace vtb::partitions {

class Partition final : public Node {
public:
    static void describe(Class<Partition>& c);
    void validate() override;

    std::vector<Node*> claimed() const { return nodes_.targets(); }

private:
    ReferenceList<> nodes_;
};

class Settings final : public Node {
public:
    enum class Mode : std::uint8_t { Synchronized, Free };

    static void describe(Class<Settings>& c);

    Parameter<Mode> mode;
    Parameter<Duration> timeout{Duration{10'000'000'000}};
    Parameter<Duration> joinTimeout{Duration{60'000'000'000}};
};

/// A wire from one partition to another.
struct Cut {
    enum class Lookahead : std::uint8_t {
        SourceTask,  ///< It changes only as that task saves, so it crosses before anything else at those ticks.
        InputTask,   ///< It matters only as that task loads, so it crosses after everything else at those ticks.
        Latency,     ///< It lies inside a Link.
        None,        ///< Only in free mode.
    };

    Wire* wire = nullptr;
    Lookahead lookahead = Lookahead::None;

    /// Such as "the connector 'Connector1' from a:out to b:in".
    std::string name() const;
};

/// Which partition runs which node, and what crosses between them. Every process comes to the same plan.
class Plan {
public:
    /// Of a check, which every partition judges for itself.
    static constexpr int everywhere = -1;

    /// Throws for a cut with no lookahead, or any other tie between partitions than a connector.
    explicit Plan(Database& database);

    const std::vector<std::string>& names() const { return names_; }
    /// A node that is made later belongs where its parent does.
    int partitionOf(const Node& node) const;
    const std::vector<Cut>& cuts() const { return cuts_; }

    bool isFree = false;
    Duration timeout = *Settings().timeout;
    Duration joinTimeout = *Settings().joinTimeout;

private:
    void claim(Node& top, int partition, std::unordered_map<const Node*, int>& claims) const;
    void place(Node& node, const std::unordered_map<const Node*, int>& claims);
    void findCuts(Connector& connector);
    void refuseTies(Node& node) const;
    void refuseFaultAtCut(Node& fault) const;

    std::vector<std::string> names_;
    std::unordered_map<std::uint32_t, std::pair<NodeId, int>> places_;  // by slot
    std::vector<Cut> cuts_;
};

std::vector<Node*> nodesOf(Database& database);
/// The nodes, or their members, that a node's references, paths and `{path}` operands name.
std::vector<MemberRef> namedBy(Node& node);

}  // namespace vtb::partitions
