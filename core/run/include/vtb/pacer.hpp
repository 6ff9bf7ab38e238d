#pragma once

#include <vtb/time.hpp>

#include <array>
#include <memory>
#include <optional>

namespace vtb {

class Database;

/// What becomes of a run that is later than its tolerance.
enum class Overrun : std::uint8_t {
    CatchUp,  ///< It runs at full speed until it is on time again.
    Slip,     ///< The time is given up: all later deadlines move by that much.
    Stop,     ///< It fails.
};

struct PaceOptions {
    double factor = 1;  ///< Simulated seconds in a second. With 0 or infinity the run is not paced.
    Overrun overrun = Overrun::CatchUp;
    Duration tolerance{1'000'000};  ///< Of wall time, as is the next.
    Duration spin{50'000};          ///< It stays awake for this long before a deadline.
    int priority = 0;               ///< From 1 to 99 for SCHED_FIFO.
    int cpu = -1;                   ///< The core that the simulation's thread is pinned to.
    bool lockMemory = false;        ///< For the whole process, and for good.
};

/// How late instants have begun, in wall time.
struct PaceStatistics {
    static constexpr std::size_t binCount = 20;
    /// Bin i counts what is below this, and not below the limit before: 1, 2, 5, 10, ... µs. The last has no limit.
    static Duration limitOfBin(std::size_t bin);

    std::int64_t instants = 0;
    std::int64_t overruns = 0;  ///< Times that the lateness has risen above the tolerance.
    Duration lateness;          ///< Of the last instant.
    Duration maxLateness;
    Duration slipped;  ///< The time that has been given up.
    std::array<std::int64_t, binCount> histogram{};
};

/// Holds a simulation to the wall clock: see `Simulation::pacer`. Deadlines are absolute, and count from when the run
/// sets off, is rewound, changes its factor, or goes on after more than 50 ms outside `runUntil`. Any thread may call
/// it.
class Pacer {
public:
    ~Pacer();
    Pacer(const Pacer&) = delete;
    Pacer& operator=(const Pacer&) = delete;

    /// What the model's `Pacing` node asks for. A live run follows that unless `set` has been called.
    static std::optional<PaceOptions> optionsIn(const Database& database);

    /// Takes effect at once, also during a wait. Throws if an option is out of range. What the system refuses, such as
    /// a priority, is a warning in the log.
    void set(const PaceOptions& options);
    /// Leaves the other options as they are.
    void setFactor(double factor);
    /// The factor is 0 while the run is not paced.
    PaceOptions options() const;
    PaceStatistics statistics() const;

    struct State;

private:
    friend class Simulation;

    explicit Pacer(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

}  // namespace vtb
