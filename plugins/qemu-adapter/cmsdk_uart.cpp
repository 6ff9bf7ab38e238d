// The APB UART of Arm's Cortex-M System Design Kit.
#include "uart.hpp"

namespace vtb::qemu {
namespace {

class CmsdkUart final : public Uart {
public:
    static void describe(Class<CmsdkUart>& c) {
        c.help(
            "The UART of an MPS2: 8N1, with a buffer of one byte each way. It receives on 'irq', and sends on the "
            "next.");
        c.parameter("clock", &CmsdkUart::clock_, "What it divides").unit("Hz").atLeast(1e3).atMost(1e9).fixed();
        c.state("overruns", &CmsdkUart::overruns_, "Characters lost because the last had not been read");
        c.state("flags", &CmsdkUart::flags_, "The register STATE").hidden();
        c.state("control", &CmsdkUart::control_, "The register CTRL").hidden();
        c.state("pending", &CmsdkUart::pending_, "The interrupts for sending and receiving").hidden();
        c.state("divider", &CmsdkUart::divider_, "The register BAUDDIV").hidden();
        c.state("toSend", &CmsdkUart::toSend_, "The transmit buffer").hidden();
        c.state("toRead", &CmsdkUart::toRead_, "The receive buffer").hidden();
    }

    void reset() override {
        resetLine();
        for (auto* each : {&flags_, &control_, &pending_, &divider_, &toSend_, &toRead_}) *each = 0U;
    }

    std::uint32_t read(std::uint32_t offset) override {
        switch (offset) {
            case Data: flags_ = *flags_ & ~rx; return *toRead_;
            case Flags: return *flags_;
            case Control: return *control_;
            case Pending: return *pending_ | overrunInterrupts();
            case Divider: return *divider_;
            default: return notModelled(offset);
        }
    }
    bool isSteady(std::uint32_t offset) const override { return offset != Data && offset <= Divider; }

    void write(std::uint32_t offset, std::uint32_t value) override {
        switch (offset) {
            case Data:
                if ((*flags_ & tx) != 0) lose(static_cast<std::uint8_t>(*toSend_));
                flags_ = *flags_ | tx | bitsIf((*flags_ & tx) != 0, tx << 2);
                toSend_ = value & 0xff;
                break;
            case Pending: pending_ = *pending_ & ~value; [[fallthrough]];
            case Flags: flags_ = *flags_ & ~(value & 0xc); break;
            case Control: control_ = value & 0x7f; break;
            case Divider: divider_ = value & 0xf'ffff; break;
            default: notModelled(offset);
        }
        update();
    }

private:
    enum Offset : std::uint8_t { Data = 0x00, Flags = 0x04, Control = 0x08, Pending = 0x0c, Divider = 0x10 };
    /// Each register has pairs of bits, of which the lower is for sending.
    static constexpr std::uint32_t tx = 1, rx = 2;
    static constexpr int sharedOverrunIrq = 12;

    serial::UartFormat format() const override { return {*clock_ / std::max(*divider_, 16U)}; }
    std::uint32_t overrunInterrupts() const { return *flags_ & (*control_ >> 2) & 0xc; }
    void raise(std::uint32_t way) { pending_ = *pending_ | (way & (*control_ >> 2)); }

    void update() {
        if ((*flags_ & *control_ & tx) != 0 && !isTransmitting()) {
            flags_ = *flags_ & ~tx;
            transmit(static_cast<std::uint8_t>(*toSend_));
            raise(tx);
        }
        setInterrupt((*pending_ & rx) != 0, 0);
        setInterrupt((*pending_ & tx) != 0, 1);
        if (irq() >= 0 && irq() <= 4) setInterrupt(overrunInterrupts() != 0, sharedOverrunIrq - irq());
    }
    void transmitted() override { update(); }

    void received(const serial::UartCharacter& character) override {
        if ((*control_ & rx) == 0) return;
        if ((*flags_ & rx) != 0) overruns_ = *overruns_ + 1;
        flags_ = *flags_ | rx | bitsIf((*flags_ & rx) != 0, rx << 2);
        toRead_ = character.data;
        raise(rx);
        update();
    }

    Parameter<double> clock_{25e6};
    State<std::int64_t> overruns_;
    State<std::uint32_t> flags_;
    State<std::uint32_t> control_;
    State<std::uint32_t> pending_;
    State<std::uint32_t> divider_;
    State<std::uint32_t> toSend_;
    State<std::uint32_t> toRead_;
};

}  // namespace

void addCmsdkUart(Plugin& plugin) {
    plugin.add<CmsdkUart>("CmsdkUart");
}

}  // namespace vtb::qemu
