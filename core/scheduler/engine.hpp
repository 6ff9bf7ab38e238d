#pragma once

#include "event_store.hpp"
#include "task_groups.hpp"
#include "waves.hpp"

#include <vtb/division.hpp>

#include <mutex>
#include <set>

namespace vtb {

struct Scheduler::Engine {
    explicit Engine(Database& model) : database(model) {}

    Database& database;
    std::uint64_t eventCount = 0;
    std::uint64_t rounds = 0;  // in this instant
    Component* sender = nullptr;
    Division* division = nullptr;
    Time pause = Time::never();  // while runners set off: when commands may come next
    Time toldNext;               // what `nextTime` has last said
    Time undisturbedUntil;       // a runner has gone this far, trusting that no command comes sooner
    bool structureChanged = false;
    bool orderStale = false;
    bool initialized = false;
    std::vector<Component*> settling;  // a heap: the first in the model comes first
    std::vector<Component*> sampling;
    std::vector<Runner*> runners;
    std::vector<Runner*> stoppedRunners;
    std::vector<NodeId> newNodes;
    TaskGroups tasks;
    Waves waves;
    EventStore events;
    std::set<std::string> loopingNodes;
    std::vector<Subscription> subscriptions;
    std::mutex stopMutex;
    std::string stopReason;
    const Component* stoppedBy = nullptr;
};

}  // namespace vtb
