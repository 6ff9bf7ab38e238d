#include <vtb/scheduler.hpp>

#include <fmt/core.h>

namespace vtb {

Scheduler& Component::refuseIdle() const {
    throw Error(
        fmt::format("'{}' is not in a run, so it has no time and cannot schedule; wait for initialize()", path()));
}

Time Component::now() const {
    return scheduler().now();
}
bool Component::cancel(EventHandle event) {
    return scheduler().cancel(event);
}
void Component::requestSettle() {
    scheduler().requestSettle(*this);
}
void Component::requestSample() {
    scheduler().requestSample(*this);
}
void Component::requestStop(const std::string& reason) {
    scheduler().requestStop(*this, reason);
}

void Component::send(MessagePort& port, const Value& message, Duration delay) {
    // By index, because an interceptor may break a connection.
    for (std::size_t i = 0; i < port.wires().size(); ++i) send(*port.wires()[i], message, delay);
}

void Component::send(Wire& wire, Value message, Duration delay) {
    const MessagePort& receiver = wire.receiver();
    if (!wire.admit(message) || receiver.member().invoke == nullptr) return;
    auto* const target = dynamic_cast<Component*>(&receiver.owner());
    if (target == nullptr)
        throw Error(fmt::format("'{}' cannot receive messages, because it is no Component", receiver.owner().path()));
    scheduler().schedule(now() + delay, *this, *target, receiver.member(), std::move(message));
}

void TaskStep::describe(Class<TaskStep>& c) {
    c.latches();
    c.parameter("period", &TaskStep::period_, "Length of a step, as a time or a frequency").fixed();
}

void TaskStep::checkPeriod() const {
    if (!period() && !steppedByAncestor_)
        throw Error(fmt::format("{} needs 'period', such as period=\"10 ms\"", classInfo().name()));
}

void TaskStep::wantSave(bool wanted) {
    if (!std::exchange(hasSave_, wanted) && wanted && scheduler_ != nullptr) scheduler_->relist(*this);
}

void TaskStep::validate() {
    checkPeriod();
}

void Runner::describe(Class<Runner>& c) {
    c.latches();
    c.parameter("quantum", &Runner::quantum_, "How far it may run ahead; 1 ms by default").fixed();
    c.method("arrive", &Runner::arrive, "The model has reached its stop").hidden();
    c.method("wake", &Runner::wake, "An input has changed while it was ahead").hidden();
}

Time Runner::limit() {
    return quantum_->tickAfter(now());
}

void Runner::rollBack(Time /*time*/) {
    throw Error(fmt::format("{} declares that it rolls back, so it must override rollBack()", classInfo().name()));
}

void Runner::begin() {
    scheduler().resume(*this);
    if (lateInput_ != LateInput::RollsBack) return;
    for (const Member& member : classInfo().members()) {
        if (member.role != Role::Input && (member.role != Role::Parameter || member.fixed)) continue;
        keep(property(member).subscribe([this](Property&) {
            if (ahead_ && scheduler_ != nullptr && stopTime_ != now()) after({}, &Runner::wake);
        }));
    }
}

void Runner::run() {
    latchInputs();
    const Time allowed = limit();
    stopTime_ = advance(allowed);
    if (stopTime_ <= now() || stopTime_ > allowed) {
        throw Error(fmt::format("advance() returned {}, but must return a time after the present and up to {}",
                                toString(stopTime_), toString(allowed)));
    }
    ahead_ = true;
    stopEvent_ = at(stopTime_, &Runner::arrive);
}

Time Runner::interrupt() {
    if (stopTime_ != now()) {
        if (lateInput_ == LateInput::Waits) return stopTime_;
        rollBack(now());
    }
    cancel(stopEvent_);
    arrive();
    return now();
}

void Runner::arrive() {
    if (!std::exchange(ahead_, false)) return;
    stopped();
    publishOutputs();
    scheduler().resume(*this);
}

}  // namespace vtb
