#pragma once

/// The logs of can-utils, and captures for Wireshark.

#include <vtb/can/can.hpp>

#include <functional>

namespace vtb::can {

struct LoggedFrame {
    int line = 0;
    std::optional<Duration> stamp;  ///< Absent in what `candump` prints without options.
    std::string interface;
    Frame frame;
};

/// Reads what `candump -l` writes, and what it prints on a terminal. Error frames are left out, with a warning. Throws,
/// naming the line, for one that cannot be read; a last line that is cut off gets only a warning.
void readCandump(const std::string& file, Diagnostics& warnings, const std::function<void(LoggedFrame&)>& take);

std::string candumpLine(Duration stamp, std::string_view interface, const Frame& frame);

std::string pcapngHead(std::string_view interface);
std::string pcapngPacket(Duration stamp, const Frame& frame);

}  // namespace vtb::can
