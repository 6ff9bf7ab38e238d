#pragma once

#include <vtb/plugin.hpp>

#include <optional>

/// What a class needs to have a UART. It sends `UartFrame::of(byte, format, now())` through a port of `uartKind()`, and
/// the next one `length()` later. It gives the frames that it receives to a UartReceiver.
namespace vtb::serial {

enum class Parity : std::uint8_t { None, Even, Odd, Mark, Space };

struct UartFormat {
    double baud = 115'200;
    int dataBits = 8;  ///< 5 to 9.
    Parity parity = Parity::None;
    double stopBits = 1;
};

/// One character on the wire. It is sent as its start bit begins, and overrides whatever is left of an earlier one.
struct VTB_EXPORT UartFrame {
    Time start;
    double baud = 1;
    double bits = 0;           ///< With the start and stop bits; 0 for a line that falls idle.
    std::uint32_t levels = 0;  ///< Of its bits, the start bit lowest.

    static UartFrame of(unsigned data, const UartFormat& format, Time start);
    static void describe(Record<UartFrame>& r);

    Duration length() const { return fromSeconds(bits / baud); }
};

/// A character as a receiver has understood it.
struct UartCharacter {
    unsigned data = 0;
    bool framingError = false;
    bool parityError = false;
    bool isBreak = false;  ///< The line was low throughout.
};

/// Samples the line in the middle of each bit, at its own rate, as hardware does. So a mismatch garbles characters just
/// as it would on a real line. Keep it in a State.
struct VTB_EXPORT UartReceiver {
    std::vector<UartFrame> frames;
    Time huntsFrom;

    static void describe(Record<UartReceiver>& r);

    void hear(const UartFrame& frame);
    /// The middle of the next character's stop bit, when `take` must be called; `Time::never()` if the line is idle.
    /// Ask again after each `hear` and `take`.
    Time due(const UartFormat& format) const;
    /// Nothing before it is due, or if what looked like a start bit was a glitch.
    std::optional<UartCharacter> take(Time now, const UartFormat& format);
};

/// Both directions of a serial line. It takes one connector, to another UART or to a serial.Line.
VTB_EXPORT PortKind uartKind();

}  // namespace vtb::serial
