#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace bench {

struct Measurement {
    double cost = 0;
    double result = 0;  ///< What the work came to. Every contender of a case must agree on it.
};

struct Contender {
    std::string name;
    std::function<Measurement()> measure;  ///< Runs in a process of its own.
};

struct Case {
    std::string name;
    std::string unit;
    std::function<Measurement()> vtb;
    std::vector<Contender> peers;
    std::string target;
    /// The highest cost that meets the target, from the peers' costs in their order.
    std::function<double(const std::vector<double>&)> allowed;
    /// Lines to print beneath the figures, if any.
    std::function<std::string()> details;
    /// How often each contender runs. More where the target is narrower than a machine's changes of speed.
    int rounds = 3;
};

/// Each source file lists its cases through one of these: `const CaseList list(&myCases);`
struct CaseList {
    using Make = std::vector<Case> (*)();

    explicit CaseList(Make make) noexcept { all().push_back(make); }
    static std::vector<Make>& all() {
        static std::vector<Make> lists;
        return lists;
    }
};

template <class Work>
double nanosecondsOf(Work&& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

/// The lowest cost of an operation over some windows, after one that warms up. `window(i)` does the i-th stretch of
/// work, counted from 1, and returns how many operations have been done in all.
template <class Window>
Measurement bestWindow(Window&& window, int windows = 5) {
    Measurement best{1e300, static_cast<double>(window(1))};
    for (int i = 2; i <= windows + 1; ++i) {
        const double before = best.result;
        const double time = nanosecondsOf([&] { best.result = static_cast<double>(window(i)); });
        best.cost = std::min(best.cost, time / (best.result - before));
    }
    return best;
}

/// The hold model: each of `pending` objects has one event, which reschedules itself after a random delay.
class HoldWork {
public:
    explicit HoldWork(int pendingEvents);

    /// Advances an object's own generator, which starts at its number, so that ties cannot change the work.
    std::int64_t delay(std::int64_t& state) const {
        state = static_cast<std::int64_t>((static_cast<std::uint64_t>(state) * 6364136223846793005U) +
                                          1442695040888963407U);
        const auto bits = static_cast<std::uint64_t>(state);
        return delays_[bits >> 54U] + static_cast<std::int64_t>((bits >> 20U) & jitter_);
    }
    /// In nanoseconds; there is about one event a microsecond.
    static std::int64_t windowEnd(int window) { return (window + 1) * std::int64_t{1'000'000'000}; }

    int pending;

private:
    std::vector<std::int64_t> delays_;
    std::uint64_t jitter_ = 1;
};

inline constexpr int taskCount = 1000;
inline constexpr int taskStepsInWindow = 2000;
inline constexpr int writesInWindow = 2'000'000;

Measurement holdInSystemC(const HoldWork& work);
Measurement holdInNs3(const HoldWork& work);
Measurement tasksInSystemC();
Measurement notifyInSystemC();
Measurement notifyInSignals2();

}  // namespace bench
