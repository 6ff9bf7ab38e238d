#pragma once

#include "devices.hpp"

#include <vtb/serial/uart.hpp>

namespace vtb::qemu {

/// The line side of a UART: its shift registers, and the console.
class Uart : public Peripheral {
public:
    static void describe(Class<Uart>& c);
    void finish() override;

protected:
    enum class Route : std::uint8_t { Normal, Echo, LocalLoop, RemoteLoop };

    virtual serial::UartFormat format() const = 0;
    virtual Route route() const { return Route::Normal; }
    virtual void received(const serial::UartCharacter& character) = 0;
    /// The stop bit of the character that it was sending has ended.
    virtual void transmitted() = 0;

    bool isTransmitting() const { return *transmitting_; }
    bool isReceiving() const { return scheduler().isPending(*receiveEvent_); }
    void transmit(std::uint8_t byte);
    /// For a byte that a full buffer has lost. It never reaches the wire, but the console still shows it.
    void lose(std::uint8_t byte);
    /// Drops what is in the shift registers.
    void resetLine();

private:
    void hear(MessagePort& port, const serial::UartFrame& frame);
    void listenTo(const serial::UartFrame& frame);
    void awaitCharacter();
    void takeCharacter();
    /// With -1 for one that has not left the chip.
    void finishCharacter(int byte);
    void addToLine(int byte);
    void endLine();
    bool isConsole() const;

    Parameter<Console> console_;
    MessagePort port_;
    State<std::string> line_;
    CustomEvent<std::string> printed_;
    State<std::int64_t> sent_;
    State<std::int64_t> received_;
    State<std::int64_t> dropped_;
    State<Bytes> lostBytes_;
    State<Bytes> partLine_;
    State<bool> transmitting_;
    State<serial::UartReceiver> receiver_;
    State<EventHandle> transmitEvent_;
    State<EventHandle> receiveEvent_;
};

}  // namespace vtb::qemu
