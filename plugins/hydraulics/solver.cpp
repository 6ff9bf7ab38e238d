#include "solver.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace vtb::hydraulics {
namespace {

/// A conductance to the ground that lets a head change by nothing.
constexpr double pinning = 1e40;
/// Across a valve that holds its setting, so that what lies behind it still has a head.
constexpr double seepage = 1e-11;
/// Where less flows than this in all, accuracy is a share of this.
constexpr double leastTotalFlow = 1e-5;
/// A flow the wrong way shuts a link: a clear one while iterating, and in the end any.
constexpr double clearBackflow = 3e-6;
constexpr double anyBackflow = 1e-10;
constexpr int mostEarlyReviews = 10;
constexpr int mostHastyIterations = 30;

std::vector<Edge> withoutLoops(std::span<const Edge> links) {
    std::vector<Edge> edges(links.begin(), links.end());
    std::erase_if(edges, [](const Edge& edge) { return edge.from == edge.to; });
    return edges;
}

}  // namespace

double Outlet::flowAt(double head) const {
    const double pressure = head - base;
    if (pressure <= 0 && !letsIn) return 0;
    const double size = exponent == 0.5 ? std::sqrt(std::abs(pressure)) : std::pow(std::abs(pressure), exponent);
    return std::min(std::copysign(coefficient * size, pressure), most);
}

Solver::Solver(std::size_t nodes, std::span<const Edge> links, std::span<const Index> boundaryNodes)
    : demands(nodes),
      system_(nodes, withoutLoops(links)),
      firstIncidence_(nodes + 2),
      incidences_((2 * links.size()) + 1),
      boundaryAt_(nodes, -1),
      data_(links.size(), {.isClosed = true}),
      heads_(nodes),
      drawn_(nodes),
      states_(links.size()),
      reach_(nodes),
      predicted_(links.size()) {
    for (std::vector<double>* column :
         {&pipes_.friction, &pipes_.minor, &pipes_.openness, &pipes_.flow, &pipes_.loss, &pipes_.conductance})
        column->resize(links.size());
    const auto spareSlot = static_cast<Index>(system_.weights.size());
    system_.weights.push_back(0);
    for (const Edge& link : links) {
        const Index from = placeOf(link.from);
        const Index to = placeOf(link.to);
        wiring_.push_back({from, to, from != to ? system_.slotOf(from, to) : spareSlot});
        ++firstIncidence_[from + 2];
        ++firstIncidence_[to + 2];
    }
    std::partial_sum(firstIncidence_.begin(), firstIncidence_.end(), firstIncidence_.begin());
    for (Index link = 0; link < wiring_.size(); ++link) {
        incidences_[firstIncidence_[wiring_[link].from + 1]++] = {link, wiring_[link].to};
        incidences_[firstIncidence_[wiring_[link].to + 1]++] = {link, wiring_[link].from};
    }
    for (const Index node : boundaryNodes) {
        boundaryAt_[placeOf(node)] = static_cast<int>(boundaries.size());
        boundaries.push_back({placeOf(node)});
    }
}

void Solver::outletsChanged() {
    std::vector<double> kept;
    kept.reserve(outlets.size());
    for (const Outlet& outlet : outlets) kept.push_back(drawn_[outlet.node][outlet.use]);
    std::ranges::fill(drawn_, std::array<double, Outlet::UseCount>{});
    for (std::size_t i = 0; i < outlets.size(); ++i) drawn_[outlets[i].node][outlets[i].use] = kept[i];
}

