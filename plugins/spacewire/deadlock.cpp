#include "deadlock.hpp"

#include "router.hpp"

#include <algorithm>
#include <unordered_set>

namespace vtb::spacewire {
namespace {

/// The outputs of the next router, any of which would make room for `output` by moving. None if it needs no such help.
std::vector<End*> awaitedBy(const End& output) {
    std::vector<End*> awaited;
    if (!output.isBlocked()) return awaited;
    const Inflow& in = output.peer()->in();
    for (End& next : output.peer()->device().ends()) {
        const bool forwards = in.use == Use::Forwarding && in.output == next.index();
        const bool mayTake = in.use == Use::Waiting && (in.wanted & portBit(next)) != 0 && next.canRun();
        if (forwards || mayTake) awaited.push_back(&next);
    }
    return awaited;
}

/// Whether all that it waits for, near or far, waits too.
bool isStuck(End& start) {
    std::vector<End*> open{&start};
    std::unordered_set<const End*> seen{&start};
    while (!open.empty()) {
        const std::vector<End*> awaited = awaitedBy(*open.back());
        open.pop_back();
        if (awaited.empty()) return false;
        for (End* const next : awaited) {
            if (seen.insert(next).second) open.push_back(next);
        }
    }
    return true;
}

/// The cycle that a stuck output leads into, from its first port in model order.
std::vector<End*> cycleAhead(End& start) {
    std::vector<End*> way;
    End* next = &start;
    for (; std::find(way.begin(), way.end(), next) == way.end(); next = awaitedBy(*next).front()) way.push_back(next);
    way.erase(way.begin(), std::find(way.begin(), way.end(), next));
    const auto first = std::min_element(way.begin(), way.end(), [](const End* a, const End* b) {
        return &a->device() == &b->device() ? a->index() < b->index() : a->device().precedes(b->device());
    });
    std::rotate(way.begin(), first, way.end());
    return way;
}

std::string pathOf(const End& end) {
    return end.device().path() + ":" + end.port().member().name;
}

}  // namespace

void reportDeadlockAhead(End& output) {
    if (output.out().deadlocked || !output.isBlocked() || !isStuck(output)) return;
    const std::vector<End*> cycle = cycleAhead(output);
    if (std::all_of(cycle.begin(), cycle.end(), [](const End* end) { return end->out().deadlocked; })) return;
    std::string text;
    for (End* const end : cycle) {
        end->out().deadlocked = true;
        text += pathOf(*end) + " -> ";
    }
    text += pathOf(*cycle.front());
    std::unordered_set<const Device*> told;
    for (const End* const end : cycle) {
        if (told.insert(&end->device()).second) static_cast<Router&>(end->device()).noteDeadlock(text);
    }
    cycle.front()->device().log(Severity::Warning, "wormhole deadlock: each of these outputs waits for the next: " +
                                                       text + "; only a router's 'timeout' or a cut ends it");
}

}  // namespace vtb::spacewire
