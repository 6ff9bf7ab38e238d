#pragma once

#include "ngsi_entities.hpp"
#include "query.hpp"

#include <list>

namespace vtb::live {

/// The subscriptions of NGSI-LD. They belong to the simulation's thread, which looks for changes between instants.
class Subscriptions {
public:
    Subscriptions(Served& served, Entities& entities) : served_(served), entities_(entities) {}

    /// These throw a Problem or an Error. A subscription is known only to the rank that made it, and to instructors.
    std::string add(Rank rank, Json description);
    void change(Rank rank, const std::string& id, const Json& fragment);
    void remove(Rank rank, const std::string& id);
    Json get(Rank rank, const std::string& id);
    Json list(Rank rank) const;

    /// Notifies of what has changed. A receiver gets one notification at a time, so a slow one skips states.
    void publish(Wishes& wishes);
    /// Sends the last changes, and waits a moment for them to arrive.
    void finish();

private:
    struct Selector {
        std::string type;
        std::string id;
        std::optional<Pattern> idPattern;
    };
    struct Followed {
        std::size_t entity = 0;
        std::vector<Property*> properties;
        std::vector<Value> values;
        bool isNew = false;
    };
    /// Shared with the network's thread.
    struct Delivery {
        std::atomic<bool> isUnderWay = false;
        std::atomic<bool> hasFailed = false;
        std::atomic<std::uint64_t> failures = 0;
    };
    struct Entry {
        std::string id;
        Rank rank = Rank::Viewer;
        Json description;
        std::vector<Selector> selectors;
        std::vector<std::string> watched;
        std::vector<std::string> attributes;
        Query query;
        Url endpoint;
        bool isActive = true;
        bool keyValues = false;
        bool withContext = false;
        double throttling = 0;
        double interval = 0;
        double expires = Wishes::never;

        std::map<std::string, Followed> followed;
        std::uint64_t bound = 0;
        Revision seen;
        double lookAt = 0;
        double quietUntil = 0;
        std::uint64_t sent = 0;
        std::string lastSent;
        std::shared_ptr<Delivery> delivery = std::make_shared<Delivery>();
    };

    Entry read(Rank rank, const Json& description);
    std::list<Entry>::iterator find(Rank rank, const std::string& id);
    static Json render(const Entry& entry);
    void bind(Entry& entry);
    void notify(Entry& entry);
    void awaitDeliveries() const;

    Served& served_;
    Entities& entities_;
    std::list<Entry> entries_;
};

inline constexpr const char* coreContext = "https://uri.etsi.org/ngsi-ld/v1/ngsi-ld-core-context-v1.6.jsonld";

/// The headers that say where a body's context is.
Headers contextHeaders(bool isInBody);

}  // namespace vtb::live
