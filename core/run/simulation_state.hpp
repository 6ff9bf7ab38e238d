#pragma once

#include "history.hpp"
#include "journal_records.hpp"
#include "pacing.hpp"
#include "recording.hpp"
#include "run_signals.hpp"
#include "structure.hpp"

#include <mutex>

namespace vtb {

/// Its functions are in simulation.cpp, which goes forward, and in time_travel.cpp, which goes back.
struct Simulation::State {
    struct Posted {
        std::vector<Command> batch;
        CommandCallback done;
    };

    State(Runtime& host, BuiltModel built, std::vector<Override> given = {});

    void start();
    RunStatus advance(Time until);
    Time leaveInstant(Time until);
    void applyRecorded();
    void applyPosted();
    void journalize(const std::string& record);
    void discardFuture();
    void publishViews(bool all);
    void announceCommands(const std::vector<Command>& batch);
    void enlistHearer(const Node& node);
    void noteStructure(const Node* made);
    void warn(const std::string& message);
    void refuseIfOver() const;
    std::string_view future() const { return std::string_view(journal).substr(journalAt); }

    static std::unique_ptr<State> branchAtStart(Runtime& runtime, const Snapshot::Content& snapshot);
    void takeOrigin();
    std::shared_ptr<const Checkpoint> checkpoint();
    OtherObservers compareModel(const Snapshot::Content& snapshot);
    void startOver();
    /// `checkpoint` is null for the start.
    void goTo(const Checkpoint* checkpoint, const OtherObservers& others);
    RunStatus travel(const Checkpoint* checkpoint, Time time, const OtherObservers& others);
    void restartObservers(const OtherObservers& paths);

    Runtime& runtime;
    RunSignals signals;
    Diagnostics warnings;
    std::vector<Override> overrides;
    /// The one flag that the scheduler looks at between instants. Views, which may outlive the run, share it.
    std::shared_ptr<std::atomic<bool>> attention = std::make_shared<std::atomic<bool>>(false);

    std::mutex inboxMutex;
    std::vector<Posted> inbox;
    std::atomic<bool> hasMail = false;
    std::atomic<bool> interrupted = false;

    std::optional<std::vector<NodeId>> commandHearers;  // listed at the first command

    Reactor reactor;
    Pacer pacer{std::make_unique<Pacer::State>(reactor, *attention)};

    std::shared_ptr<const Checkpoint> origin;
    std::uint64_t preparedAtStart = 0;
    std::vector<Binding> bindings;  // the layouts that are known to fit the present nodes
    History history;
    std::string journal;
    std::size_t journalAt = 0;  // how much of it has been applied
    std::optional<JournalFile> journalFile;
    std::string liveExternal;  // names the first such node that the run has had
    Time frontier;
    Time plannedStop;  // as the model file has it

    bool isBranch = false;
    bool replays = false;     // for good: its external nodes are not open
    bool reliving = false;    // it has been rewound, and is not back at the frontier
    bool catchingUp = false;  // within a restore or a rewind
    bool pristine = false;    // it has started, and nothing else
    bool structureChanged = false;
    bool wasPaced = false;
    bool started = false;
    bool failed = false;
    bool finished = false;

    // Last, so that nodes can still post and log as they are destroyed.
    std::unique_ptr<Database> database;
    DrivenScheduler scheduler;
    std::vector<std::unique_ptr<Recording>> recordings;
    std::vector<std::weak_ptr<View>> views;
    std::vector<Subscription> subscriptions;
};

}  // namespace vtb
