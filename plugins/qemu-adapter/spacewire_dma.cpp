// The FPGA's side of a SpaceWire interface: a ring of descriptors in RAM for each direction. docs/qemu-boards.md has
// the registers.
#include "devices.hpp"

#include <vtb/spacewire/host.hpp>

#include <fmt/core.h>

namespace vtb::qemu {
namespace {

using spacewire::HostMessage;

/// The device owns the descriptors from `head` up to, but not including, `tail`.
struct Ring {
    std::uint32_t base = 0;
    std::uint32_t count = 0;
    std::uint32_t head = 0;
    std::uint32_t tail = 0;

    static void describe(Record<Ring>& r) {
        r.name("qemu.Ring").field("base", &Ring::base).field("count", &Ring::count);
        r.field("head", &Ring::head).field("tail", &Ring::tail);
    }
    std::uint32_t owned() const { return count == 0 ? 0 : (tail + count - head) % count; }
};

struct RingEntry {
    std::uint32_t address = 0;
    std::uint32_t length = 0;
    std::uint32_t flags = 0;
    std::uint32_t spare = 0;
};

class SpaceWireDma final : public Peripheral {
public:
    static void describe(Class<SpaceWireDma>& c) {
        c.help("Moves SpaceWire packets between rings of descriptors in the guest's RAM and a spacewire.Interface.");
        c.port("host", &SpaceWireDma::port_, spacewire::hostKind(), &SpaceWireDma::hear, "To a spacewire.Interface");
        c.state("sent", &SpaceWireDma::sent_, "Packets sent");
        c.state("received", &SpaceWireDma::received_, "Packets written to RAM");
        c.state("faults", &SpaceWireDma::faults_, "Descriptors and doorbells that were refused");
        c.state("control", &SpaceWireDma::control_, "The register CONTROL").hidden();
        c.state("status", &SpaceWireDma::status_, "The register STATUS").hidden();
        c.state("pending", &SpaceWireDma::pending_, "The register PENDING").hidden();
        c.state("enabled", &SpaceWireDma::enabled_, "The register ENABLED").hidden();
        c.state("timeCode", &SpaceWireDma::timeCode_, "The last one received").hidden();
        c.state("transmitRing", &SpaceWireDma::transmitRing_, "Packets to send").hidden();
        c.state("receiveRing", &SpaceWireDma::receiveRing_, "Free buffers").hidden();
        c.state("sending", &SpaceWireDma::sending_, "The interface has a packet").hidden();
        c.state("tag", &SpaceWireDma::tag_, "The number of that packet").hidden();
    }

    void reset() override {
        for (auto* each : {&control_, &pending_, &enabled_, &timeCode_}) *each = 0U;
        transmitRing_ = Ring();
        receiveRing_ = Ring();
        sending_ = false;
        for (const auto kind : {HostMessage::Kind::Hold, HostMessage::Kind::Disable, HostMessage::Kind::Reset})
            send(port_, HostMessage::of(kind));
    }

    std::uint32_t read(std::uint32_t offset) override {
        if (offset >= TransmitRing && offset < TimeCode) {
            const Ring& ring = offset < ReceiveRing ? *transmitRing_ : *receiveRing_;
            return std::array{ring.base, ring.count, ring.head, ring.tail}[offset / 4 % 4];
        }
        if (offset < TransmitRing) return std::array{*control_, *status_, *pending_, *enabled_}[offset / 4];
        return offset == TimeCode ? *timeCode_ : notModelled(offset);
    }
    bool isSteady(std::uint32_t offset) const override { return offset <= TimeCode; }

    void write(std::uint32_t offset, std::uint32_t value) override {
        if (offset == Control && (value & 2) != 0) {
            reset();
        } else if (offset == Control) {
            control_ = value & 1;
            send(port_, HostMessage::of(*control_ != 0 ? HostMessage::Kind::Enable : HostMessage::Kind::Disable));
        } else if (offset == Pending) {
            pending_ = *pending_ & ~value;
        } else if (offset == Enabled) {
            enabled_ = value & 0x1f;
        } else if (offset == TimeCode) {
            send(port_, HostMessage::of(HostMessage::Kind::SendTimeCode, value & 0x3f));
        } else if (offset > TimeCode) {
            notModelled(offset);
        } else if (offset >= TransmitRing) {
            writeRing(offset < ReceiveRing ? transmitRing_ : receiveRing_, offset % 16, value);
        }
        update();
    }

private:
    enum Offset : std::uint8_t {
        Control = 0x00,
        Pending = 0x08,
        Enabled = 0x0c,
        TransmitRing = 0x10,
        ReceiveRing = 0x20,
        TimeCode = 0x30,
    };
    enum RingOffset : std::uint8_t { Base = 0x0, Count = 0x4, Tail = 0xc };
    static constexpr std::uint32_t packetSent = 0x1, packetReceived = 0x2, linkChanged = 0x4, timeCodeReceived = 0x8,
                                   faulted = 0x10;
    static constexpr std::uint32_t done = 0x1, errorEnd = 0x2, truncated = 0x4, dropped = 0x8, refused = 0x10;
    static constexpr std::uint32_t mostDescriptors = 4096, longestPacket = 1U << 24;

    void fault(const std::string& what) {
        if (*faults_ == 0) log(Severity::Warning, what + "; further such faults are only counted in 'faults'");
        faults_ = *faults_ + 1;
        pending_ = *pending_ | faulted;
    }

