#include "rule_graph.hpp"

#include <vtb/connector.hpp>

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>

#include <algorithm>
#include <numeric>

namespace vtb {
namespace {

bool contains(const std::vector<std::uint32_t>& members, const Member& member) {
    return std::binary_search(members.begin(), members.end(), member.index);
}

}  // namespace

RuleGraph::RuleGraph(Database& database, const std::function<bool(const Node&)>& initialOf) {
    for (Node* node = &database.root(); node != nullptr; node = node->nextUnder(database.root())) {
        for (const FeedThrough& rule : node->classInfo().feedThroughs()) {
            if (!rule.initialOnly || (initialOf && initialOf(*node))) order_.push_back({node, &rule});
        }
    }
    findEdges(database);
    sort();
}

void RuleGraph::findEdges(Database& database) {
    const auto count = static_cast<std::uint32_t>(order_.size());
    std::vector<std::uint32_t> firstRule;  // by the node's slot; its other rules follow
    for (std::uint32_t rule = count; rule-- > 0;) {
        const std::uint32_t slot = order_[rule].node->id().slot;
        if (slot >= firstRule.size()) firstRule.resize(std::max<std::size_t>(slot + 1, database.size()), count);
        firstRule[slot] = rule;
    }
    const auto rulesOf = [&](const Node& node) {
        return node.id().slot < firstRule.size() ? firstRule[node.id().slot] : count;
    };
    for (std::uint32_t rule = 0; rule < count; ++rule) {
        const Node& node = *order_[rule].node;
        for (Connector* connector : database.connectorsOf(node)) {
            for (const Wire& wire : connector->wires()) {
                const MemberRef from = wire.from();
                if (from.node != &node || !contains(order_[rule].description->outputs, *from.member)) continue;
                const MemberRef to = wire.to();
                for (std::uint32_t next = rulesOf(*to.node); next < count && order_[next].node == to.node; ++next) {
                    if (contains(order_[next].description->inputs, *to.member)) edges_.push_back({rule, next, &wire});
                }
            }
        }
    }
}

void RuleGraph::sort() {
    if (edges_.empty()) return;
    // With the edges reversed, Tarjan's algorithm numbers sources first, and unrelated rules stay in model order.
    std::vector<std::pair<std::size_t, std::size_t>> reversed;
    reversed.reserve(edges_.size());
    for (const Edge& edge : edges_) reversed.emplace_back(edge.to, edge.from);
    const boost::compressed_sparse_row_graph<> graph(boost::edges_are_unsorted_multi_pass, reversed.begin(),
                                                     reversed.end(), order_.size());
    std::vector<std::size_t> component(order_.size());
    const std::size_t components = boost::strong_components(
        graph, boost::make_iterator_property_map(component.begin(), get(boost::vertex_index, graph)));

    std::vector<std::size_t> start(components + 1);
    for (const std::size_t each : component) ++start[each + 1];
    std::partial_sum(start.begin(), start.end(), start.begin());
    std::vector<std::uint32_t> ruleAt(order_.size());
    std::vector<std::size_t> next = start;
    for (std::uint32_t rule = 0; rule < order_.size(); ++rule) ruleAt[next[component[rule]]++] = rule;

    std::vector<bool> cyclic(components);
    for (const Edge& edge : edges_) {
        if (component[edge.from] == component[edge.to]) cyclic[component[edge.from]] = true;
    }
    for (std::size_t each = 0; each < components; ++each) {
        if (!cyclic[each]) continue;
        cycles_.emplace_back(start[each], start[each + 1]);
        // By path, so that what an iteration settles on does not depend on the order in the file.
        std::vector<std::pair<std::string, std::uint32_t>> named;
        for (std::size_t at = start[each]; at < start[each + 1]; ++at)
            named.emplace_back(order_[ruleAt[at]].node->path(), ruleAt[at]);
        std::sort(named.begin(), named.end());
        for (std::size_t i = 0; i < named.size(); ++i) ruleAt[start[each] + i] = named[i].second;
    }

    std::vector<std::uint32_t> placeOf(order_.size());
    std::vector<Rule> sorted(order_.size());
    for (std::uint32_t at = 0; at < order_.size(); ++at) {
        placeOf[ruleAt[at]] = at;
        sorted[at] = order_[ruleAt[at]];
    }
    order_ = std::move(sorted);
    if (cycles_.empty()) return;
    for (Edge& edge : edges_) edge = {placeOf[edge.from], placeOf[edge.to], edge.wire};
    std::stable_sort(edges_.begin(), edges_.end(), [](const Edge& a, const Edge& b) { return a.from < b.from; });
}

FeedThroughLoop RuleGraph::describe(std::size_t cycle) const {
    const std::size_t first = cycles_[cycle].first;
    const std::size_t end = cycles_[cycle].second;
    // Every rule of the cycle feeds another, so following any such edge must come round.
    std::vector<const Edge*> taken(end - first);
    std::size_t rule = first;
    while (taken[rule - first] == nullptr) {
        const auto from =
            std::partition_point(edges_.begin(), edges_.end(), [&](const Edge& edge) { return edge.from < rule; });
        const Edge& edge =
            *std::find_if(from, edges_.end(), [&](const Edge& each) { return each.to >= first && each.to < end; });
        taken[rule - first] = &edge;
        rule = edge.to;
    }
    FeedThroughLoop loop;
    const Edge* const opening = taken[rule - first];
    for (const Edge* edge = opening; edge != opening || loop.closedBy == nullptr; edge = taken[edge->to - first]) {
        loop.message += edge->wire->from().path() + " -> " + edge->wire->to().path() + " -> ";
        if (loop.closedBy == nullptr || loop.closedBy->precedes(edge->wire->connector()))
            loop.closedBy = &edge->wire->connector();
    }
    loop.message = "feed-through loop: " + loop.message + opening->wire->from().path() +
                   "; break it with a task or a delay, whose output does not follow its input at once";
    return loop;
}

}  // namespace vtb
