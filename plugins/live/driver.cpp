#include "driver.hpp"

#include <vtb/pacer.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::live {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr double signalsSeenWithin = 0.05;
/// Instants that are closer than this, in real seconds, are not stopped at one by one.
constexpr double closeInstants = 0.003;
constexpr double displayTick = 0.01;
/// How far, in real seconds, an action may lie behind the display, and the simulation before the display waits.
constexpr double oldestAction = 1;
constexpr double mostLag = 0.25;
constexpr double revisitInterval = 0.1;
constexpr const char* adviceOnFailure =
    R"(this run has failed; rewind it first, and with "retry": true if an earlier command is the cause)";

Time timeAt(double value) {
    return value < 9e9 ? Time{fromSeconds(std::max(value, 0.0)).ns} : Time::never();
}

const Node* firstThatCannotSave(const Database& database) {
    const Node* node = &database.root();
    while (node != nullptr && node->classInfo().persistence() == Persistence::Saves)
        node = node->nextUnder(database.root());
    return node;
}

}  // namespace

double wallSeconds() {
    return Seconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Driver::Driver(Simulation& simulation, const Settings& settings) : simulation_(simulation), settings_(settings) {}

template <class Work>
void Driver::guarded(const Work& work) {
    try {
        work();
    } catch (const std::exception& error) {
        failure_ = error.what();
        target_.reset();
    }
}

/// A history thins out as it grows, but an action needs a snapshot that is close behind the display.
void Driver::keepHistory() {
    simulation_.keepHistory({.every = Duration{lead_.ns / 8}});
    historyKeptAt_ = simulation_.now();
}

void Driver::begin() {
    Database& database = simulation_.database();
    const Node* const unsaved = firstThatCannotSave(database);
    if (unsaved == nullptr) lead_ = settings_.ahead;
    if (lead_ != settings_.ahead)
        unsaved->log(Severity::Warning, "it cannot save its state, so the run goes without --run-ahead");
    try {
        keepHistory();
        rewinds_ = true;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): `rewind` gives the reason to whoever asks
    }
    simulation_.runUntil(simulation_.now());
    const double given = simulation_.pacer().options().factor;
    speed_ = given > 0 || Pacer::optionsIn(database) ? given : 1;
    lastCommand_ = simulation_.now();
    if (!settings_.paused) runUntil(Time::never());
}

RunStatus Driver::run(Hooks hooks, const std::atomic<bool>& interrupted) {
    hooks_ = std::move(hooks);
    begin();
    const std::jthread timekeeper([this](const std::stop_token& ending) { keepTime(ending); });
    while (true) {
        busySince_ = wallSeconds();
        runTasks();
        const Wishes wishes = hooks_.publish();
        const bool isDone = phase() == Phase::Finished || phase() == Phase::Failed;
        if (ending_ || interrupted || (isDone && !settings_.stays)) break;
        if (target_) {
            guarded([&] { advance(wishes); });
        } else {
            rest(std::min(wishes.wall, wishes.pulse));
        }
    }
    if (failure_.empty()) pause();
    hooks_.finish();
    if (!failure_.empty()) throw Error(failure_, ErrorCode::RunFailed);
    if (simulation_.scheduler().stopRequested()) return RunStatus::Stopped;
    return isOver() || ending_ ? RunStatus::Reached : RunStatus::Interrupted;
}

void Driver::post(std::function<void()> task) {
    const std::scoped_lock lock(mutex_);
    tasks_.push_back(std::move(task));
    if (!advancing_) {
        woken_.notify_one();
    } else if (wallSeconds() >= undisturbedUntil_) {
        simulation_.interrupt();
    } else {
        deadline_ = std::min(deadline_, undisturbedUntil_);
        rearmed_.notify_one();
    }
}

void Driver::runTasks() {
    std::vector<std::function<void()>> tasks;
    {
        const std::scoped_lock lock(mutex_);
        tasks.swap(tasks_);
    }
    for (const auto& task : tasks) task();
}

void Driver::rest(double deadline) {
    std::unique_lock lock(mutex_);
    const Seconds span(std::clamp(deadline - wallSeconds(), 0.0, signalsSeenWithin));
    woken_.wait_for(lock, span, [&] { return !tasks_.empty(); });
}

void Driver::keepTime(const std::stop_token& ending) {
    std::unique_lock lock(mutex_);
    while (!ending.stop_requested()) {
        const double planned = deadline_;
        const double left = std::min(planned - wallSeconds(), 3600.0);
        if (left > 0) {
            rearmed_.wait_for(lock, ending, Seconds(left), [&] { return deadline_ < planned; });
            continue;
        }
        deadline_ = Wishes::never;
        if (advancing_) simulation_.interrupt();
    }
}

