#include "observer.hpp"

#include <vtb/pacer.hpp>

#include <fmt/core.h>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace vtb::gui {
namespace {

using Clock = std::chrono::steady_clock;

/// The timeline counts events in this many slices of a run.
constexpr std::int64_t slices = 400;

constexpr std::chrono::milliseconds paceKnownAfter(100);
/// The run takes this many times as long as its snapshots.
constexpr double runPerSnapshot = 80;

class LocalRun final : public Run {
public:
    LocalRun(Runtime& runtime, std::function<Document()> model)
        : thread_([this, &runtime, make = std::move(model)] { work(runtime, make); }) {}
    ~LocalRun() override {
        order([this] { ending_ = true; });
        thread_.join();
    }

    void runUntil(Time time) override {
        order([this, time] { target_ = std::min(time, simulation_->database().root().stop()); });
    }
    void pause() override {
        order([this] { target_.reset(); });
    }
    void step() override {
        order([this] {
            target_.reset();
            if (failure_.empty() && !isOver()) stepOnce();
        });
    }
    void rewind(Time time) override {
        order([this, time] { wantedTime_ = time; });  // of a drag's many, only the last is carried out
    }
    void setSpeed(double factor) override {
        order([this, factor] { speed_ = factor; });
    }
    void post(std::vector<Command> batch) override {
        order([this, commands = std::move(batch)] { commands_.push_back(commands); });
    }
    void watch(std::vector<std::string> paths, bool looks) override {
        order([this, wanted = std::move(paths), looks] { observer_->watch(wanted, looks); });
    }
    void trace(std::vector<std::string> paths) override {
        order([this, wanted = std::move(paths)] {
            if (observer_->trace(wanted)) fillPast();
        });
    }
    void askForUpdate() override {
        const std::scoped_lock lock(mutex_);
        updateWanted_ = true;
        if (advancing_) simulation_->interrupt();
    }
    std::vector<RunUpdate> take() override {
        const std::scoped_lock lock(mutex_);
        return std::exchange(updates_, {});
    }
    std::uint64_t orders() const override { return ordered_; }

private:
    /// The run is being repeated, for a trace that was added late.
    struct Refill {
        Time until;
        Time back;
    };

    void order(std::function<void()> task) {
        const std::scoped_lock lock(mutex_);
        ++ordered_;
        tasks_.push_back(std::move(task));
        if (advancing_) simulation_->interrupt();
        wake_.notify_one();
    }

    void work(Runtime& runtime, const std::function<Document()>& model) {
        try {
            simulation_ = std::make_unique<Simulation>(runtime, model());
            observer_ = std::make_unique<Observer>(*simulation_);
        } catch (const std::exception& error) {
            RunUpdate update{.present = {.state = RunState::Failed, .failure = error.what()}};
            update.present.orders = std::numeric_limits<std::uint64_t>::max();
            const std::scoped_lock lock(mutex_);
            updates_.push_back(std::move(update));
            return;
        }
        guarded([&] { begin(); });
        while (!ending_) turn();
        guarded([&] { simulation_->finish(); });
        observer_.reset();
        simulation_.reset();
    }

    void begin() {
        try {
            simulation_->keepHistory();
            rewinds_ = true;
        } catch (const Error& error) {
            observer_->log(Severity::Info, error.what());
        }
        simulation_->runUntil(Time());
        observer_->countEvents();
        modelSpeed_ = simulation_->pacer().options().factor;
        if (!rewinds_) return;
        const Clock::time_point start = Clock::now();
        simulation_->snapshot();
        snapshotCost_ = Clock::now() - start;
    }

    /// Once the run's pace is known, spaces its snapshots so that they take little of its time.
    void spaceSnapshots(Duration simulated, Clock::duration took) {
        if (!rewinds_ || speed_ > 0 || timed_ >= paceKnownAfter) return;
        simulated_ = simulated_ + simulated;
        timed_ += took;
        if (timed_ < paceKnownAfter) return;
        const double every =
            seconds(simulated_) * runPerSnapshot * (snapshotCost_ / std::chrono::duration<double>(timed_));
        const double whole = seconds(simulation_->database().root().stop());
        if (every > whole / 128) simulation_->keepHistory({.every = fromSeconds(std::min(every, whole / 8))});
    }

    void turn() {
        std::vector<std::function<void()>> tasks;
        {
            std::unique_lock lock(mutex_);
            const auto hasTasks = [&] { return !tasks_.empty(); };
            if (!target_ && !refill_ && published_) wake_.wait(lock, hasTasks);

            tasks.swap(tasks_);
        }
        for (const auto& task : tasks) guarded(task);
        obeyed_ += tasks.size();
        if (ending_) return;
        if (const auto time = std::exchange(wantedTime_, std::nullopt)) guarded([&] { goBack(*time); });
        if (!refill_) {
            for (std::vector<Command>& batch : std::exchange(commands_, {})) guarded([&] { apply(std::move(batch)); });
        }
        if (!failure_.empty()) target_.reset();
        guarded([&] { advance(); });
        published_ = !target_ && !refill_ && commands_.empty();
        if (published_ || updateWanted_.exchange(false)) publish();
    }

    template <class Work>
    void guarded(const Work& task) {
        try {
            task();
        } catch (const std::exception& error) {
            failure_ = error.what();
            target_.reset();
            refill_.reset();
        }
    }

    bool isOver() const {
        return simulation_->now() >= simulation_->database().root().stop() || simulation_->scheduler().stopRequested();
    }

