#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace vtb::hydraulics {

using Index = std::uint32_t;

struct Edge {
    Index from = 0;
    Index to = 0;
};

/// Solves the linear equations of a network of conductances, whose structure it works out once.
///
/// A node is eliminated by turning its star of conductances into a mesh. That only ever adds, so it stays accurate
/// however widely they range. Nodes go in rounds of non-neighbours with few edges, which a processor can overlap.
class Elimination {
public:
    struct Row {
        double ground = 0;  ///< Conductance to a potential of 0.
        double inflow = 0;
    };

    Elimination(std::size_t nodes, std::span<const Edge> edges);
    ~Elimination();
    Elimination(const Elimination&) = delete;
    Elimination& operator=(const Elimination&) = delete;

    /// Everything below numbers the nodes in the order of their elimination.
    Index placeOf(Index node) const { return places_[node]; }
    /// Where in `weights` the conductance between two neighbours goes.
    Index slotOf(Index onePlace, Index otherPlace) const;

    /// Uses up `rows` and `weights`. Every node needs a way to the ground.
    void solve();

    std::vector<Row> rows;
    std::vector<double> weights;
    std::vector<double> potentials;

private:
    /// Consecutive nodes with as many neighbours each.
    struct Run {
        Index degree = 0;
        Index count = 0;
    };
    class DenseCore;

    std::vector<Index> places_;
    std::vector<Index> firstSlots_;
    std::vector<Index> neighbours_;  // by slot: the later of its two nodes
    std::vector<Index> meshSlots_;   // for each node, those between its neighbours, pair by pair
    std::vector<Run> runs_;
    Index peeled_ = 0;
    std::unique_ptr<DenseCore> core_;
};

}  // namespace vtb::hydraulics
