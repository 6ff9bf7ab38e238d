#pragma once

#include "board.hpp"

#include <vtb/qemu/peripheral.hpp>

namespace vtb::qemu {

/// Which UARTs write their lines to the log.
enum class Console : std::uint8_t { Unconnected, All, None };

struct BoardSettings {
    BoardKind kind = BoardKind::Zynq;
    std::string pins;
    Console console = Console::Unconnected;
    double uartClock = 0;
    double canClock = 0;
    double i2cClock = 0;
    int spwAddress = 0;
};

/// Gives a computer the peripherals of its board as children, and their ports as its own.
void addBoardDevices(Node& computer, const BoardSettings& settings);

void addUart(Plugin& plugin);
void addZynqUart(Plugin& plugin);
void addCmsdkUart(Plugin& plugin);
void addGpios(Plugin& plugin);
void addZynqCan(Plugin& plugin);
void addZynqI2c(Plugin& plugin);
void addSpaceWireDma(Plugin& plugin);
void addVariable(Plugin& plugin);
void addSelfTest(Plugin& plugin);

/// Throws unless the text lists pins below `count`.
std::vector<unsigned> parsePins(const std::string& text, unsigned count);
inline constexpr unsigned zynqPinCount = 118;
inline constexpr unsigned cmsdkPinCount = 32;

/// `bits` if that holds, and otherwise none.
constexpr std::uint32_t bitsIf(bool holds, std::uint32_t bits) {
    return holds ? bits : 0;
}

/// Takes the oldest entry out of a FIFO that is not empty.
template <class T>
T takeFirst(State<std::vector<T>>& fifo) {
    T first = fifo->front();
    fifo.edit([](std::vector<T>& entries) { entries.erase(entries.begin()); });
    return first;
}

template <class T>
void append(State<std::vector<T>>& fifo, const std::type_identity_t<T>& entry) {
    fifo.edit([&](std::vector<T>& entries) { entries.push_back(entry); });
}

}  // namespace vtb::qemu
