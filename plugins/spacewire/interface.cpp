#include "terminal.hpp"

#include <vtb/spacewire/host.hpp>

#include <algorithm>

namespace vtb::spacewire {
namespace {

PortKind interfaceKind() {
    return {.name = "spacewire.Interface",
            .help = "Where a spacewire.Interface meets its host",
            .mates = {hostKind().name},
            .message = &typeOf<HostMessage>()};
}

class Interface final : public Terminal {
public:
    static void describe(Class<Interface>& c) {
        c.help("A SpaceWire port for a class of another plugin, which exchanges whole packets with it.");
        c.port("host", &Interface::host_, interfaceKind(), &Interface::obey, "To that class");
        c.state("allowance", &Interface::allowance_, "Packets that it may yet take; -1 for any number");
        c.state("held", &Interface::held_, "What 'hold' was when last looked at").hidden();
        c.state("greeted", &Interface::greeted_, "The host has been told the link's status").hidden();
    }

    void start() override {
        Terminal::start();
        greet();
    }

    void settle() override {
        Terminal::settle();
        greet();
    }

private:
    using Kind = HostMessage::Kind;
    static constexpr std::int64_t anyNumber = -1;

    void greet() {
        if (host_.isConnected() && !*greeted_) tell(HostMessage::of(Kind::Status));
        greeted_ = host_.isConnected();
    }

    void tell(HostMessage message) {
        if (!host_.isConnected()) return;
        message.state = end().control().state;
        message.error = end().control().error;
        message.time = time();
        send(host_, message);
    }

    void obey(MessagePort& /*port*/, const HostMessage& message) {
        End::batch([&] {
            switch (message.kind) {
                case Kind::Send:
                    if (!submit(message.packet, message.value)) finished(message.value, false);
                    break;
                case Kind::SendTimeCode: sendTimeCode(message.value); break;
                case Kind::Accept:
                    allow(std::max<std::int64_t>(*allowance_, 0) + std::clamp<std::int64_t>(message.value, 0, 1 << 30));
                    break;
                case Kind::Hold: allow(0); break;
                case Kind::Release: allow(anyNumber); break;
                case Kind::Enable:
                case Kind::Disable: end().configure(message.kind == Kind::Enable, end().control().autoStart); break;
                case Kind::Reset:
                    end().reset(LinkError::None);
                    dropQueue();
                    break;
                default: break;
            }
        });
    }

    void allow(std::int64_t packets) {
        allowance_ = packets;
        resume();
    }

    void applyParameters() override {
        if (*hold != *held_) allowance_ = *hold ? 0 : anyNumber;
        held_ = *hold;
        Terminal::applyParameters();
    }

    bool admit() override {
        if (*allowance_ == 0) return false;
        if (*allowance_ > 0) increase(allowance_, -1);
        return true;
    }

    void receive(Packet&& packet) override { tell({.kind = Kind::Received, .packet = std::move(packet)}); }
    void finished(std::int64_t tag, bool whole) override {
        if (tag != untagged) tell(HostMessage::of(whole ? Kind::Sent : Kind::Dropped, tag));
    }
    void runningChanged() override { tell(HostMessage::of(Kind::Status)); }
    void tick(End& /*end*/, std::uint8_t code) override { tell(HostMessage::of(Kind::TimeCode, code)); }

    MessagePort host_;
    State<std::int64_t> allowance_{anyNumber};
    State<bool> held_;
    State<bool> greeted_;
};

}  // namespace

void addInterface(Plugin& plugin) {
    plugin.add(hostKind());
    plugin.add(interfaceKind());
    plugin.add<Interface>("Interface");
}

}  // namespace vtb::spacewire
