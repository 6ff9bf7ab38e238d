#pragma once

#include "target.hpp"

#include <arpa/inet.h>
#include <unistd.h>

namespace vtb::fuzz {

/// A socket of the harness's own, on 127.0.0.1.
class Loopback {
public:
    /// Bound to a free port.
    explicit Loopback(int type) : descriptor_(socket(AF_INET, type, 0)) {
        const sockaddr_in address = addressOf(0);
        require(bind(descriptor_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0, "a port is free");
    }
    /// It resets the connection, or else thousands of runs would leave no port free.
    ~Loopback() {
        const linger none{1, 0};
        setsockopt(descriptor_, SOL_SOCKET, SO_LINGER, &none, sizeof none);
        close(descriptor_);
    }
    Loopback(const Loopback&) = delete;
    Loopback& operator=(const Loopback&) = delete;

    int descriptor() const { return descriptor_; }
    int port() const {
        sockaddr_in address{};
        socklen_t size = sizeof address;
        getsockname(descriptor_, reinterpret_cast<sockaddr*>(&address), &size);
        return ntohs(address.sin_port);
    }
    std::string address() const { return "127.0.0.1:" + std::to_string(port()); }
    /// Gives up its own port for that one, if it is free.
    bool moveTo(int port) {
        close(std::exchange(descriptor_, socket(AF_INET, SOCK_STREAM, 0)));
        const sockaddr_in address = addressOf(port);
        return bind(descriptor_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
    }
    void connectTo(int port) const {
        const sockaddr_in address = addressOf(port);
        require(connect(descriptor_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0, "it listens");
    }
    /// Becomes the connection that has come to that listener.
    void acceptFrom(const Loopback& listener) {
        close(descriptor_);
        descriptor_ = accept(listener.descriptor_, nullptr, nullptr);
    }

private:
    static sockaddr_in addressOf(int port) {
        return {AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}};
    }

    int descriptor_;
};

}  // namespace vtb::fuzz
