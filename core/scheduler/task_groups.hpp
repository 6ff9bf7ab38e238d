#pragma once

#include "parallel_tasks.hpp"

#include <vtb/driven_scheduler.hpp>
#include <vtb/task_batch.hpp>

#include <map>

namespace vtb {

/// Steps the periodic tasks. Those of one period form a group, whose properties are copied from flat lists.
class TaskGroups {
public:
    void add(TaskStep& task, Time now);
    /// It has been deleted, or wants other hooks called.
    void relist(const TaskStep& task);
    /// Lets go of deleted tasks, so that their memory can be freed.
    void forgetDeletedNodes();

    Time nextTick() const { return nextTick_; }
    std::uint64_t stepCount() const { return stepCount_; }

    void useThreads(unsigned count) { parallel_ = count > 1 ? std::make_unique<ParallelTasks>(count) : nullptr; }
    /// Those that have been made since their period's last tick.
    std::vector<Agenda::Waiting> waiting() const;
    void restore(Time now, const std::vector<Agenda::Waiting>& waiting, const Database& database);

    /// Step 1 of an instant at `nextTick()` is these two: the second saves, and then notifies.
    void calculate(Time now);
    void save(Time now);
    bool hasLoadsDue() const { return !due_.empty(); }
    /// Step 4.
    void load(Time now);

private:
    struct RealSave {
        Property* output;
        Property* shortcut;
    };
    struct Group {
        Period period;
        std::int64_t tick = 0;  // at which the present interval starts
        Time start;
        Time end;
        Time lastJoined;
        TaskCost cost;
        bool stale = true;
        bool hasWaiting = false;         // some task joins at the next tick
        std::vector<TaskStep*> members;  // in model order
        std::vector<TaskStep*> stepped;  // by class, which keeps branch predictions warm
        bool isBatched = false;          // `batches` and `unbatched` together are `stepped`
        std::vector<std::unique_ptr<TaskBatch>> batches;
        std::vector<TaskStep*> unbatched;
        std::vector<TaskStep*> loadHooks;
        std::vector<TaskStep*> saveHooks;
        std::vector<Property*> realLoads;
        std::vector<Property*> otherLoads;
        std::vector<RealSave> realSaves;
        std::vector<Property*> otherSaves;
    };

    static void rebuild(Group& group);
    static void list(Group& group, TaskStep& task);
    static void formBatches(Group& group);
    static void calculateHere(Group& group, Duration step, Time now);
    static bool endsLater(const Group* a, const Group* b);
    void place(Group& group, Time now);
    void save(Group& group);

    std::map<std::pair<std::int64_t, std::int64_t>, Group> groups_;
    std::vector<Group*> running_;  // a heap, by the end of the interval
    std::vector<Group*> due_;      // those whose interval starts now
    std::vector<Property*> changed_;
    std::unique_ptr<ParallelTasks> parallel_;
    Time nextTick_ = Time::never();
    std::uint64_t stepCount_ = 0;
};

}  // namespace vtb
