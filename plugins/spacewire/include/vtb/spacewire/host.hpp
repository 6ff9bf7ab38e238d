#pragma once

/// How another plugin's class becomes a SpaceWire node. It declares a port of `hostKind()`, and the model connects that
/// to the `host` of a `spacewire.Interface`, whose `spw` goes to a link, or straight to a router's port:
///
///     c.port("spw", &My::spw_, spacewire::hostKind(), &My::hear, "To a spacewire.Interface");
///     send(spw_, spacewire::HostMessage::send({.data = {0x02, 0xFE, 0x01}}));
///     void hear(MessagePort&, const spacewire::HostMessage& message);

#include <vtb/member.hpp>
#include <vtb/spacewire/packet.hpp>

namespace vtb::spacewire {

/// What a host and its interface tell each other. Each ignores the kinds that are meant for the other.
struct HostMessage {
    enum class Kind : std::uint8_t {
        // From the host.
        Send,          ///< Queue `packet`. It is answered once, by Sent or Dropped with the same `value`.
        SendTimeCode,  ///< Send `value` as a time-code. Outside Run it is dropped.
        Accept,        ///< Take `value` more packets, then hold back: one for each free receive buffer.
        Hold,          ///< Begin to take no further packet, so that the network backs up.
        Release,       ///< Take every packet. An interface starts like this, unless its `hold` is set.
        Enable,        ///< Let the link start. An interface starts like this, unless `enabled` is false.
        Disable,       ///< Take the link down, and keep it there.
        Reset,         ///< Drop all that waits to be sent, and start the link anew.
        // From the interface.
        Sent,      ///< The end marker of the packet `value` has left.
        Dropped,   ///< The packet `value` found the queue full, or the link failed under it, or it was reset.
        Received,  ///< The end marker of `packet` has arrived.
        TimeCode,  ///< The valid time-code `value` has arrived.
        Status,    ///< The link has reached or left Run: see `state` and `error`. Also sent to a newly connected host.
    };

    Kind kind = Kind::Send;
    Packet packet;
    std::int64_t value = 0;
    LinkState state = LinkState::ErrorReset;  ///< In every message from the interface.
    LinkError error = LinkError::None;
    Time time;  ///< When the interface said it. A Runner that is ahead hears of it later.

    static HostMessage send(Packet packet, std::int64_t tag = 0) {
        return {.kind = Kind::Send, .packet = std::move(packet), .value = tag};
    }
    static HostMessage of(Kind kind, std::int64_t value = 0) { return {.kind = kind, .value = value}; }

    static void describe(Record<HostMessage>& r) {
        r.name("spacewire.HostMessage")
            .field("kind", &HostMessage::kind)
            .field("packet", &HostMessage::packet)
            .field("value", &HostMessage::value)
            .field("state", &HostMessage::state)
            .field("error", &HostMessage::error)
            .field("time", &HostMessage::time);
    }
};

/// The kind of a host's port.
inline PortKind hostKind() {
    return {.name = "spacewire.Host",
            .help = "Whole packets, time-codes and link status, to and from a spacewire.Interface",
            .mates = {"spacewire.Interface"},
            .message = &typeOf<HostMessage>()};
}

}  // namespace vtb::spacewire
