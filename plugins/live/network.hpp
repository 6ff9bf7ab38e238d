#pragma once

#include "url.hpp"

#include <chrono>
#include <functional>
#include <memory>

/// HTTP and WebSocket, plain or over TLS. Boost.Beast is slow to compile, so it stays behind this.
namespace vtb::live {

/// Names are in lower case.
using Headers = std::map<std::string, std::string>;

struct Request {
    std::string method = "GET";
    std::string target;
    Headers headers;
    std::string body;

    /// Empty if it is absent.
    std::string header(const std::string& name) const {
        const auto found = headers.find(name);
        return found != headers.end() ? found->second : "";
    }
};

struct Response {
    int status = 200;  ///< 0 if nothing has come; the body then says why.
    Headers headers;
    std::string body;

    bool isSuccess() const { return status >= 200 && status < 300; }
};

/// A message whose bytes are made on the network's thread, and only once however many sockets send it.
struct Parcel {
    bool binary = false;
    std::string bytes;
    std::function<std::string()> make;
    std::size_t weight = 0;  ///< What it counts in a backlog.
};

/// One end of a WebSocket. Any thread may call it.
class Socket {
public:
    Socket() = default;
    virtual ~Socket() = default;
    Socket(const Socket&) = delete;
    Socket& operator=(const Socket&) = delete;

    /// Never waits. A peer that falls too far behind is dropped.
    virtual void send(std::shared_ptr<Parcel> parcel) = 0;
    void sendText(std::string text) {
        const std::size_t size = text.size();
        send(std::make_shared<Parcel>(Parcel{false, std::move(text), {}, size}));
    }
    /// Whether all that was sent has left.
    virtual bool isIdle() const = 0;
    /// Reads again, after `onMessage` has returned false.
    virtual void resume() = 0;
    /// Once all that was sent has left.
    virtual void close() = 0;
};

struct SocketEvents {
    std::function<void(const std::shared_ptr<Socket>&)> onOpen;
    /// Returns whether to read on.
    std::function<bool(std::string_view bytes, bool binary)> onMessage;
    /// Called once, also if it never opened.
    std::function<void(const std::string& reason)> onClose;
};

using Respond = std::function<void(Response)>;

struct Listening {
    Authority address;
    std::string certificate;  ///< With `key`, PEM files; empty for plain HTTP.
    std::string key;
    /// Any thread may call `respond`, once.
    std::function<void(const Request& request, const Respond& respond)> onRequest;
    /// Fills `events` and returns the status 101, or else refuses.
    std::function<Response(const Request& request, SocketEvents& events)> onUpgrade;
};

/// A thread, on which all callbacks run. Any thread may call it.
class VTB_EXPORT Network {
public:
    /// As a client it trusts the certificates of that PEM file, beside the system's.
    explicit Network(const std::string& trusted = {});
    ~Network();
    Network(const Network&) = delete;
    Network& operator=(const Network&) = delete;

    /// Returns the numeric address and the port that it has got. Throws, with the cause, if it cannot listen.
    Authority listen(Listening listening);
    /// The request's target is the URL's. Redirections are not followed.
    void fetch(const Url& url, Request request, Respond done);
    void connect(const Url& url, Headers headers, SocketEvents events);
    void post(std::function<void()> task);
    void after(std::chrono::nanoseconds delay, std::function<void()> task);
    /// Gives sockets that are closing a moment, and ends the thread. No callback runs after it.
    void stop();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace vtb::live