/// It can be interrupted only here. However much clients ask, it gets as much time as they have just had, up to 20 ms.
void Driver::runTo(Time time, double deadline) {
    struct Advancing {
        Driver& driver;
        ~Advancing() {
            const std::scoped_lock lock(driver.mutex_);
            driver.advancing_ = false;
        }
    } const guard{*this};
    {
        const std::scoped_lock lock(mutex_);
        const double wall = wallSeconds();
        advancing_ = true;
        undisturbedUntil_ = wall + std::min(wall - busySince_, 0.02);
        const double wanted = tasks_.empty() ? std::max(deadline, undisturbedUntil_) : undisturbedUntil_;
        if (wanted < std::exchange(deadline_, wanted)) rearmed_.notify_one();
    }
    simulation_.runUntil(time);
}

void Driver::advance(const Wishes& wishes) {
    const Time now = simulation_.now();
    Time limit = *target_;
    double deadline = std::min(wishes.wall, wishes.pulse);
    if (isAhead()) {
        if (now > historyKeptAt_ + (lead_ * 2)) keepHistory();
        const Time shown = shownTime();
        const Time soon = timeAt(seconds(shown) + (displayTick * speed_));
        limit = std::min({limit, shown + lead_, std::max(timeAt(wishes.pulse * speed_), now + Duration{1})});
        deadline = std::min(wishes.wall, wallSeconds() + displayTick);
        const bool hasArrived = now >= *target_ || isOver();
        if (hasArrived && shown >= now) return target_.reset();
        // It sets off again only for a stretch that is worth it.
        if (hasArrived || (now > soon && now + (soon - shown) > shown + lead_)) return rest(deadline);
    }
    const Time next = wishes.instants && speed_ > 0 ? simulation_.scheduler().nextTime() : now;
    const bool aims = next > now && (gap_ > 0 || seconds(next - now) > closeInstants * speed_);
    if (aims) limit = std::min(limit, next);
    pace(isAhead() ? 0 : speed_);
    runTo(limit, deadline);
    if (simulation_.now() > now) gap_ = aims ? seconds(next - simulation_.now()) / speed_ : 0;
    if (!isAhead() && (simulation_.now() >= *target_ || isOver())) target_.reset();
}

/// An interruption that came too late for its own call would end the next one.
void Driver::reach(Time time) {
    pace(0);
    while (simulation_.runUntil(time) == RunStatus::Interrupted) {
    }
}

void Driver::pace(double factor) {
    if (simulation_.pacer().options().factor != factor) simulation_.pacer().setFactor(factor);
}

bool Driver::isOver() const {
    return simulation_.now() >= simulation_.database().root().stop() || simulation_.scheduler().stopRequested();
}

Phase Driver::phase() const {
    if (!failure_.empty()) return Phase::Failed;
    if (target_) return Phase::Running;
    return isOver() ? Phase::Finished : Phase::Paused;
}

void Driver::refuseIfFailed() const {
    if (!failure_.empty()) throw Error(adviceOnFailure);
}

Time Driver::shownTime() {
    if (!isAhead()) return simulation_.now();
    const Time due = timeAt(seconds(anchor_) + ((wallSeconds() - anchorWall_) * speed_));
    shown_ = std::max(shown_, std::min(due, simulation_.now()));
    if (seconds(due - shown_) > mostLag * speed_) showFrom(shown_);
    return shown_;
}

void Driver::showFrom(Time time) {
    shown_ = anchor_ = time;
    anchorWall_ = wallSeconds();
}

void Driver::travel(const std::function<RunStatus()>& journey, Time time, bool keepsCourse) {
    hooks_.travel(false);
    try {
        RunStatus status = journey();
        while (status == RunStatus::Interrupted) status = simulation_.rewind(time);
        failure_.clear();
    } catch (const Error& error) {
        if (error.code() != ErrorCode::RunFailed) {
            hooks_.travel(true);
            throw;
        }
        failure_ = error.what();
        target_.reset();
    }
    const Time now = simulation_.now();
    if (!keepsCourse || !failure_.empty()) {
        ++course_;
        ++edits_;
        branchedAt_ = now;
        foreseen_ = {};
    }
    gap_ = failure_.empty() && speed_ > 0 ? seconds(simulation_.scheduler().nextTime() - now) / speed_ : 0;
    if (gap_ < closeInstants) gap_ = 0;
    lastCommand_ = std::min(lastCommand_, now);
    historyKeptAt_ = std::min(historyKeptAt_, now);
    hooks_.travel(true);
}

void Driver::goTo(Time time) {
    if (time < std::max(simulation_.now(), foreseen_)) travel([&] { return simulation_.rewind(time); }, time);
    if (time > simulation_.now() && failure_.empty()) guarded([&] { reach(time); });
}

bool Driver::revisitDisplay() {
    const Time shown = shownTime();
    if (shown >= simulation_.now()) return true;
    if (wallSeconds() < revisitDue_) return false;
    foreseen_ = std::max(foreseen_, simulation_.now());
    guarded([&] { travel([&] { return simulation_.rewind(shown); }, shown, true); });
    revisitDue_ = wallSeconds() + revisitInterval;
    return true;
}