Convergence Solver::solve(double accuracy, int mostIterations) {
    if (!isSorted_) sortLinks();
    switched_.clear();
    for (const Index link : special_) {
        if (states_[link] == LinkState::Overridden && data_[link].kind == LinkKind::Fcv)
            setState(link, LinkState::Active);
    }
    // A tank that has just run full or empty shuts its links at once, which saves iterations.
    for (const Boundary& boundary : boundaries) {
        if (boundary.canGive && boundary.canTake) continue;
        for (const auto [link, other] : linksAt(boundary.node)) {
            const double inflow = wiring_[link].to == boundary.node ? flow(link) : -flow(link);
            if (boundary.canTake ? inflow < -clearBackflow : inflow > clearBackflow) setState(link, LinkState::Shut);
        }
    }
    knowsReach_ = knowsReach_ && cutOff_.empty();  // their demands may have changed sign
    return iterate(accuracy, mostIterations, false);
}

Convergence Solver::iterate(double accuracy, int mostIterations, bool isTrial) {
    restingHeads_.clear();
    for (const Boundary& boundary : boundaries) restingHeads_.push_back(heads_[boundary.node]);
    Convergence result;
    while (!result.isReached && result.iterations < mostIterations && std::isfinite(result.error)) {
        ++result.iterations;
        if (!knowsReach_) findReach();
        linearise();
        assemble(isTrial);
        system_.solve();
        const Change change = correct(accuracy);
        result.error = change.moved / std::max(change.total, leastTotalFlow);
        result.isReached = result.error <= accuracy && change.isBalanced;
        if (isTrial || result.iterations == mostIterations) continue;
        if (!reviewAfter(result)) continue;
        result.isReached = false;
        result.isSwitching = 4 * result.iterations > 3 * mostIterations;
    }
    const auto wouldSwitch = [this](Index link) { return reviewed(link, clearBackflow) != states_[link]; };
    if (!isTrial && !result.isReached && std::ranges::any_of(guarded_, wouldSwitch)) result.isSwitching = true;
    for (Boundary& boundary : boundaries) boundary.inflow = surplusAt(boundary.node);
    return result;
}

/// Switching early saves iterations, but can go round in circles. So once that has gone on for long, links switch only
/// one at a time, and after some iterations each.
bool Solver::reviewAfter(const Convergence& progress) {
    const bool isCareful = progress.iterations > mostHastyIterations;
    if (progress.isReached) return reviewLinks(guarded_, anyBackflow, isCareful) || overrideFlowValves();
    if (isCareful) return progress.iterations % 8 == 0 && reviewLinks(guarded_, clearBackflow, true);
    const bool isDue = progress.iterations % 2 == 0 && progress.iterations <= mostEarlyReviews;
    return reviewLinks(isDue ? guarded_ : pressureValves_, clearBackflow, false);
}

void Solver::linearise() {
    linearisePipes(pipes_, law_);
    for (Index link = 0; law_ == Friction::DarcyWeisbach && link < data_.size(); ++link) {
        const LinkData& data = data_[link];
        if (data.friction == 0 || pipes_.openness[link] == 0) continue;
        const Loss loss = darcyLoss(flow(link), data.relativeRoughness, data.reynoldsPerFlow);
        pipes_.loss[link] += data.friction * loss.head;
        pipes_.conductance[link] = 1 / ((1 / pipes_.conductance[link]) + (data.friction * loss.slope));
    }
    for (const Index link : special_) {
        if (pipes_.openness[link] != 0) lineariseSpecial(link);
    }
}

void Solver::lineariseSpecial(Index link) {
    const LinkData& data = data_[link];
    double& flow = pipes_.flow[link];
    const bool isActive = states_[link] == LinkState::Active;
    if (isActive && (data.kind == LinkKind::Prv || data.kind == LinkKind::Psv)) heads_[heldNode(link)] = data.setting;
    const double drop = heads_[wiring_[link].from] - heads_[wiring_[link].to];
    Loss loss;
    if (data.kind == LinkKind::Pump) {
        const double guarded = data.pump.guardedFlow(flow, -drop / data.headShare, data.setting);
        loss = data.pump.lossAt(guarded, data.setting);
        loss = {data.headShare * (loss.head + (loss.slope * (flow - guarded))), data.headShare * loss.slope};
    } else if (data.kind == LinkKind::Gpv) {
        loss = data.curve.at(std::abs(flow));
        loss = {(flow < 0 ? -loss.head : loss.head) + pipes_.loss[link],
                std::max(loss.slope, 0.0) + (1 / pipes_.conductance[link])};
    } else if (data.kind == LinkKind::Pbv && data.minor * flow * flow <= data.setting) {
        loss = {data.setting + (leastResistance * flow), leastResistance};
    } else if (isActive) {
        loss = {data.kind == LinkKind::Fcv ? (flow - data.setting) / seepage : drop, 1 / seepage};
    } else {
        return;
    }
    pipes_.loss[link] = loss.head;
    pipes_.conductance[link] = 1 / loss.slope;
}

