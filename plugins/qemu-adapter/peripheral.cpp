#include "obc.hpp"

#include <fmt/core.h>

namespace vtb::qemu {

void Peripheral::describe(Class<Peripheral>& c) {
    c.help("A memory-mapped device of the qemu.Obc whose child it is.");
    c.parameter("address", &Peripheral::address_, "Of its first register, such as 0x43c10000").fixed().required();
    c.parameter("irq", &Peripheral::irq_, "Its interrupt, as the firmware numbers it; -1 for none").atLeast(-1).fixed();
    c.state("interrupts", &Peripheral::interrupts_, "The levels of its interrupt lines, a bit each");
}

Obc& Peripheral::computer() const {
    auto* const found = dynamic_cast<Obc*>(parent());
    if (found == nullptr) throw Error(fmt::format("a {} must stand inside a qemu.Obc", classInfo().name()));
    return *found;
}

void Peripheral::validate() {
    computer().admit(*this);
}

void Peripheral::setInterrupt(bool level, unsigned line) {
    if (line > 31) throw Error("a peripheral has 32 interrupt lines at most");
    const std::uint32_t levels = (*interrupts_ & ~(1U << line)) | (level ? 1U << line : 0);
    if (levels == *interrupts_) return;
    interrupts_ = levels;
    computer().updateLines();
}

bool Peripheral::isMemory(std::uint64_t address, std::uint64_t size) const {
    return computer().board().placeOf(address, size).has_value();
}

bool Peripheral::readMemory(std::uint64_t address, std::span<std::uint8_t> bytes) const {
    return computer().readMemory(address, bytes);
}

bool Peripheral::writeMemory(std::uint64_t address, std::span<const std::uint8_t> bytes) {
    return computer().writeMemory(address, bytes);
}

std::uint32_t Peripheral::notModelled(std::uint32_t offset) const {
    computer().reportStray(address() + offset, fmt::format("'{}' has no register", name()));
    return 0;
}

}  // namespace vtb::qemu
