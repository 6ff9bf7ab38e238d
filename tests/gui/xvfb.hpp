#pragma once

#include <vtb/child_process.hpp>
#include <vtb/error.hpp>

#include <poll.h>
#include <unistd.h>

#include <array>

namespace vtb::test {

/// An X server of its own, on a free display and no network port.
class Xvfb {
public:
    explicit Xvfb(bool withOpenGl = true) {
        std::array<int, 2> ends{};
        if (pipe(ends.data()) != 0) throw Error("cannot make a pipe");
        server_ = std::make_unique<ChildProcess>(
            ChildProcess::Options{{"Xvfb", "-displayfd", "3", "-nolisten", "tcp", "-noreset", "-screen", "0",
                                   "1600x1000x24", withOpenGl ? "+extension" : "-extension", "GLX"},
                                  {ends[1]}});
        close(ends[1]);
        pollfd ready{ends[0], POLLIN, 0};
        for (char digit = 0; poll(&ready, 1, 60'000) == 1 && read(ends[0], &digit, 1) == 1 && digit != '\n';)
            display_ += digit;
        close(ends[0]);
        if (display_.size() == 1) throw Error("Xvfb has not started");
    }
    /// Asked to end, it removes its socket.
    ~Xvfb() {
        server_->signal(15);
        server_->waitFor(std::chrono::seconds(5));
    }
    Xvfb(const Xvfb&) = delete;
    Xvfb& operator=(const Xvfb&) = delete;

    const std::string& display() const { return display_; }

private:
    std::unique_ptr<ChildProcess> server_;
    std::string display_ = ":";
};

}  // namespace vtb::test
