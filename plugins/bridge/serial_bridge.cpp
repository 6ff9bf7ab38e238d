#include "bridge.hpp"

#include <vtb/serial/uart.hpp>

namespace vtb::bridge {
namespace {

class ByteStream final : public Session {
public:
    using Session::Session;

private:
    void take(std::string_view bytes) override {
        site().inlet.deliver("receive", bytesOf(bytes), bytes.size(), bytes.size());
    }
};

class SerialBridge final : public Bridge {
public:
    static void describe(Class<SerialBridge>& c) {
        c.help("A UART whose characters go to and come from a serial device, a pseudo-terminal or a TCP connection.");
        c.port("uart", &SerialBridge::uart_, serial::uartKind(), &SerialBridge::hear, "To a UART, or to a serial.Line");
        c.parameter("baud", &SerialBridge::baud_, "In the model, and of a device")
            .unit("bit/s")
            .atLeast(1)
            .atMost(1e8)
            .fixed();
        c.parameter("dataBits", &SerialBridge::dataBits_, "Bits in a character").atLeast(5).atMost(8).fixed();
        c.parameter("parity", &SerialBridge::parity_, "The bit after them")
            .choices({"none", "even", "odd", "mark", "space"})
            .fixed();
        c.parameter("stopBits", &SerialBridge::stopBits_, "1 or 2").atLeast(1).atMost(2).fixed();
        c.parameter("safe", &SerialBridge::safe_, "Bytes to send when the run stops").fixed();
        c.state("garbled", &SerialBridge::garbled_, "Characters from the model with a framing or parity error");
        c.state("backlog", &SerialBridge::backlog_, "Bytes that wait for the line").hidden();
        c.state("sending", &SerialBridge::sending_, "A character is on the wire").hidden();
        c.state("receiver", &SerialBridge::receiver_, "What is on the wire").hidden();
        c.state("timer", &SerialBridge::timer_, "The next character to come").hidden().unhashed();
        c.method("receive", &SerialBridge::receive, "From the peer's side: bytes");
        c.method("sendNext", &SerialBridge::sendNext, "A stop bit has ended").hidden();
        c.method("takeCharacter", &SerialBridge::takeCharacter, "A character is due").hidden();
    }

private:
    std::int64_t waiting() const override { return backlog_->size(); }
    Ways ways() const override { return {.protocol = "a serial bridge", .tcp = true, .terminal = true}; }
    serial::UartFormat format() const { return {*baud_, *dataBits_, *parity_, static_cast<double>(*stopBits_)}; }

    std::unique_ptr<Session> makeSession(Site site) override {
        site.channel.baud = static_cast<int>(*baud_);
        site.channel.framing = {static_cast<char>('0' + *dataBits_), "NEOMS"[static_cast<int>(*parity_)],
                                static_cast<char>('0' + *stopBits_)};
        if (!safe_->empty()) site.channel.lastWords.emplace_back(textOf(*safe_));
        return std::make_unique<ByteStream>(std::move(site));
    }

    void receive(const Bytes& bytes) {
        const std::int64_t taken = std::clamp<std::int64_t>(queueBound() - backlog_->size(), 0, std::ssize(bytes));
        countReceived(std::ssize(bytes));
        countDropped(std::ssize(bytes) - taken);
        backlog_.edit(
            [&](auto& backlog) { backlog.items.insert(backlog.items.end(), bytes.begin(), bytes.begin() + taken); });
        if (!*sending_) sendNext();
    }

    void sendNext() {
        sending_ = backlog_->size() > 0;
        if (!*sending_) return;
        serial::UartFrame frame;
        backlog_.edit([&](auto& backlog) { frame = serial::UartFrame::of(backlog.take(), format(), now()); });
        send(uart_, frame);
        after(frame.length(), &SerialBridge::sendNext);
    }

    void hear(MessagePort& /*port*/, const serial::UartFrame& frame) {
        receiver_.edit([&](serial::UartReceiver& receiver) { receiver.hear(frame); });
        awaitCharacter();
    }

    void awaitCharacter() {
        cancel(*timer_);
        timer_ = at(std::max(receiver_->due(format()), now()), &SerialBridge::takeCharacter);
    }

    void takeCharacter() {
        std::optional<serial::UartCharacter> character;
        receiver_.edit([&](serial::UartReceiver& receiver) { character = receiver.take(now(), format()); });
        awaitCharacter();
        if (!character) return;
        if (character->framingError || character->parityError) increase(garbled_);
        if (admitOutgoing()) session()->write(std::string(1, static_cast<char>(character->data)));
    }

    MessagePort uart_;
    Parameter<double> baud_{115'200};
    Parameter<int> dataBits_{8};
    Parameter<serial::Parity> parity_;
    Parameter<int> stopBits_{1};
    Parameter<Bytes> safe_;
    State<std::int64_t> garbled_;
    State<Backlog<std::uint8_t>> backlog_;
    State<bool> sending_;
    State<serial::UartReceiver> receiver_;
    State<EventHandle> timer_;
};

}  // namespace

void addSerial(Plugin& plugin) {
    plugin.add<SerialBridge>("Serial");
}

}  // namespace vtb::bridge
