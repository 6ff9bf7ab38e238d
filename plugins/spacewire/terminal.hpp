#pragma once

#include "device.hpp"

namespace vtb::spacewire {

inline constexpr int longestPacket = 1 << 25;

/// `address`, then `size` bytes that count up from `first`.
Packet countingPacket(const Bytes& address, int size, std::int64_t first);

/// A node with one port, where packets start and end.
class Terminal : public Device {
public:
    static void describe(Class<Terminal>& c);
    void prepare() override { addEnd(spw_); }

    bool consumes() const override { return true; }
    void examine(End& end) final;
    void deliver(End& end, Cargo cargo) final;
    void offer(End& end) final;
    void sent(End& end, Feed feed, bool whole) final;
    void linkChanged(End& end) final;

protected:
    /// Of packets that nobody asks after.
    static constexpr std::int64_t untagged = std::numeric_limits<std::int64_t>::min();

    End& end() { return ends().front(); }
    /// False if the queue is full.
    bool submit(Packet packet, std::int64_t tag = untagged);
    void dropQueue();
    /// Asks `admit` again about a packet that it has held back.
    void resume();
    void applyParameters() override;

    /// Whether it begins to take the next packet.
    virtual bool admit() { return !*hold; }
    virtual void receive(Packet&& /*packet*/) {}
    /// The transmitter is free, and the queue empty.
    virtual void refill() {}
    virtual void finished(std::int64_t /*tag*/, bool /*whole*/) {}
    virtual void runningChanged() {}
    virtual const Bytes& babbleAddress() const { return *babbleAddress_; }

    Parameter<bool> hold;

private:
    MessagePort spw_;
    Parameter<bool> enabled_{true};
    Parameter<bool> autoStart_;
    Parameter<int> queue_{1024};
    Parameter<bool> babbling_;
    Parameter<Bytes> babbleAddress_;
    Parameter<int> babbleSize_{65536};

    State<LinkState> state_;
    State<bool> running_;
    State<std::int64_t> linkErrors_;
    State<std::int64_t> sent_;
    State<std::int64_t> queued_;
    State<std::int64_t> queuedBytes_;
    State<std::int64_t> dropped_;
    State<std::int64_t> packets_;
    State<std::int64_t> bytes_;
    State<std::int64_t> errors_;
    State<std::int64_t> empty_;
    State<Time> lastArrival_;
    State<Duration> latency_;
    State<Duration> maxLatency_;
    State<double> meanLatency_;
    State<bool> wasEnabled_{true};
};

void addTraffic(Plugin& plugin);
void addInterface(Plugin& plugin);
void addGateway(Plugin& plugin);
void addRmapInitiator(Plugin& plugin);
void addRmapTarget(Plugin& plugin);

}  // namespace vtb::spacewire
