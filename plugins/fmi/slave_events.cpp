// The part of Slave for FMUs with events and clocks.
#include "slave.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vtb::fmi {
namespace {

constexpr int mostEventPasses = 1000;
constexpr double neverDue = std::numeric_limits<double>::infinity();

/// Times closer than this are one instant to the scheduler.
double slackAt(double time) {
    return std::max(0.5e-9, 4 * std::numeric_limits<double>::epsilon() * std::abs(time));
}

bool isPeriodic(const Variable& clock) {
    return clock.intervalVariability != "changing" && clock.intervalVariability != "countdown";
}

}  // namespace

bool Slave::isDue(double time) const {
    return time <= progress_.time + slackAt(progress_.time);
}

void Slave::startClocks() {
    for (const Binding* input : clocked_) {
        const Member& member = input->property->member();
        if (member.role == Role::Input && !(workingValue(*input) == member.defaultValue))
            send(*input, workingValue(*input));
    }
    for (std::size_t i = 0; i < clocks_.size(); ++i) {
        const Variable& clock = *clocks_[i]->variable;
        ClockState& state = progress_.clocks[i];
        if (!clock.isTimedClock()) continue;
        if (!isPeriodic(clock)) {
            plan(i, true);
            continue;
        }
        const std::optional<double> told =
            clock.intervalVariability == "constant" ? std::nullopt : instance_->interval(clock.reference);
        state.interval = told.value_or(clock.interval.value_or(0));
        if (!(state.interval >= 1e-9))
            throw Error(fmt::format("the periodic clock '{}' has no interval of at least 1 ns", clock.name));
        state.next = state.origin = progress_.time + (clock.interval ? clock.shift : instance_->shift(clock.reference));
    }
}

void Slave::plan(std::size_t clock, bool ticked) {
    const Variable& variable = *clocks_[clock]->variable;
    ClockState& state = progress_.clocks[clock];
    const std::string& kind = variable.intervalVariability;
    if (!ticked && kind != "countdown") return;
    const std::optional<double> told =
        kind == "constant" || kind == "fixed" ? std::nullopt : instance_->interval(variable.reference);
    if (told && *told != state.interval) {
        state.interval = *told;
        state.origin = progress_.time;
        state.periods = 0;
    }
    if (isPeriodic(variable)) {
        state.next = state.origin + (++state.periods * state.interval);
    } else if (told || (kind == "changing" && state.interval > 0)) {
        state.next = progress_.time + state.interval;
    } else if (ticked) {
        state.next = neverDue;
    }
}

bool Slave::triggers(std::size_t clock) const {
    Property& port = *clocks_[clock]->property;
    const double value = *static_cast<const double*>(port.workingData());
    return port.member().role == Role::Input && value != 0 && !sameReal(value, progress_.clocks[clock].seen);
}

bool Slave::isTriggered() const {
    for (std::size_t i = 0; i < clocks_.size(); ++i) {
        const Property& port = *clocks_[i]->property;
        if (port.member().role == Role::Input &&
            !sameReal(*static_cast<const double*>(port.data()), progress_.clocks[i].seen))
            return true;
    }
    return false;
}

bool Slave::hasEventDue() const {
    const auto ticks = [&](const ClockState& clock) { return isDue(clock.next); };
    return !terminated() && (progress_.eventAsked || isDue(progress_.nextEvent) ||
                             std::any_of(progress_.clocks.begin(), progress_.clocks.end(), ticks));
}

bool Slave::isClockedBy(const Binding& binding, const std::vector<std::size_t>& active) const {
    const std::vector<std::size_t>& own = binding.variable->clocks;
    return std::any_of(active.begin(), active.end(), [&](std::size_t clock) {
        const auto index = static_cast<std::size_t>(clocks_[clock] - bindings_.data());
        return std::find(own.begin(), own.end(), index) != own.end();
    });
}

std::vector<std::size_t> Slave::activateClocks() {
    std::vector<std::size_t> active;
    for (std::size_t i = 0; i < clocks_.size(); ++i) {
        ClockState& state = progress_.clocks[i];
        const bool ticks = isDue(state.next) || triggers(i);
        if (clocks_[i]->property->member().role == Role::Input) state.seen = workingValue(*clocks_[i]).as<double>();
        if (!ticks) continue;
        instance_->set(clocks_[i]->slot, true);
        state.ticks += 1;
        active.push_back(i);
    }
    for (const Binding* input : clocked_) {
        if (input->property->member().role == Role::Input && isClockedBy(*input, active))
            send(*input, workingValue(*input));
    }
    return active;
}

