#pragma once

#include <vtb/profile.hpp>

#include <atomic>
#include <chrono>

namespace vtb {

/// Charges its lifetime to a node, if a Profile is open.
class HookTimer {
public:
    static bool isWanted() { return open.load(std::memory_order_relaxed) != nullptr; }

    explicit HookTimer(const Node& node) {
        if (isWanted()) [[unlikely]]
            begin(node);
    }
    ~HookTimer() {
        if (node_ != nullptr) [[unlikely]]
            end();
    }
    HookTimer(const HookTimer&) = delete;
    HookTimer& operator=(const HookTimer&) = delete;

private:
    friend class Profile;

    void begin(const Node& node);
    void end() noexcept;

    [[gnu::visibility("hidden")]] static inline std::atomic<Profile*> open = nullptr;

    const Node* node_ = nullptr;
    /// Less what other hooks on this thread have taken until then, so that hooks inside this one count only once.
    std::chrono::steady_clock::time_point start_;
};

}  // namespace vtb
