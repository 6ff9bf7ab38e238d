#include "channel_state.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>

namespace vtb {
namespace {

constexpr std::chrono::milliseconds retryInterval{50};
constexpr std::chrono::milliseconds connectTimeout{2000};

}  // namespace

Channel::State::State(Reactor::State& server, Options given, Handlers calls)
    : reactor(server),
      options(std::move(given)),
      handlers(std::move(calls)),
      timer(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK)) {
    if (!timer) throw systemError({}, "cannot make a timer");
    resolve();
    const std::scoped_lock lock(reactor.mutex);
    client = reactor.add({[this](int source, std::uint32_t events) { ready(source, events); },
                          [this] { return !options.lastWords.empty() && windUp(); }});
    reactor.watch(client, timer.get(), EPOLLIN);
}

Channel::State::~State() {
    const std::scoped_lock lock(reactor.mutex);
    handlers = {};
    sayLastWords();
    withdraw();
    reactor.clients.erase(client);
    reactor.unwatch(timer.get());
    if (options.kind == Kind::Pty && descriptor >= 0) removePtyLink(descriptor, options.path);
    closeDescriptor();
    if (listener >= 0) close(listener);
}

void Channel::State::resolve() {
    const bool isUdp = options.kind == Kind::Udp;
    if (options.kind == Kind::TcpServer || (isUdp && options.binds)) local = SocketAddress::of(options.local);
    if (options.kind == Kind::TcpClient || (isUdp && options.peer.port != 0))
        peer = SocketAddress::of(options.peer, local.storage.ss_family);
    if (local.size != 0 && peer.size != 0 && local.isLoopback() && !peer.isLoopback()) {
        throw Error(fmt::format("{} cannot be reached from {}; listen at this machine's address on that network",
                                options.peer.text(), options.local.text()));
    }
}

void Channel::State::retryIn(std::chrono::milliseconds delay) const {
    const itimerspec setting{{}, {delay.count() / 1000, (delay.count() % 1000 * 1'000'000) + 1}};
    timerfd_settime(timer.get(), 0, &setting, nullptr);
}

// The peer is met in a later call of `ready`, so that no handler runs before the channel is made.
void Channel::State::seek() {
    switch (options.kind) {
        case Kind::TcpServer:
            if (listener < 0) listener = openBoundSocket(local, SOCK_STREAM, options.local.text());
            if (options.local.port == 0) {
                options.local.port = boundPort(listener);
                resolve();
            }
            reactor.watch(client, listener, EPOLLIN);
            return;
        case Kind::TcpClient:
            descriptor = openSocket(peer, SOCK_STREAM);
            if (connect(descriptor, peer.get(), peer.size) != 0 && errno != EINPROGRESS)
                throw systemError({}, ("cannot connect to " + options.peer.text()).c_str());
            isConnecting = true;
            reactor.watch(client, descriptor, EPOLLOUT);
            retryIn(connectTimeout);
            return;
        case Kind::Udp:
            descriptor =
                options.binds ? openBoundSocket(local, SOCK_DGRAM, options.local.text()) : openSocket(peer, SOCK_DGRAM);
            // That binds it to the one address from which the peer is reached.
            if (!options.binds && connect(descriptor, peer.get(), peer.size) != 0)
                throw systemError({}, ("cannot reach " + options.peer.text()).c_str());
            options.local.port = boundPort(descriptor);
            resolve();
            break;
        case Kind::Terminal: descriptor = openTerminal(options); break;
        case Kind::Pty: descriptor = descriptor >= 0 ? descriptor : openPty(options.path); break;
        case Kind::Datagrams: descriptor = options.open(); break;
    }
    if (!isStream()) tuneDatagrams(descriptor);
    overflows = 0;
    if (options.kind == Kind::Udp && peer.size == 0) {
        reactor.watch(client, descriptor, EPOLLIN);
    } else {
        isConnecting = true;
        if (options.kind != Kind::Pty) reactor.watch(client, descriptor, EPOLLOUT);
        retryIn(options.kind == Kind::Pty ? retryInterval / 5 : connectTimeout);
    }
}

void Channel::State::seekAgain() {
    try {
        seek();
    } catch (const Error& error) {
        part(error.what());
    }
}

void Channel::State::ready(int source, std::uint32_t events) {
    if (source == timer.get()) {
        std::uint64_t count = 0;
        if (read(source, &count, sizeof count) < 0) return;
    }
    inHandler = true;
    if (silent || suspended) {
        if (source != timer.get()) reactor.unwatch(source);
    } else if (source == listener) {
        accept();
    } else if (isConnecting) {
        finishConnecting();
    } else if (source == timer.get()) {
        isOpen ? serveTimer() : descriptor < 0 || options.kind == Kind::Pty ? seekAgain() : void();
    } else if (source == descriptor) {
        if ((events & ~std::uint32_t{EPOLLOUT}) != 0) isStream() ? readStream() : readDatagrams();
        if ((events & EPOLLOUT) != 0 && isOpen) flush();
    }
    inHandler = false;
}

