// What comes from a bridge's peer, and the packets inside it.
#include "../../plugins/ccsds/layout.hpp"
#include "loopback.hpp"

#include <vtb/files.hpp>
#include <vtb/reactor.hpp>
#include <vtb/simulation.hpp>
#include <vtb/spacewire/rmap.hpp>

#include <poll.h>

namespace vtb::fuzz {
namespace {

using namespace literals;
using namespace std::string_literals;
namespace rmap = spacewire::rmap;

struct Way {
    enum class Role : std::uint8_t { Server, Client, Datagrams };

    Role role;
    const char* bridge;
    const char* surroundings;
};

constexpr const char* canBus = R"(<can.Bus name="bus" bitrate="500 kbit/s" dataBitrate="2 Mbit/s"/>
    <can.Controller name="n"/><Connector from="n:can" to="bus:nodes"/><Connector from="b:can" to="bus:nodes"/>)";
constexpr std::array ways{
    Way{Way::Role::Server, R"(Can protocol="slcan")", canBus},
    Way{Way::Role::Client, R"(Can protocol="slcan")", canBus},
    Way{Way::Role::Server, R"(Can protocol="socketcand")", canBus},
    Way{Way::Role::Client, R"(Can protocol="socketcand")", canBus},
    Way{Way::Role::Datagrams, R"(Can protocol="cannelloni")", canBus},
    Way{Way::Role::Server, R"(SpaceWire protocol="ssdtp2" maxSize="100")",
        R"(<spacewire.Sink name="s"/><Connector from="s:spw" to="b:spw"/>)"},
    Way{Way::Role::Datagrams, "Packets", ""},
    Way{Way::Role::Datagrams, R"(Signals outputs="x:m on:boolean n:integer" format="float32be")", ""},
};

bool isReadable(const Loopback& socket) {
    pollfd wanted{socket.descriptor(), POLLIN};
    return poll(&wanted, 1, 0) > 0;
}

/// In two halves, so that frames get cut. The bridge has read it all when it hangs up in turn.
void stream(const Loopback& peer, std::string_view bytes, Reactor& reactor) {
    for (const std::string_view half : {bytes.substr(0, bytes.size() / 2), bytes.substr(bytes.size() / 2)}) {
        send(peer.descriptor(), half.data(), half.size(), MSG_NOSIGNAL);
        reactor.serve();
    }
    shutdown(peer.descriptor(), SHUT_WR);
    std::array<char, 4096> answer{};
    while (!isReadable(peer) || recv(peer.descriptor(), answer.data(), answer.size(), 0) > 0) reactor.serve();
}

/// The first byte chooses the protocol. The bridge's only peer is the harness.
void takeBridge(std::string_view input) {
    if (input.size() < 2) throw Error("it is too short");
    const Way& way = ways.at(static_cast<std::uint8_t>(input.front()) % ways.size());
    input.remove_prefix(1);
    const Loopback listener(SOCK_STREAM);
    listen(listener.descriptor(), 1);
    Loopback peer(way.role == Way::Role::Datagrams ? SOCK_DGRAM : SOCK_STREAM);
    const std::string place = way.role == Way::Role::Client ? "connect='" + listener.address() + "'" : "listen='0'";
    Simulation run(runtimeWith({"can", "serial", "ccsds", "spacewire", "bridge"}),
                   Document::parse("<Model format='1'><bridge."s + way.bridge + " name='b' " + place + "/>" +
                                       way.surroundings + "</Model>",
                                   "bridged.xml"));
    run.start();
    const auto valueOf = [&](const char* path) { return run.database().property(path).get().as<int>(); };
    if (way.role == Way::Role::Client) {
        while (!isReadable(listener)) run.reactor().serve();
        peer.acceptFrom(listener);
    } else {
        peer.connectTo(valueOf("b:port"));
    }
    if (way.role != Way::Role::Datagrams) {
        stream(peer, input, run.reactor());
    } else if (send(peer.descriptor(), input.data(), input.size(), 0) < 0) {
        throw Error("it is too long for a datagram");
    }
    const auto patience = Reactor::Clock::now() + std::chrono::milliseconds(200);  // for a datagram that is late
    do {
        run.reactor().serve();
        run.runUntil(run.now() + 2_ms);
    } while (way.role == Way::Role::Datagrams && valueOf("b:received") + valueOf("b:rejected") == 0 &&
             valueOf("b:connected") == 0 && Reactor::Clock::now() < patience);
    run.finish();
    if (valueOf("b:rejected") != 0) throw Error("the bridge rejects some of it");
}

Texts bridgeSamples() {
    return {"0S6\rV\rO\rt1232AABB\rB123456789000102030405060708090A0B\rr1003\rC\r",
            "1\r\r\r\rt1232AABB\rz\rT123456781FF0102\r",
            "2< open can0 >< rawmode >< send 123 2 a BB >< echo >",
            "3< hi >< ok >< ok >< frame 123 1.500000 AABB >< error 4 1.0 >",
            "4\2\0\0\0\2\0\0\1\x23\2ab\x80\0\1\x23\x81\1c"s,
            "5\2\0\0\0\0\0\0\0\0\0\0\1a\0\0\0\0\0\0\0\0\0\0\0\2bc\x30\0\0\0\0\0\0\0\0\0\0\2\1\0"s,
            "6\x10\1\xC0\0\0\1ab"s,
            "7\x3F\x80\0\0\x3F\x80\0\0\x40\0\0\0"s};
}

/// What a GRESB sends on the second of a link's two ports. The harness holds both.
void takeGresb(std::string_view input) {
    const Loopback incoming(SOCK_STREAM);
    Loopback outgoing(SOCK_STREAM);
    if (!outgoing.moveTo(incoming.port() - 1)) {
        takeGresb(input);
        return;
    }
    listen(incoming.descriptor(), 1);
    listen(outgoing.descriptor(), 1);
    Simulation run(runtimeWith({"can", "serial", "ccsds", "spacewire", "bridge"}),
                   Document::parse("<Model format='1'><bridge.SpaceWire name='b' protocol='gresb' maxSize='100' "
                                   "connect='" +
                                       outgoing.address() + R"('/><spacewire.Sink name="s"/>
                                   <Connector from="s:spw" to="b:spw"/></Model>)",
                                   "bridged.xml"));
    run.start();
    while (!isReadable(incoming)) run.reactor().serve();
    Loopback peer(SOCK_STREAM);
    peer.acceptFrom(incoming);
    stream(peer, input, run.reactor());
    run.runUntil(run.now() + 2_ms);
    run.finish();
    if (run.database().property("b:rejected").get().as<int>() != 0) throw Error("the bridge rejects some of it");
}

