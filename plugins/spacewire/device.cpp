#include "device.hpp"

namespace vtb::spacewire {

PortKind cableKind() {
    return {.name = "spacewire.Port", .help = "A SpaceWire connector, on a node, a router or a link"};
}

void Device::describe(Class<Device>& c) {
    c.help("A SpaceWire node or router.");
    c.abstract();
    c.parameter("logicalAddress", &Device::logicalAddress_, "Computed routes lead to it, unless it is 254")
        .atLeast(firstLogicalAddress)
        .atMost(rmap::defaultAddress);
    c.parameter("buffer", &Device::buffer_, "Characters that a port's receive buffer holds")
        .atLeast(32)
        .atMost(4096)
        .fixed();
    c.parameter("directRate", &Device::directRate_, "How fast it sends where no Link stands between it and the far end")
        .unit("bit/s")
        .atLeast(lowestRate)
        .atMost(highestRate);
    c.parameter("timeCodePeriod", &Device::timeCodePeriod_, "Makes it the time master, which sends a code this often");
    c.state("timeCode", &Device::timeCode_, "The last time-code that it has received or sent");
    c.state("timeCodes", &Device::timeCodes_, "Valid time-codes received");
    c.state("lastTimeCode", &Device::lastTimeCode_, "When the last of those arrived");
    c.state("droppedCodes", &Device::droppedCodes_, "Codes that could not be sent, or came with another type");
    c.state("ends", &Device::endStates_, "Each port's state machine, buffer and transmitter").hidden();
    c.state("timers", &Device::timers_, "Their timers").hidden().unhashed();
    c.state("codeTimer", &Device::codeTimer_, "The next time-code").hidden().unhashed();
    c.method("sendTimeCode", &Device::sendTimeCode, "Sends this time-code by every port");
    c.method("emitTimeCode", &Device::emitTimeCode, "The master's period is over").hidden();
    c.method("wake", &Device::wake, "A port's timer has run out").hidden();
    c.feedThrough({}, {}, &Device::parametersChanged);
}

void Device::initialize() {
    clock_ = &scheduler();
    wake_ = &classInfo().member("wake");
    endStates_ = std::vector<EndState>(ends_.size());
    timers_ = std::vector<Timer>(ends_.size() * End::jobCount);
    bindEnds();
    connections_ = database().onConnection([this](Node& /*connector*/) {
        rewired_ = true;
        requestSettle();
    });
}

void Device::bindEnds() {
    endStates_.edit([&](std::vector<EndState>& states) {
        for (End& end : ends_) end.bind(states.at(end.index()));
    });
    timers_.edit([&](std::vector<Timer>& timers) { timerList_ = timers.data(); });
}

void Device::start() {
    End::batch([&] {
        for (End& end : ends_) end.mark(End::Job::Control);
    });
}

void Device::settle() {
    if (!std::exchange(rewired_, false)) return;
    End::batch([&] {
        for (End& end : ends_) end.inspectCable();
    });
}

void Device::restoreState(const PrivateState& /*state*/) {
    bindEnds();
    for (End& end : ends_) end.rebindCable();
}

void Device::parametersChanged() {
    End::batch([&] {
        for (End& end : ends_) end.inspectCable();
        applyParameters();
    });
    planTimeCode();
}

void Device::setTimer(const End& end, End::Job job, Time time) {
    const std::int64_t number = (std::int64_t{end.index()} * End::jobCount) + static_cast<int>(job);
    Timer& timer = timerList_[number];
    if (timer.time == time) return;
    if (timer.time != Time::never()) clock_->cancel(timer.event);
    timer = {clock_->schedule(time, *this, *this, *wake_, number), time};
}

void Device::wake(std::int64_t timer) {
    End& end = ends_.at(timer / End::jobCount);
    const auto job = static_cast<End::Job>(timer % End::jobCount);
    timerList_[timer].time = Time::never();
    End::batch([&] { job == End::Job::Receive ? expired(end) : end.mark(job); });
}

void Device::planTimeCode() {
    const bool dueNow = scheduler().isPending(*codeTimer_) && *timeCodePeriod_ && timeCodePeriod_->ticksAt(now());
    if (dueNow) return;  // that event plans the next
    cancel(*codeTimer_);
    if (*timeCodePeriod_) codeTimer_ = at(timeCodePeriod_->tickAfter(now()), &Device::emitTimeCode);
}

void Device::emitTimeCode() {
    if (*timeCodePeriod_ && timeCodePeriod_->ticksAt(now())) sendTimeCode((*timeCode_ + 1) % 64);
    planTimeCode();
}

void Device::sendTimeCode(std::int64_t code) {
    if (code < 0 || code > 0xFF) {
        countDroppedCodes(1);
        return;
    }
    if (code < 64) timeCode_ = static_cast<int>(code);
    End::batch([&] {
        for (End& end : ends_) {
            if (end.port().isConnected() && !end.sendCode(static_cast<std::uint8_t>(code))) countDroppedCodes(1);
        }
    });
}

void Device::hearCode(End& end, std::uint8_t code) {
    if (code >= 64) {
        countDroppedCodes(1);
        return;
    }
    const bool valid = code == (*timeCode_ + 1) % 64;
    timeCode_ = code;
    if (!valid) return;
    increase(timeCodes_);
    lastTimeCode_ = time();
    tick(end, code);
}

}  // namespace vtb::spacewire
