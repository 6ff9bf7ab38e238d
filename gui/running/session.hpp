#pragma once

#include "run_record.hpp"

#include <editing/editor.hpp>

#include <chrono>
#include <future>
#include <map>

namespace vtb::gui {

/// A number that can be plotted.
struct Signal {
    std::string path;
    std::string unit;
};

/// What all views of a window share: the open model, the selection and the run. It knows no widgets.
class Session final : public Host {
public:
    explicit Session(Runtime& runtime);
    ~Session() override;

    ListenerId listen(std::function<void(Changes)> listener) override;
    void stopListening(ListenerId listener) override { listeners_.erase(listener); }
    void notify(Severity severity, const std::string& message) override;
    const Database& model() const override { return design().database(); }
    const std::vector<std::string>& selection() const override { return selection_; }
    /// The diagram goes to where they are.
    void select(std::vector<std::string> paths) override;
    bool set(const std::string& path, const std::string& text) override;
    void post(std::vector<Command> batch) override;
    Time now() const override { return record_.present.now; }
    bool isRunning() const override { return record_.present.state == RunState::Running; }
    const std::deque<Traffic>& traffic() const override { return record_.traffic; }
    const std::deque<Announcement>& announcements() const override { return record_.announcements; }

    /// The window is closing.
    void forgetListeners();
    void onLog(std::function<void(const LogLine&)> listener) { logListeners_.push_back(std::move(listener)); }
    Runtime& runtime() const { return runtime_; }
    Editor& editor() const { return *editor_; }
    Design& design() const { return editor_->design(); }
    void open(std::unique_ptr<Editor> editor);
    /// Tells the user what `work` throws, and the views what it has changed. It selects what `work` returns.
    bool attempt(const std::function<void()>& work);
    bool attemptAndSelect(const std::function<std::vector<std::string>()>& work);
    /// How many attempts have failed.
    std::uint64_t refusals() const { return refusals_; }
    /// The node whose children the diagram shows.
    const std::string& level() const { return level_; }
    void enter(const std::string& level);
    /// Without moving the diagram.
    void selectInPlace(std::vector<std::string> paths);
    /// The numbers in a member.
    std::vector<Signal> signalsOf(const std::string& path) const;

    const RunRecord& record() const { return record_; }
    /// The run's; or if there is none that fits it, the model's.
    Scenery scenery() const;
    /// Null until it is started.
    Run* run() const { return run_.get(); }
    /// The model has been edited since the run began, so running on starts afresh.
    bool isStale() const { return run_ && meaning_ != editor_->meaning(); }
    /// The run has done all that it was told, and rests.
    bool isAtRest() const { return !run_ || record_.present.orders >= run_->orders(); }
    /// Shows a run that goes on elsewhere, or ends the present one.
    void attach(std::unique_ptr<Run> run);
    void runUntil(Time time);
    void step();
    void setSpeed(double factor);
    double speed() const { return speed_; }
    void forgetEarlierCourses();
    /// Each view says what it shows.
    void watch(const void* view, std::vector<std::string> paths);
    void watchLooks(bool wanted);
    void trace(std::vector<std::string> paths);
    /// Takes in what the run and the background check have found. Call it for each frame.
    void poll(bool asksForMore = true);

private:
    void announce(Changes changes);
    bool ensureRun();
    void sendWatched();
    void checkInBackground();
    void tellNews(const RunUpdate& update);

    Runtime& runtime_;
    std::unique_ptr<Editor> editor_;
    std::vector<std::string> selection_;
    std::string level_;
    std::map<ListenerId, std::shared_ptr<const std::function<void(Changes)>>> listeners_;
    std::uint64_t listenersAdded_ = 0;
    std::vector<std::function<void(const LogLine&)>> logListeners_;

    std::unique_ptr<Run> run_;
    RunRecord record_;
    std::uint64_t meaning_ = 0;
    std::uint64_t refusals_ = 0;
    std::map<std::string, Time> liveEdits_;  // when each value was last set in both the model and the run
    double speed_ = 0;
    std::map<const void*, std::vector<std::string>> watched_;
    std::vector<std::string> traced_;
    bool wantsLooks_ = false;
    std::vector<std::future<void>> ending_;

    std::chrono::steady_clock::time_point lastEdit_;
    std::future<Diagnostics> check_;
    std::optional<std::uint64_t> checkedRevision_;
};

}  // namespace vtb::gui
