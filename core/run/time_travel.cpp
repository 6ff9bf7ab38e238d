// The part of Simulation that takes snapshots, and goes back to them.
#include "simulation_state.hpp"
#include "snapshot_access.hpp"
#include "snapshot_content.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vtb {
namespace {

const Node* firstExternal(const Database& database) {
    const Node* node = &database.root();
    while (node != nullptr && node->classInfo().persistence() != Persistence::External)
        node = node->nextUnder(database.root());
    return node;
}

/// What a journal that is being replayed has in store after a snapshot.
std::string_view futureAfter(std::string_view journal, std::string_view past, Time time) {
    if (journal.starts_with(past)) journal.remove_prefix(past.size());
    while (timeOfRecord(journal) < time) journal.remove_prefix(sizeOfRecord(journal));
    return journal;
}

}  // namespace

void Simulation::State::takeOrigin() {
    origin = takeValues(takeLayout(*database, std::numeric_limits<std::uint64_t>::max()));
    const Node* const external = replays || isBranch ? nullptr : firstExternal(*database);
    if (external != nullptr) liveExternal = external->path();
}

std::shared_ptr<const Checkpoint> Simulation::State::checkpoint() {
    auto binding = std::find_if(bindings.begin(), bindings.end(), [](const Binding& each) { return each.isNative; });
    if (binding == bindings.end()) binding = bindings.insert(binding, takeLayout(*database, preparedAtStart));
    const std::shared_ptr<Checkpoint> taken = takeCheckpoint(*binding, scheduler);
    if (taken) taken->journalAt = journalAt;
    return taken;
}

void Simulation::checkSaveable() const {
    const Node* const waiting = state_->started || mode() != RunMode::Live ? nullptr : firstExternal(database());
    const std::string path = waiting != nullptr ? waiting->path() : state_->liveExternal;
    if (path.empty()) return;
    throw Error(
        fmt::format("'{}' is a live external node, so this run cannot be saved or restored; keep its journal, and do "
                    "that under replay",
                    path));
}

Snapshot Simulation::snapshot() {
    checkSaveable();
    start();
    State& state = *state_;
    scheduler().settle();
    const auto content = std::make_shared<Snapshot::Content>(Snapshot::Content{
        now(), database().root().stop(), state.origin, state.checkpoint(), state.journal, state.journalAt});
    content->overrides = state.overrides;
    if (!content->state) {
        content->state = state.history.latest(now(), state.journalAt);
        content->hash = hash();
    }
    return Snapshot(content);
}

void Simulation::State::startOver() {
    started = false;
    bindings.clear();
    try {
        scheduler.finish();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): that run is being left, perhaps because it has failed
    }
    for (Node* child : database->root().children()) database->remove(*child);
    SnapshotAccess::reset(scheduler);
    database->collectGarbage();
    buildOrigin(*database, *origin);
    structureChanged = true;
}

void Simulation::State::goTo(const Checkpoint* checkpoint, const OtherObservers& others) {
    const auto fitting = [&] {
        return std::find_if(bindings.begin(), bindings.end(),
                            [&](const Binding& each) { return each.layout == checkpoint->layout; });
    };
    if (checkpoint == nullptr || failed || fitting() == bindings.end()) {
        if (failed || (started && !pristine)) startOver();
        if (!started) start();
        journalAt = 0;
        if (checkpoint == nullptr) return;
        pristine = false;
        try {
            Binding binding = editStructure(*database, scheduler, *checkpoint, others);
            bindings.push_back(std::move(binding));
        } catch (const Error&) {
            goTo(nullptr, others);  // the journal leads there too
            return;
        }
    }
    pristine = false;
    restoreCheckpoint(*checkpoint, *fitting(), scheduler);
    journalAt = checkpoint->journalAt;
    restartObservers(others);
}

void Simulation::State::restartObservers(const OtherObservers& paths) {
    Node& root = database->root();
    for (Node* node = paths.empty() ? nullptr : &root; node != nullptr; node = node->nextUnder(root)) {
        auto* const observer = node->classInfo().isObserver() ? dynamic_cast<Component*>(node) : nullptr;
        if (observer == nullptr || !paths.contains(node->path())) continue;
        SnapshotAccess::restart(scheduler, *observer);
        warn(fmt::format("'{}' is not in the snapshot as it is here, so it looks on only from {}", node->path(),
                         toString(scheduler.now())));
    }
}

RunStatus Simulation::State::travel(const Checkpoint* checkpoint, Time time, const OtherObservers& others) {
    catchingUp = reliving = true;
    pacer.state_->anchored = false;
    try {
        goTo(checkpoint, others);
        for (const auto& recording : recordings) recording->rebind(*database);
        const RunStatus status = advance(time);
        for (const std::weak_ptr<View>& held : views) {
            if (const std::shared_ptr<View> view = held.lock()) view->rebind(*database);
        }
        catchingUp = false;
        attention->store(true);
        return status;
    } catch (...) {
        catchingUp = false;
        failed = true;
        throw;
    }
}

