#pragma once

#include <vtb/component.hpp>
#include <vtb/database.hpp>

#include <atomic>
#include <optional>

namespace vtb {

struct Agenda;
struct Event;
struct SchedulerGate;

/// A cycle of feed-through, which cannot be evaluated in any order.
struct FeedThroughLoop {
    std::string message;             ///< Names every port on it.
    const Node* closedBy = nullptr;  ///< Its last connector in model order.
};

/// Runs the nodes of one database through time. Between calls it rests at step 3 of an instant: tasks have saved,
/// events have run, and the tasks that start now have not yet loaded. docs/architecture.md has the whole order.
class Scheduler {
public:
    /// More rounds, waves and settle calls than this in one instant are taken for an endless loop.
    static constexpr std::uint64_t mostRounds = 1'000'000;

    Scheduler(const Scheduler&) = delete;
    Scheduler& operator=(const Scheduler&) = delete;

    /// Needs no run, only prepared connectors.
    static std::vector<FeedThroughLoop> findLoops(Database& database);

    /// Runs what outside changes have caused at this instant, and starts nodes that they have made.
    void settle();
    /// Lets the observers look that have asked to. `advance` does it if need be.
    void sample();

    Time now() const { return now_; }
    /// No later than the next time at which anything happens; `Time::never()` if nothing will.
    Time nextTime();
    /// Events and task steps so far.
    std::uint64_t eventCount() const;
    bool stopRequested() const { return stopRequested_.load(std::memory_order_relaxed); }
    std::string stopReason() const;

    /// Calls a method of `target`, or delivers to one of its message ports. Among the events of one round, the place
    /// of `source` in the model decides, then the order in which it scheduled them.
    EventHandle schedule(Time time, Component& source, Component& target, const Member& member, Value&& value);
    bool cancel(EventHandle event);
    bool isPending(EventHandle event) const;
    /// Who scheduled the event that is running. Null outside an event, or if that node has been deleted.
    Component* sender() const;

protected:
    // Internal: only a run drives its scheduler.
    explicit Scheduler(Database& database);
    ~Scheduler();
    /// Prepares and initialises every node, propagates initial values, and runs what happens at time 0.
    void initialize();
    /// Leaves this instant and runs the following ones, up to and including `limit`. It returns sooner, after any
    /// instant, if `attention` is set, a node has asked to stop, or one waits for `sample`.
    void advance(Time limit, const std::atomic<bool>& attention);
    void advance(Time limit, const std::atomic<bool>& attention, SchedulerGate& gate);
    void advance(Time limit);
    /// Instead of `settle`, after outside changes have been taken back: drops what they have caused.
    void discardConsequences();
    /// Throws if the present connections close a feed-through loop.
    void checkConnections();
    /// Tells every component that the run is over. The first failure is thrown after all have been told.
    void finish();

private:
    friend class Component;
    friend class Runner;
    friend class TaskStep;
    friend struct SnapshotAccess;

    struct Engine;

    Agenda agenda();
    /// Every node that it names must be running here.
    void restore(const Agenda& agenda);
    /// Starts the nodes that have been made, and runs no event.
    void activateAll();
    /// Finishes a component and starts it again, as if it were new.
    void restart(Component& component);
    /// After `finish`, once every node has been deleted: back to before `initialize`.
    void reset();
    [[noreturn]] void refuseScheduling(Time time) const;

    void requestSettle(Component& component);
    void requestSample(Component& component);
    void requestStop(const Component& component, const std::string& reason);
    void resume(Runner& runner);
    void relist(const TaskStep& task);

    template <class Pass>
    void advanceThrough(Time limit, const std::atomic<bool>& attention, const Pass& pass);
    void activateNewNodes();
    void activate(Component& component);
    void forget(Node& node);
    void runInstant();
    void runEvents();
    void runRunners();
    void propagate();
    void dispatch(Event& event);
    void settleOne();
    void countRound(const Node& node);
    void watchLoop(const Node& node);
    void collectGarbage();

    Time now_;
    bool calculating_ = false;
    std::atomic<bool> stopRequested_ = false;
    std::unique_ptr<Engine> engine_;
};

}  // namespace vtb
