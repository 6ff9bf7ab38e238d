#pragma once

#include <vtb/scheduler.hpp>

namespace vtb {

class Catalog;

/// Adds the base classes Component, TaskStep and Runner.
void addSchedulerClasses(Catalog& catalog);

/// All that a scheduler knows between two instants, as data.
struct Agenda {
    struct Pending {
        EventHandle handle;
        Time time;
        NodeId source;
        NodeId target;
        std::uint32_t member = 0;
        Value value;
    };
    /// A runner that is ahead, with its stop; or a task that waits for its first tick, with when it was made.
    struct Waiting {
        NodeId node;
        Time time;
        EventHandle event;
    };

    Time now;
    std::uint64_t eventCount = 0;
    std::int64_t lastTicket = 0;
    std::optional<std::string> stopReason;
    std::vector<Pending> events;
    std::vector<Waiting> runners;
    std::vector<Waiting> tasks;
    std::vector<NodeId> sampling;
};

/// Decides when time moves on.
struct SchedulerGate {
    virtual ~SchedulerGate() = default;
    /// Returns `due`, when the next instant may run; or, to pause before that, a time from `earliest` on.
    virtual Time pass(Time now, Time earliest, Time due) = 0;
};

/// A scheduler as its owner sees it. The database must outlive it.
class DrivenScheduler final : public Scheduler {
public:
    explicit DrivenScheduler(Database& database) : Scheduler(database) {}

    using Scheduler::advance, Scheduler::checkConnections, Scheduler::discardConsequences, Scheduler::finish,
        Scheduler::initialize;
};

}  // namespace vtb
