// The part of Solver that opens and shuts links, and finds the nodes that no source reaches.
#include "solver.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace vtb::hydraulics {
namespace {

/// Heads must differ by this much to switch a link.
constexpr double headMargin = 0.0005 * foot;
/// Beyond any real head.
constexpr double runawayHead = 1e5;

bool passes(LinkState state) {
    return state >= LinkState::Open;
}

bool holdsPressure(LinkKind kind) {
    return kind == LinkKind::Prv || kind == LinkKind::Psv;
}

}  // namespace

bool Solver::setLink(Index link, const LinkData& data) {
    LinkData& own = data_[link];
    if (own == data) return false;
    const bool isNewKind = own.kind != data.kind || own.isOneWay != data.isOneWay;
    const bool startsAfresh = isNewKind || own.isClosed || (own.setting != data.setting && data.kind == LinkKind::Fcv);
    isSorted_ = isSorted_ && !isNewKind;
    own = data;
    pipes_.friction[link] = data.friction;
    pipes_.minor[link] = data.minor;
    if (data.isClosed || wiring_[link].from == wiring_[link].to) {
        setState(link, LinkState::Closed);
    } else if (startsAfresh) {
        setState(link, holdsPressure(data.kind) || data.kind == LinkKind::Fcv ? LinkState::Active : LinkState::Open);
    }
    return true;
}

void Solver::sortLinks() {
    special_.clear();
    guarded_.clear();
    pressureValves_.clear();
    for (Index link = 0; link < data_.size(); ++link) {
        const LinkData& data = data_[link];
        const bool touchesBoundary = boundaryAt_[wiring_[link].from] >= 0 || boundaryAt_[wiring_[link].to] >= 0;
        if (data.kind != LinkKind::Plain) special_.push_back(link);
        if (holdsPressure(data.kind)) pressureValves_.push_back(link);
        if (data.isOneWay || data.kind == LinkKind::Fcv || touchesBoundary || states_[link] == LinkState::Shut)
            guarded_.push_back(link);
    }
    isSorted_ = true;
}

void Solver::setState(Index link, LinkState state) {
    const LinkState before = std::exchange(states_[link], state);
    if (passes(before) == passes(state)) return;
    pipes_.openness[link] = passes(state) ? 1 : 0;
    pipes_.flow[link] = passes(state) ? likelyFlow(link) : 0;
    if (!passes(state) || !cutOff_.empty()) knowsReach_ = false;
}

/// From no flow, Newton's method would overshoot by far.
double Solver::likelyFlow(Index link) const {
    const LinkData& data = data_[link];
    if (data.kind == LinkKind::Pump) return data.pump.usualFlow(data.setting);
    const double drop = heads_[wiring_[link].from] - heads_[wiring_[link].to];
    const double atWalkingPace = data.area * foot;
    const double resistance = data.minor + (law_ == Friction::DarcyWeisbach ? 0.03 * data.friction : data.friction);
    if (drop == 0 || resistance == 0) return atWalkingPace;
    return std::copysign(std::min(atWalkingPace, std::sqrt(std::abs(drop) / resistance)), drop);
}

void Solver::findReach() {
    const auto spread = [&](std::size_t next, Reach mark, Reach unmarked) {
        for (; next < queue_.size(); ++next) {
            for (const auto [link, other] : linksAt(queue_[next])) {
                if (reach_[other] != unmarked || !passes(states_[link])) continue;
                reach_[other] = mark;
                queue_.push_back(other);
            }
        }
    };
    std::ranges::fill(reach_, Reach::Flooded);
    queue_.clear();
    for (const Boundary& boundary : boundaries) {
        reach_[boundary.node] = Reach::Supplied;
        queue_.push_back(boundary.node);
    }
    spread(0, Reach::Supplied, Reach::Flooded);
    const std::size_t supplied = queue_.size();

    // Each zone that is cut off would drain, unless more is put into it than taken out.
    std::vector<Index> flooded;
    for (Index node = 0; queue_.size() < reach_.size(); ++node) {
        if (reach_[node] != Reach::Flooded) continue;
        const std::size_t first = queue_.size();
        reach_[node] = Reach::Drained;
        queue_.push_back(node);
        spread(first, Reach::Drained, Reach::Flooded);
        const std::span<const Index> zone = std::span(queue_).subspan(first);
        double demand = 0;
        for (const Index each : zone) demand += demands[each];
        if (demand < 0) flooded.insert(flooded.end(), zone.begin(), zone.end());
    }
    for (const Index node : flooded) reach_[node] = Reach::Flooded;

    cutOff_.assign(queue_.begin() + static_cast<std::ptrdiff_t>(supplied), queue_.end());
    for (Index link = 0; link < states_.size(); ++link) {
        const bool carries = passes(states_[link]) && !isCutOff(wiring_[link].from);
        if (carries == (pipes_.openness[link] != 0)) continue;
        pipes_.openness[link] = carries ? 1 : 0;
        pipes_.flow[link] = carries ? likelyFlow(link) : 0;
    }
    knowsReach_ = true;
}

