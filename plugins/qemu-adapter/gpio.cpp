// The GPIO controllers of both boards. They differ in their registers, but not in what a pin does.
#include "devices.hpp"

#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace vtb::qemu {
namespace {

/// A bit for each pin.
struct PinBank {
    std::uint32_t data = 0;
    std::uint32_t direction = 0;
    std::uint32_t driven = 0;
    std::uint32_t levels = 0;
    std::uint32_t enabled = 0;
    std::uint32_t pending = 0;
    std::uint32_t onEdge = 0;
    std::uint32_t polarity = 0;
    std::uint32_t onBoth = 0;

    static void describe(Record<PinBank>& r) {
        r.name("qemu.PinBank").field("data", &PinBank::data).field("direction", &PinBank::direction);
        r.field("driven", &PinBank::driven).field("levels", &PinBank::levels).field("enabled", &PinBank::enabled);
        r.field("pending", &PinBank::pending).field("onEdge", &PinBank::onEdge).field("polarity", &PinBank::polarity);
        r.field("onBoth", &PinBank::onBoth);
    }
};

class Gpio : public Peripheral {
public:
    static void describe(Class<Gpio>& c) {
        c.help("What the GPIO controllers share. A pin's output is false while the firmware does not drive it.");
        c.parameter("pins", &Gpio::pins_, "Each pin N that is listed gets the ports inN and outN").shaping();
        c.state("banks", &Gpio::banks_, "The registers").hidden();
        c.method("sense", &Gpio::update, "An input has changed").hidden();
    }
    /// `firstPins` ends with the number of pins.
    Gpio(std::uint32_t size, std::vector<unsigned> firstPins) : Peripheral(size), firstPins_(std::move(firstPins)) {}

    void prepare() override {
        for (const unsigned pin : parsePins(*pins_, firstPins_.back())) {
            const auto bank =
                static_cast<std::size_t>(std::ranges::upper_bound(firstPins_, pin) - firstPins_.begin() - 1);
            wired_.push_back({bank, 1U << (pin - firstPins_[bank]), &field<Input<bool>>(fmt::format("in{}", pin)),
                              &field<Output<bool>>(fmt::format("out{}", pin))});
        }
    }
    // Through an event, so that an output may lead back to an input.
    void initialize() override {
        for (const Pin& pin : wired_) keep(pin.in->onChange([this](bool) { after({}, &Gpio::update); }));
    }
    void reset() override {
        banks_ = std::vector<PinBank>(firstPins_.size() - 1, initialBank());
        update();
        banks_.edit([](std::vector<PinBank>& banks) {
            for (PinBank& bank : banks) bank.pending = 0;
        });
    }
    bool isSteady(std::uint32_t /*offset*/) const override { return true; }

protected:
    template <unsigned Count>
    static void addPins(Shape& shape) {
        for (const unsigned pin : parsePins(shape.text("pins"), Count)) {
            shape.add(Role::Input, fmt::format("in{}", pin), typeOf<bool>(), "What the pin reads while it is an input");
            shape.add(Role::Output, fmt::format("out{}", pin), typeOf<bool>(), "What the firmware drives");
        }
    }

    virtual PinBank initialBank() const = 0;
    /// Notes the pins whose edge or level asks for an interrupt, and sets the lines.
    virtual void raise(std::vector<PinBank>& banks, std::size_t index, std::uint32_t asking) = 0;

    const PinBank& bank(std::size_t index) const { return (*banks_)[index]; }
    /// Gives the bits of `mask` in one register those of `value`.
    void change(std::size_t index, std::uint32_t PinBank::* which, std::uint32_t mask, std::uint32_t value) {
        banks_.edit(
            [&](std::vector<PinBank>& banks) { banks[index].*which = (banks[index].*which & ~mask) | (value & mask); });
        update();
    }

private:
    struct Pin {
        std::size_t bank;
        std::uint32_t bit;
        Input<bool>* in;
        Output<bool>* out;
    };

    void update() {
        std::vector<PinBank> banks = *banks_;
        for (std::size_t index = 0; index < banks.size(); ++index) {
            PinBank& bank = banks[index];
            const std::uint32_t drives = bank.direction & bank.driven;
            std::uint32_t levels = bank.data & drives;
            for (const Pin& pin : wired_) {
                if (pin.bank != index) continue;
                *pin.out = (levels & pin.bit) != 0;
                levels |= bitsIf(**pin.in, pin.bit & ~drives);
            }
            const std::uint32_t edges = std::exchange(bank.levels, levels) ^ levels;
            const std::uint32_t active = ~(levels ^ bank.polarity);
            raise(banks, index, (bank.onEdge & edges & (active | bank.onBoth)) | (~bank.onEdge & active));
        }
        banks_ = banks;
    }

    Parameter<std::string> pins_;
    State<std::vector<PinBank>> banks_;
    std::vector<unsigned> firstPins_;
    std::vector<Pin> wired_;
};

class ZynqGpio final : public Gpio {
public:
    static void describe(Class<ZynqGpio>& c) {
        c.help("The GPIO controller of a Zynq-7000: pins 0 to 53 are MIO, and 54 to 117 EMIO.");
        c.shape(&addPins<zynqPinCount>);
    }
    ZynqGpio() : Gpio(0x1000, {0, 32, 54, 86, zynqPinCount}) {}

    std::uint32_t read(std::uint32_t offset) override {
        if (offset < 0x20) return (bank(offset / 8).data >> (offset % 8 * 4)) & 0xffff;
        if (offset >= 0x40 && offset < 0x50) return bank(offset % 16 / 4).data;
        if (offset >= 0x60 && offset < 0x70) return bank(offset % 16 / 4).levels;
        if (!isPerBank(offset)) return notModelled(offset);
        const PinBank& pins = bank(offset / 0x40 % 4);
        if (offset % 0x40 == Mask) return ~pins.enabled;
        return offset % 0x40 == Enable || offset % 0x40 == Disable ? 0 : pins.*registerAt(offset);
    }

