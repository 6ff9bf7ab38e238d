#pragma once

#include <vtb/simulation.hpp>

namespace vtb {

/// "What if?": runs a branch of a simulation ahead on a thread of its own, while the original goes on.
class Forecast {
public:
    struct Result {
        RunStatus status = RunStatus::Reached;
        std::vector<std::string> paths;
        std::vector<Time> times;
        std::vector<std::vector<Value>> columns;  ///< For each path, a value at each of the times.
        std::vector<Verdict> verdicts;
        std::uint64_t hash = 0;
    };

    /// Call it on the original's thread, which it holds up only for a snapshot. The commands apply as one batch.
    Forecast(Simulation& original, std::vector<Command> commands, Time until, RecordOptions recording = {});
    /// Cancels it, and waits for its thread.
    ~Forecast();
    Forecast(const Forecast&) = delete;
    Forecast& operator=(const Forecast&) = delete;

    bool isDone() const;
    /// It ends after the instant that is running, with the rows so far.
    void cancel();
    /// Throws if the commands were refused, or the branch has failed.
    const Result& wait();

private:
    struct Work;
    std::unique_ptr<Work> work_;
};

}  // namespace vtb