void Channel::State::serveTimer() {
    flush();
    if (remindAt == Reactor::Clock::time_point() || !isOpen) return;
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(remindAt - Reactor::Clock::now());
    if (left.count() > 0) {
        retryIn(backlog.empty() ? left : std::chrono::milliseconds(1));
        return;
    }
    remindAt = {};
    if (handlers.reminded) handlers.reminded();
}

void Channel::State::finishConnecting() {
    pollfd state{descriptor, POLLIN | POLLOUT, 0};
    poll(&state, 1, 0);
    if (options.kind == Kind::Pty && (state.revents & (POLLHUP | POLLIN)) == POLLHUP) {
        retryIn(retryInterval / 5);
        return;
    }
    if (options.kind == Kind::TcpClient) {
        int failure = ETIMEDOUT;
        socklen_t size = sizeof failure;
        if (state.revents != 0) getsockopt(descriptor, SOL_SOCKET, SO_ERROR, &failure, &size);
        // On loopback, a socket that is given the very port that it calls connects to itself.
        if (failure == 0 && peer.isLoopback() && boundPort(descriptor) == options.peer.port) failure = ECONNREFUSED;
        if (failure != 0) {
            part(
                fmt::format("cannot connect to {}: {}", options.peer.text(), std::generic_category().message(failure)));
            return;
        }
        tuneStream(descriptor);
    }
    meet();
}

void Channel::State::accept() {
    if (isOpen) return;
    descriptor = accept4(listener, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (descriptor < 0) return;
    reactor.unwatch(listener);
    tuneStream(descriptor);
    meet();
}

void Channel::State::meet() {
    isConnecting = hasComplained = awaitsRoom = false;
    isOpen = true;
    reactor.watch(client, descriptor, EPOLLIN);
    if (handlers.opened) handlers.opened();
}

void Channel::State::closeDescriptor() {
    if (descriptor < 0) return;
    reactor.unwatch(descriptor);
    close(std::exchange(descriptor, -1));
}

void Channel::State::part(const std::string& reason) {
    const bool tells = isOpen.exchange(false) || !hasComplained;
    const std::size_t unsent = backlog.size();
    isConnecting = false;
    hasComplained = true;
    backlog.clear();
    backlogBytes = frontSent = 0;
    heldUntil = remindAt = {};
    options.kind == Kind::Pty ? reactor.unwatch(descriptor) : closeDescriptor();
    retryIn(options.kind == Kind::TcpServer && listener >= 0 ? std::chrono::milliseconds() : retryInterval);
    if (unsent != 0 && handlers.lost) handlers.lost(unsent, 0);
    if (tells && handlers.closed) handlers.closed(reason);
}

Channel::Channel(Reactor& reactor, Options options, Handlers handlers)
    : state_(std::make_unique<State>(*reactor.state_, std::move(options), std::move(handlers))) {
    const std::scoped_lock lock(state_->reactor.mutex);
    state_->seek();
    state_->enrol();
}

Channel::~Channel() = default;

int Channel::port() const {
    const std::scoped_lock lock(state_->reactor.mutex);
    return state_->options.local.port;
}

bool Channel::isOpen() const {
    return state_->isOpen;
}

void Channel::drop(const std::string& reason) {
    const std::scoped_lock lock(state_->reactor.mutex);
    if (state_->isOpen) state_->part(reason);
}

void Channel::suspend(bool suspended) {
    State& state = *state_;
    const std::scoped_lock lock(state.reactor.mutex);
    if (std::exchange(state.suspended, suspended) == suspended || state.silent) return;
    if (!suspended) {
        state.seekAgain();
        return;
    }
    if (state.listener >= 0) {
        state.reactor.unwatch(state.listener);
        close(std::exchange(state.listener, -1));
    }
    state.hasComplained = true;
    state.part({});
}

void Channel::holdBack(std::chrono::milliseconds delay) {
    const std::scoped_lock lock(state_->reactor.mutex);
    state_->heldUntil = Reactor::Clock::now() + delay;
    state_->retryIn(delay);
}

void Channel::remindIn(std::chrono::milliseconds delay) {
    const std::scoped_lock lock(state_->reactor.mutex);
    state_->remindAt = Reactor::Clock::now() + delay;
    if (state_->isOpen) state_->retryIn(delay);
}

void Channel::disown() {
    if (state_->inHandler && state_->formerPeer.size != 0) state_->peer = state_->formerPeer;
}

void Channel::setLastWords(std::vector<std::string> messages) {
    const std::scoped_lock lock(state_->reactor.mutex);
    state_->withdraw();
    state_->options.lastWords = std::move(messages);
    state_->enrol();
}

bool Channel::finish() {
    const std::scoped_lock lock(state_->reactor.mutex);
    state_->sayLastWords();
    return !state_->hasLostLastWords;
}

}  // namespace vtb
