#include "command_batch.hpp"
#include "recording.hpp"
#include "run_signals.hpp"

#include <vtb/digest.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <mutex>

namespace vtb {
namespace {

std::string errorLines(const Diagnostics& diagnostics) {
    std::vector<std::string> lines;
    for (const Diagnostic& found : diagnostics) {
        if (found.severity == Severity::Error) lines.push_back(found.text());
    }
    return join(lines, "\n");
}

BuiltModel buildOrThrow(Runtime& runtime, const Document& model, const std::vector<Override>& overrides) {
    BuiltModel built = buildModel(runtime, model, overrides);
    if (hasErrors(built.diagnostics)) throw ModelError(std::move(built.diagnostics));
    return built;
}

}  // namespace

ModelError::ModelError(Diagnostics diagnostics)
    : Error(errorLines(diagnostics)), diagnostics_(std::make_shared<Diagnostics>(std::move(diagnostics))) {}

struct Simulation::State {
    struct Posted {
        std::vector<Command> batch;
        CommandCallback done;
    };

    explicit State(BuiltModel built)
        : warnings(std::move(built.diagnostics)), database(std::move(built.database)), scheduler(*database) {
        database->setLogHandler([this](Diagnostic message, const Node* node) {
            if (node != nullptr)
                message.message = fmt::format("{} at {}: {}", node->path(), toString(scheduler.now()), message.message);
            signals.send({.message = &message});
        });
    }

    void noteStructure() {
        structureChanged = true;
        attention->store(true, std::memory_order_relaxed);
    }

    RunSignals signals;
    Diagnostics warnings;
    /// The one flag that the scheduler looks at between instants. Views, which may outlive the run, share it.
    std::shared_ptr<std::atomic<bool>> attention = std::make_shared<std::atomic<bool>>(false);
    std::unique_ptr<Database> database;
    Scheduler scheduler;
    std::vector<std::unique_ptr<Recording>> recordings;
    std::vector<std::weak_ptr<View>> views;
    std::vector<Subscription> subscriptions;

