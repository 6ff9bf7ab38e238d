#pragma once

#include "trace.hpp"

#include <vtb/document.hpp>
#include <vtb/gui/host.hpp>
#include <vtb/judge.hpp>
#include <vtb/runtime.hpp>
#include <vtb/scene/stage.hpp>

#include <map>
#include <set>

namespace vtb::gui {

enum class RunState : std::uint8_t { None, Paused, Running, Finished, Failed };

/// Something to show on the timeline.
struct Mark {
    enum class Type : std::uint8_t { Planned, Command, Passed, Failed };

    Time time;
    Type type = Type::Planned;
    std::string text;
};

struct LogLine {
    Time time;
    Severity severity = Severity::Info;
    std::string text;
};

struct Shown {
    scene::Item item;
    std::string look;  ///< Empty for what a node draws by itself.
    std::string subject;
};

/// The looks of a model, with paths in place of its own ids.
struct Scenery {
    std::vector<Shown> looks;
    std::vector<scene::Scale> scales;
    std::shared_ptr<const scene::Stage> stage;  ///< Null if there is nothing to show.
};

Scenery sceneryOf(scene::Stage stage);
Scenery sceneryOf(Database& database);
/// A value in few digits, with its unit.
std::string briefText(Property& property);

/// How a run stands.
struct RunPresent {
    RunState state = RunState::None;
    Time now;
    Time frontier;
    Time stop = Time::never();
    std::uint64_t events = 0;
    std::string hash;                               ///< While it rests.
    std::string failure;                            ///< Of the state Failed.
    std::uint64_t orders = 0;                       ///< While it rests: how many calls of Run it has carried out.
    std::map<std::string, std::string> values;      ///< Of what is watched.
    std::map<std::string, std::uint64_t> messages;  ///< How many have crossed each connector.
    std::set<std::string> falsified;                ///< The ports on which a fault is active.
    std::vector<Verdict> verdicts;
    Scenery scenery;
};

/// What has happened since the last update.
struct RunUpdate {
    std::optional<Time> branchedAt;  ///< Before all else: what was after this time is no longer the run's future.
    RunPresent present;
    std::vector<Period> periods;  ///< Of its tasks; only in the first.
    std::map<std::string, Trace> samples;
    Trace eventCounts;
    std::vector<Mark> marks;
    std::vector<LogLine> log;
    std::vector<Traffic> traffic;
    std::vector<Announcement> announcements;
};

/// A simulation somewhere else, on another thread or machine. No call waits for it, and only data comes back.
class Run {
public:
    Run() = default;
    virtual ~Run() = default;
    Run(const Run&) = delete;
    Run& operator=(const Run&) = delete;

    /// No further than the model's stop time.
    virtual void runUntil(Time time) = 0;
    virtual void pause() = 0;
    virtual void step() = 0;
    virtual void rewind(Time time) = 0;
    /// Simulated seconds in a real one; 0 for as fast as it can, or as the model's Pacing says.
    virtual void setSpeed(double factor) = 0;
    virtual void post(std::vector<Command> batch) = 0;
    /// Chooses the values that come with each update, and whether looks do.
    virtual void watch(std::vector<std::string> paths, bool looks) = 0;
    /// Chooses the numbers of which every change is sampled. The past of a new one is found by running again.
    virtual void trace(std::vector<std::string> paths) = 0;
    /// While it runs, it makes an update only when asked. It always makes one as it comes to rest.
    virtual void askForUpdate() = 0;
    virtual std::vector<RunUpdate> take() = 0;
    /// Calls so far, but for those two.
    virtual std::uint64_t orders() const = 0;
};

/// On a thread of its own, where it also builds the model.
std::unique_ptr<Run> startLocalRun(Runtime& runtime, std::function<Document()> model);
/// To a run that `vtb run --serve` offers at that address. Throws if the text is none.
std::unique_ptr<Run> attachToRemoteRun(const std::string& address);

}  // namespace vtb::gui
