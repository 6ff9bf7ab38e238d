#pragma once

#include "failure.hpp"

#include <vtb/component.hpp>

namespace vtb {

class WorkerPool;

inline void calculateEach(const std::vector<TaskStep*>& tasks, Duration step, Time now) {
    runHooks(tasks, now, [step](TaskStep& task) { task.calculate(step); });
}

/// What a step of one group has taken when it was last timed.
struct TaskCost {
    double nanosecondsEach = 0;
    unsigned steps = 0;
};

/// Lets the tasks of one instant calculate on several threads, if they take long enough to pay for that.
class ParallelTasks {
public:
    explicit ParallelTasks(unsigned threads);
    ~ParallelTasks();
    ParallelTasks(const ParallelTasks&) = delete;
    ParallelTasks& operator=(const ParallelTasks&) = delete;

    /// Times a group, or keeps it for `finish`. False if it is so quick that the caller had better calculate it.
    bool takes(const std::vector<TaskStep*>& tasks, Duration step, TaskCost& cost, Time now) {
        if (cost.steps++ % stepsBetweenTimings != 0 && cost.nanosecondsEach < leastForTask) return false;
        timeOrKeep(tasks, step, cost, now);
        return true;
    }
    /// Calculates those that were kept. Messages and failures come in the order of one thread.
    void finish(Time now) {
        if (!kept_.empty()) calculateKept(now);
    }

private:
    static constexpr unsigned stepsBetweenTimings = 64;
    /// Below this, moving a task's memory to another core costs more than the task.
    static constexpr double leastForTask = 500;
    static constexpr double leastForInstant = 20'000;

    struct Job {
        TaskStep* task;
        Duration step;
    };

    void timeOrKeep(const std::vector<TaskStep*>& tasks, Duration step, TaskCost& cost, Time now);
    void calculateKept(Time now);
    void calculateShare(std::size_t share, Time now);

    unsigned threads_;
    std::vector<Job> kept_;
    double keptCost_ = 0;
    std::vector<std::exception_ptr> failures_;  // one for each share
    std::unique_ptr<WorkerPool> pool_;
};

}  // namespace vtb