    /// It can be interrupted only here, so that a rewind is never cut short.
    void runTo(Time time) {
        struct Advancing {
            LocalRun& run;
            ~Advancing() {
                const std::scoped_lock lock(run.mutex_);
                run.advancing_ = false;
            }
        } const guard{*this};
        {
            const std::scoped_lock lock(mutex_);
            advancing_ = true;
            if (!tasks_.empty()) simulation_->interrupt();
        }
        simulation_->runUntil(time);
    }

    /// An interruption that came too late for its own call would end the next one.
    void reach(Time time) {
        while (simulation_->runUntil(time) == RunStatus::Interrupted) {
        }
    }

    void advance() {
        if (refill_) {
            pace(0);
            runTo(refill_->until);
            if (simulation_->now() < refill_->until && !isOver()) return;
            const Time back = std::exchange(refill_, std::nullopt)->back;
            if (back < simulation_->now()) travel(back);
        } else if (target_) {
            using namespace literals;
            const Time now = simulation_->now();
            const Time stop = simulation_->database().root().stop();
            const Duration slice{(std::max(stop != Time::never() ? stop.ns : now.ns, (1_us).ns) / slices) + 1};
            const Time edge = Time{now.ns - (now.ns % slice.ns)} + slice;
            const Time limit = std::min(*target_, edge);
            pace(speed_ > 0 ? speed_ : modelSpeed_);
            const Clock::time_point start = Clock::now();
            if (limit > now) runTo(limit);
            spaceSnapshots(simulation_->now() - now, Clock::now() - start);
            const bool arrived = simulation_->now() >= *target_ || isOver();
            if (arrived || simulation_->now() == edge) observer_->countEvents();
            if (arrived) target_.reset();
        }
        if (failure_.empty() && isOver()) conclude();
    }

    void stepOnce() {
        pace(0);
        const std::uint64_t before = simulation_->scheduler().eventCount();
        while (simulation_->scheduler().eventCount() == before && !isOver()) {
            const Time next = std::min(simulation_->scheduler().nextTime(), simulation_->database().root().stop());
            if (next == Time::never()) break;
            reach(std::max(next, Time{simulation_->now().ns + 1}));
        }
        observer_->countEvents();
    }

    /// As Simulation::finish does, after which nothing could be rewound.
    void conclude() {
        if (std::exchange(concluded_, true)) return;
        simulation_->scheduler().sample();
        Node& root = simulation_->database().root();
        for (Node* node = &root; node != nullptr; node = node->nextUnder(root)) {
            if (auto* judge = dynamic_cast<Judge*>(node)) judge->conclude(false);
        }
    }

    void travel(Time time) {
        observer_->willRewind();
        while (simulation_->rewind(time) == RunStatus::Interrupted) {
        }
        failure_.clear();
        concluded_ = false;
    }

    void goBack(Time time) {
        if (!rewinds_) {
            observer_->log(Severity::Error, "a run with a live external node cannot be rewound");
            return;
        }
        time = std::clamp(time, Time(), simulation_->frontier());
        if (refill_) {
            refill_->back = time;
        } else {
            travel(time);
        }
    }

    void fillPast() {
        if (rewinds_ && failure_.empty() && simulation_->frontier() > Time()) {
            if (!refill_) refill_ = {simulation_->frontier(), simulation_->now()};
            travel(Time());
        }
        observer_->sampleAll();
    }

    void apply(std::vector<Command> batch) {
        if (!failure_.empty()) {
            observer_->log(Severity::Error, "this run has failed; rewind or reset it first");
            return;
        }
        publish();  // what has been gathered belongs to the course before the command
        observer_->apply(std::move(batch));
    }

    void pace(double factor) {
        if (simulation_->pacer().options().factor != factor) simulation_->pacer().setFactor(factor);
    }

    void publish() {
        RunUpdate update = observer_->take(!failure_.empty());
        RunPresent& present = update.present;
        present.state = !failure_.empty()    ? RunState::Failed
                        : target_ || refill_ ? RunState::Running
                        : isOver()           ? RunState::Finished
                                             : RunState::Paused;
        present.failure = failure_;
        present.orders = published_ ? obeyed_ : 0;
        if (published_ && failure_.empty()) present.hash = fmt::format("{:016x}", simulation_->hash());
        const std::scoped_lock lock(mutex_);
        updates_.push_back(std::move(update));
    }

    // Of the run's own thread.
    std::unique_ptr<Simulation> simulation_;
    std::unique_ptr<Observer> observer_;
    std::optional<Time> target_;
    std::optional<Time> wantedTime_;
    std::optional<Refill> refill_;
    std::vector<std::vector<Command>> commands_;
    std::string failure_;
    double speed_ = 0;
    double modelSpeed_ = 0;
    std::chrono::duration<double> snapshotCost_{};
    Clock::duration timed_{};
    Duration simulated_;
    std::uint64_t obeyed_ = 0;

    bool rewinds_ = false;
    bool concluded_ = false;
    bool published_ = false;
    bool ending_ = false;

    // Shared.
    std::mutex mutex_;
    std::condition_variable wake_;
    std::vector<std::function<void()>> tasks_;
    std::vector<RunUpdate> updates_;
    std::uint64_t ordered_ = 0;
    std::atomic<bool> updateWanted_ = true;
    bool advancing_ = false;
    std::thread thread_;
};

}  // namespace

std::unique_ptr<Run> startLocalRun(Runtime& runtime, std::function<Document()> model) {
    return std::make_unique<LocalRun>(runtime, std::move(model));
}

}  // namespace vtb::gui