OtherObservers Simulation::State::compareModel(const Snapshot::Content& snapshot) {
    if (snapshot.origin == origin) return {};
    std::optional<Database> unstarted;
    if (origin) buildOrigin(unstarted.emplace(runtime), *origin);
    Database& model = unstarted ? *unstarted : *database;
    OtherObservers others = compareWithOrigin(model, *snapshot.origin);
    for (const Snapshot::Content::InputFile& input : snapshot.inputFiles) {
        if (others.contains(input.member.substr(0, input.member.rfind(':')))) continue;
        const std::size_t colon = input.member.rfind(':');
        Node& node = model.resolveNode(input.member.substr(0, colon), model.root());
        const Member* const member = node.classInfo().findMember(input.member.substr(colon + 1));
        if (member == nullptr || member->textUse != TextUse::InputFile) continue;  // a later version has dropped it
        const Value file = node.property(*member).get();
        if (checksumOfFile(file.as<std::string>()) != input.checksum)
            warn(file.as<std::string>() + " has changed since the snapshot was saved");
    }
    return others;
}

RunStatus Simulation::restore(const Snapshot& snapshot) {
    State& state = *state_;
    const Snapshot::Content& content = *snapshot.content_;
    if (state.finished) state.refuseIfOver();
    checkSaveable();
    try {
        const OtherObservers others = state.compareModel(content);
        const std::string_view past = std::string_view(content.journal).substr(0, content.journalAt);
        const std::string future(state.replays ? futureAfter(state.journal, past, content.time) : "");
        state.journal = past;
        if (state.journalFile) state.journalFile->cut(0);
        state.history.discardAfter(Time{-1}, 0);
        state.frontier = content.time;
        for (const auto& recording : state.recordings) recording->suspend();
        const RunStatus status = state.travel(content.state.get(), content.time, others);
        state.journal += future;
        for (const auto& recording : state.recordings) recording->resume(now());
        const bool isOwn = content.origin == state.origin;
        if (content.state && content.state->time() == now())
            state.history.add(now(), isOwn ? content.state : state.checkpoint());
        const bool hashesCompare = content.writtenBy.empty() || content.writtenBy == libraryVersion();
        if (content.hash && hashesCompare && now() == content.time && hash() != *content.hash) {
            state.warn(
                fmt::format("running again has not led to the state of the snapshot at {}; --verify names the node "
                            "that does not repeat",
                            toString(now())));
        }
        state.publishViews(true);
        state.signals.send({.restored = true});
        return status;
    } catch (const Error& error) {
        throw Error({content.file}, error.what(), error.code());
    }
}

void Simulation::keepHistory(const HistoryOptions& options) {
    using namespace literals;
    checkSaveable();
    const Time stop = database().root().stop();
    const Duration usual = stop == Time::never() ? 100_ms : Duration{(stop.ns / 128) + 1};
    state_->history.keep(options.budget, options.every > Duration() ? options.every : usual);
}

std::size_t Simulation::historySize() const {
    return state_->history.size();
}

Time Simulation::frontier() const {
    return std::max(state_->frontier, now());
}

RunStatus Simulation::rewind(Time time) {
    State& state = *state_;
    if (state.finished) state.refuseIfOver();
    checkSaveable();
    if (time < Time() || time > frontier()) {
        throw Error(fmt::format("the run goes from 0 s to {} so far, so it cannot be rewound to {}",
                                toString(frontier()), toString(time)));
    }
    state.frontier = frontier();
    // Recorders must see the instant before, to know whether this one changes anything.
    const Time latest = state.recordings.empty() || time == Time() ? time : Time{time.ns - 1};
    const std::shared_ptr<const Checkpoint> from = state.history.latest(latest, state.journal.size());
    const RunStatus status = state.travel(from.get(), time, {});
    state.publishViews(true);
    state.signals.send({.restored = true});
    return status;
}

std::unique_ptr<Simulation::State> Simulation::State::branchAtStart(Runtime& runtime,
                                                                    const Snapshot::Content& snapshot) {
    auto database = std::make_unique<Database>(runtime, snapshot.origin->layout->nameOf(0));
    database->root().property("stop").publish(snapshot.stop);
    buildOrigin(*database, *snapshot.origin);
    auto state = std::make_unique<State>(runtime, BuiltModel{std::move(database), {}}, snapshot.overrides);
    state->origin = snapshot.origin;
    state->isBranch = true;
    return state;
}

Simulation::Simulation(Runtime& runtime, const Snapshot& snapshot)
    : Simulation(State::branchAtStart(runtime, *snapshot.content_)) {
    restore(snapshot);
    state_->journal = snapshot.content_->journal;
}

std::unique_ptr<Simulation> Simulation::branch() {
    return std::make_unique<Simulation>(runtime(), snapshot());
}

std::unique_ptr<Simulation> Simulation::rerun() {
    checkSaveable();
    if (!state_->origin) start();
    const Snapshot::Content start{
        .stop = database().root().stop(), .origin = state_->origin, .overrides = state_->overrides};
    std::unique_ptr<Simulation> again(new Simulation(State::branchAtStart(runtime(), start)));
    again->state_->journal = state_->journal;
    again->state_->replays = true;
    return again;
}

}  // namespace vtb
