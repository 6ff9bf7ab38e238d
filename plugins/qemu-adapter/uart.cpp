#include "uart.hpp"

#include <vtb/escape.hpp>

#include <fmt/core.h>

namespace vtb::qemu {
namespace {

constexpr std::size_t longestLine = 1024;

}  // namespace

void Uart::describe(Class<Uart>& c) {
    c.help("What the UARTs of the boards share.");
    c.parameter("console", &Uart::console_,
                "Whether it writes its lines to the log; by default while it is unconnected")
        .choices({"unconnected", "all", "none"});
    c.port("uart", &Uart::port_, serial::uartKind(), &Uart::hear, "To another UART, or to a serial.Line");
    c.state("line", &Uart::line_, "The last whole line that it has sent");
    c.event("printed", &Uart::printed_, "It has sent a whole line");
    c.state("sent", &Uart::sent_, "Characters sent");
    c.state("received", &Uart::received_, "Characters that have come in, whether or not there was room");
    c.state("dropped", &Uart::dropped_, "Characters that the firmware wrote into a full buffer");
    c.state("lostBytes", &Uart::lostBytes_, "Those that the console is yet to show").hidden();
    c.state("partLine", &Uart::partLine_, "The line so far").hidden();
    c.state("transmitting", &Uart::transmitting_, "A character is on its way out").hidden();
    c.state("receiver", &Uart::receiver_, "What is on the wire").hidden();
    c.state("transmitEvent", &Uart::transmitEvent_, "The end of that character").hidden().unhashed();
    c.state("receiveEvent", &Uart::receiveEvent_, "The next character to come").hidden().unhashed();
    c.method("takeCharacter", &Uart::takeCharacter, "A character is due").hidden();
    c.method("finishCharacter", &Uart::finishCharacter, "A stop bit has ended").hidden();
}

void Uart::transmit(std::uint8_t byte) {
    const serial::UartFrame frame = serial::UartFrame::of(byte, format(), now());
    transmitting_ = true;
    transmitEvent_ = after(frame.length(), &Uart::finishCharacter, route() == Route::Normal ? byte : -1);
    if (route() == Route::Normal) send(port_, frame);
    if (route() == Route::LocalLoop) listenTo(frame);
}

void Uart::resetLine() {
    if (cancel(*transmitEvent_)) send(port_, serial::UartFrame{.start = now()});
    cancel(*receiveEvent_);
    transmitting_ = false;
    lostBytes_ = Bytes();
    receiver_ = serial::UartReceiver();
    if (!partLine_->empty()) endLine();
}

void Uart::finishCharacter(int byte) {
    transmitting_ = false;
    sent_ = *sent_ + 1;
    if (byte >= 0) addToLine(byte);
    for (const std::uint8_t lost : *lostBytes_) addToLine(lost);
    lostBytes_ = Bytes();
    transmitted();
}

void Uart::lose(std::uint8_t byte) {
    if (*dropped_ == 0)
        log(Severity::Warning,
            "the firmware writes while the buffer is full; the console shows such bytes, but they never reach the "
            "wire");
    dropped_ = *dropped_ + 1;
    if (isTransmitting() && lostBytes_->size() < longestLine) append(lostBytes_, byte);
}

void Uart::addToLine(int byte) {
    if (byte != '\n' && byte != '\r') append(partLine_, static_cast<std::uint8_t>(byte));
    if (byte == '\n' || partLine_->size() >= longestLine) endLine();
}

void Uart::endLine() {
    line_ = printable(std::string(partLine_->begin(), partLine_->end()));
    partLine_ = Bytes();
    printed_.emit(*line_);
    if (isConsole()) log(Severity::Info, *line_);
}

bool Uart::isConsole() const {
    return *console_ == Console::All || (*console_ == Console::Unconnected && !port_.isConnected());
}

void Uart::finish() {
    if (isConsole() && !partLine_->empty())
        log(Severity::Info, printable(std::string(partLine_->begin(), partLine_->end())));
}

void Uart::hear(MessagePort& /*port*/, const serial::UartFrame& frame) {
    if (route() == Route::Echo || route() == Route::RemoteLoop) send(port_, frame);
    if (route() == Route::Normal || route() == Route::Echo) listenTo(frame);
}

void Uart::listenTo(const serial::UartFrame& frame) {
    receiver_.edit([&](serial::UartReceiver& receiver) { receiver.hear(frame); });
    awaitCharacter();
}

void Uart::awaitCharacter() {
    cancel(*receiveEvent_);
    receiveEvent_ = at(std::max(receiver_->due(format()), now()), &Uart::takeCharacter);
}

void Uart::takeCharacter() {
    std::optional<serial::UartCharacter> character;
    receiver_.edit([&](serial::UartReceiver& receiver) { character = receiver.take(now(), format()); });
    awaitCharacter();
    if (!character) return;
    received_ = *received_ + 1;
    received(*character);
}

void addUart(Plugin& plugin) {
    plugin.add<Uart>("Uart");
}

}  // namespace vtb::qemu
