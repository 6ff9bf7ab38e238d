#include "link.hpp"

namespace vtb::spacewire {

void Link::describe(Class<Link>& c) {
    c.help("A SpaceWire cable between two nodes or routers. Members that end in 'Back' are for the way from b to a.");
    c.port("a", &Link::a_, cableKind(), "One end");
    c.port("b", &Link::b_, cableKind(), "The other end");
    c.parameter("rate", &Link::rate_, "Signalling rate once the link runs")
        .unit("bit/s")
        .atLeast(lowestRate)
        .atMost(highestRate);
    c.parameter("rateBack", &Link::rateBack_, "The rate from b to a; 0 for the same")
        .unit("bit/s")
        .atLeast(0)
        .atMost(highestRate);
    c.parameter("connected", &Link::connected_, "False while the cable is cut");
    c.parameter("bitErrorRate", &Link::bitErrorRate_, "The chance that a bit is flipped, NULLs included")
        .atLeast(0)
        .atMost(1);
    c.parameter("dropRate", &Link::dropRate_, "The chance that a packet vanishes unnoticed").atLeast(0).atMost(1);
    c.parameter("loadWindow", &Link::loadWindow_, "The time over which load is measured").fixed();
    c.state("running", &Link::running_, "Both ends are in Run");
    c.state("failures", &Link::failures_, "How often it has stopped running");
    c.state("parityErrors", &Link::parityErrors_, "Flipped bits");
    c.state("dropped", &Link::dropped_, "Packets lost through 'dropRate' and 'drop'");
    c.state("broken", &Link::broken_, "Packets under which it has failed");
    c.state("packets", &Link::packets_, "Packets carried from a to b");
    c.state("packetsBack", &Link::packetsBack_, "Packets carried from b to a");
    c.state("bytes", &Link::bytes_, "Bytes of the packets from a to b");
    c.state("bytesBack", &Link::bytesBack_, "Bytes of the packets from b to a");
    c.state("load", &Link::load_, "The share of the last window that packets from a to b took");
    c.state("loadBack", &Link::loadBack_, "The same from b to a");
    c.state("latency", &Link::latency_, "How long the last packet held the link, stalls included");
    c.state("maxLatency", &Link::maxLatency_, "The longest such time");
    c.state("busy", &Link::busy_, "Seconds of this window that packets took").hidden();
    c.state("busyBack", &Link::busyBack_, "The same from b to a").hidden();
    c.state("measuring", &Link::measuring_, "A window is open").hidden();
    c.state("toDrop", &Link::toDrop_, "Packets that it has yet to lose").hidden();
    c.state("errorTimer", &Link::errorTimer_, "The next flipped bit").hidden().unhashed();
    c.random("errorDraws", &Link::errorDraws_);
    c.random("lossDraws", &Link::lossDraws_);
    c.method("cut", &Link::cut, "Cuts the cable");
    c.method("restore", &Link::restore, "Mends the cable");
    c.method("drop", &Link::drop, "Loses this many of the next packets, either way");
    c.method("corrupt", &Link::corrupt, "Flips one bit on the way from a to b");
    c.method("flipBit", &Link::flipBit, "A random bit error strikes").hidden();
    c.method("closeWindow", &Link::closeWindow, "Works out the load").hidden();
    c.feedThrough({}, {}, &Link::parametersChanged);
}

void Link::validate() {
    if (*rateBack_ != 0 && *rateBack_ < lowestRate)
        throw Error("'rateBack' must be at least 2 Mbit/s, or 0 for the same as 'rate'");
    if (!*loadWindow_) throw Error("'window' must be longer than 0");
}

double Link::rate(bool forward) const {
    return forward || *rateBack_ == 0 ? *rate_ : *rateBack_;
}

End* Link::sender(bool forward) const {
    std::vector<Span> spans;
    return traceFrom(entry(forward), spans);
}

void Link::parametersChanged() {
    if (End* const end = sender(true)) End::batch([&] { end->inspectCable(); });
    planBitError();
}

void Link::showRunning(bool running) {
    if (running == *running_ || !isAlive()) return;
    running_ = running;
    if (!running) increase(failures_);
    planBitError();
}

void Link::drop(std::int64_t packets) {
    if (packets < 0) throw Error("the number of packets to drop cannot be negative");
    increase(toDrop_, std::min(packets, INT64_MAX - *toDrop_));
}

bool Link::swallowsNext() {
    if (!*measuring_) {
        measuring_ = true;
        at(loadWindow_->tickAfter(now()), &Link::closeWindow);
    }
    if (*toDrop_ > 0) {
        increase(toDrop_, -1);
    } else if (*dropRate_ == 0 || lossDraws_.uniform() >= *dropRate_) {
        return false;
    }
    increase(dropped_);
    return true;
}

void Link::count(bool forward, const Passage& passage) {
    State<double>& busy = forward ? busy_ : busyBack_;
    busy = *busy + (passage.bits / rate(forward));
    if (!passage.whole) {
        increase(broken_);
        return;
    }
    increase(forward ? packets_ : packetsBack_);
    increase(forward ? bytes_ : bytesBack_, passage.bytes);
    latency_ = passage.time;
    if (passage.time > *maxLatency_) maxLatency_ = passage.time;
}

void Link::closeWindow() {
    bool busy = false;
    for (const bool forward : {true, false}) {
        const End* const end = sender(forward);
        const double underway = end != nullptr ? end->bitsSent() / rate(forward) : 0;
        State<double>& taken = forward ? busy_ : busyBack_;
        const double sent = std::max(0.0, *taken + underway);
        (forward ? load_ : loadBack_) = std::min(1.0, sent / seconds(*loadWindow_));
        taken = -underway;  // it is counted again as that packet ends
        busy = busy || sent > 0 || (end != nullptr && end->out().feed != Feed::Idle);
    }
    measuring_ = busy;
    if (busy) at(loadWindow_->tickAfter(now()), &Link::closeWindow);
}

void Link::planBitError() {
    cancel(*errorTimer_);
    if (!*running_ || *bitErrorRate_ == 0) return;
    const double wait = -std::log1p(-errorDraws_.uniform()) / (*bitErrorRate_ * (rate(true) + rate(false)));
    constexpr double longestWait = 1e9;  // seconds; the clock holds no more than a few of them
    if (wait < longestWait) errorTimer_ = after(fromSeconds(wait), &Link::flipBit);
}

void Link::flipBit() {
    damage(errorDraws_.uniform() * (rate(true) + rate(false)) < rate(true));
}

void Link::corrupt() {
    damage(true);
}

void Link::damage(bool forward) {
    End* const receiver = sender(!forward);
    if (receiver == nullptr || !receiver->carries()) return;
    increase(parityErrors_);
    End::batch([&] { receiver->reset(LinkError::Parity); });
}

}  // namespace vtb::spacewire
