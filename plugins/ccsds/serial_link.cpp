#include "classes.hpp"

#include <vtb/ccsds/packet.hpp>
#include <vtb/serial/uart.hpp>

#include <algorithm>

namespace vtb::ccsds {
namespace {

using serial::UartCharacter;
using serial::UartFormat;
using serial::UartFrame;
using serial::UartReceiver;

constexpr std::array<std::uint8_t, 4> syncMarker{0x1a, 0xcf, 0xfc, 0x1d};
constexpr double mostWaitingBytes = 1 << 17;

class SerialLink final : public Component {
public:
    static void describe(Class<SerialLink>& c) {
        c.help("Carries space packets over a serial line, as 8N1. Each follows the marker 1A CF FC 1D.");
        c.parameter("baud", &SerialLink::baud_, "Bits a second").unit("bit/s").atLeast(1).atMost(1e8);
        c.parameter("maxSize", &SerialLink::maxSize_, "A header that announces a longer packet is taken for noise")
            .atLeast(PrimaryHeader::size + 1)
            .atMost(PrimaryHeader::size + PrimaryHeader::longestData);
        c.port("packets", &SerialLink::packets_, packetKind(), &SerialLink::transmit, "To a ccsds.Ground, or a bridge");
        c.port("uart", &SerialLink::uart_, serial::uartKind(), &SerialLink::hear, "To a computer's UART");
        c.state("skipped", &SerialLink::skipped_, "Bytes received outside any packet");
        c.state("dropped", &SerialLink::dropped_, "Packets that found 128 KiB waiting for the line");
        c.state("freeAt", &SerialLink::freeAt_, "When all that waits has been sent").hidden();
        c.state("receiver", &SerialLink::receiver_, "What is on the wire").hidden();
        c.state("arriving", &SerialLink::arriving_, "The marker and packet so far").hidden();
        c.state("timer", &SerialLink::timer_, "The next character to come").hidden().unhashed();
        c.method("put", &SerialLink::put, "A character's turn has come").hidden();
        c.method("takeCharacter", &SerialLink::takeCharacter, "A character is due").hidden();
    }

private:
    UartFormat format() const { return {.baud = *baud_}; }

    void transmit(MessagePort& /*port*/, const Bytes& packet) {
        const Duration character = UartFrame::of(0, format(), now()).length();
        Time start = std::max(now(), *freeAt_);
        if (seconds(start - now()) > mostWaitingBytes * seconds(character)) return countIn(dropped_);
        for (const auto part : {std::span<const std::uint8_t>(syncMarker), std::span(packet)}) {
            for (const std::uint8_t byte : part) at(std::exchange(start, start + character), &SerialLink::put, byte);
        }
        freeAt_ = start;
    }
    void put(int byte) { send(uart_, UartFrame::of(static_cast<unsigned>(byte), format(), now())); }

    void hear(MessagePort& /*port*/, const UartFrame& frame) {
        receiver_.edit([&](UartReceiver& receiver) { receiver.hear(frame); });
        awaitCharacter();
    }
    void awaitCharacter() {
        cancel(*timer_);
        timer_ = at(std::max(receiver_->due(format()), now()), &SerialLink::takeCharacter);
    }
    void takeCharacter() {
        std::optional<UartCharacter> character;
        receiver_.edit([&](UartReceiver& receiver) { character = receiver.take(now(), format()); });
        awaitCharacter();
        if (character)
            arriving_.edit([&](Bytes& bytes) { assemble(bytes, static_cast<std::uint8_t>(character->data)); });
    }

    bool canBeginPacket(std::span<const std::uint8_t> bytes) const {
        const std::size_t marked = std::min(bytes.size(), syncMarker.size());
        if (!std::ranges::equal(bytes.first(marked), std::span(syncMarker).first(marked))) return false;
        if (bytes.size() < syncMarker.size() + PrimaryHeader::size) return true;
        const std::optional<PrimaryHeader> header = PrimaryHeader::read(bytes.subspan(marked));
        return header && PrimaryHeader::size + header->dataSize <= static_cast<std::size_t>(*maxSize_);
    }

    void assemble(Bytes& bytes, std::uint8_t next) {
        bytes.push_back(next);
        for (; !canBeginPacket(bytes); countIn(skipped_)) bytes.erase(bytes.begin());
        const auto packet = std::span(bytes).subspan(std::min(bytes.size(), syncMarker.size()));
        const std::optional<PrimaryHeader> header = PrimaryHeader::read(packet);
        if (!header || packet.size() < PrimaryHeader::size + header->dataSize) return;
        send(packets_, Bytes(packet.begin(), packet.end()));
        bytes.clear();
    }

    Parameter<double> baud_{115'200};
    Parameter<int> maxSize_{1024};
    MessagePort packets_;
    MessagePort uart_;
    State<std::int64_t> skipped_;
    State<std::int64_t> dropped_;
    State<Time> freeAt_;
    State<UartReceiver> receiver_;
    State<Bytes> arriving_;
    State<EventHandle> timer_;
};

}  // namespace

void addSerialLink(Plugin& plugin) {
    plugin.add<SerialLink>("SerialLink");
}

}  // namespace vtb::ccsds
