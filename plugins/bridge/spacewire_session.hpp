#pragma once

#include "session.hpp"

#include <vtb/spacewire/packet.hpp>

namespace vtb::bridge {

struct SpaceWireOptions {
    std::vector<Bytes> safe;
    std::size_t longest = 0;
    int link = -1;  ///< For the adapter's first.
    std::string library;
};

class SpaceWireSession : public Session {
public:
    using Session::Session;

    virtual void send(const spacewire::Packet& packet) = 0;
    virtual void sendTimeCode(std::uint8_t code) = 0;

protected:
    void deliver(const Bytes& data, bool isWhole) {
        site().inlet.deliver(isWhole ? "receive" : "receiveDamaged", data, data.size());
    }
    void deliverTimeCode(std::uint8_t code) { site().inlet.deliver("receiveTimeCode", code); }
    void rejectOversized() { reject("a packet that is longer than 'maxSize'"); }
};

std::unique_ptr<SpaceWireSession> makeSsdtp2(Site site, const SpaceWireOptions& options);
std::unique_ptr<SpaceWireSession> makeGresb(Site site, const SpaceWireOptions& options);
std::unique_ptr<SpaceWireSession> makeBrick(Site site, const SpaceWireOptions& options);

}  // namespace vtb::bridge
