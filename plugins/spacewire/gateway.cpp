#include "terminal.hpp"

#include <vtb/spacewire/host.hpp>

namespace vtb::spacewire {
namespace {

class Gateway final : public Terminal {
public:
    static void describe(Class<Gateway>& c) {
        c.help(
            "Half of a bridge in a cable: hands whole packets and time-codes to the other half, which sends them on.");
        const PortKind packets{.name = "spacewire.Packets",
                               .help = "Whole packets and time-codes, between two gateways",
                               .message = &typeOf<HostMessage>()};
        c.port("far", &Gateway::far_, packets, &Gateway::forward, "To the other spacewire.Gateway");
    }

private:
    void receive(Packet&& packet) override { send(far_, HostMessage::send(std::move(packet))); }
    void tick(End& /*end*/, std::uint8_t code) override {
        send(far_, HostMessage::of(HostMessage::Kind::SendTimeCode, code));
    }
    void forward(MessagePort& /*port*/, const HostMessage& message) {
        End::batch([&] {
            if (message.kind == HostMessage::Kind::Send) submit(message.packet);
            if (message.kind == HostMessage::Kind::SendTimeCode) sendTimeCode(message.value);
        });
    }

    MessagePort far_;
};

}  // namespace

void addGateway(Plugin& plugin) {
    plugin.add<Gateway>("Gateway");
}

}  // namespace vtb::spacewire
