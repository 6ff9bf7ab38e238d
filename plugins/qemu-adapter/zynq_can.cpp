// The CAN controller of the Zynq-7000. The bus arbitrates, retransmits and counts errors; this is the register file.
#include "devices.hpp"

#include <vtb/can/can.hpp>

namespace vtb::qemu {
namespace {

/// A frame as the FIFOs hold it.
struct FrameWords {
    std::uint32_t id = 0;
    std::uint32_t length = 0;
    std::uint32_t first = 0;
    std::uint32_t second = 0;

    static constexpr std::uint32_t substituteRemote = 0x10'0000, extended = 0x8'0000;

    static void describe(Record<FrameWords>& r) {
        r.name("qemu.FrameWords").field("id", &FrameWords::id).field("length", &FrameWords::length);
        r.field("first", &FrameWords::first).field("second", &FrameWords::second);
    }
    static std::uint32_t FrameWords::* at(std::uint32_t offset) {
        return std::array{&FrameWords::id, &FrameWords::length, &FrameWords::first,
                          &FrameWords::second}[offset / 4 % 4];
    }

    static FrameWords of(const can::Frame& frame) {
        std::uint64_t data = 0;
        for (std::size_t i = 0; i < 8; ++i) data = (data << 8) | (i < frame.data.size() ? frame.data[i] : 0);
        const std::uint32_t longId =
            (frame.id >> 18 << 21) | substituteRemote | extended | ((frame.id & 0x3'ffff) << 1);
        return {frame.extended ? longId | bitsIf(frame.remote, 1)
                               : (frame.id << 21) | bitsIf(frame.remote, substituteRemote),
                std::uint32_t{can::lengthCode(frame)} << 28, static_cast<std::uint32_t>(data >> 32),
                static_cast<std::uint32_t>(data)};
    }
    can::Frame frame() const {
        can::Frame made{.id = id >> 21, .extended = (id & extended) != 0};
        if (made.extended) made.id = (made.id << 18) | ((id >> 1) & 0x3'ffff);
        made.remote = (id & (made.extended ? 1 : substituteRemote)) != 0;
        const auto code = static_cast<std::uint8_t>(length >> 28);
        if (made.remote || code > 8) made.dlc = code;
        for (unsigned i = 0; !made.remote && i < code && i < 8; ++i)
            made.data.push_back(static_cast<std::uint8_t>((i < 4 ? first : second) >> (24 - (i % 4 * 8))));
        return made;
    }
};

class ZynqCan final : public Peripheral {
public:
    static void describe(Class<ZynqCan>& c) {
        c.help("The CAN controller of a Zynq-7000: FIFOs of 64 frames, a high-priority buffer and four filters.");
        c.parameter("clock", &ZynqCan::clock_, "What it divides").unit("Hz").atLeast(1e3).atMost(1e9).fixed();
        c.port("can", &ZynqCan::port_, can::nodeKind(), &ZynqCan::hear, "To a can.Bus");
        c.state("sent", &ZynqCan::sent_, "Frames sent");
        c.state("received", &ZynqCan::received_, "Frames put into the receive FIFO");
        c.state("overruns", &ZynqCan::overruns_, "Frames lost because it was full");
        c.state("registers", &ZynqCan::registers_, "By their offsets over 4").hidden();
        c.state("toSend", &ZynqCan::toSend_, "The transmit FIFO").hidden();
        c.state("urgent", &ZynqCan::urgent_, "The high-priority buffer").hidden();
        c.state("toRead", &ZynqCan::toRead_, "The receive FIFO").hidden();
        c.state("offer", &ZynqCan::offer_, "Which of them the bus has been offered").hidden();
        c.state("tag", &ZynqCan::tag_, "The number of that offer").hidden();
        c.state("busStatus", &ZynqCan::busStatus_, "The error counters").hidden();
        c.state("stampsFrom", &ZynqCan::stampsFrom_, "When the time stamps were cleared").hidden();
        c.method("loopBack", &ZynqCan::loopBack, "A frame has gone round inside it").hidden();
    }

    void reset() override {
        registers_ = std::vector<std::uint32_t>((LastFilter / 4) + 1);
        for (auto* fifo : {&toSend_, &urgent_, &toRead_}) *fifo = std::vector<FrameWords>();
        set(Watermarks, 0x3f3f);
        stampsFrom_ = now();
        switchOff();
        update();
    }

    std::uint32_t read(std::uint32_t offset) override {
        if (offset > LastFilter) return notModelled(offset);
        if (offset == Status) return status();
        if (offset == Counters)
            return (std::min<std::uint32_t>(busStatus_->receiveErrors, 255) << 8) |
                   std::min<std::uint32_t>(busStatus_->transmitErrors, 255);
        if (offset / 16 != RxFifo / 16) return get(offset);
        const std::uint32_t word = toRead_->empty() ? 0 : toRead_->front().*FrameWords::at(offset);
        if (toRead_->empty()) {
            raise(rxUnderflow);
        } else if (offset == RxFifo + 12) {
            takeFirst(toRead_);
        }
        update();
        return word;
    }
    bool isSteady(std::uint32_t offset) const override { return offset < TxFifo; }

    void write(std::uint32_t offset, std::uint32_t value) override {
        if (offset == Reset) {
            writeReset(value);
        } else if (offset == ModeSelect) {
            set(offset, isOn() ? (get(offset) & ~sleep) | (value & sleep) : value & 7);
            if (isAsleep()) raise(fellAsleep);
        } else if (offset == Prescaler || offset == BitTiming || offset == Watermarks) {
            if (!isOn()) set(offset, value & (offset == Prescaler ? 0xff : offset == BitTiming ? 0x1ff : 0xffff));
        } else if (offset == Errors || offset == Clear) {
            const std::uint32_t cleared = offset == Clear ? Pending : Errors;
            set(cleared, get(cleared) & ~value);
        } else if (offset == StampControl) {
            if ((value & 1) != 0) stampsFrom_ = now();
        } else if (offset >= TxFifo && offset < RxFifo) {
            set(offset, value);
            if (offset % 16 == 12) queue(offset - 12);
        } else if (offset > LastFilter) {
            notModelled(offset);
        } else if (offset == Enable || offset >= FiltersInUse) {
            set(offset, value & (offset == Enable ? 0x7fff : offset == FiltersInUse ? 0xf : ~0U));
        }
        update();
    }

private:
    enum Offset : std::uint8_t {
        Reset = 0x00,
        ModeSelect = 0x04,
        Prescaler = 0x08,
        BitTiming = 0x0c,
        Counters = 0x10,
        Errors = 0x14,
        Status = 0x18,
        Pending = 0x1c,
        Enable = 0x20,
        Clear = 0x24,
        StampControl = 0x28,
        Watermarks = 0x2c,
        TxFifo = 0x30,
        RxFifo = 0x50,
        FiltersInUse = 0x60,
        FirstFilter = 0x64,
        LastFilter = 0x80,
    };
    enum class Offer : std::uint8_t { None, Fifo, Urgent };
    static constexpr std::size_t depth = 64;
    static constexpr std::uint32_t sleep = 1, loopback = 2, snoop = 4;
    static constexpr std::uint32_t arbitrationLost = 0x1, txDone = 0x2, txFull = 0x4, urgentFull = 0x8, rxDone = 0x10,
                                   rxUnderflow = 0x20, rxOverflow = 0x40, rxNotEmpty = 0x80, error = 0x100,
                                   busOff = 0x200, fellAsleep = 0x400, wokeUp = 0x800, rxMark = 0x1000, txMark = 0x2000,
                                   txEmpty = 0x4000;

    std::uint32_t get(std::uint32_t offset) const { return (*registers_)[offset / 4]; }
    void set(std::uint32_t offset, std::uint32_t value) {
        if (get(offset) != value) registers_.edit([&](auto& registers) { registers[offset / 4] = value; });
    }
    void raise(std::uint32_t bits) { set(Pending, get(Pending) | bits); }
    bool isOn() const { return get(Reset) != 0; }
    bool isIn(std::uint32_t mode) const { return isOn() && (get(ModeSelect) & mode) != 0; }
    bool isAsleep() const { return isIn(sleep) && !isIn(loopback | snoop); }
    double bitrate() const {
        return *clock_ / ((get(Prescaler) + 1) * (3 + (get(BitTiming) & 15) + ((get(BitTiming) >> 4) & 7)));
    }

    std::uint32_t status() const {
        const std::uint32_t full = bitsIf(toSend_->size() == depth, 0x400) | bitsIf(!urgent_->empty(), 0x200);
        if (!isOn()) return full | 0x1;
        const std::uint32_t mode = isIn(loopback) ? 0x2 : isIn(snoop) ? 0x1008 : isAsleep() ? 0x4 : 0x8;
        // Active, active with a warning, passive with one, and bus-off.
        const std::array<std::uint32_t, 4> errorStates{0x80, 0xc0, 0x1c0, 0x100};
        return full | mode | (*offer_ == Offer::None ? 0x10 : 0x20) |
               errorStates.at(static_cast<std::size_t>(busStatus_->state));
    }

    void writeReset(std::uint32_t value) {
        if ((value & 1) != 0) {
            reset();
        } else if ((value & 2) != get(Reset)) {
            set(Reset, value & 2);
            if (isOn()) configure();
            if (!isOn()) switchOff();
        }
    }
    void switchOff() {
        offer_ = Offer::None;
        busStatus_ = can::Status();
        set(Errors, 0);
        send(port_, can::Message::reset(port_));
        configure();
    }
    void configure() {
        const can::Mode mode = !isOn() || isIn(loopback) ? can::Mode::Off
                               : isIn(snoop)             ? can::Mode::ListenOnly
                                                         : can::Mode::Normal;
        send(port_,
             can::Message::configure(
                 port_, {.mode = mode, .reportErrors = true, .fd = can::FdSupport::Destroys, .bitrate = bitrate()}));
    }

    void queue(std::uint32_t offset) {
        auto& fifo = offset == TxFifo ? toSend_ : urgent_;
        const std::size_t room = offset == TxFifo ? depth : 1;
        if (fifo->size() < room) append(fifo, {get(offset), get(offset + 4), get(offset + 8), get(offset + 12)});
        if (fifo->size() == room) raise(offset == TxFifo ? txFull : urgentFull);
    }

    void update() {
        if (isOn() && !isIn(snoop) && *offer_ == Offer::None && (!urgent_->empty() || !toSend_->empty())) offerNext();
        raise(bitsIf(!toRead_->empty(), rxNotEmpty) | bitsIf(toRead_->size() > (get(Watermarks) & 0xff), rxMark) |
              bitsIf(depth - toSend_->size() > get(Watermarks) >> 8, txMark) | bitsIf(toSend_->empty(), txEmpty));
        setInterrupt((get(Pending) & get(Enable)) != 0);
    }

    void offerNext() {
        wakeUp();
        offer_ = urgent_->empty() ? Offer::Fifo : Offer::Urgent;
        tag_ = *tag_ + 1;
        const can::Frame frame = (urgent_->empty() ? toSend_ : urgent_)->front().frame();
        if (!isIn(loopback)) {
            send(port_, can::Message::offer(port_, frame, *tag_));
            return;
        }
        const auto bits = static_cast<double>((frame.extended ? 67 : 47) + (8 * frame.data.size()));
        after(fromSeconds(bits / bitrate()), &ZynqCan::loopBack, *tag_);
    }
    void wakeUp() {
        if (!isAsleep()) return;
        set(ModeSelect, 0);
        raise(wokeUp);
    }

    FrameWords finishOffer() {
        const FrameWords words = takeFirst(*offer_ == Offer::Urgent ? urgent_ : toSend_);
        offer_ = Offer::None;
        sent_ = *sent_ + 1;
        raise(txDone);
        return words;
    }
    void loopBack(std::uint64_t tag) {
        if (*offer_ == Offer::None || tag != *tag_) return;
        receive(finishOffer().frame());
        update();
    }

    void receive(const can::Frame& frame) {
        wakeUp();
        FrameWords words = FrameWords::of(frame);
        bool passes = get(FiltersInUse) == 0;
        for (std::uint32_t i = 0; i < 4; ++i) {
            const std::uint32_t mask = FirstFilter + (8 * i);
            passes = passes || (((get(FiltersInUse) >> i) & 1) != 0 && ((words.id ^ get(mask + 4)) & get(mask)) == 0);
        }
        if (!passes) return;
        if (toRead_->size() == depth) {
            overruns_ = *overruns_ + 1;
            raise(rxOverflow);
            return;
        }
        words.length |= static_cast<std::uint32_t>(std::llround(seconds(now() - *stampsFrom_) * bitrate()) & 0xffff);
        append(toRead_, words);
        received_ = *received_ + 1;
        raise(rxDone);
    }

    void noteError(can::Cause cause) {
        using enum can::Cause;
        raise(cause == ArbitrationLost ? arbitrationLost : error);
        set(Errors, get(Errors) | bitsIf(cause == CrcError, 0x1) | bitsIf(cause == FormError, 0x2) |
                        bitsIf(cause == StuffError, 0x4) | bitsIf(cause == BitError, 0x8) |
                        bitsIf(cause == AckError, 0x10));
    }

    void hear(MessagePort& /*port*/, const can::Message& message) {
        using enum can::Message::Type;
        if (message.type == Joined) {
            configure();
            if (!isIn(loopback)) offer_ = Offer::None;
        }
        if (!isOn() || isIn(loopback)) return;
        const auto isOff = [](const can::Status& status) { return status.state == can::ErrorState::BusOff; };
        if (isOff(message.status) && !isOff(*busStatus_)) raise(busOff);
        busStatus_ = message.status;
        const bool isOurs = *offer_ != Offer::None && message.tag == *tag_;
        if (message.type == Received) receive(message.frame);
        if (message.type == Sent && isOurs) finishOffer();
        if (message.type == Failed && isOurs) offer_ = Offer::None;
        if (message.type == Error) noteError(message.cause);
        update();
    }

    Parameter<double> clock_{24e6};
    MessagePort port_;
    State<std::int64_t> sent_;
    State<std::int64_t> received_;
    State<std::int64_t> overruns_;
    State<std::vector<std::uint32_t>> registers_;
    State<std::vector<FrameWords>> toSend_;
    State<std::vector<FrameWords>> urgent_;
    State<std::vector<FrameWords>> toRead_;
    State<Offer> offer_;
    State<std::uint64_t> tag_;
    State<can::Status> busStatus_;
    State<Time> stampsFrom_;
};

}  // namespace

void addZynqCan(Plugin& plugin) {
    plugin.add<ZynqCan>("ZynqCan");
}

}  // namespace vtb::qemu