void Driver::runUntil(Time time) {
    refuseIfFailed();
    time = std::min(time, simulation_.database().root().stop());
    if (time < simulation_.now()) pause();
    if (!target_) showFrom(simulation_.now());
    if (target_ || (time > simulation_.now() && !isOver())) target_ = time;
}

void Driver::pause() {
    const Time shown = shownTime();
    target_.reset();
    goTo(shown);
}

void Driver::step() {
    refuseIfFailed();
    pause();
    guarded([&] {
        Scheduler& scheduler = simulation_.scheduler();
        for (const std::uint64_t before = scheduler.eventCount(); scheduler.eventCount() == before && !isOver();) {
            const Time next = std::min(scheduler.nextTime(), simulation_.database().root().stop());
            reach(std::max(next, simulation_.now() + Duration{1}));
        }
    });
}

void Driver::setSpeed(double factor) {
    if (factor != 0 && !(factor >= 1e-9 && factor <= 1e9))
        throw Error("the speed must be from 1e-9 to 1e9, or 0 for full speed");
    showFrom(shownTime());
    speed_ = factor;
}

void Driver::rewind(Time time, bool retries) {
    simulation_.checkSaveable();
    if (time < Time() || time > simulation_.frontier()) {
        throw Error(fmt::format("the run goes from 0 s to {} so far, so it cannot be rewound to {}",
                                toString(simulation_.frontier()), toString(time)));
    }
    reviewEnd_ = std::max(reviewEnd_, shownTime());
    travel([&] { return simulation_.rewind(time); }, time);
    showFrom(simulation_.now());
    if (retries && failure_.empty()) applyNow({});  // any batch discards the future
    lastCommand_ = simulation_.now();
    if (target_ && *target_ <= time) target_.reset();
}

void Driver::restore(const Snapshot& snapshot) {
    pause();
    travel([&] { return simulation_.restore(snapshot); }, snapshot.time());
    reviewEnd_ = {};
    lastCommand_ = simulation_.now();
}

void Driver::end() {
    if (failure_.empty()) pause();
    ending_ = true;
}

CommandResult Driver::apply(std::vector<Command> batch, std::optional<Time> at) {
    if (isAhead()) {
        const Time shown = shownTime();
        const Time oldest = timeAt(seconds(shown) - (oldestAction * speed_));
        goTo(std::max(std::clamp(at.value_or(shown), std::min(oldest, shown), shown), lastCommand_));
    } else if (failure_.empty()) {
        goTo(simulation_.now());
    }
    const Time now = simulation_.now();
    if (!failure_.empty()) return {now, adviceOnFailure};
    // A snapshot for each command would cost too much, but at the start there is no earlier time to go back to.
    std::optional<Snapshot> before;
    if (rewinds_ && now == Time()) guarded([&] { before = simulation_.snapshot(); });
    const std::optional<Time> target = target_;
    CommandResult result = applyNow(std::move(batch));
    if (failure_.empty() || !rewinds_) return result;
    result = {now, fmt::format("{}: {}", takenBack, failure_)};
    guarded([&] { takeBack(now, before); });
    if (!failure_.empty()) return {now, "the run has failed"};
    target_ = target;
    showFrom(now);
    return result;
}

CommandResult Driver::applyNow(std::vector<Command> batch) {
    const auto result = std::make_shared<CommandResult>(CommandResult{simulation_.now(), "the run has failed"});
    simulation_.post(std::move(batch), [result](const CommandResult& outcome) { *result = outcome; });
    guarded([&] { simulation_.runUntil(simulation_.now()); });
    if (result->applied) lastCommand_ = result->time;
    if (result->applied || !failure_.empty()) reviewEnd_ = {};
    ++edits_;
    return *result;
}

void Driver::takeBack(Time time, const std::optional<Snapshot>& before) {
    const auto journey = [&] {
        if (before) return simulation_.restore(*before);
        dropLastCommand(time);
        return RunStatus::Reached;
    };
    travel(journey, time);
}

/// The journal can be cut only between two times, so the other commands of that instant are given again.
void Driver::dropLastCommand(Time time) {
    const auto goBefore = [&] {
        while (simulation_.rewind(Time{time.ns - 1}) == RunStatus::Interrupted) {
        }
    };
    std::vector<std::vector<Command>> harmless;
    goBefore();
    try {
        const Listener listener =
            simulation_.onCommands([&](Time, const std::vector<Command>& batch) { harmless.push_back(batch); });
        reach(time);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the last one fails again, and is not announced
    }
    goBefore();
    simulation_.post(std::vector<Command>());
    reach(time);
    for (std::vector<Command>& batch : harmless) simulation_.post(std::move(batch));
    reach(time);
}

}  // namespace vtb::live
