#pragma once

#include "feed.hpp"

#include <list>

namespace vtb::live {

/// One WebSocket client, whose requests it carries out.
class Peer : public std::enable_shared_from_this<Peer> {
public:
    Peer(Board& board, Caller caller, std::shared_ptr<Socket> socket, std::uint64_t lastLine);

    /// On the network's thread. Returns whether to read on.
    bool receive(std::string_view text, bool binary);

    /// All these are for the simulation's thread.
    const Caller& caller() const { return caller_; }
    Feed& feed() { return feed_; }
    void join();
    void leave();
    /// Applies what has waited long enough.
    void applyDue(Wishes& wishes);
    void close() { socket_->close(); }

private:
    /// Batches that set the same paths, of which only the last counts.
    struct Burst {
        std::string paths;
        std::vector<Json> requests;
        double due = 0;
    };

    void drain();
    void take(Json request);
    void flush(double until);
    void settle(const Burst& burst);
    /// Returns the reply.
    Json carryOut(const Json& request);
    void control(const std::string& type, const Json& request, Json& reply);
    void applyCommands(const Json& request, Json& reply);
    void notePresence(const Json& position);
    void moveVisitor();
    void answer(const Json& request, Json reply);

    Board& board_;
    Served& served_;
    Caller caller_;
    std::shared_ptr<Socket> socket_;
    std::atomic<int> unseenStages_ = 0;
    Feed feed_;

    std::list<Burst> bursts_;
    std::map<std::string, double> lastDrags_;
    std::optional<std::string> visitor_;  // as the client was told
    std::optional<Vector3> head_;
    bool headMoved_ = false;
    double headDue_ = 0;

    // Of the network's thread.
    double credit_;
    double creditedAt_ = 0;

    std::mutex mutex_;
    std::vector<Json> inbox_;
    std::size_t inboxBytes_ = 0;
    bool isFull_ = false;
};

}  // namespace vtb::live