    void write(std::uint32_t offset, std::uint32_t value) override {
        if (offset < 0x20) {
            const unsigned shift = offset % 8 * 4;
            change(offset / 8, &PinBank::data, (~value >> 16) << shift, value << shift);
        } else if (offset >= 0x40 && offset < 0x50) {
            change(offset % 16 / 4, &PinBank::data, ~0U, value);
        } else if (!isPerBank(offset)) {
            notModelled(offset);
        } else if (const std::uint32_t which = offset % 0x40; which >= Enable && which <= Pending) {
            change(offset / 0x40 % 4, registerAt(offset), value, bitsIf(which == Enable, ~0U));
        } else if (which != Mask) {
            change(offset / 0x40 % 4, registerAt(offset), ~0U, value);
        }
    }

private:
    enum Offset : std::uint8_t { Mask = 0x0c, Enable = 0x10, Disable = 0x14, Pending = 0x18 };

    static bool isPerBank(std::uint32_t offset) {
        return offset / 0x100 == 2 && offset % 0x40 >= 4 && offset % 0x40 <= 0x24;
    }
    static std::uint32_t PinBank::* registerAt(std::uint32_t offset) {
        return std::array{&PinBank::direction, &PinBank::driven,   &PinBank::enabled,
                          &PinBank::enabled,   &PinBank::enabled,  &PinBank::pending,
                          &PinBank::onEdge,    &PinBank::polarity, &PinBank::onBoth}[(offset % 0x40 / 4) - 1];
    }

    PinBank initialBank() const override { return {.onEdge = ~0U}; }
    void raise(std::vector<PinBank>& banks, std::size_t index, std::uint32_t asking) override {
        banks[index].pending |= asking;
        setInterrupt(
            std::ranges::any_of(banks, [](const PinBank& each) { return (each.pending & each.enabled) != 0; }));
    }
};

class CmsdkGpio final : public Gpio {
public:
    static void describe(Class<CmsdkGpio>& c) {
        c.help("GPIO 0 and 1 of an MPS2, as pins 0 to 15 and 16 to 31. They interrupt on 'irq' and on the next.");
        c.shape(&addPins<cmsdkPinCount>);
    }
    CmsdkGpio() : Gpio(0x2000, {0, 16, cmsdkPinCount}) {}

    std::uint32_t read(std::uint32_t offset) override {
        const PinBank& pins = bank(offset / 0x1000);
        const std::uint32_t within = offset % 0x1000;
        if (within == Levels) return pins.levels;
        if (within == Data) return pins.data;
        if (within == Pending) return pins.pending;
        if (isMasked(within)) return pins.levels & maskAt(within);
        return pairAt(within) != nullptr ? pins.*pairAt(within) : notModelled(offset);
    }

    void write(std::uint32_t offset, std::uint32_t value) override { writeLanes(offset, value, ~0U); }
    void writeLanes(std::uint32_t offset, std::uint32_t value, std::uint32_t lanes) override {
        const std::size_t index = offset / 0x1000;
        const std::uint32_t within = offset % 0x1000;
        if (within == Levels || within == Data || isMasked(within)) {
            change(index, &PinBank::data, lanes & (isMasked(within) ? maskAt(within) : 0xffff), value);
        } else if (within == Pending) {
            change(index, &PinBank::pending, value, 0);
        } else if (pairAt(within) != nullptr) {
            change(index, pairAt(within), value & 0xffff, bitsIf(within % 8 == 0, ~0U));
        } else {
            notModelled(offset);
        }
    }

private:
    enum Offset : std::uint8_t { Levels = 0x00, Data = 0x04, Pending = 0x38 };

    /// These have a register that sets bits, followed by one that clears them.
    static std::uint32_t PinBank::* pairAt(std::uint32_t offset) {
        switch (offset & ~4U) {
            case 0x10: return &PinBank::direction;
            case 0x20: return &PinBank::enabled;
            case 0x28: return &PinBank::onEdge;
            case 0x30: return &PinBank::polarity;
            default: return nullptr;
        }
    }
    static bool isMasked(std::uint32_t offset) { return offset >= 0x400 && offset < 0xc00; }
    static std::uint32_t maskAt(std::uint32_t offset) { return (offset / 4 % 0x100) << (offset < 0x800 ? 0 : 8); }

    PinBank initialBank() const override { return {.driven = 0xffff}; }
    void raise(std::vector<PinBank>& banks, std::size_t index, std::uint32_t asking) override {
        PinBank& pins = banks[index];
        pins.pending = (pins.pending & pins.onEdge) | (asking & pins.enabled);
        setInterrupt(pins.pending != 0, static_cast<unsigned>(index));
    }
};

}  // namespace

std::vector<unsigned> parsePins(const std::string& text, unsigned count) {
    std::vector<unsigned> pins;
    for (const std::string_view word : split(text, " \t\r\n,;")) {
        const auto pin = static_cast<unsigned>(std::min<std::uint64_t>(parseWhole(word).value_or(count), count));
        if (pin == count)
            throw Error(fmt::format("'{}' is no pin; 'pins' lists numbers from 0 to {}", word, count - 1));
        if (std::ranges::find(pins, pin) == pins.end()) pins.push_back(pin);
    }
    return pins;
}

void addGpios(Plugin& plugin) {
    plugin.add<Gpio>("Gpio");
    plugin.add<ZynqGpio>("ZynqGpio");
    plugin.add<CmsdkGpio>("CmsdkGpio");
}

}  // namespace vtb::qemu
