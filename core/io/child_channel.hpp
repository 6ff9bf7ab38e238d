#pragma once

#include "descriptor.hpp"

#include <vtb/child_process.hpp>

#include <array>

namespace vtb {

/// The owner's end of a pair of sockets to a child. Unlike a pipe, it raises no SIGPIPE when the child has gone.
class ChildChannel {
public:
    using Timeout = std::chrono::milliseconds;

    ChildChannel(const ChildProcess& child, const std::string& program) : ChildChannel(child, open(program)) {}

    int farEnd() const { return far_.get(); }
    void closeFarEnd() { close(far_.release()); }
    void closeInput();

    void send(std::string_view bytes, Timeout timeout);
    std::optional<std::string> line(Timeout timeout);
    std::string message(Timeout timeout);

    /// With its length in front.
    static std::string framed(std::string_view message);
    static Error silence(Timeout timeout);

private:
    using Deadline = std::chrono::steady_clock::time_point;

    ChildChannel(const ChildProcess& child, std::array<int, 2> ends) : child_(child), near_(ends[0]), far_(ends[1]) {}
    static std::array<int, 2> open(const std::string& program);
    /// What the socket is ready for; 0 once the time is up.
    int await(short events, Deadline deadline) const;
    void take();
    [[noreturn]] void reportGone() const;

    const ChildProcess& child_;
    Descriptor near_;
    Descriptor far_;
    std::string received_;
    bool ended_ = false;
};

}  // namespace vtb
