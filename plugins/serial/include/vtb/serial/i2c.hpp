#pragma once

#include <vtb/plugin.hpp>

/// What a class needs to be a controller or a target on a serial.I2cBus: a port of `i2cKind()`, and these messages.
namespace vtb::serial {

/// A controller sends one of Start, Write, Read and Stop, and waits for Done before the next; meanwhile it holds the
/// clock low. A target gets Start, Write, Read and Stop. To all but Stop it sends Answer in the same instant, or stays
/// silent if it is not addressed. A node ignores what is not meant for its role.
struct I2cMessage {
    enum class Step : std::uint8_t {
        Start,   ///< With `address` and `reading`. It waits for a free bus, unless it is a repeated start.
        Write,   ///< With `data`.
        Read,    ///< `acknowledged` says that the controller wants more.
        Stop,    ///< Frees the bus.
        Answer,  ///< With `acknowledged`, or for Read with `data`; and with any `stretch`.
        Done,    ///< Likewise, once that step has taken its time on the wire.
    };

    Step step = Step::Start;
    std::uint16_t address = 0;  ///< One above 0x7f has ten bits.
    bool reading = false;
    std::uint8_t data = 0;
    bool acknowledged = false;
    double bitrate = 0;  ///< Of Start: the controller's own clock, or 0 for the bus's.
    Duration stretch;    ///< How long the target holds the clock.

    static void describe(Record<I2cMessage>& r) {
        r.name("serial.I2cMessage")
            .field("step", &I2cMessage::step)
            .field("address", &I2cMessage::address)
            .field("reading", &I2cMessage::reading)
            .field("data", &I2cMessage::data)
            .field("acknowledged", &I2cMessage::acknowledged)
            .field("bitrate", &I2cMessage::bitrate)
            .field("stretch", &I2cMessage::stretch);
    }
};

/// It takes one connector, to the port `nodes` of a serial.I2cBus.
VTB_EXPORT PortKind i2cKind();

}  // namespace vtb::serial
