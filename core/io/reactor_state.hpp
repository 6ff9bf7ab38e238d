#pragma once

#include "descriptor.hpp"

#include <vtb/reactor.hpp>

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

namespace vtb {

struct Reactor::State {
    /// What a reactor serves. It is called with the mutex held, and must bear a call for which nothing is ready.
    struct Client {
        std::function<void(int descriptor, std::uint32_t events)> ready;
        std::function<bool()> windUp;  ///< Takes a step towards its last words; false once there is none left.
    };

    void open();
    /// These three need the mutex.
    std::uint32_t add(Client client);
    void watch(std::uint32_t client, int descriptor, std::uint32_t events);
    void unwatch(int descriptor);

    void serve();
    void standBy();

    std::recursive_mutex mutex;
    std::map<std::uint32_t, Client> clients;
    std::uint32_t lastClient = 0;
    std::vector<char> buffer;  // that clients read into

    std::once_flag opened;
    std::optional<Descriptor> poller, timer, alarm, stop;
    Clock::time_point timerSetFor;
    std::atomic<bool> hasClients = false;
    std::atomic<bool> sleeping = false;
    std::atomic<bool> woken = false;
    std::atomic<bool> attended = false;  // since the reactor's own thread has last looked
    std::thread thread;
};

}  // namespace vtb
