#pragma once

#include <vtb/command.hpp>
#include <vtb/model.hpp>
#include <vtb/results.hpp>
#include <vtb/runtime.hpp>
#include <vtb/scheduler.hpp>
#include <vtb/view.hpp>

namespace vtb {

/// A model that cannot run. `what()` has all its errors, one to a line.
class ModelError : public Error {
public:
    explicit ModelError(Diagnostics diagnostics);
    const Diagnostics& diagnostics() const { return *diagnostics_; }

private:
    std::shared_ptr<const Diagnostics> diagnostics_;
};

/// Why `runUntil` returned.
enum class RunStatus : std::uint8_t {
    Reached,      ///< That time has come.
    Stopped,      ///< A node has ended the run: see Scheduler::stopReason.
    Interrupted,  ///< `interrupt` was called. The run can go on.
};

/// Keeps a run-level listener connected while it lives. It may be dropped on any thread.
using Listener = std::shared_ptr<void>;

/// One run of one model. It belongs to one thread at a time; other threads use only `post`, `interrupt`, the
/// listeners and views.
class Simulation {
public:
    /// With an empty model, to be built through `database()`.
    explicit Simulation(Runtime& runtime);
    /// Throws ModelError.
    Simulation(Runtime& runtime, const Document& model, const std::vector<Override>& overrides = {});
    /// Without `finish`, its results are dropped.
    ~Simulation();
    Simulation(const Simulation&) = delete;
    Simulation& operator=(const Simulation&) = delete;

    Database& database() const;
    Scheduler& scheduler() const;
    Time now() const { return scheduler().now(); }
    /// What was found while the model was built.
    const Diagnostics& warnings() const;

    /// Sends rows to `writer` from now on. Throws if a pattern finds nothing.
    void record(std::unique_ptr<ResultWriter> writer, const RecordOptions& options = {});
    /// For another thread to watch what the patterns find.
    std::shared_ptr<View> view(const std::vector<std::string>& patterns = {});

    /// Initialises, and runs what happens at time 0. `runUntil` does it if need be.
    void start();
    /// Throws if the run fails; then only `finish` is left to do.
    RunStatus runUntil(Time until);
    /// Until the model's stop time.
    RunStatus run() { return runUntil(database().root().stop()); }
    /// Runs the next instant at which anything happens. False if there is none.
    bool step();
    /// Ends the run: writes the last row and puts the result files in place, also after a failure.
    void finish();

    /// Queues commands. They are applied together after the instant that is running, or by the next `runUntil`.
    /// `done` is called on the simulation's thread; without it, a refusal is logged.
    void post(std::vector<Command> batch, CommandCallback done = {});
    void post(Command command, CommandCallback done = {}) { post(std::vector{std::move(command)}, std::move(done)); }
    /// Makes `runUntil` return after this instant. Safe in a signal handler.
    void interrupt() noexcept;

    /// Each node's state and the events that it has received, in model order; without parameters and observers.
    std::uint64_t hash() const;

    /// Listeners are called on the simulation's thread. A message from a node starts with its path and the time.
    [[nodiscard]] Listener onLog(std::function<void(const Diagnostic&)> listener);
    /// A batch that has been applied, stamped with its time.
    [[nodiscard]] Listener onCommands(std::function<void(Time, const std::vector<Command>&)> listener);
    /// Nodes have been made or deleted during the instant that has just run.
    [[nodiscard]] Listener onStructureChanged(std::function<void()> listener);
    /// With true as `runUntil` sets off, with false as it returns.
    [[nodiscard]] Listener onRunning(std::function<void(bool)> listener);

private:
    struct State;

    RunStatus advance(Time until);
    void applyCommands();
    void publishViews(bool all);

    std::unique_ptr<State> state_;
};

}  // namespace vtb
