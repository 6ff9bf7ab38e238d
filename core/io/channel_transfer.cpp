#include "channel_state.hpp"

#include <fcntl.h>
#include <linux/sock_diag.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>

#include <array>

namespace vtb {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t largestDatagram = 65'536;
constexpr std::size_t datagramsAtOnce = 16;
constexpr std::size_t mostBacklogBytes = std::size_t{16} << 20U;
constexpr std::size_t mostBacklogMessages = std::size_t{1} << 18U;

/// The channels that have last words, where a signal handler finds them.
std::array<std::atomic<const Channel::State*>, 1024> testators;

}  // namespace

void Channel::State::readStream() {
    reactor.buffer.resize(std::max(reactor.buffer.size(), largestDatagram));
    const ssize_t count = read(descriptor, reactor.buffer.data(), largestDatagram);
    if (count > 0) {
        if (handlers.received) handlers.received({reactor.buffer.data(), static_cast<std::size_t>(count)});
    } else if (count == 0 || errno == EIO) {
        part("the peer has closed the connection");
    } else if (errno != EAGAIN && errno != EINTR) {
        part(std::generic_category().message(errno));
    }
}

void Channel::State::readDatagrams() {
    reactor.buffer.resize(datagramsAtOnce * largestDatagram);
    std::array<mmsghdr, datagramsAtOnce> headers;
    std::array<iovec, datagramsAtOnce> places;
    std::array<sockaddr_storage, datagramsAtOnce> senders;
    int failure = 0;
    bool more = true;
    // A flood must leave the other channels their turn.
    for (int round = 0; round < 64 && more && descriptor >= 0; ++round) {
        for (std::size_t i = 0; i < datagramsAtOnce; ++i) {
            places[i] = {&reactor.buffer[i * largestDatagram], largestDatagram};
            headers[i] = {{&senders[i], sizeof senders[i], &places[i], 1}};
        }
        const int count = recvmmsg(descriptor, headers.data(), datagramsAtOnce, 0, nullptr);
        // An error is reported ahead of the datagrams that came before it.
        const bool fails = count < 0 && errno != EAGAIN && errno != EINTR;
        if (fails) failure = errno;
        if (fails && errno == ECONNREFUSED) ++refusals;
        more = fails || count == datagramsAtOnce;
        for (int i = 0; i < count && descriptor >= 0; ++i) {
            if (options.kind == Kind::Udp && options.peer.port == 0)
                formerPeer = std::exchange(peer, {senders[i], headers[i].msg_hdr.msg_namelen});
            if (!isOpen) meet();
            if (handlers.received) handlers.received({static_cast<char*>(places[i].iov_base), headers[i].msg_len});
        }
        if (count > 1) countOverflows();  // a buffer that has been full holds more than one
    }
    if (refusals != 0 && handlers.lost) handlers.lost(refusals.exchange(0), 0);
    if (failure != 0 && options.kind != Kind::Udp) part(std::generic_category().message(failure));
}

void Channel::State::countOverflows() {
    std::array<std::uint32_t, SK_MEMINFO_VARS> facts{};
    socklen_t size = sizeof facts;
    if (getsockopt(descriptor, SOL_SOCKET, SO_MEMINFO, facts.data(), &size) != 0) return;
    const std::uint32_t more = facts[SK_MEMINFO_DROPS] - std::exchange(overflows, facts[SK_MEMINFO_DROPS]);
    if (more != 0 && handlers.lost) handlers.lost(0, more);
}

ssize_t Channel::State::transmit(std::string_view bytes) const noexcept {
    if (!isSocket()) return ::write(descriptor, bytes.data(), bytes.size());
    const bool isAddressed = options.kind == Kind::Udp && options.binds;
    const auto attempt = [&] {
        return sendto(descriptor, bytes.data(), bytes.size(), MSG_NOSIGNAL, isAddressed ? peer.get() : nullptr,
                      isAddressed ? peer.size : 0);
    };
    const ssize_t count = attempt();
    // That refusal is of an earlier datagram.
    if (count >= 0 || errno != ECONNREFUSED || options.kind != Kind::Udp) return count;
    ++refusals;
    return attempt();
}

void Channel::State::queue(std::string_view message) {
    backlog.emplace_back(message);
    backlogBytes += message.size();
}

void Channel::State::flush() {
    if (heldUntil != Reactor::Clock::time_point() && Reactor::Clock::now() < heldUntil) return;
    heldUntil = {};
    int failure = 0;
    while (!backlog.empty() && failure == 0) {
        const ssize_t count = transmit(std::string_view(backlog.front()).substr(frontSent));
        const bool isUnfit = count < 0 && !isStream() && errno != EAGAIN && errno != ENOBUFS &&
                             (options.kind == Kind::Udp || errno == EINVAL || errno == EMSGSIZE);
        frontSent += std::max<ssize_t>(count, 0);
        if (count < 0 && !isUnfit) {
            failure = errno == EINTR ? 0 : errno;
        } else if (isUnfit || frontSent == backlog.front().size()) {
            backlogBytes -= backlog.front().size();
            backlog.pop_front();
            frontSent = 0;
            if (isUnfit && handlers.lost) handlers.lost(1, 0);
        }
    }
    if (failure != 0 && failure != EAGAIN && failure != ENOBUFS) {
        part(std::generic_category().message(failure));
        return;
    }
    if (failure == ENOBUFS) retryIn(1ms);  // a CAN adapter's full queue gives no sign when it has room again
    if (std::exchange(awaitsRoom, failure == EAGAIN) != (failure == EAGAIN))
        reactor.watch(client, descriptor, awaitsRoom ? EPOLLIN | EPOLLOUT : EPOLLIN);
}

