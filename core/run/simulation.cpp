#include "command_batch.hpp"
#include "simulation_state.hpp"
#include "snapshot_access.hpp"

#include <vtb/digest.hpp>
#include <vtb/node_digest.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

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

std::vector<Judge*> judgesOf(const Database& database) {
    std::vector<Judge*> judges;
    for (Node* node = &database.root(); node != nullptr; node = node->nextUnder(database.root())) {
        if (auto* judge = node->classInfo().isObserver() ? dynamic_cast<Judge*>(node) : nullptr)
            judges.push_back(judge);
    }
    return judges;
}

}  // namespace

ModelError::ModelError(Diagnostics diagnostics)
    : Error(errorLines(diagnostics)), diagnostics_(std::make_shared<Diagnostics>(std::move(diagnostics))) {}

Simulation::State::State(Runtime& host, BuiltModel built, std::vector<Override> given)
    : runtime(host),
      warnings(std::move(built.diagnostics)),
      overrides(std::move(given)),
      database(std::move(built.database)),
      scheduler(*database) {
    database->setLogHandler([this](Diagnostic message, const Node* node) {
        if (node != nullptr)
            message.message = fmt::format("{} at {}: {}", node->path(), toString(scheduler.now()), message.message);
        if (!catchingUp) signals.send({.message = &message});
    });
    subscriptions.push_back(database->onCreate([this](const Node& node) { noteStructure(&node); }));
    subscriptions.push_back(database->onDelete([this](const Node&) { noteStructure(nullptr); }));
}

void Simulation::State::announceCommands(const std::vector<Command>& batch) {
    if (batch.empty()) return;
    if (!commandHearers) {
        commandHearers.emplace();
        for (const Node* node = &database->root(); node != nullptr; node = node->nextUnder(database->root()))
            enlistHearer(*node);
    }
    std::erase_if(*commandHearers, [this](NodeId id) { return database->find(id) == nullptr; });
    for (const NodeId id : *commandHearers) {
        if (Node* const node = database->find(id); node->isRunning()) node->call("onCommand");
    }
}

void Simulation::State::enlistHearer(const Node& node) {
    const Member* const method = commandHearers ? node.classInfo().findMember("onCommand") : nullptr;
    if (method != nullptr && method->role == Role::Method) commandHearers->push_back(node.id());
}

void Simulation::State::noteStructure(const Node* made) {
    if (made != nullptr) enlistHearer(*made);
    if (!started) return;
    if (made != nullptr && made->classInfo().persistence() == Persistence::External && !replays && !isBranch &&
        liveExternal.empty()) {
        liveExternal = made->path();
    }
    bindings.clear();
    structureChanged = true;
    attention->store(true, std::memory_order_relaxed);
}

void Simulation::State::warn(const std::string& message) {
    const Diagnostic warning{Severity::Warning, {}, message};
    signals.send({.message = &warning});
}

Simulation::Simulation(std::unique_ptr<State> state) : state_(std::move(state)) {
    database().simulation_ = this;
}

Simulation::Simulation(Runtime& runtime)
    : Simulation(std::make_unique<State>(runtime, BuiltModel{std::make_unique<Database>(runtime), {}})) {}

Simulation::Simulation(Runtime& runtime, const Document& model, const std::vector<Override>& overrides)
    : Simulation(std::make_unique<State>(runtime, buildOrThrow(runtime, model, overrides), overrides)) {
    state_->plannedStop = stopTimeIn(model).value_or(Time());
}

// Nodes finish while they can still reach their simulation.
Simulation::~Simulation() {
    try {
        state_->scheduler.finish();
    } catch (...) {  // NOLINT(bugprone-empty-catch): whoever wants to hear of it calls finish() first
    }
}

Simulation& Simulation::of(const Node& node) {
    if (node.database().simulation_ == nullptr) throw Error("this node is not in a run; wait for initialize()");
    return *node.database().simulation_;
}

RunMode Simulation::mode() const {
    if (state_->isBranch) return RunMode::Branch;
    return state_->replays || state_->reliving || state_->catchingUp ? RunMode::Replaying : RunMode::Live;
}

