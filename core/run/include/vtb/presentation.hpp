#pragma once

/// What a plugin tells front ends about showing its domain.

#include <vtb/port.hpp>

namespace vtb {

/// A picture for a class. A plugin provides it under the class's name, or under its own for all its other classes.
struct ClassIcon {
    static constexpr std::string_view point = "class icon";

    std::string help;
    std::string path;  ///< SVG path data on a square of 24 by 24. It is stroked, in a colour that suits the palette.
};

struct DecodedMessage {
    std::string name;     ///< Such as an identifier.
    std::string meaning;  ///< Its fields, in words.
    Bytes data;
    bool faulty = false;
};

/// Reads what a tap sees on one wire.
struct WireDecoder {
    std::string protocol;
    std::string from;
    std::string to;
    /// Whether a message stands for something on the real medium. Called on the simulation's thread.
    std::function<bool(const Value& message)> isTraffic;
    /// Called later, by one other thread, so it must not touch the database.
    std::function<DecodedMessage(const Value& message)> decode;
};

/// A plugin provides it under the name of the port kind at which the wires start.
struct MessageDecoder {
    static constexpr std::string_view point = "message decoder";

    std::string help;
    std::function<WireDecoder(Wire& wire)> open;
};

}  // namespace vtb