bool Channel::State::isCrowded() const {
    return backlogBytes > mostBacklogBytes || backlog.size() > mostBacklogMessages;
}

bool Channel::write(std::string_view message) {
    State& state = *state_;
    std::unique_lock lock(state.reactor.mutex);
    for (Reactor::Clock::time_point patience; state.isOpen && state.isCrowded();) {
        const std::size_t before = state.backlogBytes - state.frontSent;
        state.flush();
        if (patience == Reactor::Clock::time_point() || state.backlogBytes - state.frontSent < before)
            patience = Reactor::Clock::now() + 10s;
        if (state.isCrowded() && (state.inHandler || Reactor::Clock::now() > patience))
            state.part("the peer takes nothing");
        lock.unlock();
        std::this_thread::sleep_for(1ms);
        lock.lock();
    }
    if (!state.isOpen || state.silent) return false;
    const bool isFirst = state.backlog.empty() && state.heldUntil == Reactor::Clock::time_point();
    const ssize_t count = isFirst ? state.transmit(message) : -1;
    if (state.refusals != 0 && state.handlers.lost) state.handlers.lost(state.refusals.exchange(0), 0);
    if (count == std::ssize(message)) return true;
    state.queue(message);
    if (isFirst) {
        state.frontSent = std::max<ssize_t>(count, 0);
        state.flush();
    }
    return true;
}

/// Closing would take with it what the peer has not got yet.
bool Channel::State::isStillSending() const {
    if (!backlog.empty() || !isStream()) return !backlog.empty();
    const Descriptor other(
        options.kind == Kind::Pty ? open(peerOfPty(descriptor).c_str(), O_RDONLY | O_NOCTTY | O_CLOEXEC) : -1);
    if (other) std::this_thread::sleep_for(2ms);  // the kernel passes a terminal's bytes on a little later
    int bytes = 0;
    return (other ? ioctl(other.get(), FIONREAD, &bytes) : ioctl(descriptor, TIOCOUTQ, &bytes)) == 0 && bytes > 0;
}

bool Channel::State::windUp() {
    if (!isOpen || isShut) {
        silent = true;
        return false;
    }
    if (windingSince == Reactor::Clock::time_point()) windingSince = Reactor::Clock::now();
    const auto spent = Reactor::Clock::now() - windingSince;
    flush();
    if (!silent && isOpen) {
        const bool isWoundUp = !handlers.isWoundUp || handlers.isWoundUp();
        if (!isWoundUp) ready(descriptor, EPOLLIN);
        if (!isWoundUp && isOpen) serveTimer();
        if (spent < 1s && (!isWoundUp || !backlog.empty())) return true;
        // Last words matter more than what still waits. A message that has begun must end, though.
        const std::size_t unsent = backlog.size() - (frontSent != 0 ? 1 : 0);
        for (std::size_t i = 0; i < unsent; ++i) {
            backlogBytes -= backlog.back().size();
            backlog.pop_back();
        }
        if (unsent != 0 && handlers.lost) handlers.lost(unsent, 0);
        silent = true;
        hasLostLastWords = !isWoundUp;
        withdraw();
        for (const std::string& message : options.lastWords) queue(message);
        flush();
    }
    const bool isBusy = isOpen && isStillSending();
    if (isBusy && spent < (options.lastWords.empty() ? 1s : 3s)) return true;
    isShut = true;
    hasLostLastWords = !options.lastWords.empty() && (hasLostLastWords || !backlog.empty() || !isOpen);
    if (!backlog.empty()) part("the peer has not taken the last messages");
    if (isOpen && isStream() && isSocket()) shutdown(descriptor, SHUT_WR);
    return false;
}

void Channel::State::sayLastWords() {
    while (windUp()) std::this_thread::sleep_for(1ms);
}

void Channel::State::enrol() {
    for (auto& place : testators) {
        const State* free = nullptr;
        if (options.lastWords.empty() || place.compare_exchange_strong(free, this)) return;
    }
}

void Channel::State::withdraw() {
    for (auto& place : testators) {
        if (place.load(std::memory_order_relaxed) == this) place = nullptr;
    }
}

void Channel::sayLastWordsNow() noexcept {
    for (auto& place : testators) {
        const State* const state = place.exchange(nullptr);
        // After half a message they would be read as its rest.
        if (state == nullptr || !state->isOpen || state->frontSent != 0) continue;
        for (const std::string& message : state->options.lastWords) state->transmit(message);
    }
}

}  // namespace vtb
