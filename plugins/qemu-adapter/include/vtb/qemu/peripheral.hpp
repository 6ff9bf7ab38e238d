#pragma once

#include <vtb/plugin.hpp>

#include <span>

namespace vtb::qemu {

class Obc;

/// A memory-mapped device of a qemu.Obc, whose child it is. It is an ordinary Component: it has ports and events, and
/// keeps its registers in State. While the guest accesses it, `now()` is the time of that instruction.
class VTB_EXPORT Peripheral : public Component {
public:
    static void describe(Class<Peripheral>& c);
    /// `size` is that of its registers together, in bytes.
    explicit Peripheral(std::uint32_t size = 0x1000) : size_(size) {}

    /// Registers have 32 bits, and `offset` is a multiple of 4. A narrower write has zeros in the other bytes.
    virtual std::uint32_t read(std::uint32_t offset) = 0;
    virtual void write(std::uint32_t offset, std::uint32_t value) = 0;
    /// At the start, at each reset of the computer, and as its power goes or comes. Its interrupts are lowered first.
    virtual void reset() {}
    /// Whether reading that register changes nothing, and its value does not depend on `now()`. Such a register may be
    /// read at any time, and polling it is much faster.
    virtual bool isSteady(std::uint32_t /*offset*/) const { return false; }

    std::uint32_t address() const { return *address_; }
    std::uint32_t size() const { return size_; }
    int irq() const { return *irq_; }
    /// Refuses one that is no child of a computer. An override must call it.
    void validate() override;

protected:
    /// Sets the level of the interrupt `irq() + line`. Without an `irq` it reaches nobody.
    void setInterrupt(bool level, unsigned line = 0);

    /// Whether all of that is RAM. The guest may name any address, so the next two do nothing and return false if not.
    bool isMemory(std::uint64_t address, std::uint64_t size) const;
    [[nodiscard]] bool readMemory(std::uint64_t address, std::span<std::uint8_t> bytes) const;
    [[nodiscard]] bool writeMemory(std::uint64_t address, std::span<const std::uint8_t> bytes);

    /// Reports an access to a register that it lacks, once for each. Returns 0, as the value to read.
    std::uint32_t notModelled(std::uint32_t offset) const;

private:
    friend class Obc;

    Obc& computer() const;

    std::uint32_t size_;
    Parameter<std::uint32_t> address_;
    Parameter<int> irq_{-1};
    State<std::uint32_t> interrupts_;
};

}  // namespace vtb::qemu
