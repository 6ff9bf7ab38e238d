#include "child_channel.hpp"

#include <vtb/text.hpp>

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cstring>

namespace vtb {
namespace {

using SteadyClock = std::chrono::steady_clock;
using MessageLength = std::uint64_t;

constexpr int parentDescriptor = 3;
constexpr std::size_t mostUnread = std::size_t{1} << 30U;
constexpr std::size_t longestLine = std::size_t{16} << 20U;

SteadyClock::time_point deadlineIn(std::chrono::milliseconds timeout) {
    return SteadyClock::now() + std::min<std::chrono::milliseconds>(timeout, std::chrono::years(1));
}

bool readFromParent(char* bytes, std::size_t size) {
    while (size > 0) {
        const ssize_t count = read(parentDescriptor, bytes, size);
        if (count < 0 && errno == EINTR) continue;
        if (count <= 0) return false;
        bytes += count;
        size -= static_cast<std::size_t>(count);
    }
    return true;
}

}  // namespace

std::array<int, 2> ChildChannel::open(const std::string& program) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throw systemError(program, "cannot be started");
    return ends;
}

std::string ChildChannel::framed(std::string_view message) {
    const MessageLength length = message.size();
    return std::string(reinterpret_cast<const char*>(&length), sizeof length).append(message);
}

Error ChildChannel::silence(Timeout timeout) {
    return Error(fmt::format("did not answer within {} s", formatNumber(static_cast<double>(timeout.count()) / 1000)),
                 ErrorCode::RunFailed);
}

void ChildChannel::reportGone() const {
    throw Error(child_.waitFor(std::chrono::seconds(2)) ? child_.fate() : "has closed its channel",
                ErrorCode::RunFailed);
}

void ChildChannel::closeInput() {
    shutdown(near_.get(), SHUT_WR);
}

// In slices, because the child's own children may keep the socket open after it has gone.
int ChildChannel::await(short events, Deadline deadline) const {
    for (bool gone = false;; gone = !child_.isRunning()) {
        const auto left = std::chrono::ceil<Timeout>(deadline - SteadyClock::now()).count();
        pollfd waiting{near_.get(), events, 0};
        if (poll(&waiting, 1, gone ? 0 : static_cast<int>(std::clamp<std::int64_t>(left, 0, 100))) > 0)
            return waiting.revents;
        if (gone) reportGone();
        if (left <= 0) return 0;
    }
}

void ChildChannel::take() {
    std::array<char, 16'384> block;
    const ssize_t count = recv(near_.get(), block.data(), block.size(), MSG_DONTWAIT);
    if (count > 0) received_.append(block.data(), static_cast<std::size_t>(count));
    ended_ = count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN);
    if (received_.size() > mostUnread) throw Error("has sent more than 1 GiB in one piece", ErrorCode::RunFailed);
}

void ChildChannel::send(std::string_view bytes, Timeout timeout) {
    const Deadline deadline = deadlineIn(timeout);
    while (!bytes.empty()) {
        const ssize_t count = ::send(near_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
        if (count > 0) {
            bytes.remove_prefix(static_cast<std::size_t>(count));
            continue;
        }
        if (errno != EAGAIN && errno != EINTR) reportGone();
        // It may be unable to read until what it has written is taken.
        const int ready = await(ended_ ? POLLOUT : POLLOUT | POLLIN, deadline);
        if (ready == 0 || SteadyClock::now() > deadline) throw silence(timeout);
        if ((ready & POLLIN) != 0) take();
    }
}

std::optional<std::string> ChildChannel::line(Timeout timeout) {
    const Deadline deadline = deadlineIn(timeout);
    std::size_t end = received_.find('\n');
    for (bool late = false; end == std::string::npos && !ended_; late = SteadyClock::now() > deadline) {
        if (received_.size() > longestLine)
            throw Error("has written more than 16 MiB without a line end", ErrorCode::RunFailed);
        if (late || await(POLLIN, deadline) == 0) return std::nullopt;
        const std::size_t searched = received_.size();
        take();
        end = received_.find('\n', searched);
    }
    if (received_.empty()) reportGone();
    std::string text = received_.substr(0, end);
    received_.erase(0, text.size() + 1);
    if (text.ends_with('\r')) text.pop_back();
    return text;
}

std::string ChildChannel::message(Timeout timeout) {
    const Deadline deadline = deadlineIn(timeout);
    const auto gather = [&](std::size_t from, std::size_t count) {
        while (received_.size() - from < count) {
            if (ended_) reportGone();
            if (await(POLLIN, deadline) == 0) throw silence(timeout);
            take();
        }
    };
    MessageLength length = 0;
    gather(0, sizeof length);
    std::memcpy(&length, received_.data(), sizeof length);
    if (length > mostUnread) throw Error("announces a message of more than 1 GiB", ErrorCode::RunFailed);
    gather(sizeof length, length);
    std::string bytes = received_.substr(sizeof length, length);
    received_.erase(0, sizeof length + length);
    return bytes;
}

std::optional<std::string> receiveFromParent() {
    MessageLength length = 0;
    if (!readFromParent(reinterpret_cast<char*>(&length), sizeof length) || length > mostUnread) return std::nullopt;
    std::string message(length, '\0');
    if (!readFromParent(message.data(), length)) return std::nullopt;
    return message;
}

void sendToParent(std::string_view message) {
    if (!writeAll(parentDescriptor, ChildChannel::framed(message)))
        throw systemError("", "the parent process cannot be reached", ErrorCode::RunFailed);
}

}  // namespace vtb
