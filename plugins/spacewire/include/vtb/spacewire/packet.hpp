#pragma once

#include <vtb/type.hpp>

namespace vtb::spacewire {

/// What ends a packet: EOP, or EEP if it was cut short on its way.
enum class Marker : std::uint8_t { Eop, Eep };

struct Packet {
    Bytes data;  ///< With whatever address bytes lead it.
    Marker marker = Marker::Eop;

    static void describe(Record<Packet>& r) {
        r.name("spacewire.Packet").field("data", &Packet::data).field("marker", &Packet::marker);
    }
};

/// The states of one end of a link, numbered as interface chips show them.
enum class LinkState : std::uint8_t { ErrorReset, ErrorWait, Ready, Started, Connecting, Run };

/// Why an end has left Run.
enum class LinkError : std::uint8_t { None, Disconnect, Parity };

}  // namespace vtb::spacewire
