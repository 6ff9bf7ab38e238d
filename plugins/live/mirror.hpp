#pragma once

#include "ngsi_entities.hpp"
#include "secrets.hpp"

#include <future>

namespace vtb::live {

/// Keeps an outside NGSI-LD broker and the model alike. Changes go out in batches, and come back through a
/// subscription. What came from one side is never sent back to it.
class Mirror {
public:
    /// Throws if a node that is to be mirrored does not exist.
    Mirror(Served& served, Entities& entities, Url broker);

    /// These two are for the network's thread.
    bool takes(const std::string& path) const { return isSameSecret(path, route_); }
    Response hear(const Request& notification);

    /// `own` is this server as the broker reaches it.
    void start(const Url& own) { endpoint_ = own.origin() + route_; }
    void publish(Wishes& wishes);
    /// Sends the last changes and ends its subscription, waiting a few seconds at most.
    void finish();

private:
    struct Slot {
        Json agreed;                                 ///< What the broker has, or is being sent.
        Json heard;                                  ///< What it was last known to have.
        std::deque<std::pair<Json, double>> echoes;  ///< What was sent, and when, and may still come back.
    };
    struct Call {
        std::string method;
        std::string path;
        Json body;
    };

    std::vector<Call> gather();
    bool isMirrored(const Entities::Entity& entity) const;
    Json changesOf(const Entities::Entity& entity, std::set<std::string>& writable);
    void send(const std::shared_ptr<std::vector<Call>>& calls, std::size_t next,
              const std::shared_ptr<std::promise<std::string>>& done, const std::string& complaint);
    void launch(std::vector<Call> calls);
    /// Returns whether nothing is under way.
    bool settle(std::chrono::milliseconds patience);
    void adopt(const Json& data);
    static void forgetOldEchoes(Slot& slot);
    static bool isForeign(Slot& slot, const Json& value);

    Served& served_;
    Entities& entities_;
    Url broker_;
    Headers headers_;
    std::string route_ = "/mirror/" + randomKey();
    std::string subscription_ = "urn:ngsi-ld:Subscription:" + randomKey();
    std::string endpoint_;
    std::vector<std::string> roots_;

    std::map<std::string, std::map<std::string, Slot>> slots_;
    Json subscribed_;
    Revision gathered_;
    double due_ = 0;
    std::future<std::string> underWay_;  // gives what has gone wrong
    std::string complaint_;
};

}  // namespace vtb::live
