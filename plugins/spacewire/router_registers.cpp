/// The router's configuration port. docs/spacewire.md has the register map.

#include "router.hpp"

#include <algorithm>

namespace vtb::spacewire {
namespace {

// Blocks with a register for each logical address, or for each port.
constexpr std::uint64_t routeBlock = 0x000;
constexpr std::uint64_t deleteBlock = 0x400;
constexpr std::uint64_t controlBlock = 0x800;
constexpr std::uint64_t statusBlock = 0x880;
constexpr std::uint64_t sentBlock = 0x980;  // after that of received packets
// Single registers.
constexpr std::uint64_t portCountRegister = 0xA00;
constexpr std::uint64_t runningRegister = 0xA04;
constexpr std::uint64_t timeCodeRegister = 0xA08;
constexpr std::uint64_t entryRegister = 0xA0C;
constexpr std::uint64_t timeoutRegister = 0xA10;
constexpr std::uint64_t identityRegister = 0xA14;

constexpr std::uint32_t disabledBit = 1;
constexpr std::uint32_t autoStartBit = 2;
constexpr std::uint32_t longestAccess = 0xA18;
constexpr std::int64_t mostWaitingReplies = 16;

/// A register, as a place in a block.
struct Place {
    explicit Place(std::uint64_t address) {
        const std::uint64_t blockSize = address < controlBlock ? 0x400 : 0x80;
        block = address < portCountRegister ? address - (address % blockSize) : address;
        index = static_cast<int>((address - block) / 4);
    }

    bool isForAddress() const { return block < controlBlock; }
    bool isForPort() const { return block >= controlBlock && block < portCountRegister; }
    bool exists(int ports) const {
        if (isForAddress()) return index >= firstLogicalAddress && index <= rmap::defaultAddress;
        return isForPort() ? index >= 1 && index <= ports : block <= identityRegister;
    }
    bool isWritable() const { return block <= statusBlock || block >= timeoutRegister; }

    std::uint64_t block;
    int index;
};

std::uint64_t registerAt(const rmap::Command& command, std::size_t offset) {
    return command.address + (command.increment ? offset : 0);
}

}  // namespace

std::uint32_t Router::readRegister(std::uint64_t address, const End& entry) {
    const Place place(address);
    if (place.isForPort()) {
        const Control& control = ends()[place.index - 1].control();
        const PortRecord& record = (*records_)[place.index - 1];
        if (place.block == controlBlock)
            return (control.enabled ? 0 : disabledBit) | (control.autoStart ? autoStartBit : 0);
        if (place.block == statusBlock) return static_cast<std::uint32_t>(control.state) | record.faults;
        return place.block == sentBlock ? record.sent : record.received;
    }
    switch (place.block) {
        case routeBlock: return (*table_)[place.index];
        case deleteBlock: return (*deletes_)[place.index];
        case portCountRegister: return *ports_;
        case runningRegister: return static_cast<std::uint32_t>(*runningPorts_);
        case timeCodeRegister: return timeCode();
        case entryRegister: return entry.index() + 1;
        case timeoutRegister:
            return static_cast<std::uint32_t>(
                std::min(std::ceil(static_cast<double>(activeTimeout_->ns) / 1e3), 4294967295.0));
        default: return *identity_;
    }
}

void Router::writeRegister(std::uint64_t address, std::uint32_t value) {
    const Place place(address);
    switch (place.block) {
        case routeBlock: enterRoutes({{place.index, value & existingPorts(), (*deletes_)[place.index] != 0}}); break;
        case deleteBlock: enterRoutes({{place.index, (*table_)[place.index], (value & 1U) != 0}}); break;
        case controlBlock:
            ends()[place.index - 1].configure((value & disabledBit) == 0, (value & autoStartBit) != 0);
            break;
        case statusBlock:
            records_.edit([&](std::vector<PortRecord>& all) { all[place.index - 1].faults &= ~value; });
            break;
        case timeoutRegister: setTimeout(Duration{1000} * value); break;
        default: identity_ = value;
    }
}

rmap::Status Router::authorise(const rmap::Command& command, std::uint32_t length) const {
    if (command.address % 4 != 0 || length % 4 != 0 || length > longestAccess) return rmap::Status::NotAuthorised;
    for (std::size_t offset = 0; offset < length; offset += 4) {
        const Place place(registerAt(command, offset));
        if (!place.exists(*ports_) || (command.operation != rmap::Operation::Read && !place.isWritable()))
            return rmap::Status::NotAuthorised;
    }
    return rmap::Status::Success;
}

void Router::deliver(End& end, Cargo cargo) {
    const Bytes& bytes = cargo.packet.data;
    const bool byDefaultAddress = !bytes.empty() && bytes.front() == rmap::defaultAddress;
    const rmap::Target registers{
        .logicalAddress = static_cast<std::uint8_t>(byDefaultAddress ? rmap::defaultAddress : logicalAddress()),
        .key = static_cast<std::uint8_t>(*key_),
        .authorise = [&](const rmap::Command& command, std::uint32_t length) { return authorise(command, length); },
        .read =
            [&](const rmap::Command& command, std::span<std::uint8_t> data) {
                for (std::size_t offset = 0; offset < data.size(); offset += 4) {
                    const std::uint32_t value = readRegister(registerAt(command, offset), end);
                    for (std::size_t i = 0; i < 4; ++i)
                        data[offset + i] = static_cast<std::uint8_t>(value >> (24 - (8 * i)));
                }
                return rmap::Status::Success;
            },
        .write =
            [&](const rmap::Command& command, std::span<const std::uint8_t> data) {
                for (std::size_t offset = 0; offset + 4 <= data.size(); offset += 4) {
                    std::uint32_t value = 0;
                    for (const std::uint8_t byte : data.subspan(offset, 4)) value = (value << 8U) | byte;
                    writeRegister(registerAt(command, offset), value);
                }
                return rmap::Status::Success;
            }};
    rmap::Outcome outcome = rmap::serve(cargo.packet, registers);
    increase(outcome.status == rmap::Status::Success ? commands_ : refusedCommands_);
    if (!outcome.reply) return;
    if (end.queued() < mostWaitingReplies) {
        end.enqueue({{std::move(*outcome.reply)}, time()});
    } else {
        increase(undeliverable_);
        increase(dropped_);
    }
}

}  // namespace vtb::spacewire
