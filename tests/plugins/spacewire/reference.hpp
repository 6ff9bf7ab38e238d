#pragma once

#include <cstdint>
#include <deque>
#include <vector>

/// SpaceWire character by character, with NULLs, FCTs and credit counters. It shares no code with the plugin. Times are
/// in nanoseconds, and every link is in Run from the start.
namespace reference {

struct Character {
    enum class Kind : std::uint8_t { Null, Fct, Data, Eop };
    Kind kind = Kind::Null;
    int value = 0;
    int source = 0;  ///< The node that sent its packet.
};

struct Arrival {
    std::int64_t time = 0;
    std::int64_t bytes = 0;
};

struct Port {
    int peer = -1;
    int router = -1;  ///< None for a node's port.
    std::int64_t bitTime = 0;

    Character onWire;
    std::int64_t wireFreeAt = 0;
    int credit = 56;    ///< Characters that it may send.
    int promised = 56;  ///< Characters that it has allowed the peer to send.
    std::deque<Character> buffer;

    // Of a node.
    std::deque<Character> toSend;
    bool holding = false;
    std::int64_t taken = 0;  ///< Bytes of the packet that it is taking.
    std::vector<Arrival> arrivals;

    // Of a router.
    int wants = -1;
    std::int64_t wantsSince = 0;
    int waitingSource = 0;
    std::int64_t freeSince = 0;
    int servedInput = -1;
    int lastServed = -1;
    /// The sources whose packets leave here, in the order that settles close races. See `Network::concession`.
    std::deque<int> order;
};

struct Router {
    std::vector<int> ports;
    std::vector<int> table = std::vector<int>(256);  ///< The port number for each logical address.
};

class Network {
public:
    static constexpr std::int64_t tick = 5;

    int addPort(int router = -1);
    void send(int port, int source, const std::vector<std::uint8_t>& bytes);
    void runUntil(std::int64_t time);

    std::vector<Port> ports;
    std::vector<Router> routers;
    int nullBits = 8;  ///< With 1, no character has to wait for the end of a NULL.
    /// A race for an output that is decided by a character either way moves arrivals by a whole packet. So routers
    /// follow `order`, and this is the longest that any packet had waited when round robin would have served it, but
    /// `order` did not.
    std::int64_t concession = 0;
    int concessions = 0;
    int grants = 0;
    int creditStalls = 0;  ///< NULLs sent for want of credit.

private:
    void finishCharacter(Port& port);
    void takeAtNode(Port& port) const;
    void decode(Port& input);
    void arbitrate(int output);
    void startCharacter(Port& port);

    std::int64_t now_ = 0;
};

}  // namespace reference
