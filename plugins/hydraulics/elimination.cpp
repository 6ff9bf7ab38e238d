#include "dense_core.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace vtb::hydraulics {
namespace {

constexpr Index mostNeighbours = 20;

/// Chooses the order. Afterwards each node's list holds the neighbours that it had at its turn.
class Peeler {
public:
    Peeler(std::size_t nodes, std::span<const Edge> edges) : around(nodes), left(nodes), blockedIn_(nodes) {
        std::iota(left.begin(), left.end(), 0);
        for (std::vector<Index>& list : around) list.reserve(4);
        for (const Edge& edge : edges) join(edge.from, edge.to);
        // A round that gets little done, as along a ladder, lets the next take nodes with more neighbours.
        for (Index round = 1, leeway = 0; !left.empty(); ++round) {
            const std::size_t before = left.size();
            const Index least = degreeOf(std::ranges::min(left, {}, [&](Index node) { return degreeOf(node); }));
            const Index most = std::max<Index>(least, 2) + leeway;
            if (most > mostNeighbours) break;
            peelRound(round, most);
            leeway = (before - left.size()) * 100 < before ? leeway + 1 : 0;
        }
    }

    std::vector<std::vector<Index>> around;
    std::vector<Index> peeled;
    std::vector<Index> left;

private:
    Index degreeOf(Index node) const { return static_cast<Index>(around[node].size()); }

    void join(Index one, Index other) {
        if (degreeOf(other) < degreeOf(one)) std::swap(one, other);
        if (std::ranges::find(around[one], other) != around[one].end()) return;
        around[one].push_back(other);
        around[other].push_back(one);
    }

    void peelRound(Index round, Index most) {
        constexpr Index gone = ~Index{0};
        for (Index degree = 0; degree <= most; ++degree) {
            for (const Index node : left) {
                if (blockedIn_[node] >= round || degreeOf(node) != degree) continue;
                blockedIn_[node] = gone;
                peeled.push_back(node);
                const std::vector<Index>& star = around[node];
                for (std::size_t i = 0; i < star.size(); ++i) {
                    blockedIn_[star[i]] = round;
                    std::vector<Index>& list = around[star[i]];
                    *std::ranges::find(list, node) = list.back();
                    list.pop_back();
                    for (std::size_t j = 0; j < i; ++j) join(star[i], star[j]);
                }
            }
        }
        std::erase_if(left, [&](Index node) { return blockedIn_[node] == gone; });
    }

    std::vector<Index> blockedIn_;
};

/// Where a sweep over the nodes stands.
struct Sweep {
    Elimination::Row* rows;
    double* weights;
    double* potentials;
    const Index* neighbours;
    const Index* meshSlot;
    Index node = 0;
    Index slot = 0;
};

/// Leaves each node's potential as a sum: its own part in `potentials`, and its neighbours' shares in `weights`.
template <class Degree>
void eliminate(Sweep& at, Degree degree, Index count) {
    Sweep sweep = at;
    for (const Index end = sweep.node + count; sweep.node != end; ++sweep.node, sweep.slot += degree) {
        const Elimination::Row own = sweep.rows[sweep.node];
        std::array<double, mostNeighbours> star;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled as needed
        double total = own.ground;
        for (Index i = 0; i < degree; ++i) total += star[i] = sweep.weights[sweep.slot + i];
        const double inverse = 1 / total;
        sweep.potentials[sweep.node] = own.inflow * inverse;
        for (Index i = 0; i < degree; ++i) {
            const double share = star[i] * inverse;
            sweep.weights[sweep.slot + i] = share;
            Elimination::Row& row = sweep.rows[sweep.neighbours[sweep.slot + i]];
            row = {row.ground + (share * own.ground), row.inflow + (share * own.inflow)};
            for (Index j = i + 1; j < degree; ++j) sweep.weights[*sweep.meshSlot++] += share * star[j];
        }
    }
    at = sweep;
}

template <class Degree>
void substitute(Sweep& at, Degree degree, Index count) {
    Sweep sweep = at;
    for (; count != 0; --count) {
        sweep.slot -= degree;
        double sum = sweep.potentials[--sweep.node];
        for (Index i = 0; i < degree; ++i)
            sum += sweep.weights[sweep.slot + i] * sweep.potentials[sweep.neighbours[sweep.slot + i]];
        sweep.potentials[sweep.node] = sum;
    }
    at = sweep;
}

/// Lets the compiler know the commonest degrees.
template <class Work>
void withDegree(Index degree, Work work) {
    switch (degree) {
        case 1: return work(std::integral_constant<Index, 1>());
        case 2: return work(std::integral_constant<Index, 2>());
        case 3: return work(std::integral_constant<Index, 3>());
        case 4: return work(std::integral_constant<Index, 4>());
        default: return work(degree);
    }
}

}  // namespace

Elimination::Elimination(std::size_t nodes, std::span<const Edge> edges)
    : rows(nodes), potentials(nodes), places_(nodes) {
    Peeler peeler(nodes, edges);
    peeled_ = static_cast<Index>(peeler.peeled.size());
    std::vector<Index> order = std::move(peeler.peeled);
    order.insert(order.end(), peeler.left.begin(), peeler.left.end());
    for (Index place = 0; place < nodes; ++place) places_[order[place]] = place;

    firstSlots_.push_back(0);
    for (Index place = 0; place < nodes; ++place) {
        for (const Index neighbour : peeler.around[order[place]]) {
            if (places_[neighbour] > place) neighbours_.push_back(places_[neighbour]);
        }
        std::sort(neighbours_.begin() + firstSlots_.back(), neighbours_.end());
        firstSlots_.push_back(static_cast<Index>(neighbours_.size()));
    }
    for (Index place = 0; place < peeled_; ++place) {
        const Index end = firstSlots_[place + 1];
        for (Index i = firstSlots_[place]; i < end; ++i) {
            for (Index j = i + 1; j < end; ++j) meshSlots_.push_back(slotOf(neighbours_[i], neighbours_[j]));
        }
        if (runs_.empty() || runs_.back().degree != end - firstSlots_[place])
            runs_.push_back({end - firstSlots_[place]});
        ++runs_.back().count;
    }
    weights.resize(neighbours_.size());
    if (peeled_ < nodes) core_ = std::make_unique<DenseCore>(*this);
}

Elimination::~Elimination() = default;

Index Elimination::slotOf(Index onePlace, Index otherPlace) const {
    const auto [earlier, later] = std::minmax(onePlace, otherPlace);
    const auto start = neighbours_.begin();
    return static_cast<Index>(std::lower_bound(start + firstSlots_[earlier], start + firstSlots_[earlier + 1], later) -
                              start);
}

void Elimination::solve() {
    Sweep sweep{rows.data(), weights.data(), potentials.data(), neighbours_.data(), meshSlots_.data()};
    for (const Run& run : runs_) withDegree(run.degree, [&](auto degree) { eliminate(sweep, degree, run.count); });
    if (core_) core_->solve(*this);
    for (auto run = runs_.rbegin(); run != runs_.rend(); ++run)
        withDegree(run->degree, [&](auto degree) { substitute(sweep, degree, run->count); });
}

}  // namespace vtb::hydraulics