bool Solver::isFed(Index link) const {
    std::vector<bool> seen(heads_.size());
    std::vector<Index> waiting{wiring_[link].from};
    for (std::size_t next = 0; next < waiting.size(); ++next) {
        const Index node = waiting[next];
        if (boundaryAt_[node] >= 0 ? boundaries[boundaryAt_[node]].canGive : demands[node] < 0) return true;
        if (boundaryAt_[node] >= 0) continue;
        for (const auto [way, other] : linksAt(node)) {
            if (seen[other] || !passes(states_[way]) || (data_[way].isOneWay && wiring_[way].to != node)) continue;
            seen[other] = true;
            waiting.push_back(other);
        }
    }
    return false;
}

double Solver::drivingHead(Index node) const {
    if (!isCutOff(node)) return heads_[node];
    return reach_[node] == Reach::Drained ? -runawayHead : runawayHead;
}

bool Solver::allows(Index from, Index to) const {
    return (boundaryAt_[from] < 0 || boundaries[boundaryAt_[from]].canGive) &&
           (boundaryAt_[to] < 0 || boundaries[boundaryAt_[to]].canTake);
}

bool Solver::reviewLinks(const std::vector<Index>& links, double backflow, bool takesOne) {
    const std::size_t before = switched_.size();
    for (const Index link : links) {
        const LinkState state = reviewed(link, backflow);
        if (state == states_[link]) continue;
        setState(link, state);
        switched_.push_back(link);
        if (takesOne) break;
    }
    return switched_.size() != before;
}

LinkState Solver::reviewed(Index link, double backflow) const {
    using enum LinkState;
    const LinkState state = states_[link];
    if (state == Closed) return state;
    const LinkData& data = data_[link];
    const auto [from, to, slot] = wiring_[link];
    const bool forwards = allows(from, to);
    const bool backwards = !data.isOneWay && allows(to, from);
    if (!forwards && !backwards) return Shut;
    if (passes(state) && ((!forwards && flow(link) > backflow) || (!backwards && flow(link) < -backflow))) return Shut;
    if (holdsPressure(data.kind)) return reviewedPressureValve(link);

    const double drop = drivingHead(from) - drivingHead(to);
    if (state == Shut) {
        const double push =
            data.kind == LinkKind::Pump ? drop + (data.headShare * data.pump.shutoffHead(data.setting)) : drop;
        const bool opens = (forwards && backwards) || (forwards ? push > headMargin : push < -headMargin);
        return opens ? Open : Shut;
    }
    if (data.kind != LinkKind::Fcv) return state;
    if (drop < -headMargin || flow(link) < -backflow) return Open;
    return flow(link) >= data.setting && state != Overridden ? Active : state;
}

/// Only once nothing else would switch is it certain that no other source can serve the demands.
bool Solver::overrideFlowValves() {
    const auto runsAway = [this](Index link) {
        return data_[link].kind == LinkKind::Fcv && states_[link] == LinkState::Active && pipes_.openness[link] != 0 &&
               heads_[wiring_[link].from] - heads_[wiring_[link].to] > runawayHead;
    };
    const auto found = std::ranges::find_if(special_, runsAway);
    if (found != special_.end()) setState(*found, LinkState::Overridden);
    return found != special_.end();
}

LinkState Solver::reviewedPressureValve(Index link) const {
    using enum LinkState;
    const LinkData& data = data_[link];
    const auto [from, to, slot] = wiring_[link];
    if (passes(states_[link]) && isCutOff(from)) return states_[link];
    // A PSV is a PRV with the heads upside down. `held` is on its right side while it is below the setting.
    const double sense = data.kind == LinkKind::Prv ? 1 : -1;
    const double held = sense * (drivingHead(heldNode(link)) - data.setting);
    const double other = sense * (drivingHead(heldNode(link) == to ? from : to) - data.setting);
    switch (states_[link]) {
        case Active:
            if (data.kind == LinkKind::Psv && other > runawayHead) return Overridden;
            return other - (data.minor * flow(link) * flow(link)) < -headMargin ? Open : Active;
        case Open: return held >= headMargin ? Active : Open;
        case Overridden: return held < -headMargin ? Open : Overridden;
        default:
            if (held >= -headMargin || other <= held + headMargin) return Shut;
            return other >= headMargin ? Active : Open;
    }
}

}  // namespace vtb::hydraulics
