#include "terminal.hpp"

#include <numeric>

namespace vtb::spacewire {

Packet countingPacket(const Bytes& address, int size, std::int64_t first) {
    static constexpr auto twoRounds = [] {
        std::array<std::uint8_t, 512> bytes{};
        std::iota(bytes.begin(), bytes.end(), std::uint8_t{0});
        return bytes;
    }();
    Packet packet;
    packet.data.reserve(address.size() + size);
    packet.data.insert(packet.data.end(), address.begin(), address.end());
    const std::uint8_t* const round = twoRounds.data() + (first % 256);
    for (int left = size; left > 0; left -= 256)
        packet.data.insert(packet.data.end(), round, round + std::min(left, 256));
    return packet;
}

void Terminal::describe(Class<Terminal>& c) {
    c.help("A SpaceWire node with one port.");
    c.abstract();
    c.port("spw", &Terminal::spw_, cableKind(), "To a link, or straight to a router's port");
    c.parameter("enabled", &Terminal::enabled_, "False keeps the link down");
    c.parameter("autoStart", &Terminal::autoStart_, "It waits for the far end to start the link");
    c.parameter("queue", &Terminal::queue_, "Packets that can wait to be sent, within 256 MiB")
        .atLeast(1)
        .atMost(1 << 20);
    c.parameter("hold", &Terminal::hold, "It begins to take no further packet, so that the network backs up");
    c.parameter("babbling", &Terminal::babbling_, "A fault: it fills every gap with packets of nonsense");
    c.parameter("babbleAddress", &Terminal::babbleAddress_, "The bytes that lead those packets");
    c.parameter("babbleSize", &Terminal::babbleSize_, "The bytes that follow").atLeast(0).atMost(longestPacket);
    c.state("state", &Terminal::state_, "Of its end of the link")
        .choices({"ErrorReset", "ErrorWait", "Ready", "Started", "Connecting", "Run"});
    c.state("running", &Terminal::running_, "That state is Run");
    c.state("linkErrors", &Terminal::linkErrors_, "Disconnections and parity errors");
    c.state("sent", &Terminal::sent_, "Packets that have left whole");
    c.state("queued", &Terminal::queued_, "Packets that wait to be sent");
    c.state("dropped", &Terminal::dropped_, "Packets that found the queue full, or under which the link failed");
    c.state("packets", &Terminal::packets_, "Packets received with an EOP");
    c.state("bytes", &Terminal::bytes_, "Their bytes, with any address that no router has removed");
    c.state("errors", &Terminal::errors_, "Packets received with an EEP");
    c.state("empty", &Terminal::empty_, "End markers with no packet before them, which are discarded");
    c.state("lastArrival", &Terminal::lastArrival_, "The end of the last EOP");
    c.state("latency", &Terminal::latency_, "From when the last packet was queued until then");
    c.state("maxLatency", &Terminal::maxLatency_, "The longest such time");
    c.state("meanLatency", &Terminal::meanLatency_, "Their mean").unit("s");
    c.state("queuedBytes", &Terminal::queuedBytes_, "Of the packets that wait").hidden();
    c.state("wasEnabled", &Terminal::wasEnabled_, "What 'enabled' was when last looked at").hidden();
}

void Terminal::applyParameters() {
    // A host can disable the link too, which only a change of the parameter overrides.
    end().configure(*enabled_ != *wasEnabled_ ? *enabled_ : end().control().enabled, *autoStart_);
    wasEnabled_ = *enabled_;
    resume();
    if (end().out().feed == Feed::Idle) end().mark(End::Job::Transmit);
}

void Terminal::resume() {
    End::batch([&] { end().mark(End::Job::Receive); });
}

bool Terminal::submit(Packet packet, std::int64_t tag) {
    constexpr std::int64_t mostQueuedBytes = 256 << 20;
    const std::int64_t size = std::ssize(packet.data);
    if (end().queued() >= *queue_ || *queuedBytes_ + size > mostQueuedBytes) {
        increase(dropped_);
        return false;
    }
    increase(queuedBytes_, size);
    End::batch([&] { end().enqueue({std::move(packet), time(), tag}); });
    queued_ = end().queued();
    return true;
}

void Terminal::dropQueue() {
    while (end().queued() != 0) {
        increase(dropped_);
        finished(end().dequeue().tag, false);
    }
    queued_ = 0;
    queuedBytes_ = 0;
}

void Terminal::offer(End& end) {
    if (end.queued() == 0) refill();
    if (end.queued() == 0 && *babbling_) submit(countingPacket(babbleAddress(), *babbleSize_, *sent_));
    if (end.queued() == 0) return;
    increase(queuedBytes_, -std::ssize(end.out().queue[end.out().queueStart].packet.data));
    end.sendQueued();
    queued_ = end.queued();
}

void Terminal::sent(End& end, Feed /*feed*/, bool whole) {
    increase(whole ? sent_ : dropped_);
    finished(end.out().tag, whole);
}

void Terminal::examine(End& end) {
    if (end.in().packets.front().size() == 0) {
        increase(empty_);
        end.decide(Use::Spilling);
    } else if (admit()) {
        end.decide(Use::Taking);
    }
}

void Terminal::deliver(End& /*end*/, Cargo cargo) {
    if (cargo.packet.marker == Marker::Eep) {
        increase(errors_);
    } else {
        const Duration latency = time() - cargo.born;
        increase(packets_);
        increase(bytes_, cargo.size());
        lastArrival_ = time();
        latency_ = latency;
        if (latency > *maxLatency_) maxLatency_ = latency;
        meanLatency_ = *meanLatency_ + ((seconds(latency) - *meanLatency_) / static_cast<double>(*packets_));
    }
    receive(std::move(cargo.packet));
}

void Terminal::linkChanged(End& end) {
    state_ = end.control().state;
    if (*running_ == end.isRunning()) return;
    running_ = end.isRunning();
    if (end.control().error != LinkError::None) increase(linkErrors_);
    runningChanged();
}

}  // namespace vtb::spacewire
