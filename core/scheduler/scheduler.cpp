#include "engine.hpp"
#include "failure.hpp"

#include <vtb/catalog.hpp>
#include <vtb/connector.hpp>
#include <vtb/digest.hpp>
#include <vtb/scheduler.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <thread>

namespace vtb {
namespace {

/// The last rounds before the limit are watched, to name who takes part in the loop.
constexpr std::uint64_t watchedRounds = 10'000;
/// Events that multiply within an instant would fill the memory long before the limit on rounds.
constexpr std::size_t largestLaterRound = 4'000'000;

bool comesLater(const Node* a, const Node* b) {
    return b->precedes(*a);
}

}  // namespace

void addSchedulerClasses(Catalog& catalog) {
    const auto addBase = [&](auto described, std::string_view help) {
        described.help(help);
        described.abstract();
        catalog.add(described.finish());
    };
    addBase(Class<Component>("Component", catalog.get("Node")), "A node that takes part in time.");
    addBase(Class<TaskStep>("TaskStep", catalog.get("Component")), "A periodic task: it loads, calculates and saves.");
    addBase(Class<Runner>("Runner", catalog.get("Component")), "Advances ahead of the model, and may stop early.");
}

Scheduler::Scheduler(Database& database) : engine_(std::make_unique<Engine>(database)) {}

Scheduler::~Scheduler() {
    try {
        finish();
    } catch (...) {  // NOLINT(bugprone-empty-catch): whoever wants to hear of it calls finish() first
    }
}

std::vector<FeedThroughLoop> Scheduler::findLoops(Database& database) {
    const RuleGraph graph(database, nullptr);
    std::vector<FeedThroughLoop> loops;
    loops.reserve(graph.cycles().size());
    for (std::size_t cycle = 0; cycle < graph.cycles().size(); ++cycle) loops.push_back(graph.describe(cycle));
    return loops;
}

void Scheduler::initialize() {
    Engine& engine = *engine_;
    if (std::exchange(engine.initialized, true)) return;
    Database& database = engine.database;
    for (Node* node = &database.root(); node != nullptr; node = node->nextUnder(database.root())) {
        engine.newNodes.push_back(node->id());
        auto* const division = node->classInfo().isObserver() ? dynamic_cast<Division*>(node) : nullptr;
        if (division != nullptr) engine.division = division;
    }
    engine.structureChanged = true;
    const int threads = database.root().threads();
    engine.tasks.useThreads(threads != 0 ? static_cast<unsigned>(threads) : std::thread::hardware_concurrency());
    engine.subscriptions.push_back(database.onCreate([&engine](const Node& node) {
        engine.newNodes.push_back(node.id());
        engine.structureChanged = true;
    }));
    engine.subscriptions.push_back(database.onDelete([this](Node& node) { forget(node); }));
    engine.subscriptions.push_back(database.onConnection([&engine](Node& connector) {
        // Breaking a connection leaves any order valid, and so does making one that feeds nothing through.
        for (const Wire& wire : static_cast<Connector&>(connector).wires()) {
            if (!connector.isAlive() || wire.from().node->classInfo().feedThroughs().empty()) continue;
            engine.orderStale = engine.structureChanged = true;
        }
    }));
    settle();
}

void Scheduler::activate(Component& component) {
    component.scheduler_ = this;
    runHook(component, now_, [&] {
        component.latchInputs();
        component.initialize();
        component.publishOutputs();
        if (auto* task = dynamic_cast<TaskStep*>(&component)) engine_->tasks.add(*task, now_);
        if (auto* runner = dynamic_cast<Runner*>(&component)) engine_->runners.emplace_back(runner)->begin();
    });
}

void Scheduler::activateNewNodes() {
    Engine& engine = *engine_;
    Database& database = engine.database;
    engine.structureChanged = false;
    const Database::Deriving deriving(database);
    // What a node makes as it prepares starts along with it, as in a model that is built from a file.
    for (std::size_t i = 0; i < engine.newNodes.size(); ++i) {
        if (Node* node = database.find(engine.newNodes[i])) runHook(*node, now_, [&] { database.prepare(*node); });
    }
    const std::vector<NodeId> ids = std::exchange(engine.newNodes, {});
    const auto forEachNew = [&](auto action) {
        for (const NodeId id : ids) {
            Node* const node = database.find(id);
            if (node != nullptr && (engine.division == nullptr || engine.division->runsHere(*node))) action(*node);
        }
    };
    const bool exchanges = engine.division != nullptr && !engine.division->isRunning();
    const auto exchange = [&] { return exchanges && engine.division->exchangeInitialValues(); };

    std::vector<Component*> components;
    std::vector<bool> hasNewRules;  // by slot
    forEachNew([&](Node& node) {
        Database::markRunning(node);
        if (!node.classInfo().feedThroughs().empty()) {
            hasNewRules.resize(std::max<std::size_t>(hasNewRules.size(), node.id().slot + 1));
            hasNewRules[node.id().slot] = true;
        }
        if (auto* component = dynamic_cast<Component*>(&node)) activate(*components.emplace_back(component));
    });
    exchange();
    if (!hasNewRules.empty() || exchanges) {
        engine.orderStale = false;
        engine.waves.initialize(
            database,
            [&](const Node& node) { return node.id().slot < hasNewRules.size() && hasNewRules[node.id().slot]; }, now_,
            exchange);
    }
    checkConnections();
    for (Component* component : components) {
        if (!component->isAlive()) continue;
        runHook(*component, now_, [&] {
            component->latchInputs();
            component->start();
        });
    }
    for (Component* component : components) component->publishOutputs();
    exchange();
}

void Scheduler::checkConnections() {
    if (engine_->orderStale) engine_->waves.rebuild(engine_->database);
    engine_->orderStale = false;
}

void Scheduler::forget(Node& node) {
    Engine& engine = *engine_;
    if (!node.classInfo().feedThroughs().empty()) engine.orderStale = engine.structureChanged = true;
    auto* const component = dynamic_cast<Component*>(&node);
    if (component == nullptr || component->scheduler_ == nullptr) return;
    if (auto* task = dynamic_cast<TaskStep*>(component)) relist(*task);
    if (auto* runner = dynamic_cast<Runner*>(component)) {
        std::erase(engine.runners, runner);
        std::erase(engine.stoppedRunners, runner);
    }
    if (component->sampleRequested_) std::erase(engine.sampling, component);
    if (component->settleRequested_) {
        std::erase(engine.settling, component);
        std::make_heap(engine.settling.begin(), engine.settling.end(), comesLater);
    }
    runHook(node, now_, [&] { component->finish(); });
}

void Scheduler::finish() {
    Engine& engine = *engine_;
    engine.subscriptions.clear();
    calculating_ = false;  // a task may have failed
    std::exception_ptr failure;
    Node& root = engine.database.root();
    std::vector<Node*> nodes;  // listed first, because a hook may delete some
    for (Node* node = &root; node != nullptr; node = node->nextUnder(root)) nodes.push_back(node);
    for (Node* node : nodes) {
        auto* const component = dynamic_cast<Component*>(node);
        if (component == nullptr || component->scheduler_ != this) continue;
        try {
            runHook(*node, now_, [&] { component->finish(); });
        } catch (const Error&) {
            if (!failure) failure = std::current_exception();
        }
        Database::dropSubscriptions(*node);
        component->scheduler_ = nullptr;
    }
    if (failure) std::rethrow_exception(failure);
}

[[gnu::cold, gnu::noinline]] void Scheduler::refuseScheduling(Time time) const {
    if (calculating_)
        throw Error("calculate() may run on another thread, so it cannot schedule, send or cancel; do that in save()");
    throw Error(fmt::format("an event cannot be scheduled for {}, which has passed", toString(time)));
}

EventHandle Scheduler::schedule(Time time, Component& source, Component& target, const Member& member, Value&& value) {
    if (time < now_ || calculating_) refuseScheduling(time);
    if (time == Time::never()) return {};
    Event& event = engine_->events.add(time, now_, target);
    event.source = &source;
    event.member = &member;
    if (!value.empty()) event.value = std::move(value);
    return {event.slot, event.ticket};
}

bool Scheduler::cancel(EventHandle event) {
    if (calculating_) refuseScheduling(now_);
    Event* const pending = engine_->events.find(event);
    if (pending != nullptr) engine_->events.cancel(*pending);
    return pending != nullptr;
}

bool Scheduler::isPending(EventHandle event) const {
    const Event* const pending = engine_->events.find(event);
    return pending != nullptr && pending->target->isAlive();
}

Component* Scheduler::sender() const {
    return engine_->sender != nullptr && engine_->sender->isAlive() ? engine_->sender : nullptr;
}

inline void Scheduler::countRound(const Node& node) {
    if (engine_->rounds >= mostRounds - watchedRounds) watchLoop(node);
}

[[gnu::cold]] void Scheduler::watchLoop(const Node& node) {
    Engine& engine = *engine_;
    engine.loopingNodes.insert(node.path());
    if (engine.rounds < mostRounds) return;
    throw NodeFailure(
        fmt::format("the instant at {} does not end: the loop through {} lets no time pass; put a delay in it",
                    toString(now_), join({engine.loopingNodes.begin(), engine.loopingNodes.end()}, ", ")),
        ErrorCode::RunFailed);
}

[[gnu::always_inline]] inline void Scheduler::dispatch(Event& event) {
    Engine& engine = *engine_;
    Component* const target = event.target;
    if (target == nullptr || !target->isAlive()) {
        event.value = {};
        engine.events.release(event);
        return;
    }
    if (target->ahead_ && event.ticket != static_cast<Runner*>(target)->stopEvent_.ticket) {
        runHook(*target, now_, [&] { event.time = static_cast<Runner*>(target)->interrupt(); });
        if (event.time != now_) {
            engine.events.enqueue(event, now_);
            return;
        }
    }
    const Member& member = *event.member;
    const Value value = std::move(event.value);
    engine.sender = event.source;
    engine.events.release(event);
    countRound(*target);
    if (!member.unhashed) [[likely]] {
        target->eventDigest_ =
            Digest(target->eventDigest_).add(static_cast<std::uint64_t>(now_.ns) ^ member.nameDigest).value();
        if (!value.empty()) target->eventDigest_ = Digest(target->eventDigest_).add(value.digest()).value();
    }
    ++engine.eventCount;
    runHook(*target, now_, [&] { member.invoke(member, *target, value); });
    engine.sender = nullptr;
}

inline void Scheduler::propagate() {
    Engine& engine = *engine_;
    while (engine.structureChanged || engine.waves.pending()) {
        if (engine.structureChanged) {
            activateNewNodes();
        } else {
            const Node& last = engine.waves.run(now_);
            if (!engine.waves.pending()) continue;
            ++engine.rounds;
            countRound(last);
        }
    }
}

void Scheduler::settleOne() {
    std::vector<Component*>& settling = engine_->settling;
    std::pop_heap(settling.begin(), settling.end(), comesLater);
    Component& component = *settling.back();
    settling.pop_back();
    component.settleRequested_ = false;
    // A first call is no sign of a loop, however many nodes ask for one.
    if (std::exchange(component.lastSettled_, now_) == now_) ++engine_->rounds;
    countRound(component);
    runHook(component, now_, [&] { component.settle(); });
}

void Scheduler::runInstant() {
    Engine& engine = *engine_;
    engine.rounds = 0;
    propagate();
    while (true) {
        if (engine.events.dueCount() != 0) {
            if (++engine.rounds > 2 && engine.events.dueCount() > largestLaterRound)
                engine.rounds = std::max(engine.rounds, mostRounds);
            for (Event* event : engine.events.takeRound()) {
                dispatch(*event);
                propagate();
            }
        } else if (!engine.settling.empty()) {
            settleOne();
            propagate();
        } else {
            return;
        }
    }
}

// Most instants hold one event that causes nothing more, and then no round needs forming.
inline void Scheduler::runEvents() {
    Engine& engine = *engine_;
    Event& event = engine.events.pop();
    if (engine.events.earliest() == now_) {
        engine.events.enqueue(event, now_);
        engine.events.reach(now_);
    } else {
        engine.rounds = 0;
        dispatch(event);
        if (!engine.structureChanged && !engine.waves.pending() && engine.events.dueCount() == 0 &&
            engine.settling.empty())
            return;
    }
    runInstant();
}

void Scheduler::settle() {
    runInstant();
}

void Scheduler::sample() {
    std::vector<Component*>& sampling = engine_->sampling;
    while (!sampling.empty()) {
        Component& component = *sampling.back();
        sampling.pop_back();
        component.sampleRequested_ = false;
        runHook(component, now_, [&] { component.sample(); });
    }
}

void Scheduler::discardConsequences() {
    Engine& engine = *engine_;
    engine.waves.discard();
    for (Event* event : engine.events.takeRound()) {
        event->value = {};
        engine.events.release(*event);
    }
    for (Component* component : engine.settling) component->settleRequested_ = false;
    engine.settling.clear();
}

// Pending events and task lists point at deleted nodes. Cleaning them takes a pass over all, so it is done in batches.
void Scheduler::collectGarbage() {
    Engine& engine = *engine_;
    if (engine.database.garbage() < engine.events.capacity() / 64) return;
    engine.events.forgetDeletedNodes();
    engine.tasks.forgetDeletedNodes();
    engine.database.collectGarbage();
}

void Scheduler::runRunners() {
    std::vector<Runner*>& runners = engine_->stoppedRunners;
    std::sort(runners.begin(), runners.end(), comesLater);
    while (!runners.empty()) {
        Runner& runner = *runners.back();
        runners.pop_back();
        engine_->toldNext = now_;
        runHook(runner, now_, [&] { runner.run(); });
        if (engine_->toldNext == now_) continue;
        const Time reached = std::min({engine_->toldNext, runner.stopTime_, runner.Runner::limit()});
        engine_->undisturbedUntil = std::max(engine_->undisturbedUntil, reached);
    }
    engine_->pause = Time::never();
}

template <class Pass>
inline void Scheduler::advanceThrough(Time limit, const std::atomic<bool>& attention, const Pass& pass) {
    Engine& engine = *engine_;
    initialize();
    runInstant();
    if (now_ < limit) sample();
    while (now_ < limit && !stopRequested()) {
        if (engine.database.garbage() != 0) collectGarbage();
        while (engine.tasks.hasLoadsDue() || !engine.stoppedRunners.empty()) {
            engine.tasks.load(now_);
            engine.pause = limit;
            runRunners();
            runInstant();  // a load hook may have caused something
            if (!engine.sampling.empty()) sample();
        }
        const Time next = pass(std::min(limit, engine.tasks.nextTick()));
        now_ = std::min(next, engine.events.earliest());
        if (now_ < next) {
            runEvents();
            if (attention.load(std::memory_order_relaxed) || !engine.sampling.empty()) return;
            continue;
        }
        if (now_ == Time::never()) return;
        engine.events.reach(now_);
        if (engine.tasks.nextTick() == now_) {
            calculating_ = true;
            engine.tasks.calculate(now_);
            calculating_ = false;
            engine.tasks.save(now_);
        }
        if (engine.division != nullptr) engine.division->tasksSaved();
        runInstant();
        if (attention.load(std::memory_order_relaxed) || !engine.sampling.empty()) return;
    }
}

void Scheduler::advance(Time limit, const std::atomic<bool>& attention) {
    advanceThrough(limit, attention, [](Time next) { return next; });
}

void Scheduler::advance(Time limit, const std::atomic<bool>& attention, SchedulerGate& gate) {
    engine_->undisturbedUntil = now_;
    advanceThrough(limit, attention, [&](Time next) {
        const Time due = std::min(next, engine_->events.earliest());
        const Time allowed = gate.pass(now_, std::max(now_ + Duration{1}, engine_->undisturbedUntil), due);
        return allowed < due ? allowed : next;
    });
}

void Scheduler::advance(Time limit) {
    do {
        advance(limit, std::atomic<bool>(false));
    } while (now_ < limit && !stopRequested());
}

Time Scheduler::nextTime() {
    if (!engine_->stoppedRunners.empty()) return now_ + Duration{1};
    if (engine_->events.dueCount() != 0 || !engine_->settling.empty()) return now_;
    return engine_->toldNext = std::min({engine_->events.earliest(), engine_->tasks.nextTick(), engine_->pause});
}

std::uint64_t Scheduler::eventCount() const {
    return engine_->eventCount + engine_->tasks.stepCount();
}

void Scheduler::requestSettle(Component& component) {
    if (calculating_) refuseScheduling(now_);
    if (!component.isAlive() || std::exchange(component.settleRequested_, true)) return;
    engine_->settling.push_back(&component);
    std::push_heap(engine_->settling.begin(), engine_->settling.end(), comesLater);
}

void Scheduler::requestSample(Component& component) {
    if (calculating_) refuseScheduling(now_);
    if (component.isAlive() && !std::exchange(component.sampleRequested_, true))
        engine_->sampling.push_back(&component);
}

void Scheduler::requestStop(const Component& component, const std::string& reason) {
    Engine& engine = *engine_;
    const std::scoped_lock lock(engine.stopMutex);
    // Of tasks that ask side by side, the first in the model is named.
    if (stopRequested_.exchange(true) && !(calculating_ && component.precedes(*engine.stoppedBy))) return;
    engine.stoppedBy = &component;
    engine.stopReason = component.path() + ": " + reason;
}

std::string Scheduler::stopReason() const {
    const std::scoped_lock lock(engine_->stopMutex);
    return engine_->stopReason;
}

void Scheduler::relist(const TaskStep& task) {
    engine_->tasks.relist(task);
}

void Scheduler::resume(Runner& runner) {
    if (runner.isAlive()) engine_->stoppedRunners.push_back(&runner);
}

// These two stand here so that `schedule` is inlined into them: they are the hottest calls that a plugin makes.
[[gnu::flatten]] EventHandle Component::schedule(Time time, const Member& method, Value&& value) {
    return scheduler().schedule(time, *this, *this, method, std::move(value));
}

[[gnu::flatten]] EventHandle Component::scheduleIn(Duration delay, const Member& method, Value&& value) {
    return scheduler().schedule(scheduler().now() + delay, *this, *this, method, std::move(value));
}

}  // namespace vtb
