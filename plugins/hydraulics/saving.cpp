#include "network.hpp"

#include <vtb/bytes.hpp>
#include <vtb/packed.hpp>

#include <algorithm>

namespace vtb::hydraulics {
namespace {

struct SavedPoint {
    double head = 0;
    double demanded = 0;
    double emitted = 0;
    double leaked = 0;

    static void describe(Record<SavedPoint>& r) {
        r.name("hydraulics.SavedPoint").field("head", &SavedPoint::head).field("demanded", &SavedPoint::demanded);
        r.field("emitted", &SavedPoint::emitted).field("leaked", &SavedPoint::leaked);
    }
};

/// What the next solution starts from. It is in model order, since a later solver may order its matrix otherwise.
struct SavedSolution {
    std::vector<SavedPoint> points;
    Array flows;
    std::vector<LinkState> states;

    static void describe(Record<SavedSolution>& r) {
        r.name("hydraulics.SavedSolution").field("points", &SavedSolution::points);
        r.field("flows", &SavedSolution::flows).field("states", &SavedSolution::states);
    }
};

}  // namespace

bool Network::saveState(PrivateState& state) {
    if (!solver_) return true;
    Solver::Memory memory;
    solver_->remember(memory);
    SavedSolution saved{{}, std::move(memory.flows), std::move(memory.states)};
    for (Index point = 0; point < parts_.points.size(); ++point) {
        const Index place = solver_->placeOf(point);
        const auto& drawn = memory.drawn[place];
        saved.points.push_back(
            {memory.heads[place], drawn[Outlet::Demand], drawn[Outlet::Emitter], drawn[Outlet::Leak]});
    }
    packObject(typeOf<SavedSolution>(), &saved, state.bytes);
    return true;
}

void Network::restoreState(const PrivateState& state) {
    isStale_ = true;
    if (state.bytes.empty()) return;
    SavedSolution saved;
    unpackObject(state.bytes, typeOf<SavedSolution>(), &saved);
    if (saved.states.size() != saved.flows.size() ||
        std::ranges::any_of(saved.states, [](LinkState each) { return each > LinkState::Overridden; }))
        ByteReader::refuse();
    update();
    if (saved.points.size() != parts_.points.size() || saved.flows.size() != parts_.links.size())
        throw Error("the snapshot is of a network with other parts");
    loadBoundaries();
    Solver::Memory memory;
    solver_->remember(memory);
    for (Index point = 0; point < saved.points.size(); ++point) {
        const Index place = solver_->placeOf(point);
        const SavedPoint& each = saved.points[point];
        memory.heads[place] = each.head;
        memory.drawn[place] = {each.demanded, each.emitted, each.leaked};
    }
    std::ranges::copy(saved.flows, memory.flows.begin());
    memory.states = std::move(saved.states);
    solver_->recall(memory);
    showWatched();
}

}  // namespace vtb::hydraulics