void Slave::readClocks(std::vector<std::size_t>& active) {
    for (std::size_t i = 0; i < clocks_.size(); ++i) {
        if (clocks_[i]->variable->isTimedClock()) plan(i, std::find(active.begin(), active.end(), i) != active.end());
        if (clocks_[i]->variable->causality != "output" || !instance_->get(clocks_[i]->slot).as<bool>()) continue;
        progress_.clocks[i].ticks += 1;
        active.push_back(i);
    }
    for (const Binding* output : clocked_) {
        if (output->property->member().isComputed() && isClockedBy(*output, active)) fetch(*output);
    }
    ticked_ = ticked_ || !active.empty();
}

void Slave::iterateEvent() {
    progress_.eventAsked = false;
    for (int pass = 0;; ++pass) {
        if (pass == mostEventPasses)
            throw Error(fmt::format("the FMU's event has not settled after {} passes", mostEventPasses),
                        ErrorCode::RunFailed);
        std::vector<std::size_t> active = activateClocks();
        readClocks(active);
        const Update update = instance_->update();
        progress_.terminated = update.terminates;
        if (terminated()) return;
        // One that lies behind would be due for ever.
        progress_.nextEvent = update.nextEvent > progress_.time ? update.nextEvent : neverDue;
        bool again = update.again;
        for (std::size_t i = 0; i < clocks_.size(); ++i) {
            if (clocks_[i]->variable->isTimedClock()) plan(i, false);
            again = again || isDue(progress_.clocks[i].next);
        }
        if (!again) break;
    }
    instance_->change(Change::ExitEvent);
}

void Slave::handleEvent() {
    if (!package_.modelExchange) reconfigure();  // Co-Simulation does that in step mode
    instance_->change(Change::EnterEvent);
    sendChanged();
    iterateEvent();
}

bool Slave::sendInputs() {
    ticked_ = false;
    bool needsEvent = false;
    // To a solver, even a continuous input jumps, because it is held through each step.
    for (std::size_t i = 0; i < settables_.size() && !needsEvent; ++i)
        needsEvent = (package_.modelExchange || settables_[i]->variable->variability != "continuous") && isChanged(i);
    for (std::size_t i = 0; i < clocks_.size(); ++i) {
        if (clocks_[i]->property->member().role != Role::Input) continue;
        needsEvent = needsEvent || triggers(i);
        if (!triggers(i)) progress_.clocks[i].seen = workingValue(*clocks_[i]).as<double>();
    }
    if (terminated()) return false;
    if (package_.capabilities().hasEventMode && (needsEvent || hasEventDue())) {
        handleEvent();
    } else {
        sendChanged();
    }
    return ticked_;
}

bool Slave::runAhead(double end) {
    constexpr double shortestRetry = 1e-9;
    const double start = progress_.time;
    double event = progress_.nextEvent;
    for (const ClockState& clock : progress_.clocks) event = std::min(event, clock.next);
    // An event at the end of the step gets the very time that the FMU has named, because it will compare the two.
    if (event <= end + slackAt(end)) end = event;
    if (end <= start || (isDue(end) && !package_.modelExchange)) {
        progress_.time = std::max(start, end);
        return true;
    }
    if (retries_) instance_->change(Change::Mark);
    Stop stop = instance_->step(start, end - start, end);
    while (stop.reason == Stop::Reason::Rejected && retries_ && end - start > shortestRetry) {
        instance_->change(Change::RollBack);
        end = start + ((end - start) / 2);
        stop = instance_->step(start, end - start, end);
    }
    if (!judge(stop)) return false;
    progress_.time = stop.reason == Stop::Reason::Reached ? end : std::clamp(stop.time, start, end);
    progress_.eventAsked = stop.hasEvent && package_.capabilities().hasEventMode;
    progress_.stalls = progress_.time - start < 2 * slackAt(start) ? progress_.stalls + 1 : 0;
    if (progress_.stalls > mostEventPasses) {
        throw Error(
            fmt::format("the FMU chatters: it has stopped {} times in a row within a nanosecond", mostEventPasses),
            ErrorCode::RunFailed);
    }
    return true;
}

}  // namespace vtb::fmi