/// Each link gets the flow that the present heads would give it. What that leaves over at the nodes drives the change.
void Solver::assemble(bool isTrial) {
    Elimination::Row* const rows = system_.rows.data();
    double* const weights = system_.weights.data();
    const double* const heads = heads_.data();
    std::ranges::fill(system_.weights, 0.0);
    for (std::size_t node = 0; node < demands.size(); ++node) rows[node] = {0, -demands[node]};
    for (std::size_t link = 0; link < wiring_.size(); ++link) {
        const auto [from, to, slot] = wiring_[link];
        const double conductance = pipes_.conductance[link];
        const double flow = pipes_.flow[link] + (conductance * (heads[from] - heads[to] - pipes_.loss[link]));
        predicted_[link] = flow;
        rows[from].inflow -= flow;
        rows[to].inflow += flow;
        weights[slot] += conductance;
    }
    for (Outlet& outlet : outlets) assembleOutlet(outlet);
    for (std::size_t i = 0; i < boundaries.size(); ++i) {
        const Boundary& boundary = boundaries[i];
        Elimination::Row& row = rows[boundary.node];
        if (isTrial && boundary.storage > 0) {
            row.ground += boundary.storage;
            row.inflow -= boundary.storage * (heads[boundary.node] - restingHeads_[i]);
        } else {
            row = {pinning, 0};
        }
    }
    for (const Index link : pressureValves_) {
        if (states_[link] == LinkState::Active) rows[heldNode(link)] = {pinning, 0};
    }
    for (const Index node : cutOff_) rows[node] = {pinning, 0};
}

void Solver::assembleOutlet(Outlet& outlet) {
    double& flow = drawn_[outlet.node][outlet.use];
    const double head = heads_[outlet.node];
    const double wanted = isCutOff(outlet.node) ? 0 : outlet.flowAt(head);
    outlet.conductance = 0;
    if (isCutOff(outlet.node) || (wanted == 0 && (outlet.letsIn ? flow == 0 : flow <= 0))) {
        flow = 0;
    } else if (wanted == outlet.most && flow >= outlet.most) {
        flow = outlet.most;
    } else {
        // One that starts to flow does so along the chord, which cannot overshoot.
        const bool starts = outlet.letsIn ? flow == 0 : flow <= 0;
        const double at = starts ? wanted : std::min(flow, outlet.most);
        const double pressure = std::copysign(std::pow(std::abs(at) / outlet.coefficient, 1 / outlet.exponent), at);
        outlet.conductance = 1 / ((pressure / at / (starts ? 1 : outlet.exponent)) + leastResistance);
        flow = at + (outlet.conductance * (head - outlet.base - pressure));
    }
    system_.rows[outlet.node].ground += outlet.conductance;
    system_.rows[outlet.node].inflow -= flow;
}

