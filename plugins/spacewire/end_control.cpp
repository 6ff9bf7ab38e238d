#include "link.hpp"

#include <algorithm>

namespace vtb::spacewire {
namespace {

// The nominal times of ECSS-E-ST-50-12C. A link starts at 10 Mbit/s.
constexpr Duration resetTime{6'400};
constexpr Duration waitTime{12'800};
constexpr Duration disconnectTime{850};
constexpr Duration firstNull{800};
constexpr Duration firstFct{400};

}  // namespace

End* traceFrom(const MessagePort& port, std::vector<Span>& spans) {
    for (const MessagePort* from = &port; from->isConnected();) {
        const MessagePort& to = from->wires().front()->receiver();
        if (auto* const device = dynamic_cast<Device*>(&to.owner())) {
            for (End& end : device->ends()) {
                if (&end.port() == &to) return &end;
            }
        }
        auto* const link = dynamic_cast<Link*>(&to.owner());
        if (link == nullptr || link == &port.owner()) break;
        const bool forward = &to == &link->entry(true);
        spans.push_back({link, forward});
        from = &link->entry(!forward);
    }
    return nullptr;
}

void End::rebindCable() {
    spans_.clear();
    peer_ = traceFrom(*port_, spans_);
}

void End::inspectCable() {
    std::vector<Span> spans;
    End* const far = traceFrom(*port_, spans);
    if (far != peer_) {
        unplug();
        if (far != nullptr) far->unplug();
    }
    peer_ = far;
    spans_ = std::move(spans);
    if (far == nullptr) return;
    far->rebindCable();
    const bool live = std::all_of(spans_.begin(), spans_.end(), [](Span span) { return span.link->isConnected(); });
    setCable(live);
    far->setCable(live);
}

void End::unplug() {
    if (peer_ == nullptr) return;
    End& far = *peer_;
    setCable(false);
    if (far.device_->isAlive()) far.setCable(false);
    // Both forget their Links, which may be deleted before the silence is noticed.
    for (const Span span : spans_) span.link->showRunning(false);
    for (End* const end : {this, &far}) {
        end->peer_ = nullptr;
        end->spans_.clear();
    }
}

void End::setCable(bool live) {
    double rate = spans_.empty() ? device_->directRate() : highestRate;
    for (const Span span : spans_) rate = std::min(rate, span.link->rate(span.forward));
    if (std::exchange(control().rate, rate / 1e9) != rate / 1e9) {
        mark(Job::Transmit);
        peer_->mark(Job::Transmit);
    }
    if (std::exchange(control().live, live) == live) return;
    if (!live) {
        loseSignal();
    } else if (control().disconnectAt == Time::never()) {
        enter(LinkState::ErrorReset);
    }
    mark(Job::Control);
    device_->linkChanged(*this);
}

void End::configure(bool enabled, bool autoStart) {
    if (control().enabled == enabled && control().autoStart == autoStart) return;
    control().enabled = enabled;
    control().autoStart = autoStart;
    if (!enabled && control().state >= LinkState::Started) reset(LinkError::None);
    for (End* const end : {this, peer_}) {
        if (end == nullptr) continue;
        end->mark(Job::Control);
        end->device_->linkChanged(*end);
    }
}

bool End::canRun() const {
    return control().live && control().enabled && peer_->control().enabled &&
           !(control().autoStart && peer_->control().autoStart);
}

void End::loseSignal() {
    stopTransfer();
    if (control().state == LinkState::ErrorReset) return;
    control().disconnectAt = std::min(control().disconnectAt, now() + disconnectTime);
    mark(Job::Control);
}

void End::stopTransfer() {
    if (out().feed != Feed::Idle) endPacket(false);
    device_->countDroppedCodes(std::ssize(out().codes));
    out().codes.clear();
    out().codeEnd = Time::never();
    out().fctDebt = 0;
    device_->setTimer(*this, Job::Transmit, Time::never());
    restamp();
    in().speed = 0;
    if (in().use == Use::Forwarding) outputEnd().mark(Job::Transmit);
}

void End::reset(LinkError cause) {
    stopTransfer();
    if (control().live && control().state >= LinkState::Started) peer_->loseSignal();
    closeFragment();
    control().error = cause;
    control().disconnectAt = Time::never();
    enter(LinkState::ErrorReset);
    mark(Job::Control);
}

Time End::nullHeardAt() const {
    if (!control().live || peer_->control().state < LinkState::Started) return Time::never();
    return std::max(peer_->control().sendingSince, control().listeningSince) + firstNull;
}

End::Transition End::nextTransition() const {
    const Control& own = control();
    Transition next;
    const auto consider = [&](Time time, LinkState state) {
        if (time < next.time) next = {time, state};
    };
    consider(own.disconnectAt, LinkState::ErrorReset);
    switch (own.state) {
        case LinkState::ErrorReset: consider(own.since + resetTime, LinkState::ErrorWait); break;
        case LinkState::ErrorWait: consider(own.since + waitTime, LinkState::Ready); break;
        case LinkState::Ready:
            // An attempt that must fail is not made, so that a dead link costs no events.
            if (canRun() && hasRoom() && peer_->hasRoom())
                consider(own.autoStart ? nullHeardAt() : now(), LinkState::Started);
            break;
        case LinkState::Started:
            consider(own.since + waitTime, LinkState::ErrorReset);
            consider(std::max(own.since + firstNull, nullHeardAt()), LinkState::Connecting);
            break;
        case LinkState::Connecting:
            consider(own.since + waitTime, LinkState::ErrorReset);
            if (own.live && peer_->control().state >= LinkState::Connecting)
                consider(std::max(own.since, peer_->control().connectingSince) + firstFct, LinkState::Run);
            break;
        case LinkState::Run: break;
    }
    return next;
}

void End::enter(LinkState state) {
    Control& own = control();
    const bool wasRunning = isRunning();
    own.state = state;
    own.since = now();
    if (state == LinkState::ErrorWait) own.listeningSince = now();
    if (state == LinkState::Started) own.sendingSince = now();
    if (state == LinkState::Connecting) own.connectingSince = now();
    if (state == LinkState::Run) own.error = LinkError::None;
    if (peer_ != nullptr) peer_->mark(Job::Control);
    if (wasRunning != isRunning()) announce();
    device_->linkChanged(*this);
}

void End::announce() {
    if (peer_ == nullptr) return;
    for (const Span span : spans_) span.link->showRunning(isRunning() && peer_->isRunning());
    mark(Job::Transmit);
    peer_->mark(Job::Transmit);
}

void End::runControl() {
    Transition next = nextTransition();
    for (; next.time <= now(); next = nextTransition()) {
        if (next.state == LinkState::ErrorReset) {
            reset(isRunning() ? LinkError::Disconnect : control().error);
        } else {
            enter(next.state);
        }
    }
    device_->setTimer(*this, Job::Control, next.time);
}

}  // namespace vtb::spacewire
