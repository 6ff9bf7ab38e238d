#pragma once

/// Which members a can.DbcNode gets from its file.

#include <vtb/can/dbc.hpp>

namespace vtb::can {

enum class SignalUse : std::uint8_t { Value, Counter, Checksum };

/// Members go by their indexes in the class; 0 is none.
struct SignalPorts {
    SignalUse use = SignalUse::Value;
    std::uint32_t value = 0;
    std::uint32_t label = 0;
};

struct MessagePorts {
    const DbcMessage* message = nullptr;
    std::vector<SignalPorts> signals;
    std::uint32_t count = 0;
    std::uint32_t period = 0;  ///< This and the rest only of one that is sent.
    std::uint32_t onChange = 0;
    Duration startDelay;
    Duration leastGap;
    /// For each page, the raw values of the multiplexers that select it, by signal.
    std::vector<std::map<int, std::uint64_t>> pages;
};

struct DbcPorts {
    Dbc dbc;
    std::vector<MessagePorts> sent;
    std::vector<MessagePorts> received;
    std::map<const DbcMessage*, std::size_t> placeInReceived;
    std::vector<std::string> inputs;
    std::optional<std::uint8_t> address;  ///< That the file gives the node, for J1939.
    bool receivesJ1939 = false;
};

/// Reads the file, and adds the members that the shaping parameters ask for.
std::shared_ptr<DbcPorts> addDbcPorts(Shape& shape);

}  // namespace vtb::can
