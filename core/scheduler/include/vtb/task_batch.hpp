#pragma once

#include <vtb/component.hpp>

#include <memory>

namespace vtb {

/// Internal. Calculates many tasks of one period in a loop of its own, for tasks so quick that a call for each would
/// count. It must come to what their own `calculate` does, and keep no state: the scheduler goes by either way, and
/// drops it at any time.
class TaskBatch {
public:
    TaskBatch() = default;
    virtual ~TaskBatch() = default;
    TaskBatch(const TaskBatch&) = delete;
    TaskBatch& operator=(const TaskBatch&) = delete;

    /// False if it is not like the others.
    virtual bool add(TaskStep& task) = 0;
    virtual void calculate(Duration step) = 0;
    /// The task for which `calculate` has thrown.
    virtual const TaskStep& culprit() const = 0;
};

/// Internal. A second base for a task that can be in a batch.
class Batchable {
public:
    /// One that holds this task, or null. It is asked after a step.
    virtual std::unique_ptr<TaskBatch> startBatch() = 0;

protected:
    ~Batchable() = default;
};

}  // namespace vtb
