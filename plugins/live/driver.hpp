#pragma once

#include "settings.hpp"

#include <vtb/live/client.hpp>

#include <condition_variable>
#include <mutex>
#include <thread>

namespace vtb::live {

/// Seconds on a steady clock.
double wallSeconds();

/// When the run must next stop to be looked at.
struct Wishes {
    static constexpr double never = std::numeric_limits<double>::infinity();

    double wall = never;    ///< On the clock of `wallSeconds`.
    double pulse = never;   ///< On that of `Driver::pulse`.
    bool instants = false;  ///< At each instant, unless they follow closely.
};

/// Runs a simulation as clients say, on the thread that calls `run`. Only `post` is for other threads.
class Driver {
public:
    struct Hooks {
        /// Called whenever the run has moved, and after tasks.
        std::function<Wishes()> publish;
        /// Called before it goes to another time, and after. On the same course, the future stays as it was.
        std::function<void(bool arrived)> travel;
        /// Called last, when the run rests for good.
        std::function<void()> finish;
    };

    /// How the error starts of a command on which the run has failed.
    static constexpr std::string_view takenBack = "the run fails on this command, so it has been taken back";

    Driver(Simulation& simulation, const Settings& settings);

    /// Until the run is over, or `interrupted` is set. Throws if it ends as a failure.
    RunStatus run(Hooks hooks, const std::atomic<bool>& interrupted);
    /// The task is called between instants, soon. It must not throw.
    void post(std::function<void()> task);

    /// These throw if they cannot be done.
    void runUntil(Time time);
    void pause();
    void step();
    void setSpeed(double factor);
    /// With `retries`, the later commands are discarded; otherwise they repeat.
    void rewind(Time time, bool retries);
    void restore(const Snapshot& snapshot);
    void end();
    /// Takes a simulation that is ahead back to the display's time, from where it runs on.
    void catchUpWithDisplay() { goTo(shownTime()); }
    /// Likewise, but only to look, so the course stays. False if it has just done so, and must be asked again.
    bool revisitDisplay();
    /// `at` is the displayed time, which counts only under run-ahead.
    CommandResult apply(std::vector<Command> batch, std::optional<Time> at);

    void refuseIfFailed() const;
    Phase phase() const;
    /// It has been rewound, and is not yet back at the latest time that has been shown.
    bool isReviewing() { return shownTime() < reviewEnd_; }
    const std::string& failure() const { return failure_; }
    double speed() const { return speed_; }
    bool rewinds() const { return rewinds_; }
    Duration lead() const { return lead_; }
    /// The simulation is ahead of the display, or on its way there.
    bool isAhead() const { return lead_ > Duration() && target_ && speed_ > 0; }
    Time shownTime();
    std::uint32_t course() const { return course_; }
    Time branchedAt() const { return branchedAt_; }
    /// Rises with each command and each journey.
    std::uint64_t edits() const { return edits_; }
    /// A clock by which frames are spaced: the wall's, or while it is ahead the simulation's at the display's pace.
    double pulse() const { return isAhead() ? seconds(simulation_.now()) / speed_ : wallSeconds(); }
    /// The real seconds until the next instant, if the run has stopped between two; otherwise 0.
    double gapToInstant() const { return gap_; }

private:
    void keepHistory();
    void begin();
    void runTasks();
    void advance(const Wishes& wishes);
    void runTo(Time time, double deadline);
    void rest(double deadline);
    void keepTime(const std::stop_token& ending);
    void reach(Time time);
    void travel(const std::function<RunStatus()>& journey, Time time, bool keepsCourse = false);
    CommandResult applyNow(std::vector<Command> batch);
    void takeBack(Time time, const std::optional<Snapshot>& before);
    void dropLastCommand(Time time);
    void goTo(Time time);
    void showFrom(Time time);
    void pace(double factor);
    bool isOver() const;
    template <class Work>
    void guarded(const Work& work);

    Simulation& simulation_;
    const Settings& settings_;
    Hooks hooks_;
    std::optional<Time> target_;
    std::string failure_;
    double speed_ = 1;
    double gap_ = 0;
    double busySince_ = 0;
    bool rewinds_ = false;
    bool ending_ = false;
    std::uint32_t course_ = 0;
    std::uint64_t edits_ = 0;
    Time branchedAt_;
    Time reviewEnd_;

    Duration lead_;
    Time shown_;
    Time anchor_;
    double anchorWall_ = 0;
    Time lastCommand_;
    Time historyKeptAt_;
    Time foreseen_;  // clients may hold frames up to here, though the simulation has gone back to the display
    double revisitDue_ = 0;

    // Shared.
    std::mutex mutex_;
    std::condition_variable woken_;
    std::condition_variable_any rearmed_;
    std::vector<std::function<void()>> tasks_;
    bool advancing_ = false;
    double deadline_ = Wishes::never;
    double undisturbedUntil_ = 0;
};

}  // namespace vtb::live
