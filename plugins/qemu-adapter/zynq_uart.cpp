// The Cadence UART of the Zynq-7000.
#include "uart.hpp"

#include <array>

namespace vtb::qemu {
namespace {

class ZynqUart final : public Uart {
public:
    static void describe(Class<ZynqUart>& c) {
        c.help(
            "The UART of a Zynq-7000, with FIFOs of 64 bytes. It starts as a boot loader leaves it: on, at 115200 "
            "8N1.");
        c.parameter("clock", &ZynqUart::clock_, "What it divides").unit("Hz").atLeast(1e3).atMost(1e9).fixed();
        c.state("overruns", &ZynqUart::overruns_, "Characters lost because the receive FIFO was full");
        c.state("registers", &ZynqUart::registers_, "By their offsets over 4").hidden();
        c.state("toSend", &ZynqUart::toSend_, "The transmit FIFO").hidden();
        c.state("toRead", &ZynqUart::toRead_, "The receive FIFO").hidden();
        c.state("timeoutEvent", &ZynqUart::timeoutEvent_, "When the line has been quiet for long").hidden().unhashed();
        c.method("timeOut", &ZynqUart::timeOut, "The line has been quiet").hidden();
    }

    void reset() override {
        resetLine();
        cancel(*timeoutEvent_);
        toSend_ = Bytes();
        toRead_ = Bytes();
        registers_ = std::vector<std::uint32_t>((TxTrigger / 4) + 1);
        set(Control, receiverOn | transmitterOn | 0x100);
        set(Mode, 0x20);
        set(BaudDivider, 6);
        set(BaudGenerator, static_cast<std::uint32_t>(std::max(1L, std::lround(*clock_ / (7 * 115'200)))));
        set(RxTrigger, 32);
        set(TxTrigger, 32);
        update();
    }

    std::uint32_t read(std::uint32_t offset) override {
        if (offset == Status) return status();
        if (offset == Fifo) {
            const std::uint8_t byte = toRead_->empty() ? 0 : takeFirst(toRead_);
            update();
            return byte;
        }
        return exists(offset) ? get(offset) : notModelled(offset);
    }
    bool isSteady(std::uint32_t offset) const override { return offset != Fifo && exists(offset); }

    void write(std::uint32_t offset, std::uint32_t value) override {
        switch (offset) {
            case Control: control(value); break;
            case Mode: set(Mode, value & 0x3ff); break;
            case Enable: set(Mask, get(Mask) | (value & 0x1fff)); break;
            case Disable: set(Mask, get(Mask) & ~value); break;
            case Pending: set(Pending, get(Pending) & ~value); break;
            case BaudGenerator: set(offset, value & 0xffff); break;
            case RxTimeout:
            case BaudDivider: set(offset, value & 0xff); break;
            case RxTrigger:
            case TxTrigger:
            case FlowDelay:
            case ModemControl: set(offset, value & 0x3f); break;
            case Fifo:
                if (toSend_->size() == depth) set(Pending, get(Pending) | txOverflow);
                if (toSend_->size() < depth) append(toSend_, static_cast<std::uint8_t>(value));
                break;
            default:
                if (!exists(offset)) notModelled(offset);
        }
        update();
    }

private:
    enum Offset : std::uint8_t {
        Control = 0x00,
        Mode = 0x04,
        Enable = 0x08,
        Disable = 0x0c,
        Mask = 0x10,
        Pending = 0x14,
        BaudGenerator = 0x18,
        RxTimeout = 0x1c,
        RxTrigger = 0x20,
        ModemControl = 0x24,
        Status = 0x2c,
        Fifo = 0x30,
        BaudDivider = 0x34,
        FlowDelay = 0x38,
        TxTrigger = 0x44,
    };
    static constexpr std::size_t depth = 64;
    static constexpr std::uint32_t receiverOn = 0x04, receiverOff = 0x08, transmitterOn = 0x10, transmitterOff = 0x20;
    static constexpr std::uint32_t rxOverflow = 0x20, framing = 0x40, parity = 0x80, quiet = 0x100, txOverflow = 0x1000;

    static bool exists(std::uint32_t offset) { return offset <= FlowDelay || offset == TxTrigger; }
    std::uint32_t get(std::uint32_t offset) const { return (*registers_)[offset / 4]; }
    void set(std::uint32_t offset, std::uint32_t value) {
        if (get(offset) != value) registers_.edit([&](auto& registers) { registers[offset / 4] = value; });
    }
    bool isOn(std::uint32_t on, std::uint32_t off) const {
        return (get(Control) & (on | off)) == on && get(BaudGenerator) != 0;
    }

    serial::UartFormat format() const override {
        using enum serial::Parity;
        const std::uint32_t mode = get(Mode);
        const double divisor =
            ((mode & 1) != 0 ? 8.0 : 1.0) * std::max(get(BaudGenerator), 1U) * (std::max(get(BaudDivider), 3U) + 1);
        return {*clock_ / divisor, std::array{8, 8, 7, 6}[(mode >> 1) & 3],
                std::array{Even, Odd, Space, Mark, None, None, None, None}[(mode >> 3) & 7],
                std::array{1.0, 1.5, 2.0, 2.0}[(mode >> 6) & 3]};
    }
    Route route() const override { return static_cast<Route>((get(Mode) >> 8) & 3); }

    void control(std::uint32_t value) {
        if ((value & 0x01) != 0) toRead_ = Bytes();
        if ((value & 0x02) != 0) toSend_ = Bytes();
        set(Control, value & 0x1bc);  // the other bits clear themselves
        if ((value & 0x40) != 0) restartTimeout();
    }

    std::uint32_t status() const {
        const std::size_t in = toRead_->size();
        const std::size_t out = toSend_->size();
        return bitsIf(get(RxTrigger) != 0 && in >= get(RxTrigger), 0x01) | bitsIf(in == 0, 0x02) |
               bitsIf(in == depth, 0x04) | bitsIf(out == 0, 0x08) | bitsIf(out == depth, 0x10) |
               bitsIf(isReceiving(), 0x400) | bitsIf(isTransmitting(), 0x800) |
               bitsIf(get(FlowDelay) >= 4 && in >= get(FlowDelay), 0x1000) |
               bitsIf(get(TxTrigger) != 0 && out >= get(TxTrigger), 0x2000) | bitsIf(out >= depth - 1, 0x4000);
    }

    void update() {
        if (!isTransmitting() && !toSend_->empty() && isOn(transmitterOn, transmitterOff)) transmit(takeFirst(toSend_));
        const std::uint32_t levels = status();
        set(Pending, get(Pending) | (levels & 0x1f) | ((levels >> 3) & 0xc00));
        setInterrupt((get(Pending) & get(Mask)) != 0);
    }
    void transmitted() override { update(); }

    void received(const serial::UartCharacter& character) override {
        if (!isOn(receiverOn, receiverOff)) return;
        const bool isFull = toRead_->size() == depth;
        if (isFull) overruns_ = *overruns_ + 1;
        if (!isFull) append(toRead_, static_cast<std::uint8_t>(character.data));
        set(Pending, get(Pending) | bitsIf(isFull, rxOverflow) | bitsIf(character.framingError, framing) |
                         bitsIf(character.parityError, parity));
        restartTimeout();
        update();
    }

    void restartTimeout() {
        cancel(*timeoutEvent_);
        if (get(RxTimeout) != 0)
            timeoutEvent_ = after(fromSeconds(((4 * get(RxTimeout)) + 3) / format().baud), &ZynqUart::timeOut);
    }
    void timeOut() {
        set(Pending, get(Pending) | quiet);
        update();
    }

    Parameter<double> clock_{100e6};
    State<std::int64_t> overruns_;
    State<std::vector<std::uint32_t>> registers_;
    State<Bytes> toSend_;
    State<Bytes> toRead_;
    State<EventHandle> timeoutEvent_;
};

}  // namespace

void addZynqUart(Plugin& plugin) {
    plugin.add<ZynqUart>("ZynqUart");
}

}  // namespace vtb::qemu
