#include "reactor_state.hpp"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>

#include <array>

namespace vtb {
namespace {

constexpr int standByMilliseconds = 5;

int madeOrThrow(int descriptor) {
    if (descriptor < 0) throw systemError({}, "cannot wait for input", ErrorCode::RunFailed);
    return descriptor;
}

}  // namespace

void Reactor::State::open() {
    std::call_once(opened, [this] {
        poller.emplace(madeOrThrow(epoll_create1(EPOLL_CLOEXEC)));
        timer.emplace(madeOrThrow(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK)));
        alarm.emplace(madeOrThrow(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)));
        stop.emplace(madeOrThrow(eventfd(0, EFD_CLOEXEC)));
    });
}

std::uint32_t Reactor::State::add(Client client) {
    open();
    if (!thread.joinable()) thread = std::thread(&State::standBy, this);
    hasClients = true;
    clients.emplace(++lastClient, std::move(client));
    return lastClient;
}

void Reactor::State::watch(std::uint32_t client, int descriptor, std::uint32_t events) {
    epoll_event event{events, {.u64 = (std::uint64_t{client} << 32U) | static_cast<std::uint32_t>(descriptor)}};
    if (epoll_ctl(poller->get(), EPOLL_CTL_MOD, descriptor, &event) != 0)
        epoll_ctl(poller->get(), EPOLL_CTL_ADD, descriptor, &event);
}

void Reactor::State::unwatch(int descriptor) {
    epoll_ctl(poller->get(), EPOLL_CTL_DEL, descriptor, nullptr);
}

void Reactor::State::serve() {
    std::array<epoll_event, 32> events;
    const std::scoped_lock lock(mutex);
    const int count = epoll_wait(poller->get(), events.data(), events.size(), 0);
    for (int i = 0; i < count; ++i) {
        const std::uint64_t key = events[i].data.u64;
        const auto client = clients.find(static_cast<std::uint32_t>(key >> 32U));
        if (client != clients.end()) client->second.ready(static_cast<int>(key), events[i].events);
    }
}

void Reactor::State::standBy() {
    std::array<pollfd, 2> watched{{{stop->get(), POLLIN, 0}, {poller->get(), POLLIN, 0}}};
    while (watched[0].revents == 0) {
        if (attended.exchange(false) || sleeping) {
            poll(watched.data(), 1, standByMilliseconds);
        } else if (poll(watched.data(), 2, -1) > 0 && !sleeping) {
            serve();
        }
    }
}

Reactor::Reactor() : state_(std::make_unique<State>()) {}

Reactor::~Reactor() {
    if (!state_->thread.joinable()) return;
    eventfd_write(state_->stop->get(), 1);
    state_->thread.join();
}

void Reactor::waitUntil(Clock::time_point deadline) {
    State& state = *state_;
    state.open();
    // Unlike a timeout, a timer is absolute and has no slack.
    if (std::exchange(state.timerSetFor, deadline) != deadline) {
        const std::int64_t ns = std::max<std::int64_t>(deadline.time_since_epoch().count(), 1);
        const itimerspec setting{{}, {ns / 1'000'000'000, ns % 1'000'000'000}};
        timerfd_settime(state.timer->get(), TFD_TIMER_ABSTIME, &setting, nullptr);
    }
    std::array<pollfd, 3> watched{
        {{state.poller->get(), POLLIN, 0}, {state.alarm->get(), POLLIN, 0}, {state.timer->get(), POLLIN, 0}}};
    state.sleeping = true;
    if (!state.woken) poll(watched.data(), watched.size(), -1);
    state.attended.store(true, std::memory_order_relaxed);
    state.sleeping = false;
    if (eventfd_t count = 0; watched[1].revents != 0) eventfd_read(state.alarm->get(), &count);
    if (watched[0].revents != 0) state.serve();
}

void Reactor::serve() {
    if (!state_->hasClients) return;
    state_->attended.store(true, std::memory_order_relaxed);
    state_->serve();
}

void Reactor::wake() noexcept {
    if (!state_->woken.exchange(true) && state_->sleeping) eventfd_write(state_->alarm->get(), 1);
}

bool Reactor::takeWake() noexcept {
    return state_->woken.load() && state_->woken.exchange(false);
}

void Reactor::exclusively(const std::function<void()>& work) {
    const std::scoped_lock lock(state_->mutex);
    work();
}

void Reactor::sayLastWords() {
    const std::scoped_lock lock(state_->mutex);
    // Side by side, so that a slow peer holds up no other's.
    for (bool isBusy = true; isBusy;) {
        isBusy = false;
        for (const auto& [number, client] : state_->clients) isBusy = client.windUp() || isBusy;
        if (isBusy) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
}

}  // namespace vtb
