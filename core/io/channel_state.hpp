#pragma once

#include "endpoints.hpp"
#include "reactor_state.hpp"

#include <deque>

namespace vtb {

/// channel.cpp finds and loses the peer; channel_transfer.cpp reads and writes.
struct Channel::State {
    State(Reactor::State& server, Options given, Handlers calls);
    ~State();
    State(const State&) = delete;
    State& operator=(const State&) = delete;

    bool isStream() const { return options.kind != Kind::Udp && options.kind != Kind::Datagrams; }
    bool isSocket() const { return options.kind != Kind::Terminal && options.kind != Kind::Pty; }

    void resolve();
    /// Throws if it cannot even try.
    void seek();
    void seekAgain();
    void retryIn(std::chrono::milliseconds delay) const;
    void ready(int source, std::uint32_t events);
    void finishConnecting();
    void accept();
    void meet();
    void part(const std::string& reason);
    void closeDescriptor();

    void readStream();
    void readDatagrams();
    void countOverflows();
    ssize_t transmit(std::string_view bytes) const noexcept;
    /// Writes as much of the backlog as the system takes.
    void flush();
    void queue(std::string_view message);
    bool isCrowded() const;
    /// One step on the way to silence. False once it is there.
    bool windUp();
    bool isStillSending() const;
    void sayLastWords();
    void serveTimer();
    void enrol();
    void withdraw();

    Reactor::State& reactor;
    Options options;
    Handlers handlers;
    std::uint32_t client = 0;
    SocketAddress local;
    SocketAddress peer;
    SocketAddress formerPeer;
    Descriptor timer;
    int listener = -1;
    int descriptor = -1;
    std::atomic<bool> isOpen = false;
    bool isConnecting = false;
    bool suspended = false;
    bool silent = false;  // it has said its last words
    bool hasComplained = false;
    bool inHandler = false;
    bool awaitsRoom = false;
    std::uint32_t overflows = 0;
    bool isShut = false;  // and has done waiting for them to leave
    bool hasLostLastWords = false;
    mutable std::atomic<std::size_t> refusals = 0;
    Reactor::Clock::time_point heldUntil;
    Reactor::Clock::time_point remindAt;
    Reactor::Clock::time_point windingSince;
    std::deque<std::string> backlog;
    std::size_t backlogBytes = 0;
    std::size_t frontSent = 0;
};

}  // namespace vtb
