#include "bridge.hpp"

#include <vtb/ccsds/packet.hpp>

namespace vtb::bridge {
namespace {

class PacketDatagrams final : public Session {
public:
    using Session::Session;

private:
    void take(std::string_view bytes) override {
        while (!bytes.empty()) {
            const auto header = ccsds::PrimaryHeader::read(bytesOf(bytes.substr(0, ccsds::PrimaryHeader::size)));
            const std::size_t size = ccsds::PrimaryHeader::size + (header ? header->dataSize : 0);
            if (!header || size > bytes.size()) {
                reject("a datagram that does not hold whole space packets");
                return;
            }
            site().inlet.deliver("receive", bytesOf(bytes.substr(0, size)), size);
            bytes.remove_prefix(size);
        }
    }
};

class PacketBridge final : public Bridge {
public:
    static void describe(Class<PacketBridge>& c) {
        c.help("Carries telecommands and telemetry as CCSDS space packets in UDP datagrams.");
        c.port("packets", &PacketBridge::packets_, ccsds::packetKind(), &PacketBridge::hear,
               "To a ccsds.SerialLink, or to a ccsds.Ground");
        c.parameter("safe", &PacketBridge::safe_,
                    "Packets to send when the run stops, as bytes, separated by semicolons")
            .fixed();
        c.method("receive", &PacketBridge::receive, "From the peer's side: a packet");
    }
    void validate() override {
        Bridge::validate();
        parsePackets(*safe_);
    }

private:
    Ways ways() const override { return {.protocol = "a packet bridge", .udp = true}; }

    std::unique_ptr<Session> makeSession(Site site) override {
        for (const Bytes& packet : parsePackets(*safe_)) site.channel.lastWords.emplace_back(textOf(packet));
        return std::make_unique<PacketDatagrams>(std::move(site));
    }

    void hear(MessagePort& /*port*/, const Bytes& packet) {
        if (admitOutgoing()) session()->write(textOf(packet));
    }
    void receive(const Bytes& packet) {
        countReceived();
        packets_.isConnected() ? send(packets_, packet) : countDropped(1);
    }

    MessagePort packets_;
    Parameter<std::string> safe_;
};

}  // namespace

void addPackets(Plugin& plugin) {
    plugin.add<PacketBridge>("Packets");
}

}  // namespace vtb::bridge
