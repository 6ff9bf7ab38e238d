#include "parallel_tasks.hpp"

#include <vtb/worker_pool.hpp>

#include <vtb/database.hpp>

#include <algorithm>

namespace vtb {

ParallelTasks::ParallelTasks(unsigned threads) : threads_(threads) {}
ParallelTasks::~ParallelTasks() = default;

void ParallelTasks::timeOrKeep(const std::vector<TaskStep*>& tasks, Duration step, TaskCost& cost, Time now) {
    if (tasks.empty()) return;
    // Timing a slow group wastes the other cores, so that is done more rarely.
    const unsigned interval = cost.nanosecondsEach < leastForTask ? stepsBetweenTimings : 4 * stepsBetweenTimings;
    if (cost.steps % interval == 1) {
        const auto start = std::chrono::steady_clock::now();
        calculateEach(tasks, step, now);
        const std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - start;
        cost.nanosecondsEach = taken.count() / static_cast<double>(tasks.size());
        return;
    }
    for (TaskStep* task : tasks) {
        if (task->classInfo().calculatesAlone()) {
            runHook(*task, now, [&] { task->calculate(step); });
        } else {
            kept_.push_back({task, step});
            keptCost_ += cost.nanosecondsEach;
        }
    }
}

void ParallelTasks::calculateShare(std::size_t share, Time now) {
    const std::size_t end = (share + 1) * kept_.size() / failures_.size();
    try {
        for (std::size_t i = share * kept_.size() / failures_.size(); i < end; ++i) {
            runHook(*kept_[i].task, now, [&] { kept_[i].task->calculate(kept_[i].step); });
        }
    } catch (...) {
        failures_[share] = std::current_exception();
    }
}

void ParallelTasks::calculateKept(Time now) {
    constexpr std::size_t sharesForThread = 8;
    const bool pays = std::exchange(keptCost_, 0) >= leastForInstant && kept_.size() > 1;
    failures_.assign(pays ? std::min(kept_.size(), sharesForThread * threads_) : 1, nullptr);
    if (pays) {
        if (!pool_) pool_ = std::make_unique<WorkerPool>(threads_ - 1);
        Database& database = kept_.front().task->database();
        std::vector<std::pair<Diagnostic, const Node*>> messages;
        Database::LogHandler handler = database.setLogHandler(
            [&](const Diagnostic& message, const Node* node) { messages.emplace_back(message, node); });
        pool_->run(static_cast<int>(failures_.size()), [this, now](int share) { calculateShare(share, now); });
        database.setLogHandler(std::move(handler));
        for (auto job = kept_.begin(); !messages.empty() && job != kept_.end(); ++job) {
            for (const auto& [message, node] : messages) {
                if (node == job->task) node->log(message.severity, message.message);
            }
        }
    } else {
        calculateShare(0, now);
    }
    kept_.clear();
    for (const std::exception_ptr& failure : failures_) {
        if (failure) std::rethrow_exception(failure);
    }
}

}  // namespace vtb
