#pragma once

#include "session.hpp"

#include <vtb/can/can.hpp>

#include <optional>

namespace vtb::bridge {

/// An error frame as SocketCAN has it: see linux/can/error.h.
struct ErrorFrame {
    std::uint32_t classes = 0;
    Bytes data = Bytes(8);

    static void describe(Record<ErrorFrame>& r) {
        r.name("bridge.ErrorFrame").field("classes", &ErrorFrame::classes).field("data", &ErrorFrame::data);
    }
};

struct CanOptions {
    std::vector<can::Frame> safe;
    std::string channel;
    double bitrate = 0;
    double dataBitrate = 0;
    bool acknowledged = false;
    int baud = 0;
};

class CanSession : public Session {
public:
    using Session::Session;

    /// `end` is when the frame ended on the model's bus.
    virtual void send(const can::Frame& frame, Time end) = 0;
    /// Only where the protocol has error frames.
    virtual void sendError(const ErrorFrame& /*error*/) {}

protected:
    /// Rejects one that no controller could send.
    void deliver(const can::Frame& frame) {
        const std::string_view flaw = can::flawOf(frame);
        flaw.empty() ? site().inlet.deliver("receive", can::toString(frame)) : reject("a frame: " + std::string(flaw));
    }
    void deliver(const ErrorFrame& error) { site().inlet.deliver("receiveError", error); }
};

/// Of at most 8 digits, and nothing else.
std::optional<std::uint32_t> readHex(std::string_view digits);
/// Appends the bytes of pairs of digits; false if they are not that.
bool readHexBytes(std::string_view digits, Bytes& bytes);
std::string hexOf(const Bytes& bytes);

std::unique_ptr<CanSession> makeSocketCan(Site site, const CanOptions& options);
std::unique_ptr<CanSession> makeCannelloni(Site site, const CanOptions& options);
std::unique_ptr<CanSession> makeSlcan(Site site, const CanOptions& options);
std::unique_ptr<CanSession> makeSocketcand(Site site, const CanOptions& options);

}  // namespace vtb::bridge
