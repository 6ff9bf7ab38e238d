#pragma once

#include <vtb/command.hpp>
#include <vtb/journal.hpp>
#include <vtb/judge.hpp>
#include <vtb/model.hpp>
#include <vtb/results.hpp>
#include <vtb/runtime.hpp>
#include <vtb/scheduler.hpp>
#include <vtb/snapshot.hpp>
#include <vtb/view.hpp>

namespace vtb {

class Pacer;
class Reactor;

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

/// What a simulation may do to the world. It can change from one instant to the next, so ask before each deed.
enum class RunMode : std::uint8_t {
    Live,       ///< It sends to devices, networks and databases.
    Replaying,  ///< This time has been lived through before, so it sends nothing.
    Branch,     ///< It sends nothing, and writes no files.
};

/// How a simulation prepares for being rewound.
struct HistoryOptions {
    std::size_t budget = std::size_t{256} << 20U;  ///< Bytes of memory for snapshots.
    Duration every;  ///< The first interval between them; by default a 128th of the run, or 100 ms if that has no end.
};

/// Keeps a run-level listener connected while it lives. It may be dropped on any thread.
class Listener {
public:
    Listener() = default;
    void reset() { connection_.reset(); }

private:
    friend class RunSignals;

    std::shared_ptr<void> connection_;
};

/// One run of one model. It belongs to one thread at a time; other threads use only `post`, `interrupt`, the
/// pacer, listeners and views.
class Simulation {
public:
    /// With an empty model, to be built through `database()`.
    explicit Simulation(Runtime& runtime);
    /// Throws ModelError.
    Simulation(Runtime& runtime, const Document& model, const std::vector<Override>& overrides = {});
    /// A branch that goes on from the snapshot.
    Simulation(Runtime& runtime, const Snapshot& snapshot);
    /// Without `finish`, its results are dropped.
    ~Simulation();
    Simulation(const Simulation&) = delete;
    Simulation& operator=(const Simulation&) = delete;

    /// The one that a node belongs to. Throws if it belongs to none, as under `vtb check`.
    static Simulation& of(const Node& node);

    Runtime& runtime() const;
    RunMode mode() const;
    Database& database() const;
    Scheduler& scheduler() const;
    Time now() const { return scheduler().now(); }
    /// What was found while the model was built.
    const Diagnostics& warnings() const;

    /// Holds the run to the wall clock: see vtb/pacer.hpp.
    Pacer& pacer() const;
    /// Serves the channels of its nodes: see vtb/channel.hpp.
    Reactor& reactor() const;

    /// Sends rows to `writer` from now on. Throws if a pattern finds nothing.
    void record(std::unique_ptr<ResultWriter> writer, const RecordOptions& options = {});
    /// For another thread to watch what the patterns find.
    std::shared_ptr<View> view(const std::vector<std::string>& patterns = {});

    /// Initialises, and runs what happens at time 0. `runUntil` does it if need be.
    void start();
    /// Throws if the run fails; then only `rewind`, `restore` and `finish` are left to do.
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
    /// Of the model's checks, in model order. They are final after `finish`.
    std::vector<Verdict> verdicts() const;

    /// Throws, naming it, if a live external node makes snapshots impossible. Everything below needs them.
    void checkSaveable() const;
    /// It starts the run if need be, and alters nothing.
    Snapshot snapshot();
    /// Puts the run where the snapshot was taken, and makes that its past. Rows from then on are discarded. Throws,
    /// and changes nothing, if it is of another model; only observers may differ.
    RunStatus restore(const Snapshot& snapshot);
    /// From now on, takes snapshots at intervals, which make rewinding quick. Without them it runs from the start.
    void keepHistory(const HistoryOptions& options = {});
    /// Bytes that those snapshots take.
    std::size_t historySize() const;
    /// Goes to any time up to `frontier()`. Running on from there repeats what happened, until a command discards the
    /// later journal and rows. Changes that were not made through commands are not repeated.
    RunStatus rewind(Time time);
    /// The latest time that the run has reached.
    Time frontier() const;
    /// A copy that can run on any thread, without touching this one.
    std::unique_ptr<Simulation> branch();
    /// Internal. A branch that has not started, and will replay this run's journal.
    std::unique_ptr<Simulation> rerun();

    /// Writes the journal to a file, record by record.
    void keepJournal(const std::string& file);
    /// Before the start: takes its commands from this journal. External nodes then open nothing.
    void replay(const Journal& journal);

    /// Listeners are called on the simulation's thread. A message from a node starts with its path and the time.
    [[nodiscard]] Listener onLog(std::function<void(const Diagnostic&)> listener);
    /// A batch that has been applied, stamped with its time.
    [[nodiscard]] Listener onCommands(std::function<void(Time, const std::vector<Command>&)> listener);
    /// Nodes have been made or deleted during the instant that has just run.
    [[nodiscard]] Listener onStructureChanged(std::function<void()> listener);
    /// It has been rewound or restored. Subscribers hear nothing of that; and where the structure differed, every node
    /// has been deleted and made again.
    [[nodiscard]] Listener onRestored(std::function<void()> listener);
    /// With true as `runUntil` sets off, with false as it returns.
    [[nodiscard]] Listener onRunning(std::function<void(bool)> listener);

private:
    struct State;

    explicit Simulation(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

}  // namespace vtb
