#pragma once

#include <vtb/class.hpp>

namespace vtb {

class Scheduler;

/// Names a pending event, to cancel it. Keep it in an unhashed State, so that a snapshot holds it too.
struct EventHandle {
    std::uint32_t slot = 0;
    std::int64_t ticket = 0;

    static void describe(Record<EventHandle>& r) {
        r.name("EventHandle").field("slot", &EventHandle::slot).field("ticket", &EventHandle::ticket);
    }
};

/// A node that takes part in time: through events, feed-through and settle calls. Override only the hooks you need.
class Component : public Node {
public:
    /// Before time 0, or when it is made during a run: acquire what it needs, and write its initial outputs.
    virtual void initialize() {}
    /// Initial values have propagated through the whole model.
    virtual void start() {}
    /// The answer to `requestSettle`.
    virtual void settle() {}
    /// The answer to `requestSample`. It only looks: it writes nothing but the node's own state.
    virtual void sample() {}
    /// The run is over, for whatever reason, or the node is deleted. Only an initialised node is told.
    virtual void finish() {}

    /// Throws before `initialize`.
    Scheduler& scheduler() const { return scheduler_ != nullptr ? *scheduler_ : refuseIdle(); }
    Time now() const;
    /// Internal. A hash of the events that it has received.
    std::uint64_t eventDigest() const { return eventDigest_; }

protected:
    /// Calls one of its described methods at `time`. Throws if that has passed.
    template <class Result, class Owner, class... Argument>
    EventHandle at(Time time, Result (Owner::*method)(Argument...), const std::remove_cvref_t<Argument>&... value) {
        return schedule(time, classInfo().method(std::bit_cast<MethodKey>(method)), Value(value...));
    }
    template <class Result, class Owner, class... Argument>
    EventHandle after(Duration delay, Result (Owner::*method)(Argument...),
                      const std::remove_cvref_t<Argument>&... value) {
        return scheduleIn(delay, classInfo().method(std::bit_cast<MethodKey>(method)), Value(value...));
    }
    /// False if that event has run or was cancelled.
    bool cancel(EventHandle event);

    /// Delivers a message to each port that `port` is connected to, as an event.
    void send(MessagePort& port, const Value& message, Duration delay = {});
    /// To the far end of one of a port's wires.
    void send(Wire& wire, Value message, Duration delay = {});

    /// Asks for one call of `settle`, when no events or waves remain at this time.
    void requestSettle();
    /// For an observer: asks for one call of `sample`, once everything at this time has happened, commands included.
    void requestSample();
    /// Ends the run normally, after this instant. Safe from `calculate`.
    void requestStop(const std::string& reason);

private:
    friend class Scheduler;
    friend class Runner;
    friend class TaskStep;
    friend struct SnapshotAccess;

    [[noreturn]] Scheduler& refuseIdle() const;
    EventHandle schedule(Time time, const Member& method, Value&& value);
    EventHandle scheduleIn(Duration delay, const Member& method, Value&& value);

    Scheduler* scheduler_ = nullptr;
    std::uint64_t eventDigest_ = 0;
    bool ahead_ = false;  // a runner that is beyond the present
    bool settleRequested_ = false;
    bool sampleRequested_ = false;
    Time lastSettled_ = Time::never();
};

/// A periodic task. It loads its inputs and parameters at the start of each interval, calculates, and saves its
/// outputs and state at the end. Tasks therefore never see each other's unfinished work, and their order cannot matter.
class TaskStep : public Component {
public:
    static void describe(Class<TaskStep>& c);
    /// Refuses a task without a period, unless an ancestor steps it.
    void validate() override;

    /// Advances over `step`, which ends at `now()`. It may run on another thread, so it touches only the node's own
    /// members and schedules nothing.
    virtual void calculate(Duration step) = 0;

    Period period() const { return *period_; }
    /// For an ancestor that steps it itself, with `latchInputs`, `calculate` and `publishOutputs`. Call it from the
    /// ancestor's `prepare`.
    void leaveToAncestor() { steppedByAncestor_ = true; }

protected:
    /// Lets a task that needs its `save` hook only at times be spared the call.
    void wantSave(bool wanted);

private:
    friend class TaskGroups;

    void checkPeriod() const;

    /// After its inputs are loaded, and after its outputs are saved. Unlike `calculate`, these may use the database.
    virtual void load() { hasLoad_ = false; }
    virtual void save() { hasSave_ = false; }

    bool hasLoad_ = true;  // until the default shows that there is no need to call it
    bool hasSave_ = true;
    bool steppedByAncestor_ = false;
    Time joined_;
    Parameter<Period> period_;
};

/// Advances ahead of the rest of the model, up to a limit, and may stop early. Its stop is an event, at which its
/// outputs are published. Like a task, it works on private copies of its properties.
class Runner : public Component {
public:
    /// What becomes of an input or event that reaches it while it is ahead.
    enum class LateInput : std::uint8_t {
        Waits,      ///< It is seen at the next stop.
        RollsBack,  ///< The runner is taken back to that time.
    };

    static void describe(Class<Runner>& c);
    explicit Runner(LateInput lateInput = LateInput::Waits) : lateInput_(lateInput) {}

    /// Runs from `now()` to `limit` at most, and returns the time reached, which must be later than `now()`.
    virtual Time advance(Time limit) = 0;
    /// How far it may go from `now()`: by default, to the next multiple of its quantum.
    virtual Time limit();
    /// For a class that rolls back: return to `time`, which lies within the last `advance`.
    virtual void rollBack(Time time);
    /// The model has caught up with it; its outputs are published next.
    virtual void stopped() {}

private:
    friend class Scheduler;

    void begin();
    void run();
    /// Stops it now, if it can; otherwise says when it will.
    Time interrupt();
    void arrive();
    void wake() {}

    LateInput lateInput_;
    Parameter<Period> quantum_{Duration{1'000'000}};
    Time stopTime_;
    EventHandle stopEvent_;
};

}  // namespace vtb
