#pragma once

#include "frames.hpp"
#include "outline.hpp"
#include "secrets.hpp"
#include "served.hpp"

namespace vtb::live {

class Malfunction;
class Peer;

/// What the WebSocket clients share. Each thing is made when the first of them wants it, and once for all that see the
/// same. It belongs to the simulation's thread.
class Board {
public:
    Board(Served& run, Shelf& shelf);

    std::string hello(const Caller& caller);
    /// The part of the status whose change is told at once.
    Json standing(Rank rank);
    std::string status(Json standing, Rank rank);
    const std::shared_ptr<const Outline>& outline(Rank rank);
    const StageFrame& stage(Rank rank);
    /// The `log` message with what has come after that line, whose number it moves on. Empty if there is nothing.
    std::string logAfter(std::uint64_t& last);
    /// The run has gone to another time, so what it has logged for a later one that nobody has seen will not happen.
    void forgetFuture();

    void save(const std::string& name);
    const Snapshot& snapshot(const std::string& name);
    const Malfunction& malfunction(const std::string& name);
    /// The path of a visitor that is free, and from now on is not; empty if there is none.
    std::string claimVisitor(const Vector3& head);
    /// Without a head, it is free again.
    void placeVisitor(const std::string& path, const std::optional<Vector3>& head);
    /// Makes the model's visitors what the clients are, unless the run is under review or has failed.
    void syncVisitors();
    /// A snapshot may hold the visitors of another run's clients.
    void adoptVisitors();

    void add(std::shared_ptr<Peer> peer);
    void remove(const std::shared_ptr<Peer>& peer);
    const std::vector<std::shared_ptr<Peer>>& peers() const { return peers_; }

    Served& served;

private:
    /// For those who see all, and for those who do not.
    struct Shared {
        std::shared_ptr<const Outline> outline;
        std::uint64_t outlined = 0;
        StageFrame stage;
        Revision staged;
    };

    std::vector<Node*> nodesOf(std::string_view className) const;
    Json checks(Rank rank);
    void renewRoster();

    Shelf& shelf_;
    std::vector<std::shared_ptr<Peer>> peers_;
    std::string roster_;  // the clients and snapshots as JSON, since every instructor gets them all the while
    std::uint64_t rosters_ = 0;
    std::string runKey_ = randomKey();
    std::array<Shared, 2> shared_;
    std::vector<const Judge*> judges_;
    std::uint64_t judgesFound_ = 0;
    std::string hash_;
    Revision hashed_;
    std::map<std::string, Snapshot> snapshots_;
    std::map<std::string, std::optional<Vector3>> visitors_;  // those that clients have had, and where one is now
    std::set<std::string> modelsVisitors_;                    // present from the start
    bool visitorsMayDiffer_ = false;

    std::mutex logMutex_;  // a task may log from another thread
    std::deque<LogEntry> log_;
    std::uint64_t linesDropped_ = 0;
    std::uint64_t linesShown_ = 0;
    Listener logListener_;
};

}  // namespace vtb::live
