#include "pacing.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>

namespace vtb {
namespace {

using namespace std::chrono_literals;

constexpr auto shortestPause = 50ms;
constexpr auto viewInterval = 20ms;
constexpr auto servingInterval = 100us;
constexpr double longestWait = 1e18;  // ns; keeps sums within the range of the clocks

constexpr auto binLimits = [] {
    std::array<std::int64_t, PaceStatistics::binCount> limits{1'000, 2'000, 5'000};
    for (std::size_t i = 3; i < limits.size(); ++i) limits[i] = 10 * limits[i - 3];
    limits.back() = Time::never().ns;
    return limits;
}();

}  // namespace

void Pacing::describe(Class<Pacing>& c) {
    c.help("Holds a live run to the wall clock, and shows how late it is. It counts only directly under the model.");
    c.observer();
    const auto setting = [&](std::string_view name, auto field, std::string_view help) {
        return c.parameter(name, field, help).fixed().unhashed();
    };
    setting("factor", &Pacing::factor_, "Simulated seconds in a second; 0 for full speed").atLeast(0);
    setting("overrun", &Pacing::overrun_, "What a run does that is later than 'tolerance'")
        .choices({"catchUp", "slip", "stop"});
    setting("tolerance", &Pacing::tolerance_, "More lateness than this is an overrun").atLeast(0);
    setting("spin", &Pacing::spin_, "It stays awake for this long before a deadline").atLeast(0).atMost(1);
    setting("priority", &Pacing::priority_, "Real-time priority (SCHED_FIFO); 0 for none").atLeast(0).atMost(99);
    setting("cpu", &Pacing::cpu_, "The core to run on; -1 for any").atLeast(-1).below(CPU_SETSIZE);
    setting("lockMemory", &Pacing::lockMemory_, "Keeps the process's memory from being paged out");
    c.state("lateness", &Pacing::lateness_, "How late the last instant began, in wall time").unit("s").unhashed();
    c.state("maxLateness", &Pacing::maxLateness_, "The most so far").unit("s").unhashed();
    c.state("slipped", &Pacing::slipped_, "The wall time that has been given up").unit("s").unhashed();
    c.state("overruns", &Pacing::overruns_, "Times that the lateness has risen above the tolerance").unhashed();
}

Pacing* Pacing::findIn(const Database& database) {
    for (Node* node = database.root().firstChild(); node != nullptr; node = node->nextSibling()) {
        if (auto* const found = node->classInfo().isObserver() ? dynamic_cast<Pacing*>(node) : nullptr) return found;
    }
    return nullptr;
}

PaceOptions Pacing::options() const {
    return {*factor_, *overrun_, *tolerance_, *spin_, *priority_, *cpu_, *lockMemory_};
}

void Pacing::show(const PaceStatistics& statistics) {
    lateness_ = seconds(statistics.lateness);
    maxLateness_ = seconds(statistics.maxLateness);
    slipped_ = seconds(statistics.slipped);
    overruns_ = statistics.overruns;
}

Duration PaceStatistics::limitOfBin(std::size_t bin) {
    return {binLimits.at(bin)};
}

Pacer::Pacer(std::unique_ptr<State> state) : state_(std::move(state)) {}
Pacer::~Pacer() = default;

std::optional<PaceOptions> Pacer::optionsIn(const Database& database) {
    const Pacing* const node = Pacing::findIn(database);
    return node != nullptr ? std::optional(node->options()) : std::nullopt;
}

void Pacer::set(const PaceOptions& options) {
    if (!(options.factor >= 0)) throw Error("the factor of pacing must be a number that is not negative");
    if (options.tolerance < Duration() || options.spin < Duration())
        throw Error("the tolerance and the spin of pacing cannot be negative");
    if (options.priority < 0 || options.priority > 99) throw Error("a real-time priority is from 1 to 99");
    if (options.cpu < -1 || options.cpu >= CPU_SETSIZE) throw Error(fmt::format("there is no core {}", options.cpu));
    const std::scoped_lock lock(state_->mutex);
    state_->wanted = options;
    if (std::isinf(options.factor)) state_->wanted.factor = 0;
    state_->wasSet = true;
    state_->changed = true;
    state_->attention = true;
    state_->reactor.wake();
}

void Pacer::setFactor(double factor) {
    PaceOptions changed = options();
    changed.factor = factor;
    set(changed);
}

PaceOptions Pacer::options() const {
    const std::scoped_lock lock(state_->mutex);
    return state_->wanted;
}

PaceStatistics Pacer::statistics() const {
    const std::scoped_lock lock(state_->mutex);
    return state_->statistics;
}

void Pacer::State::bind(Database& model, bool isLive) {
    database = &model;
    const Pacing* const found = Pacing::findIn(model);
    node = found != nullptr ? found->id() : NodeId();
    const std::scoped_lock lock(mutex);
    if (found == nullptr || !isLive || wasSet) return;
    wanted = found->options();
    if (std::isinf(wanted.factor)) wanted.factor = 0;
    changed = true;
}

void Pacer::State::adopt() {
    const std::scoped_lock lock(mutex);
    changed = false;
    anchored = anchored && wanted.factor == active.factor;
    active = wanted;
    privileges.reset();
}

void Pacer::State::leave() {
    if (!privileges) return;
    privileges.reset();
    leftAt = Clock::now();
}

Time Pacer::State::pass(Time now, Time earliest, Time due) {
    if (!privileges) {
        if (leftAt != Clock::time_point() && Clock::now() - std::exchange(leftAt, {}) > shortestPause) anchored = false;
        for (const std::string& refusal : privileges.emplace(active).refusals()) {
            if (std::ranges::count(refusals, refusal) == 0)
                database->root().log(Severity::Warning, refusals.emplace_back(refusal));
        }
    }
    Clock::time_point wall = Clock::now();
    if (!std::exchange(anchored, true)) {
        anchor = now;
        anchorWall = wall;
    }
    const double ahead = std::min(static_cast<double>((due - anchor).ns) / active.factor, longestWait);
    const Clock::time_point deadline = anchorWall + Clock::duration(static_cast<std::int64_t>(ahead));
    const Clock::time_point alert = deadline - Clock::duration(active.spin.ns);
    for (; wall < deadline; wall = Clock::now()) {
        const bool looks = wall >= lookAt;
        if (looks) lookAt = wall + viewInterval;
        if (reactor.takeWake() || (looks && deadline > lookAt && attention.load())) {
            const double gone = static_cast<double>((wall - anchorWall).count()) * active.factor;
            const Time reached = anchor + Duration{static_cast<std::int64_t>(std::min(gone, 9 * longestWait))};
            attention = true;
            return std::min(std::max(reached, earliest), due);
        }
        wall < alert ? reactor.waitUntil(std::min(alert, lookAt)) : reactor.serve();
        servedAt = wall;
    }
    if (wall - servedAt > servingInterval + Clock::duration(active.spin.ns)) {
        servedAt = wall;
        reactor.serve();
    }
    noteLateness({(wall - deadline).count()}, due);
    return due;
}

void Pacer::State::noteLateness(Duration lateness, Time due) {
    const bool isOverrun = lateness > active.tolerance;
    {
        const std::scoped_lock lock(mutex);
        ++statistics.instants;
        ++statistics.histogram[std::ranges::upper_bound(binLimits, lateness.ns) - binLimits.begin()];
        statistics.lateness = lateness;
        statistics.maxLateness = std::max(statistics.maxLateness, lateness);
        if (isOverrun && !overrunning) ++statistics.overruns;
        overrunning = isOverrun && active.overrun == Overrun::CatchUp;
        if (isOverrun && active.overrun == Overrun::Slip) {
            anchorWall += Clock::duration(lateness.ns);
            statistics.slipped = statistics.slipped + lateness;
        }
    }
    if (Node* const shown = database->find(node)) static_cast<Pacing*>(shown)->show(statistics);
    if (!isOverrun || active.overrun != Overrun::Stop) return;
    throw Error(fmt::format("overrun: the instant at {} is {:.3f} ms late, and the tolerance is {:g} ms; raise that, "
                            "lower the factor, or let the run catch up or slip",
                            toString(due), 1e3 * seconds(lateness), 1e3 * seconds(active.tolerance)),
                ErrorCode::RunFailed);
}

}  // namespace vtb
