#include "board.hpp"

namespace vtb::qemu {

Board::Board(BoardKind which, std::uint64_t ramSize) : kind(which) {
    if (kind == BoardKind::Zynq) {
        name = "zynq7000";
        machine = "xilinx-zynq-a9";
        interruptController = "a9mpcore_priv";
        firstIrq = 32;
        irqCount = 64;
        usualClock = 250e6;
        memories = {{"zynq.ext_ram", 0, ramSize}, {"zynq.ocm_ram", 0xfffc'0000, 0x4'0000}};
        gaps = {{0, 0x1'0000'0000}};
        // The SPI and Quad-SPI controllers with their flash chips, and the NOR flash.
        covered = {{0xe000'6000, 0x2000}, {0xe000'd000, 0x1000}, {0xfc00'0000, 0x200'0000}, {0xe200'0000, 0x400'0000}};
        core = {0xf8f0'0000, 0x2000};
    } else {
        name = "mps2-an385";
        machine = name;
        interruptController = "armv7m";
        irqCount = 32;
        usualClock = 31.25e6;
        memories = {{"mps.ram", 0x2100'0000, 0x100'0000},
                    {"mps.ssram1", 0, 0x40'0000, 2},
                    {"mps.ssram23", 0x2000'0000, 0x40'0000, 2},
                    {"mps.blockram", 0x100'0000, 0x4000, 4}};
        gaps = {{0x4000'0000, 0x2000'0000}};  // elsewhere the processor takes a bus fault
        core = {0xe000'0000, 0x2000'0000};
    }
}

std::optional<std::uint64_t> Board::placeOf(std::uint64_t address, std::uint64_t size) const {
    std::uint64_t start = 0;
    for (const Memory& memory : memories) {
        if (address >= memory.address && address - memory.address < memory.size * memory.copies) {
            const std::uint64_t offset = (address - memory.address) % memory.size;
            return size <= memory.size - offset ? std::optional(start + offset) : std::nullopt;
        }
        start += memory.size;
    }
    return std::nullopt;
}

std::uint64_t Board::totalRam() const {
    std::uint64_t total = 0;
    for (const Memory& memory : memories) total += memory.size;
    return total;
}

}  // namespace vtb::qemu