Texts gresbSamples() {
    return {"\0\0\0\2ab\1\0\0\1c"s};
}

/// The first byte: 1 for an EEP, and 2 or 4 to mend the CRC of the header or of the data.
void takeRmap(std::string_view input) {
    if (input.empty()) throw Error("it is empty");
    const auto flags = static_cast<std::uint8_t>(input.front());
    spacewire::Packet packet{Bytes(input.begin() + 1, input.end()), static_cast<spacewire::Marker>(flags & 1U)};
    const std::span<std::uint8_t> bytes(packet.data);
    const unsigned instruction = bytes.size() > 2 ? bytes[2] : 0;
    const std::size_t replyHeader = (instruction & 0x20U) != 0 ? 7 : 11;
    const std::size_t header = (instruction & 0x40U) != 0 ? 15 + (4 * (instruction & 3U)) : replyHeader;
    if ((flags & 2U) != 0 && bytes.size() > header) bytes[header] = rmap::crc(bytes.first(header));
    if ((flags & 4U) != 0 && bytes.size() > header + 1)
        bytes.back() = rmap::crc(bytes.subspan(header + 1, bytes.size() - header - 2));

    Bytes memory(256);
    const rmap::Target target{.verifyBuffer = 32,
                              .authorise =
                                  [&](const rmap::Command&, std::uint32_t length) {
                                      return length <= memory.size() ? rmap::Status::Success
                                                                     : rmap::Status::NotAuthorised;
                                  },
                              .read =
                                  [&](const rmap::Command&, std::span<std::uint8_t> data) {
                                      require(data.size() <= memory.size(), "it reads no more than is authorised");
                                      std::copy_n(memory.begin(), data.size(), data.begin());
                                      return rmap::Status::Success;
                                  },
                              .write =
                                  [&](const rmap::Command&, std::span<const std::uint8_t> data) {
                                      require(data.size() <= memory.size(), "it writes no more than is authorised");
                                      std::ranges::copy(data, memory.begin());
                                      return rmap::Status::Success;
                                  }};
    const bool isReply = rmap::decodeReply(packet).has_value();
    if (rmap::serve(packet, target).status != rmap::Status::Success && !isReply) throw Error("it is not carried out");
}

Texts rmapSamples() {
    Texts samples{"\6\xFE\1\x0C\0\xFE\0\1\0\0\0\2?ab?"s};
    for (const rmap::Command& command :
         {rmap::Command{.replyPath = {1, 2}, .length = 4},
          rmap::Command{.operation = rmap::Operation::Write, .verify = true, .data = {1, 2, 3}},
          rmap::Command{.operation = rmap::Operation::ReadModifyWrite, .data = {1, 2, 3, 4}}}) {
        const Bytes packet = rmap::encode(command);
        samples.push_back("\6" + std::string(packet.begin(), packet.end()));
    }
    return samples;
}

void takePackets(std::string_view input) {
    for (const ccsds::PacketLayout& packet : ccsds::readPacketLayouts(scratchFile("fuzzed.packets", input)).packets) {
        Bytes data(packet.header.dataSize, 0xA5);
        packet.identifies(packet.header, data);
        for (const ccsds::FieldLayout& field : packet.fields)
            accepts([&] { field.write(data, field.rawOf(field.valueOf(field.read(data)))); });
    }
}

Texts packetsSamples() {
    return {readFile(sourceFile("models/spacecraft.packets"))};
}

}  // namespace

void addBridgeTargets(Targets& targets) {
    targets["bridge"] = {takeBridge, bridgeSamples};
    targets["gresb"] = {takeGresb, gresbSamples};
    targets["rmap"] = {takeRmap, rmapSamples};
    targets["packets"] = {takePackets, packetsSamples};
}

}  // namespace vtb::fuzz