Solver::Change Solver::correct(double accuracy) {
    const double* const rises = system_.potentials.data();
    double* const flows = pipes_.flow.data();
    for (std::size_t node = 0; node < heads_.size(); ++node) heads_[node] += rises[node];
    // Two sums of each, because one would wait for itself.
    std::array<Change, 2> sums{};
    const auto correctLink = [&](std::size_t link, Change& sum) {
        const double flow =
            predicted_[link] + (pipes_.conductance[link] * (rises[wiring_[link].from] - rises[wiring_[link].to]));
        sum.moved += std::abs(flow - flows[link]);
        sum.total += std::abs(flow);
        flows[link] = flow;
    };
    for (std::size_t link = 1; link < wiring_.size(); link += 2) {
        correctLink(link - 1, sums[0]);
        correctLink(link, sums[1]);
    }
    if (wiring_.size() % 2 != 0) correctLink(wiring_.size() - 1, sums[0]);
    Change change{sums[0].moved + sums[1].moved, sums[0].total + sums[1].total};
    for (const Outlet& outlet : outlets) {
        if (isCutOff(outlet.node)) continue;
        double& flow = drawn_[outlet.node][outlet.use];
        flow += outlet.conductance * rises[outlet.node];
        // Near no pressure, the rounding of the head alone makes a difference.
        const double head = heads_[outlet.node];
        change.moved += std::max({0.0, flow - outlet.flowAt(head + 1e-10), outlet.flowAt(head - 1e-10) - flow});
        change.total += std::abs(flow);
    }
    balanceValves(change, accuracy);
    return change;
}

/// A valve that holds a head passes whatever that node needs. Its other end learns of that an iteration later.
void Solver::balanceValves(Change& change, double accuracy) {
    for (const Index link : pressureValves_) {
        if (states_[link] != LinkState::Active || pipes_.openness[link] == 0) continue;
        const double surplus = surplusAt(heldNode(link));
        pipes_.flow[link] += data_[link].kind == LinkKind::Prv ? -surplus : surplus;
        change.moved += std::abs(surplus);
        if (std::abs(surplus) > accuracy * std::max(std::abs(flow(link)), leastTotalFlow)) change.isBalanced = false;
    }
}

double Solver::surplusAt(Index node) const {
    double surplus =
        -demands[node] - drawn_[node][Outlet::Demand] - drawn_[node][Outlet::Emitter] - drawn_[node][Outlet::Leak];
    for (const Incidence& each : linksAt(node))
        surplus += wiring_[each.link].to == node ? flow(each.link) : -flow(each.link);
    return surplus;
}

std::array<double, Outlet::UseCount> Solver::totalDrawn() const {
    std::array<double, Outlet::UseCount> totals{std::reduce(demands.begin(), demands.end())};
    for (const Index node : cutOff_) totals[Outlet::Demand] -= demands[node];
    for (const Outlet& outlet : outlets) totals[outlet.use] += drawn_[outlet.node][outlet.use];
    return totals;
}

std::vector<Index> Solver::worstLinks(std::size_t count) {
    linearise();
    std::vector<std::pair<double, Index>> misses;
    for (Index link = 0; link < wiring_.size(); ++link) {
        const double drop = heads_[wiring_[link].from] - heads_[wiring_[link].to];
        const double miss = pipes_.openness[link] * std::abs(drop - pipes_.loss[link]);
        misses.emplace_back(std::isfinite(miss) ? -miss : -1e12, link);
    }
    for (const Index link : switched_) misses[link].first -= 1e3;
    std::ranges::sort(misses);
    std::vector<Index> worst;
    for (std::size_t i = 0; i < std::min(count, misses.size()); ++i) worst.push_back(misses[i].second);
    return worst;
}

void Solver::remember(Memory& memory) const {
    memory.heads = heads_;
    memory.flows = pipes_.flow;
    memory.drawn = drawn_;
    memory.states = states_;
}

void Solver::recall(const Memory& memory) {
    heads_ = memory.heads;
    drawn_ = memory.drawn;
    if (!knowsReach_ || states_ != memory.states) {
        states_ = memory.states;
        if (!isSorted_) sortLinks();
        findReach();
    }
    pipes_.flow = memory.flows;
    for (Boundary& boundary : boundaries) boundary.inflow = surplusAt(boundary.node);
}

}  // namespace vtb::hydraulics
