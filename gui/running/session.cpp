#include "session.hpp"

#include <vtb/results.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::gui {
namespace {

/// A large model is checked as a whole once editing has paused for this long.
constexpr std::chrono::milliseconds checkDelay(700);
constexpr std::size_t mostPlottedElements = 8;

template <class T>
bool isReady(const std::future<T>& future) {
    return future.valid() && future.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace

Session::Session(Runtime& runtime) : runtime_(runtime), editor_(Editor::blank(runtime)) {}
Session::~Session() = default;

ListenerId Session::listen(std::function<void(Changes)> listener) {
    const ListenerId id{++listenersAdded_};
    listeners_[id] = std::make_shared<const std::function<void(Changes)>>(std::move(listener));
    return id;
}

void Session::forgetListeners() {
    listeners_.clear();
    logListeners_.clear();
}

void Session::announce(Changes changes) {
    // A listener may add or drop any, itself too.
    for (auto next = listeners_.begin(); next != listeners_.end();) {
        const auto [id, listener] = *next;
        (*listener)(changes);
        next = listeners_.upper_bound(id);
    }
}

void Session::notify(Severity severity, const std::string& message) {
    for (const auto& listener : logListeners_) listener({now(), severity, message});
}

void Session::open(std::unique_ptr<Editor> editor) {
    attach(nullptr);
    record_ = {};
    editor_ = std::move(editor);
    selection_.clear();
    level_.clear();
    checkedRevision_.reset();
    announce({.file = true, .model = true, .selection = true, .run = true});
}

bool Session::attemptAndSelect(const std::function<std::vector<std::string>()>& work) {
    bool done = false;
    try {
        selection_ = work();
        done = true;
    } catch (const std::exception& error) {
        ++refusals_;
        notify(Severity::Error, error.what());
    }
    lastEdit_ = std::chrono::steady_clock::now();
    std::erase_if(selection_, [&](const std::string& key) { return design().find(key) == nullptr; });
    while (design().find(level_) == nullptr) level_ = Place::of("..", Place::of(level_).steps).from();
    announce({.model = true, .selection = true});
    return done;
}

bool Session::attempt(const std::function<void()>& work) {
    return attemptAndSelect([&] {
        work();
        return selection_;
    });
}

void Session::selectInPlace(std::vector<std::string> paths) {
    selection_ = std::move(paths);
    announce({.selection = true});
}

void Session::select(std::vector<std::string> paths) {
    std::erase_if(paths, [&](const std::string& key) { return design().find(key) == nullptr; });
    if (!paths.empty()) {
        const Node* const parent = design().get(paths.back()).parent();
        level_ = parent != nullptr ? parent->path() : "";
    }
    selectInPlace(std::move(paths));
}

void Session::enter(const std::string& level) {
    level_ = level;
    selectInPlace({});
}

bool Session::set(const std::string& path, const std::string& text) {
    return attempt([&] {
        const Place place = Place::of(path);
        const std::string name = place.member.value_or("");
        Node& node = design().get(join(place.steps, "/"));
        const Member* const member = node.classInfo().findMember(name);
        const bool inRun = run_ && !isStale() && record_.present.state != RunState::Failed && member != nullptr;
        if (inRun && member->role == Role::State) {
            run_->post({Command::set(path, text)});
            return;
        }
        // The run would read paths and files from another place than the model file does.
        const bool live = inRun && !member->fixed && !member->shaping && !member->holdsReferences() &&
                          member->textUse == TextUse::Plain && !text.empty() &&
                          record_.present.state != RunState::Finished;
        editor_->set(keyOf(node), name, text.empty() ? std::nullopt : std::optional(text));
        if (!live) return;
        meaning_ = editor_->meaning();
        liveEdits_[path] = now();
        run_->post({Command::set(path, text)});
    });
}

std::vector<Signal> Session::signalsOf(const std::string& path) const {
    const Property& property = design().database().property(path);
    const Member& member = property.member();
    const std::string unit = member.type().kind == Kind::Time ? "s" : member.format.unit.symbol();
    if (member.type().isNumber()) return {{path, unit}};
    std::vector<Signal> found;
    for (const char letter : componentsOf(member.type())) found.push_back({path + "." + letter, unit});
    if (member.type().is(typeOf<Array>())) {
        const std::size_t count =
            std::clamp<std::size_t>(member.type().length(property.data()), 1, mostPlottedElements);
        for (std::size_t i = 0; i < count; ++i) found.push_back({fmt::format("{}[{}]", path, i), unit});
    }
    if (found.empty())
        throw Error(fmt::format("{} is of type {}, which has no number to plot", path, member.type().name));
    return found;
}

void Session::attach(std::unique_ptr<Run> run) {
    // Ending a run may wait for another program.
    if (run_) ending_.push_back(std::async(std::launch::async, [old = std::move(run_)]() mutable { old.reset(); }));
    run_ = std::move(run);
    record_.restart();
    liveEdits_.clear();
    meaning_ = editor_->meaning();
    if (run_) {
        run_->setSpeed(speed_);
        run_->trace(traced_);
        sendWatched();
    }
    announce({.run = true});
}

bool Session::ensureRun() {
    const auto& problems = design().problems();
    const auto error = std::find_if(problems.begin(), problems.end(),
                                    [](const auto& each) { return each.diagnostic.severity == Severity::Error; });
    if (run_ && !isStale() && record_.present.state != RunState::Failed) return true;
    if (error != problems.end() && !editor_->needsCheck()) {
        notify(Severity::Error, "the model cannot run: " + error->diagnostic.message);
        return false;
    }
    attach(startLocalRun(runtime_, editor_->copyOfDocument()));
    return true;
}

void Session::runUntil(Time time) {
    if (record_.present.state == RunState::Finished && isAtRest() && time > now()) attach(nullptr);
    if (!ensureRun()) return;
    if (time < now()) run_->rewind(time);
    run_->runUntil(time);
}

void Session::step() {
    if (ensureRun()) run_->step();
}

void Session::post(std::vector<Command> batch) {
    if (run_ || ensureRun()) run_->post(std::move(batch));
}

void Session::setSpeed(double factor) {
    speed_ = factor;
    if (run_) run_->setSpeed(factor);
}

void Session::forgetEarlierCourses() {
    record_.earlier.clear();
    announce({.run = true});
}

void Session::watch(const void* view, std::vector<std::string> paths) {
    if (watched_[view] == paths) return;
    watched_[view] = std::move(paths);
    sendWatched();
}

Scenery Session::scenery() const {
    if (record_.present.scenery.stage && !isStale()) return record_.present.scenery;
    return design().hasLooks() ? sceneryOf(design().database()) : Scenery();
}

void Session::watchLooks(bool wanted) {
    if (std::exchange(wantsLooks_, wanted) != wanted) sendWatched();
}

void Session::sendWatched() {
    if (!run_) return;
    std::vector<std::string> all;
    for (const auto& [view, paths] : watched_) all.insert(all.end(), paths.begin(), paths.end());
    run_->watch(std::move(all), wantsLooks_);
}

void Session::trace(std::vector<std::string> paths) {
    traced_ = std::move(paths);
    if (run_) run_->trace(traced_);
}

void Session::checkInBackground() {
    if (isReady(check_)) {
        const Diagnostics found = check_.get();
        if (checkedRevision_ != editor_->revision()) return;
        editor_->checked();
        const auto& shown = design().problems();
        const auto same = [](const Diagnostic& a, const auto& b) { return a.message == b.diagnostic.message; };
        if (!std::equal(found.begin(), found.end(), shown.begin(), shown.end(), same))
            attempt([&] { design().rebuild(); });
    }
    if (check_.valid() || !editor_->needsCheck() || std::chrono::steady_clock::now() < lastEdit_ + checkDelay) return;
    checkedRevision_ = editor_->revision();
    check_ = std::async(std::launch::async, [&runtime = runtime_, copy = editor_->copyOfDocument()] {
        try {
            return buildModel(runtime, copy()).diagnostics;
        } catch (const std::exception& error) {
            return Diagnostics{{Severity::Error, {}, error.what()}};
        }
    });
}

void Session::tellNews(const RunUpdate& update) {
    std::vector<LogLine> lines = update.log;
    if (update.branchedAt) {
        lines.insert(lines.begin(), {*update.branchedAt, Severity::Info,
                                     "branched at " + toString(*update.branchedAt) +
                                         "; later lines above are of the course that was left"});
    }
    const auto add = [&](Time time, Severity severity, const std::string& node, const std::string& text) {
        lines.push_back({time, severity, fmt::format("{} at {}: {}", node, toString(time), text)});
    };
    for (const Announcement& each : update.announcements) {
        if (each.event != consoleEvent) add(each.time, Severity::Info, each.node, each.text);
    }
    const std::vector<Verdict>& before = record_.present.verdicts;
    for (std::size_t i = 0; i < update.present.verdicts.size(); ++i) {
        const Verdict& verdict = update.present.verdicts[i];
        if (!verdict.passed || (i < before.size() && before[i].passed)) continue;
        const std::string outcome = *verdict.passed ? "passed" : "failed: " + verdict.reason;
        const bool wasSaid = std::ranges::any_of(record_.marks, [&](const Mark& mark) {
            return mark.time == verdict.time && mark.text == verdict.name + ": " + outcome;
        });
        if (!wasSaid) add(verdict.time, *verdict.passed ? Severity::Info : Severity::Error, verdict.name, outcome);
    }
    std::erase_if(liveEdits_, [&](const auto& edit) {
        if (!update.branchedAt || edit.second <= *update.branchedAt) return false;
        add(*update.branchedAt, Severity::Warning, edit.first,
            "this branch starts before it was changed, so the run has its old value and the model the new one");
        return true;
    });
    std::ranges::stable_sort(lines, {}, &LogLine::time);
    for (const LogLine& line : lines) {
        for (const auto& listener : logListeners_) listener(line);
    }
}

void Session::poll(bool asksForMore) {
    if (run_ && asksForMore) run_->askForUpdate();
    checkInBackground();
    std::erase_if(ending_, isReady<void>);
    std::vector<RunUpdate> updates = run_ ? run_->take() : std::vector<RunUpdate>();
    for (RunUpdate& update : updates) {
        const bool fails = update.present.state == RunState::Failed && record_.present.state != RunState::Failed;
        tellNews(update);
        record_.apply(std::move(update));
        if (fails) notify(Severity::Error, "the run has failed: " + record_.present.failure);
    }
    if (!updates.empty()) announce({.run = true});
}

}  // namespace vtb::gui