    void writeRing(State<Ring>& state, std::uint32_t offset, std::uint32_t value) {
        Ring ring = *state;
        if (offset == Tail) {
            ring.tail = value;
            if (ring.count > mostDescriptors || !isMemory(ring.base, std::uint64_t{ring.count} * sizeof(RingEntry))) {
                fault(fmt::format("a ring of {} descriptors at {:#010x} is too long, or not in RAM", ring.count,
                                  ring.base));
                return;
            }
            if (value >= ring.count || ring.owned() < state->owned()) {
                fault(fmt::format("{} is no tail for a ring of {} whose head is {}", value, ring.count, ring.head));
                return;
            }
            if (&state == &receiveRing_)
                send(port_, HostMessage::of(HostMessage::Kind::Accept, ring.owned() - state->owned()));
        } else if (ring.owned() != 0) {
            fault("a ring is changed while the device owns descriptors of it");
        } else if (offset == Base || offset == Count) {
            ring = {offset == Base ? value : ring.base, offset == Count ? value : ring.count};
        }
        state = ring;
    }

    static std::span<std::uint8_t> bytesOf(RingEntry& entry) {
        return {reinterpret_cast<std::uint8_t*>(&entry), sizeof entry};
    }
    static std::uint64_t headOf(const Ring& ring) { return ring.base + (std::uint64_t{ring.head} * sizeof(RingEntry)); }

    /// The entry at the head. One whose buffer is not all in RAM comes back marked as refused.
    RingEntry fetch(const Ring& ring) {
        RingEntry entry;
        if (readMemory(headOf(ring), bytesOf(entry)) && entry.length <= longestPacket &&
            isMemory(entry.address, entry.length)) {
            entry.flags &= errorEnd;
            return entry;
        }
        fault(fmt::format("a descriptor names {} bytes at {:#010x}, which are too many or not all in RAM", entry.length,
                          entry.address));
        entry.flags = refused;
        return entry;
    }
    void giveBack(State<Ring>& state, RingEntry entry, std::uint32_t cause) {
        entry.flags |= done;
        if (writeMemory(headOf(*state), bytesOf(entry))) pending_ = *pending_ | cause;
        state.edit([](Ring& ring) { ring.head = (ring.head + 1) % ring.count; });
    }

    void update() {
        while (!*sending_ && transmitRing_->owned() != 0) {
            const RingEntry entry = fetch(*transmitRing_);
            spacewire::Packet packet{Bytes(entry.flags != refused ? entry.length : 0),
                                     entry.flags == errorEnd ? spacewire::Marker::Eep : spacewire::Marker::Eop};
            if (entry.flags != refused && readMemory(entry.address, packet.data)) {
                sending_ = true;
                tag_ = *tag_ + 1;
                send(port_, HostMessage::send(std::move(packet), *tag_));
            } else {
                giveBack(transmitRing_, entry, packetSent);
            }
        }
        setInterrupt((*pending_ & *enabled_) != 0);
    }

    void finishSending(bool wasSent) {
        RingEntry entry = fetch(*transmitRing_);
        entry.flags |= bitsIf(!wasSent, dropped);
        sending_ = false;
        sent_ = *sent_ + (wasSent ? 1 : 0);
        giveBack(transmitRing_, entry, packetSent);
    }

    void store(const spacewire::Packet& packet) {
        if (receiveRing_->owned() == 0) return;  // it was on its way during a reset
        RingEntry entry = fetch(*receiveRing_);
        const std::size_t taken = entry.flags != refused ? std::min<std::size_t>(entry.length, packet.data.size()) : 0;
        if (entry.flags != refused && writeMemory(entry.address, {packet.data.data(), taken})) {
            entry.flags = bitsIf(packet.marker == spacewire::Marker::Eep, errorEnd) |
                          bitsIf(taken < packet.data.size(), truncated);
            received_ = *received_ + 1;
        }
        entry.length = static_cast<std::uint32_t>(taken);
        giveBack(receiveRing_, entry, packetReceived);
    }

    void hear(MessagePort& /*port*/, const HostMessage& message) {
        using enum HostMessage::Kind;
        const std::uint32_t runs = bitsIf(message.state == spacewire::LinkState::Run, 1);
        if (runs != *status_) pending_ = *pending_ | linkChanged;
        status_ = runs;
        if ((message.kind == Sent || message.kind == Dropped) && *sending_ && message.value == *tag_)
            finishSending(message.kind == Sent);
        if (message.kind == Received) store(message.packet);
        if (message.kind == HostMessage::Kind::TimeCode) {
            timeCode_ = static_cast<std::uint32_t>(message.value);
            pending_ = *pending_ | timeCodeReceived;
        }
        update();
    }

    MessagePort port_;
    State<std::int64_t> sent_;
    State<std::int64_t> received_;
    State<std::int64_t> faults_;
    State<std::uint32_t> control_;
    State<std::uint32_t> status_;
    State<std::uint32_t> pending_;
    State<std::uint32_t> enabled_;
    State<std::uint32_t> timeCode_;
    State<Ring> transmitRing_;
    State<Ring> receiveRing_;
    State<bool> sending_;
    State<std::int64_t> tag_;
};

}  // namespace

void addSpaceWireDma(Plugin& plugin) {
    plugin.add<SpaceWireDma>("SpaceWireDma");
}

}  // namespace vtb::qemu
