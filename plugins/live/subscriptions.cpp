#include "subscriptions.hpp"

#include "limits.hpp"
#include "secrets.hpp"

#include <vtb/text.hpp>

#include <fmt/core.h>

#include <chrono>

namespace vtb::live {
namespace {

constexpr double lookInterval = 0.02;
constexpr double pauseAfterFailure = 1;

void refuseStranger(const Settings& settings, const Authority& place) {
    const auto allows = [&](const Authority& each) {
        return each.host == place.host && (each.port.empty() || each.port == place.port);
    };
    // A server that other machines can reach must not be their way to this machine's own services.
    const bool isAllowed = settings.notifyHosts.empty() ? place.isLoopback() && settings.address.isLoopback()
                                                        : std::ranges::any_of(settings.notifyHosts, allows);
    if (!isAllowed)
        throw Error(
            fmt::format("notifications may not go to {}; the operator allows hosts by --notify-hosts", place.text()));
}

/// On the clock of `wallSeconds`.
double wallAt(const std::string& stamp) {
    const std::optional<std::int64_t> moment = parseTimestamp(stamp);
    if (!moment) throw Error("'expiresAt' must be a time such as 2030-01-31T12:00:00Z, in a year up to 2190");
    const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
    return wallSeconds() + seconds(Duration{*moment}) - now.count();
}

}  // namespace

Headers contextHeaders(bool isInBody) {
    if (isInBody) return {{"content-type", "application/ld+json"}};
    return {{"content-type", "application/json"},
            {"link", fmt::format(R"(<{}>; rel="http://www.w3.org/ns/json-ld#context"; type="application/ld+json")",
                                 coreContext)}};
}

Subscriptions::Entry Subscriptions::read(Rank rank, const Json& description) {
    if (textIn(description, "type") != "Subscription") throw Error("a subscription has the 'type' Subscription");
    if (textOf(description).size() > limits::requestBytes / 16) throw Error("this subscription is too large");
    if (description.contains("geoQ")) throw Error("nodes have no place on the earth, so there is no 'geoQ'");
    Entry entry{textIn(description, "id"), rank, description};
    entry.description.erase("@context");
    for (const Json& each : fieldOf(description, "entities")) {
        Selector& selector = entry.selectors.emplace_back(Selector{textIn(each, "type"), textIn(each, "id")});
        if (each.contains("idPattern")) selector.idPattern.emplace(textIn(each, "idPattern"));
        if (selector.type.empty()) throw Error("each of 'entities' needs a 'type'");
    }
    entry.watched = textsIn(description, "watchedAttributes");
    if (entry.selectors.empty() && entry.watched.empty())
        throw Error("a subscription needs 'entities' or 'watchedAttributes'");
    entry.query = Query(textIn(description, "q"));
    entry.isActive = flagIn(description, "isActive", true);
    entry.throttling = numberIn(description, "throttling", 0);
    entry.interval = numberIn(description, "timeInterval", 0);
    if (entry.throttling < 0 || entry.interval < 0) throw Error("'throttling' and 'timeInterval' cannot be negative");
    if (description.contains("expiresAt")) entry.expires = wallAt(textIn(description, "expiresAt"));
    if (entry.expires < wallSeconds()) throw Error("'expiresAt' has passed");

    const Json& notification = fieldOf(description, "notification");
    const Json& endpoint = fieldOf(notification, "endpoint");
    const std::string format = textIn(notification, "format", "normalized");
    if (format != "normalized" && format != "keyValues") throw Error("the formats are normalized and keyValues");
    if (!textIn(endpoint, "uri").starts_with("http")) throw Error("'notification.endpoint.uri' must be an HTTP URL");
    entry.attributes = textsIn(notification, "attributes");
    entry.keyValues = format == "keyValues";
    entry.withContext = textIn(endpoint, "accept") == "application/ld+json";
    entry.endpoint = Url::parse(textIn(endpoint, "uri"));
    refuseStranger(served_.settings, entry.endpoint.authority);
    entry.endpoint.target +=
        (entry.endpoint.target.find('?') == std::string::npos ? "?subscriptionId=" : "&subscriptionId=") +
        percentEncode(entry.id);
    bind(entry);
    for (auto& [id, followed] : entry.followed) followed.isNew = false;
    return entry;
}

std::list<Subscriptions::Entry>::iterator Subscriptions::find(Rank rank, const std::string& id) {
    const auto found = std::ranges::find(entries_, id, &Entry::id);
    if (found == entries_.end() || (found->rank != rank && rank != Rank::Instructor))
        throw Problem(404, "ResourceNotFound", "there is no subscription " + id);
    return found;
}

std::string Subscriptions::add(Rank rank, Json description) {
    if (!description.is_object()) throw Error("a subscription is a JSON object");
    std::string id = textIn(description, "id", "urn:ngsi-ld:Subscription:" + randomKey());
    if (id.find(':') == std::string::npos) throw Error("a subscription's 'id' must be a URI");
    if (std::ranges::count(entries_, id, &Entry::id) != 0) throw Problem(409, "AlreadyExists", id + " exists already");
    if (entries_.size() >= limits::subscriptions)
        throw Problem(403, "TooManyResults", fmt::format("this server keeps {} subscriptions", limits::subscriptions));
    constexpr std::size_t share = limits::subscriptions / 4;  // so that half is always left to instructors
    if (rank != Rank::Instructor && std::cmp_greater_equal(std::ranges::count(entries_, rank, &Entry::rank), share))
        throw Problem(403, "TooManyResults", fmt::format("the {}s may have {} subscriptions", nameOf(rank), share));
    description["id"] = id;
    entries_.push_back(read(rank, description));
    return id;
}

void Subscriptions::change(Rank rank, const std::string& id, const Json& fragment) {
    Entry& entry = *find(rank, id);
    if (!fragment.is_object()) throw Error("a subscription is a JSON object");
    Json description = entry.description;
    for (const auto& [key, value] : fragment.items()) {
        if (value.is_null()) description.erase(key);
        if (!value.is_null() && key != "id") description[key] = value;
    }
    description["id"] = id;
    Entry changed = read(entry.rank, description);
    changed.sent = entry.sent;
    changed.lastSent = entry.lastSent;
    changed.delivery = entry.delivery;
    entry = std::move(changed);
}

void Subscriptions::remove(Rank rank, const std::string& id) {
    entries_.erase(find(rank, id));
}

Json Subscriptions::render(const Entry& entry) {
    Json json = entry.description;
    json["isActive"] = entry.isActive;
    json["status"] = entry.isActive ? "active" : "paused";
    if (entry.expires < wallSeconds()) json["status"] = "expired";
    Json& notification = json["notification"];
    notification["timesSent"] = entry.sent;
    notification["timesFailed"] = entry.delivery->failures.load();
    if (entry.sent == 0) return json;
    notification["lastNotification"] = entry.lastSent;
    notification["status"] = entry.delivery->hasFailed ? "failed" : "ok";
    return json;
}

Json Subscriptions::get(Rank rank, const std::string& id) {
    return render(*find(rank, id));
}

Json Subscriptions::list(Rank rank) const {
    Json list = Json::array();
    for (const Entry& entry : entries_) {
        if (entry.rank == rank || rank == Rank::Instructor) list.push_back(render(entry));
    }
    return list;
}

void Subscriptions::bind(Entry& entry) {
    entry.bound = served_.layout();
    std::map<std::string, Followed> before = std::exchange(entry.followed, {});
    const std::vector<Entities::Entity>& all = entities_.all();
    for (std::size_t i = 0; i < all.size(); ++i) {
        const Entities::Entity& entity = all[i];
        const auto selects = [&](const Selector& each) {
            return each.type == entity.type &&
                   (each.id.empty() ? !each.idPattern || each.idPattern->finds(entity.id) : each.id == entity.id);
        };
        if (!entry.selectors.empty() && std::ranges::none_of(entry.selectors, selects)) continue;
        if (!served_.guard.sees(entry.rank, *entity.node)) continue;
        Followed followed{i};
        for (const Entities::Field& field : entities_.fieldsOf(entry.rank, entity)) {
            if (!entry.watched.empty() && std::ranges::count(entry.watched, field.name) == 0) continue;
            followed.properties.push_back(field.property);
            followed.values.push_back(field.property->get());
        }
        if (followed.properties.empty() && !entry.watched.empty()) continue;
        const auto old = before.find(entity.id);
        followed.isNew =
            old == before.end() || old->second.isNew || old->second.values.size() != followed.values.size();
        if (!followed.isNew) followed.values = std::move(old->second.values);
        entry.followed.emplace(entity.id, std::move(followed));
    }
}

void Subscriptions::notify(Entry& entry) {
    if (entry.bound != served_.layout()) bind(entry);
    entry.seen = served_.revision();
    Json data = Json::array();
    for (auto& [id, followed] : entry.followed) {
        bool hasChanged = std::exchange(followed.isNew, false) || entry.interval > 0;
        for (std::size_t i = 0; i < followed.values.size(); ++i) {
            const Value value = followed.properties[i]->get();
            hasChanged = std::exchange(followed.values[i], value) != value || hasChanged;
        }
        const Entities::Entity& entity = entities_.all()[followed.entity];
        const auto lookup = [&](const std::string& name) { return entities_.plainValue(entry.rank, entity, name); };
        if (hasChanged && entry.query.fits(lookup))
            data.push_back(entities_.render(entry.rank, entity, entry.attributes, entry.keyValues));
    }
    if (data.empty()) return;
    const auto body = std::make_shared<Json>(Json::object());
    (*body)["id"] = "urn:ngsi-ld:Notification:" + randomKey();
    (*body)["type"] = "Notification";
    (*body)["subscriptionId"] = entry.id;
    (*body)["notifiedAt"] = entry.lastSent = timeStamp();
    (*body)["data"] = std::move(data);
    if (entry.withContext) (*body)["@context"] = coreContext;
    ++entry.sent;
    entry.quietUntil =
        wallSeconds() + std::max({entry.throttling, entry.interval, entry.delivery->hasFailed ? pauseAfterFailure : 0});
    entry.delivery->isUnderWay = true;
    const Respond done = [delivery = entry.delivery, &driver = served_.driver](const Response& response) {
        delivery->hasFailed = !response.isSuccess();
        delivery->failures += response.isSuccess() ? 0 : 1;
        delivery->isUnderWay = false;
        driver.post([] {});  // what has changed meanwhile is due
    };
    served_.network.post([&network = served_.network, to = entry.endpoint, inBody = entry.withContext, body, done] {
        network.fetch(to, {"POST", {}, contextHeaders(inBody), textOf(*body)}, done);
    });
}

void Subscriptions::publish(Wishes& wishes) {
    for (Entry& entry : entries_) {
        const double wall = wallSeconds();
        if (!entry.isActive || entry.expires < wall || entry.delivery->isUnderWay) continue;
        const bool mayDiffer = entry.seen != served_.revision() || entry.interval > 0;
        const double due = std::max(entry.quietUntil, entry.seen.edits != served_.driver.edits() ? 0 : entry.lookAt);
        if (mayDiffer && wall >= due) {
            notify(entry);
            entry.lookAt = wall + lookInterval;
        }
        if (mayDiffer || served_.driver.phase() == Phase::Running)
            wishes.wall = std::min(wishes.wall, std::max({entry.quietUntil, entry.lookAt, wall + 0.001}));
    }
}

void Subscriptions::awaitDeliveries() const {
    const auto isUnderWay = [](const Entry& entry) { return entry.delivery->isUnderWay.load(); };
    for (const double end = wallSeconds() + 1; std::ranges::any_of(entries_, isUnderWay) && wallSeconds() < end;)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

void Subscriptions::finish() {
    awaitDeliveries();
    for (Entry& entry : entries_) entry.lookAt = 0;
    Wishes unheard;
    publish(unheard);
    awaitDeliveries();
}

}  // namespace vtb::live
