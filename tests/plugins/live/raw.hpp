#pragma once

#include "../../../plugins/live/network.hpp"
#include "served_run.hpp"

#include <nlohmann/json.hpp>

#include <mutex>

/// The protocols as they are on the wire.
namespace vtb::test {

using Json = nlohmann::json;

/// With a body, it is sent as JSON.
live::Response http(const std::string& method, const std::string& url, const std::string& body = {},
                    live::Headers headers = {});

class RawSocket {
public:
    explicit RawSocket(const std::string& url, const live::Headers& headers = {});
    ~RawSocket() { network_.stop(); }
    RawSocket(const RawSocket&) = delete;
    RawSocket& operator=(const RawSocket&) = delete;

    void send(const std::string& text) { socket_->sendText(text); }
    bool hasSentAll() const { return socket_->isIdle(); }
    /// Gives the request an id, and waits for its reply.
    Json ask(const std::string& request);
    std::string refusalOf(const std::string& request) { return ask(request).value("error", "it was not refused"); }
    std::vector<Json> messages(const std::string& type);
    /// All that has come, binary messages too.
    std::string transcript();
    /// Empty while it is open.
    std::string closure();
    void stopReading() { reads_ = false; }
    void readOn();

private:
    live::Network network_;
    std::mutex mutex_;
    std::shared_ptr<live::Socket> socket_;
    std::vector<Json> messages_;
    std::string transcript_;
    std::string closure_;
    std::atomic<bool> reads_ = true;
    int lastId_ = 0;
};

/// An HTTP server on loopback that keeps what it is sent.
class Receiver {
public:
    using Handler = std::function<live::Response(const live::Request& request)>;

    explicit Receiver(const Handler& handler = {});
    ~Receiver() { network.stop(); }
    Receiver(const Receiver&) = delete;
    Receiver& operator=(const Receiver&) = delete;

    std::vector<live::Request> requests();

    live::Network network;
    std::string url;

private:
    std::mutex mutex_;
    std::vector<live::Request> requests_;
};

}  // namespace vtb::test
