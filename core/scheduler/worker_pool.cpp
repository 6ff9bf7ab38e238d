#include <vtb/worker_pool.hpp>

namespace vtb {

WorkerPool::WorkerPool(unsigned helpers) {
    try {
        while (helpers_.size() < helpers) helpers_.emplace_back([this] { help(); });
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer helpers give the same results
    }
}

WorkerPool::~WorkerPool() {
    closing_ = true;
    wakeSleepers();
    for (std::thread& helper : helpers_) helper.join();
}

// Waking a thread takes as long as a short task, and the next instant is usually near, so it polls for a while first.
template <class Condition>
void WorkerPool::await(Condition condition) {
    const auto patience = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
    while (!condition()) {
        std::this_thread::yield();
        if (std::chrono::steady_clock::now() < patience) continue;
        std::unique_lock lock(mutex_);
        ++sleepers_;
        wake_.wait(lock, condition);
        --sleepers_;
        return;
    }
}

void WorkerPool::wakeSleepers() {
    if (sleepers_ == 0) return;
    const std::scoped_lock lock(mutex_);
    wake_.notify_all();
}

void WorkerPool::work() {
    for (int left = unclaimed_; left > 0;) {
        if (!unclaimed_.compare_exchange_weak(left, left - 1)) continue;
        (*job_)(count_ - left);
        if (--unfinished_ == 0) wakeSleepers();
        left = unclaimed_;
    }
}

void WorkerPool::help() {
    while (!closing_) {
        await([this] { return unclaimed_ > 0 || closing_; });
        work();
    }
}

void WorkerPool::run(int count, const std::function<void(int)>& job) {
    job_ = &job;
    count_ = count;
    unfinished_ = count;
    unclaimed_ = count;
    wakeSleepers();
    work();
    await([this] { return unfinished_ == 0; });
}

}  // namespace vtb