    std::mutex inboxMutex;
    std::vector<Posted> inbox;
    std::atomic<bool> hasMail = false;
    std::atomic<bool> interrupted = false;
    bool structureChanged = false;
    bool started = false;
    bool failed = false;
    bool finished = false;
};

Simulation::Simulation(Runtime& runtime)
    : state_(std::make_unique<State>(BuiltModel{std::make_unique<Database>(runtime), {}})) {}

Simulation::Simulation(Runtime& runtime, const Document& model, const std::vector<Override>& overrides)
    : state_(std::make_unique<State>(buildOrThrow(runtime, model, overrides))) {}

Simulation::~Simulation() = default;

Database& Simulation::database() const {
    return *state_->database;
}
Scheduler& Simulation::scheduler() const {
    return state_->scheduler;
}
const Diagnostics& Simulation::warnings() const {
    return state_->warnings;
}

void Simulation::record(std::unique_ptr<ResultWriter> writer, const RecordOptions& options) {
    state_->recordings.push_back(
        std::make_unique<Recording>(database(), options, std::move(writer), *state_->attention));
}

std::shared_ptr<View> Simulation::view(const std::vector<std::string>& patterns) {
    auto view = std::make_shared<View>();
    view->attention_ = state_->attention;
    for (const std::string& pattern : patterns) {
        for (const Selection& selected : database().select(pattern, database().root())) {
            view->paths_.push_back(selected.path);
            view->sources_.push_back({selected.property->owner().id(), selected.property->member().index});
        }
    }
    state_->views.push_back(view);
    return view;
}

void Simulation::publishViews(bool all) {
    std::erase_if(state_->views, [](const std::weak_ptr<View>& view) { return view.expired(); });
    for (const std::weak_ptr<View>& held : state_->views) {
        const std::shared_ptr<View> view = held.lock();
        if (view && (view->wanted_.exchange(false) || all)) view->publish(database(), now(), scheduler().eventCount());
    }
}

void Simulation::post(std::vector<Command> batch, CommandCallback done) {
    const std::scoped_lock lock(state_->inboxMutex);
    state_->inbox.push_back({std::move(batch), std::move(done)});
    state_->hasMail.store(true);
    state_->attention->store(true);
}

void Simulation::interrupt() noexcept {
    state_->interrupted.store(true);
    state_->attention->store(true);
}

void Simulation::applyCommands() {
    State& state = *state_;
    if (!state.hasMail.load()) return;
    std::vector<State::Posted> mail;
    {
        const std::scoped_lock lock(state.inboxMutex);
        mail.swap(state.inbox);
        state.hasMail.store(false);
    }
    for (const State::Posted& posted : mail) {
        const CommandResult result = applyBatch(database(), scheduler(), posted.batch);
        scheduler().settle();
        if (result.applied) state.signals.send({.commands = &posted.batch, .time = result.time});
        if (posted.done) {
            posted.done(result);
        } else if (!result.error.empty()) {
            const Diagnostic message{
                Severity::Warning, {}, fmt::format("a command at {} is refused: {}", toString(now()), result.error)};
            state.signals.send({.message = &message});
        }
    }
}

void Simulation::start() {
    State& state = *state_;
    if (state.failed || state.finished) throw Error("this run is over, so it cannot go on");
    if (state.started) return;
    state.failed = true;  // unless it gets through
    scheduler().initialize();
    state.failed = false;
    state.started = true;
    state.subscriptions.push_back(database().onCreate([&state](Node&) { state.noteStructure(); }));
    state.subscriptions.push_back(database().onDelete([&state](Node&) { state.noteStructure(); }));
}

RunStatus Simulation::advance(Time until) {
    State& state = *state_;
    scheduler().settle();
    while (true) {
        if (state.attention->load(std::memory_order_relaxed)) state.attention->exchange(false);
        applyCommands();
        if (std::exchange(state.structureChanged, false)) state.signals.send({.structureChanged = true});
        if (scheduler().stopRequested()) return RunStatus::Stopped;
        if (now() >= until) return RunStatus::Reached;
        if (state.interrupted.load() && state.interrupted.exchange(false)) return RunStatus::Interrupted;
        if (!state.views.empty()) publishViews(false);
        Time limit = until;
        for (const auto& recording : state.recordings) {
            recording->sample(now());
            limit = std::min(limit, recording->nextSample());
        }
        scheduler().advance(limit, *state.attention);
    }
}

RunStatus Simulation::runUntil(Time until) {
    start();
    state_->signals.send({.running = true});
    try {
        const RunStatus status = advance(until);
        publishViews(true);
        state_->signals.send({.running = false});
        return status;
    } catch (...) {
        state_->failed = true;
        state_->signals.send({.running = false});
        throw;
    }
}

bool Simulation::step() {
    runUntil(now());
    // The next time may be that of a cancelled event, and a runner names its stop only as it sets off.
    for (const std::uint64_t before = scheduler().eventCount(); scheduler().eventCount() == before;) {
        const Time next = scheduler().nextTime();
        if (next == Time::never() || runUntil(next) != RunStatus::Reached) return scheduler().eventCount() != before;
    }
    return true;
}

void Simulation::finish() {
    State& state = *state_;
    if (std::exchange(state.finished, true)) return;
    std::exception_ptr failure;
    const auto attempt = [&](const auto& action) {
        try {
            action();
        } catch (const std::exception&) {
            if (!failure) failure = std::current_exception();
        }
    };
    for (const auto& recording : state.recordings) {
        if (state.started) attempt([&] { recording->finish(now(), !state.failed); });
    }
    attempt([&] { scheduler().finish(); });
    if (failure) std::rethrow_exception(failure);
}

std::uint64_t Simulation::hash() const {
    Digest all;
    Node& root = database().root();
    for (Node* node = &root; node != nullptr; node = node->nextUnder(root)) {
        if (node->classInfo().isObserver()) continue;
        const auto* const component = dynamic_cast<const Component*>(node);
        Digest own(component != nullptr ? component->eventDigest() : 0);
        for (const Member& member : node->classInfo().members()) {
            if (member.unhashed || (!member.isComputed() && member.role != Role::Input)) continue;
            const Property& property = node->property(member);
            if (member.holdsReferences()) {
                own.add(database().format(member, property.get()));
            } else {
                own.add(member.type(), property.data());
            }
        }
        if (own.value() != 0) all.add(own.value());  // groups and connectors have no state
    }
    return all.value();
}

Listener Simulation::onLog(std::function<void(const Diagnostic&)> listener) {
    return state_->signals.listen([call = std::move(listener)](const RunSignals::Notice& notice) {
        if (notice.message != nullptr) call(*notice.message);
    });
}

Listener Simulation::onCommands(std::function<void(Time, const std::vector<Command>&)> listener) {
    return state_->signals.listen([call = std::move(listener)](const RunSignals::Notice& notice) {
        if (notice.commands != nullptr) call(notice.time, *notice.commands);
    });
}

Listener Simulation::onStructureChanged(std::function<void()> listener) {
    return state_->signals.listen([call = std::move(listener)](const RunSignals::Notice& notice) {
        if (notice.structureChanged) call();
    });
}

Listener Simulation::onRunning(std::function<void(bool)> listener) {
    return state_->signals.listen([call = std::move(listener)](const RunSignals::Notice& notice) {
        if (notice.running) call(*notice.running);
    });
}

}  // namespace vtb
