#pragma once

#include "thread_privileges.hpp"

#include <vtb/class.hpp>
#include <vtb/driven_scheduler.hpp>
#include <vtb/pacer.hpp>
#include <vtb/reactor.hpp>

#include <mutex>

namespace vtb {

/// Says, in the model, that it is paced, and shows how well that goes.
class Pacing final : public Node {
public:
    static void describe(Class<Pacing>& c);
    /// Only a child of the model counts, so that of an included file does not.
    static Pacing* findIn(const Database& database);

    PaceOptions options() const;
    void show(const PaceStatistics& statistics);

private:
    Parameter<double> factor_{1.0};
    Parameter<Overrun> overrun_;
    Parameter<Duration> tolerance_{PaceOptions().tolerance};
    Parameter<Duration> spin_{PaceOptions().spin};
    Parameter<int> priority_;
    Parameter<int> cpu_{-1};
    Parameter<bool> lockMemory_;
    State<double> lateness_;
    State<double> maxLateness_;
    State<double> slipped_;
    State<std::int64_t> overruns_;
};

struct Pacer::State final : SchedulerGate {
    using Clock = Reactor::Clock;

    State(Reactor& waiter, std::atomic<bool>& flag) : reactor(waiter), attention(flag) {}

    /// The rest is for the simulation's thread. This one is called as the model starts.
    void bind(Database& model, bool isLive);
    /// Takes over what `set` has been given.
    bool isPaced() {
        if (changed.load(std::memory_order_relaxed)) adopt();
        return active.factor != 0;
    }
    Time pass(Time now, Time earliest, Time due) override;
    /// `runUntil` returns.
    void leave();
    void adopt();
    void noteLateness(Duration lateness, Time due);

    Reactor& reactor;
    std::atomic<bool>& attention;

    mutable std::mutex mutex;
    PaceOptions wanted{.factor = 0};
    PaceStatistics statistics;
    bool wasSet = false;
    std::atomic<bool> changed = false;

    Database* database = nullptr;
    NodeId node;
    PaceOptions active{.factor = 0};
    std::optional<ThreadPrivileges> privileges;
    std::vector<std::string> refusals;  // that have been reported
    bool anchored = false;
    bool overrunning = false;
    Time anchor;
    Clock::time_point anchorWall;
    Clock::time_point leftAt;
    Clock::time_point servedAt;
    Clock::time_point lookAt;  // when a long wait next looks whether a view wants a frame
};

}  // namespace vtb
