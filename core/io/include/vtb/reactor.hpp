#pragma once

#include <chrono>
#include <functional>
#include <memory>

namespace vtb {

/// Serves [channels](channel.hpp). A thread that has time to spare does that within `waitUntil`, which saves each
/// message a change of threads. Whenever none has for a few milliseconds, the reactor's own thread takes over.
class Reactor {
public:
    using Clock = std::chrono::steady_clock;

    /// It takes neither a descriptor nor a thread until it is used.
    Reactor();
    /// Its channels must be gone.
    ~Reactor();
    Reactor(const Reactor&) = delete;
    Reactor& operator=(const Reactor&) = delete;

    /// Internal. Sleeps until that time, until `wake`, or until it has served something. For one thread at a time.
    void waitUntil(Clock::time_point deadline);
    /// Serves what is ready, without waiting.
    void serve();
    /// Ends the present or next `waitUntil`. Safe from any thread, and in a signal handler.
    void wake() noexcept;
    /// Internal. Whether `wake` has been called since this was last asked.
    bool takeWake() noexcept;
    /// Runs `work` while no handler runs.
    void exclusively(const std::function<void()>& work);
    /// Internal. Each of its channels that has last words sends them, and falls silent.
    void sayLastWords();

    struct State;

private:
    friend class Channel;

    std::unique_ptr<State> state_;
};

}  // namespace vtb
