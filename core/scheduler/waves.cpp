#include "waves.hpp"

#include "failure.hpp"

#include <vtb/text.hpp>

#include <algorithm>
#include <cmath>
#include <set>

namespace vtb {
namespace {

constexpr int mostIterations = 100;

std::uint64_t bit(std::size_t index) {
    return std::uint64_t{1} << (index % 64);
}
std::uint64_t bitsFrom(std::uint64_t word, std::size_t index) {
    return word & ~(bit(index) - 1);
}

}  // namespace

Waves::Trigger::Trigger(Waves& owner, std::size_t ruleRank)
    : Subscriber([](Subscriber& self, void*, double) {
          static_cast<Trigger&>(self).waves.mark(static_cast<Trigger&>(self).rank);
      }),
      waves(owner),
      rank(ruleRank) {}

void Waves::mark(std::size_t rank) {
    std::uint64_t& word = marks_[rank / 64];
    pendingCount_ += (word & bit(rank)) == 0 ? 1 : 0;
    word |= bit(rank);
    markedWords_[rank / 4096] |= bit(rank / 64);
}

std::size_t Waves::take(std::size_t from, std::size_t end) {
    if (from >= end || pendingCount_ == 0) return end;
    std::size_t index = from / 64;
    std::uint64_t word = bitsFrom(marks_[index], from);
    if (word == 0) {
        std::size_t group = ++index / 64;
        std::uint64_t words = bitsFrom(markedWords_[group], index);
        while (words == 0) {
            if (++group * 4096 >= end) return end;
            words = markedWords_[group];
        }
        index = (group * 64) + std::countr_zero(words);
        word = marks_[index];
    }
    const std::size_t rank = (index * 64) + std::countr_zero(word);
    if (rank >= end) return end;
    marks_[index] &= ~bit(rank);
    if (marks_[index] == 0) markedWords_[index / 64] &= ~bit(index);
    --pendingCount_;
    return rank;
}

void Waves::refuseLoops(const RuleGraph& graph) {
    if (!graph.cycles().empty()) throw Error(graph.describe(0).message);
}

void Waves::adopt(const RuleGraph& graph) {
    std::set<std::pair<const Node*, const FeedThrough*>> waiting;
    for (std::size_t rank = take(0, rules_.size()); rank < rules_.size(); rank = take(rank, rules_.size())) {
        waiting.emplace(rules_[rank].node, rules_[rank].description);
    }
    triggers_.clear();
    rules_ = graph.order();
    marks_.assign((rules_.size() / 64) + 2, 0);
    markedWords_.assign((marks_.size() / 64) + 1, 0);
    for (std::size_t rank = 0; rank < rules_.size(); ++rank) {
        Node& node = *rules_[rank].node;
        const FeedThrough& rule = *rules_[rank].description;
        const std::span<const Member> members = node.classInfo().members();
        const auto listen = [&](const Member& member) {
            node.property(member).subscribers().append(triggers_.emplace_back(*this, rank));
        };
        for (const std::uint32_t input : rule.inputs) listen(members[input]);
        for (const Member& member : members) {
            if (member.role == Role::Parameter && !member.fixed && !rule.initialOnly) listen(member);
        }
        if (waiting.contains({&node, &rule})) mark(rank);
    }
}

void Waves::rebuild(Database& database) {
    const RuleGraph graph(database, nullptr);
    refuseLoops(graph);
    adopt(graph);
}

void Waves::evaluate(std::size_t rank, Time now) {
    Node& node = *rules_[rank].node;
    const FeedThrough& rule = *rules_[rank].description;
    if (!node.isAlive() || !node.isRunning()) return;
    runHook(node, now, [&] {
        const bool latches = node.classInfo().latches();  // then it is an initial rule
        if (latches) node.latchInputs();
        rule.invoke(rule, node);
        if (latches) node.publishOutputs();
    });
}

void Waves::discard() {
    while (take(0, rules_.size()) < rules_.size()) {
    }
}

const Node& Waves::run(Time now) {
    std::size_t last = 0;
    for (std::size_t rank = take(0, rules_.size()); rank < rules_.size(); rank = take(rank + 1, rules_.size())) {
        evaluate(rank, now);
        last = rank;
    }
    return *rules_[last].node;
}

std::vector<double> Waves::outputsOf(std::size_t first, std::size_t end) const {
    std::vector<double> values;
    for (std::size_t rank = first; rank < end; ++rank) {
        Node& node = *rules_[rank].node;
        for (const std::uint32_t output : rules_[rank].description->outputs) {
            const Member& member = node.classInfo().members()[output];
            if (member.type().isNumber()) values.push_back(node.property(member).get().as<double>());
        }
    }
    return values;
}

void Waves::iterate(std::size_t first, std::size_t end, Time now) {
    std::vector<double> before;
    for (int pass = 1; pass <= mostIterations; ++pass) {
        if (pass == mostIterations) before = outputsOf(first, end);
        std::size_t rank = take(first, end);
        if (rank == end) return;
        for (; rank < end; rank = take(rank + 1, end)) evaluate(rank, now);
    }
    // What is left is dropped. Flickering in the last digits is no reason to warn.
    while (take(first, end) < end) {
    }
    const std::vector<double> after = outputsOf(first, end);
    const auto close = [](double a, double b) { return std::abs(a - b) <= 1e-12 * std::max(std::abs(a), std::abs(b)); };
    if (std::equal(before.begin(), before.end(), after.begin(), close)) return;
    std::vector<std::string> names;
    for (std::size_t rank = first; rank < end; ++rank) names.push_back(rules_[rank].node->path());
    rules_[first].node->log(Severity::Warning, "the initial values around " + join(names, ", ") +
                                                   " still change after " + std::to_string(mostIterations) +
                                                   " iterations; the run starts from the last");
}

void Waves::initialize(Database& database, const std::function<bool(const Node&)>& isNew, Time now,
                       const std::function<bool()>& again) {
    const RuleGraph initial(database, isNew);
    std::optional<RuleGraph> lasting;
    if (std::any_of(initial.order().begin(), initial.order().end(),
                    [](const Rule& rule) { return rule.description->initialOnly; })) {
        lasting.emplace(database, nullptr);
    }
    refuseLoops(lasting ? *lasting : initial);
    adopt(initial);
    for (std::size_t rank = 0; rank < rules_.size(); ++rank) {
        if (isNew(*rules_[rank].node)) mark(rank);
    }
    std::size_t done = 0;
    const auto evaluateUpTo = [&](std::size_t end) {
        for (std::size_t rank = take(done, end); rank < end; rank = take(rank + 1, end)) evaluate(rank, now);
    };
    do {
        done = 0;
        for (const auto& [first, end] : initial.cycles()) {
            evaluateUpTo(first);
            iterate(first, end, now);
            done = end;
        }
        evaluateUpTo(rules_.size());
    } while (again());
    if (lasting) adopt(*lasting);
}

}  // namespace vtb
