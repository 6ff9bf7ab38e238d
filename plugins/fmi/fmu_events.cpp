// The part of Fmu that runs ahead of the model, for FMUs that may stop between their ticks.
#include "fmu.hpp"

#include <vtb/scheduler.hpp>

#include <algorithm>

namespace vtb::fmi {
namespace {

/// It sets off this long after a stop, and so with all that has happened at the stop, commands included.
constexpr Duration lingering{1};

}  // namespace

double Fmu::ownTime(Time time) const {
    const bool onTick = period().ticksAt(time) && period().denominator() != 1;
    return *startTime_ + (onTick ? static_cast<double>(period().ticksUntil(time)) * seconds(period()) : seconds(time));
}

void Fmu::startRunningAhead() {
    for (const Member& member : variables()) {
        if (member.role != Role::Input || variableOf(member)->passing != Passing::Clock) continue;
        keep(property(member).subscribe([this](Property&) { requestSettle(); }));
        interruptible_ =
            package_->capabilities().rollsBack && package_->capabilities().variesStep && *restores_ && !*retries_;
    }
    after(lingering, &Fmu::setOff);
}

void Fmu::publishAll() {
    slave_->fetchOutputs();
    publishOutputs();
    publishWatched();
    if (slave_->terminated()) terminate();
}

void Fmu::setOff() {
    if (slave_->terminated()) return;
    latchInputs();
    if (slave_->sendInputs() || slave_->terminated()) publishAll();
    if (slave_->terminated()) return;
    if (interruptible_) slave_->mark();
    const Time limit = period().tickAfter(Time{now().ns - lingering.ns});
    if (!slave_->runAhead(ownTime(limit))) slave_->reportRejection();
    const Time reached = slave_->time() >= ownTime(limit) ? limit : Time() + fromSeconds(slave_->time() - *startTime_);
    isAhead_ = true;
    arrival_ = at(std::clamp(reached, now(), limit), &Fmu::arrive);
}

void Fmu::arrive() {
    isAhead_ = false;
    publishAll();
    // Settling waits for the other events of this instant, so that their order does not matter to this one.
    if (slave_->hasEventDue() || slave_->isTriggered()) requestSettle();
    after(lingering, &Fmu::setOff);
}

void Fmu::catchUp() {
    cancel(arrival_);
    isAhead_ = false;
    slave_->rollBack();
    while (!slave_->terminated() && slave_->time() < ownTime(now())) {
        if (!slave_->runAhead(ownTime(now()))) slave_->reportRejection();
        if (slave_->hasEventDue()) slave_->handleEvent();
    }
    after(lingering, &Fmu::setOff);
}

void Fmu::settle() {
    if (isAhead_ && !(interruptible_ && slave_->isTriggered())) return;
    if (isAhead_) catchUp();
    latchInputs();
    slave_->sendInputs();
    publishAll();
}

}  // namespace vtb::fmi