Runtime& Simulation::runtime() const {
    return state_->runtime;
}
Database& Simulation::database() const {
    return *state_->database;
}
Scheduler& Simulation::scheduler() const {
    return state_->scheduler;
}
Pacer& Simulation::pacer() const {
    return state_->pacer;
}
Reactor& Simulation::reactor() const {
    return state_->reactor;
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

void Simulation::State::publishViews(bool all) {
    std::erase_if(views, [](const std::weak_ptr<View>& view) { return view.expired(); });
    for (const std::weak_ptr<View>& held : views) {
        const std::shared_ptr<View> view = held.lock();
        if (view && (view->wanted_.exchange(false) || all))
            view->publish(*database, scheduler.now(), scheduler.eventCount());
    }
}

void Simulation::post(std::vector<Command> batch, CommandCallback done) {
    const std::scoped_lock lock(state_->inboxMutex);
    state_->inbox.push_back({std::move(batch), std::move(done)});
    state_->hasMail.store(true);
    state_->attention->store(true);
    state_->reactor.wake();
}

void Simulation::interrupt() noexcept {
    state_->interrupted.store(true);
    state_->attention->store(true);
    state_->reactor.wake();
}

void Simulation::keepJournal(const std::string& file) {
    if (state_->started && !state_->liveExternal.empty())
        throw Error("the journal of a run with external nodes must be kept from its start");
    state_->journalFile.emplace(file, state_->overrides, database().root());
}

void Simulation::replay(const Journal& journal) {
    if (state_->started) throw Error("a journal can be replayed only by a run that has not started");
    state_->journal = journal.records_;
    state_->replays = true;
}

void Simulation::State::applyRecorded() {
    while (timeOfRecord(future()) <= scheduler.now()) {
        const std::vector<Command> batch = batchOfRecord(future());
        journalAt += sizeOfRecord(future());
        pristine = false;
        const CommandResult result = applyBatch(*database, scheduler, batch);
        if (!result.applied) {
            throw Error(fmt::format("the journal does not fit this model: its command at {} is refused: {}",
                                    toString(result.time), result.error),
                        ErrorCode::RunFailed);
        }
        announceCommands(batch);
        scheduler.settle();
        if (!catchingUp) signals.send({.commands = &batch, .time = result.time});
    }
}

void Simulation::State::discardFuture() {
    const Time now = scheduler.now();
    journal.resize(journalAt);
    if (journalFile) journalFile->cut(journalAt);
    history.discardAfter(now, journalAt);
    for (const auto& recording : recordings) recording->discardFrom(now);
    frontier = now;
    reliving = false;
}

void Simulation::State::journalize(const std::string& record) {
    journalAt = journal.append(record).size();
    if (journalFile) journalFile->update(journal);
    if (liveExternal.empty()) return;
    // No snapshot can need it, and a bench run may last for days.
    if (journalFile) journalFile->forget();
    journal.clear();
    journalAt = 0;
}

void Simulation::State::applyPosted() {
    std::vector<Posted> mail;
    {
        const std::scoped_lock lock(inboxMutex);
        mail.swap(inbox);
        hasMail.store(false);
    }
    for (const Posted& posted : mail) {
        pristine = false;
        // It is journalled before it takes its effect, so that a replay meets a failure or a crash that it causes.
        const CommandResult result = applyBatch(*database, scheduler, posted.batch, [&] {
            if (reliving || !future().empty()) discardFuture();
            if (!liveExternal.empty() && !journalFile) return;  // nothing could read it
            journalize(journalRecord(*database, scheduler.now(), posted.batch));
        });
        if (result.applied) announceCommands(posted.batch);
        scheduler.settle();
        if (result.applied) signals.send({.commands = &posted.batch, .time = result.time});
        if (posted.done) {
            posted.done(result);
        } else if (!result.error.empty()) {
            warn(fmt::format("a command at {} is refused: {}", toString(result.time), result.error));
        }
    }
}

void Simulation::State::refuseIfOver() const {
    if (failed || finished) throw Error("this run is over, so it cannot go on");
}

void Simulation::State::start() {
    if (!origin) takeOrigin();
    pacer.state_->bind(*database, !replays && !isBranch && !catchingUp);
    failed = true;  // unless it gets through
    scheduler.initialize();
    failed = false;
    started = pristine = true;
    preparedAtStart = SnapshotAccess::preparedCount(*database);
}

void Simulation::start() {
    state_->refuseIfOver();
    if (!state_->started) state_->start();
}

/// Lets everything look that wants to, and returns how far the scheduler may go before it is wanted again.
Time Simulation::State::leaveInstant(Time until) {
    const Time now = scheduler.now();
    pristine = false;
    if (now >= history.nextTime() && liveExternal.empty()) history.add(now, checkpoint());
    if (!views.empty() && !catchingUp) publishViews(false);
    scheduler.sample();
    Time limit = std::min({until, timeOfRecord(future()), reliving && frontier > now ? frontier : Time::never()});
    if (liveExternal.empty()) limit = std::min(limit, history.nextTime());
    for (const auto& recording : recordings) {
        recording->sample(now);
        limit = std::min(limit, recording->nextSample());
    }
    return limit;
}

RunStatus Simulation::State::advance(Time until) {
    scheduler.settle();
    if (journalFile && !catchingUp) journalFile->update(journal);
    while (true) {
        if (attention->load(std::memory_order_relaxed)) {
            reactor.takeWake();
            attention->exchange(false);
        }
        if (journalAt != journal.size()) applyRecorded();
        if (reliving && scheduler.now() >= frontier && (future().empty() || replays)) reliving = false;
        if (!catchingUp) {
            if (hasMail.load()) applyPosted();
            if (std::exchange(structureChanged, false)) signals.send({.structureChanged = true});
        }
        if (scheduler.stopRequested()) return RunStatus::Stopped;
        if (scheduler.now() >= until) return RunStatus::Reached;
        if (interrupted.load() && interrupted.exchange(false)) return RunStatus::Interrupted;
        const bool paced = pacer.state_->isPaced() && !catchingUp;
        if (std::exchange(wasPaced, paced) || paced) {
            for (const auto& recording : recordings) recording->writeInBackground(paced);
        }
        if (paced) {
            scheduler.advance(leaveInstant(until), *attention, *pacer.state_);
        } else {
            scheduler.advance(leaveInstant(until), *attention);
        }
    }
}

RunStatus Simulation::runUntil(Time until) {
    start();
    state_->signals.send({.running = true});
    try {
        const RunStatus status = state_->advance(until);
        state_->pacer.state_->leave();
        state_->publishViews(true);
        state_->signals.send({.running = false});
        return status;
    } catch (...) {
        state_->failed = true;
        state_->pacer.state_->leave();
        state_->reactor.sayLastWords();
        state_->signals.send({.running = false});
        throw;
    }
}

bool Simulation::step() {
    runUntil(now());
    // The next time may be that of a cancelled event, and a runner names its stop only as it sets off.
    for (const std::uint64_t before = scheduler().eventCount(); scheduler().eventCount() == before;) {
        const Time next = std::min(scheduler().nextTime(), timeOfRecord(state_->future()));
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
    state.reactor.sayLastWords();  // first, since files may take long
    if (state.started && !state.failed) {
        attempt([&] {
            state.finished = false;  // a node may still take a snapshot as it looks
            scheduler().sample();
            if (now() < database().root().stop() && !scheduler().stopRequested()) return;
            for (Judge* judge : judgesOf(database())) {
                if (judge->isRunning()) judge->conclude(now() < state.plannedStop && !scheduler().stopRequested());
            }
        });
        state.finished = true;
    }
    for (const auto& recording : state.recordings) {
        if (state.started) attempt([&] { recording->finish(now(), !state.failed); });
    }
    if (state.started && state.journalFile) {
        attempt([&] {
            state.journalFile->update(state.journal);
            const bool endsHere = !state.failed && state.future().empty();
            state.journalFile->close(endsHere ? std::optional(Journal::End{now(), hash()}) : std::nullopt, frontier());
        });
    }
    attempt([&] { state_->scheduler.finish(); });
    if (failure) std::rethrow_exception(failure);
}

std::vector<Verdict> Simulation::verdicts() const {
    std::vector<Verdict> list;
    for (const Judge* judge : judgesOf(database())) list.push_back(judge->verdict());
    return list;
}

std::uint64_t digestOf(Node& node) {
    if (node.classInfo().isObserver()) return 0;
    const auto* const component = dynamic_cast<const Component*>(&node);
    Digest own(component != nullptr ? component->eventDigest() : 0);
    for (const Member& member : node.classInfo().members()) {
        if (member.unhashed || (!member.isComputed() && member.role != Role::Input)) continue;
        const Property& property = node.property(member);
        if (member.holdsReferences()) {
            own.add(node.database().format(member, property.get()));
        } else {
            own.add(member.type(), property.data());
        }
    }
    return own.value();
}

std::uint64_t Simulation::hash() const {
    Digest all;
    Node& root = database().root();
    for (Node* node = &root; node != nullptr; node = node->nextUnder(root)) {
        if (const std::uint64_t own = digestOf(*node); own != 0) all.add(own);  // groups and connectors have no state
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

Listener Simulation::onRestored(std::function<void()> listener) {
    return state_->signals.listen([call = std::move(listener)](const RunSignals::Notice& notice) {
        if (notice.restored) call();
    });
}

Listener Simulation::onRunning(std::function<void(bool)> listener) {
    return state_->signals.listen([call = std::move(listener)](const RunSignals::Notice& notice) {
        if (notice.running) call(*notice.running);
    });
}

}  // namespace vtb
