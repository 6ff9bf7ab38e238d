#pragma once

#include "bridge/channel.h"

#include <optional>
#include <string>
#include <vector>

namespace vtb::qemu {

enum class BoardKind : std::uint8_t { Zynq, Mps2 };

/// What QEMU's model of a board looks like.
struct Board {
    struct Memory {
        std::string block;  ///< QEMU's name for it.
        std::uint64_t address = 0;
        std::uint64_t size = 0;
        unsigned copies = 1;  ///< It appears so many times in a row.
    };

    /// `ramSize` counts only where the board leaves a choice.
    Board(BoardKind which, std::uint64_t ramSize);

    /// Where a stretch of the guest's RAM lies in the file that holds all its memories; nothing if it is not all RAM.
    std::optional<std::uint64_t> placeOf(std::uint64_t address, std::uint64_t size) const;
    std::uint64_t totalRam() const;

    BoardKind kind;
    std::string name;
    std::string machine;
    std::string interruptController;
    int firstIrq = 0;  ///< The firmware's number for the controller's first input.
    int irqCount = 0;
    double usualClock = 0;
    std::vector<Memory> memories;  ///< The first is the one whose size QEMU is told.
    std::vector<Range> gaps;       ///< Where an access that reaches no device is reported.
    std::vector<Range> covered;    ///< QEMU's devices whose content a snapshot would miss.
    Range core{};                  ///< The processor's own devices.
};

inline bool overlap(Range a, Range b) {
    return a.address < b.address + b.size && b.address < a.address + a.size;
}

}  // namespace vtb::qemu
