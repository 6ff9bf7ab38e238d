#pragma once

/// DBC files, which say what the bits of frames mean.

#include <vtb/can/can.hpp>

#include <map>

namespace vtb::can {

/// value = raw * factor + offset. Values are long doubles, which hold every 64-bit integer exactly.
struct VTB_EXPORT DbcSignal {
    enum class Coding : std::uint8_t { Unsigned, Signed, Float };

    std::string name;
    int line = 0;
    int start = 0;  ///< Its least significant bit; if big-endian, its most significant one.
    int length = 0;
    bool bigEndian = false;
    Coding coding = Coding::Unsigned;
    double factor = 1;
    double offset = 0;
    double minimum = 0;  ///< Both are 0 if it has no range.
    double maximum = 0;
    std::string unit;
    std::string comment;
    std::vector<std::string> receivers;
    std::map<std::int64_t, std::string> labels;     ///< Its value table, by raw value.
    std::map<std::string, std::string> attributes;  ///< With the defaults; an enumeration's value by its name.

    bool isMultiplexer = false;
    int multiplexer = -1;  ///< The signal of its message that switches it on, by one of these raw values.
    std::vector<std::pair<std::uint64_t, std::uint64_t>> pages;

    /// The bytes that a frame needs to hold it.
    std::size_t bytesNeeded() const;
    /// `data` must be that long.
    std::uint64_t bitsIn(std::span<const std::uint8_t> data) const;
    void setBits(std::span<std::uint8_t> data, std::uint64_t bits) const;

    long double valueOf(std::uint64_t bits) const;
    /// Rounds to the nearest raw value that its bits can hold. The range is not enforced.
    std::uint64_t bitsFor(long double value) const;
    /// Empty if the value table has none.
    std::string_view labelOf(std::uint64_t bits) const;
};

struct VTB_EXPORT DbcMessage {
    std::string name;
    int line = 0;
    std::uint32_t id = 0;
    bool extended = false;
    std::size_t length = 0;
    bool fd = false;
    bool j1939 = false;
    std::string comment;
    std::vector<std::string> senders;
    std::vector<DbcSignal> signals;
    std::map<std::string, std::string> attributes;

    /// Whether that signal lies within `data`, and all the multiplexers above it select it.
    bool carries(std::size_t signal, std::span<const std::uint8_t> data) const;
    /// Takes a value for each signal, and writes those that the multiplexers among them select. A J1939 message that
    /// is longer than 8 bytes gives one long frame, which only the transport protocol can send.
    Frame encode(std::span<const long double> values) const;
};

struct VTB_EXPORT Dbc {
    std::vector<DbcMessage> messages;
    std::map<std::string, std::map<std::string, std::string>> nodes;  ///< With their attributes.
    Diagnostics warnings;

    /// Throws, naming the line, if a message or signal cannot be read. Anything else that is odd gets a warning.
    static Dbc read(const std::string& file);
    /// By the frame's id; or else, for J1939, by its parameter group. Null if there is none.
    const DbcMessage* find(const Frame& frame) const;
    /// Makes `find` know the present messages.
    void index();

private:
    std::map<std::uint32_t, std::size_t> byId_;
    std::multimap<std::uint32_t, std::size_t> byGroup_;
};

}  // namespace vtb::can
