#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace vtb {

/// Threads that help the caller through a list of jobs. The caller never waits for a helper that has taken no job, so
/// a busy machine costs it nothing.
class WorkerPool {
public:
    explicit WorkerPool(unsigned helpers);
    ~WorkerPool();
    WorkerPool(const WorkerPool&) = delete;
    WorkerPool& operator=(const WorkerPool&) = delete;

    /// Calls `job` for 0 to `count` - 1, and returns when all are done. It must not throw.
    void run(int count, const std::function<void(int)>& job);

private:
    void help();
    void work();
    template <class Condition>
    void await(Condition condition);
    void wakeSleepers();

    const std::function<void(int)>* job_ = nullptr;
    int count_ = 0;
    std::atomic<int> unclaimed_ = 0;
    std::atomic<int> unfinished_ = 0;
    std::atomic<int> sleepers_ = 0;
    std::atomic<bool> closing_ = false;
    std::mutex mutex_;
    std::condition_variable wake_;
    std::vector<std::thread> helpers_;
};

}  // namespace vtb
