#include "mirror.hpp"

#include "subscriptions.hpp"

#include <fmt/core.h>

namespace vtb::live {
namespace {

constexpr std::size_t entitiesInBatch = 100;
constexpr double echoesWithin = 5;
constexpr double retryAfter = 1;
constexpr std::string_view partly = "it refuses some entities: ";

/// Brokers round reals, some to nine places.
bool isAlike(const Json& a, const Json& b) {
    if (a.is_array() && b.is_array()) return std::equal(a.begin(), a.end(), b.begin(), b.end(), isAlike);
    if (!a.is_number() || !b.is_number()) return a == b;
    return std::abs(a.get<double>() - b.get<double>()) <= 1e-9 * std::max(1.0, std::abs(a.get<double>()));
}

}  // namespace

Mirror::Mirror(Served& served, Entities& entities, Url broker)
    : served_(served), entities_(entities), broker_(std::move(broker)), headers_{{"content-type", "application/json"}} {
    std::string& base = broker_.target;
    while (base.ends_with('/')) base.pop_back();
    if (!base.ends_with("/ngsi-ld/v1")) base += "/ngsi-ld/v1";
    if (const char* const token = std::getenv("VTB_BROKER_TOKEN"))
        headers_["authorization"] = std::string("Bearer ") + token;
    try {
        for (const std::string& path : served.settings.mirrored)
            roots_.push_back(served.database.resolveNode(path, served.database.root()).path() + "/");
    } catch (const Error& error) {
        throw Error({"--mirror-nodes"}, error.what());
    }
    const std::string& host = served.settings.address.host;
    if (!served.settings.mirrorBack && (host == "0.0.0.0" || host == "::"))
        throw Error({"--mirror"}, "the broker cannot answer to " + host + "; give --mirror-back");
}

bool Mirror::isMirrored(const Entities::Entity& entity) const {
    if (!served_.guard.sees(Rank::Viewer, *entity.node)) return false;
    const std::string path = entity.node->path() + "/";
    const auto holds = [&](const std::string& root) { return root == "/" || path.starts_with(root); };
    return roots_.empty() || std::ranges::any_of(roots_, holds);
}

/// Null if there are none.
Json Mirror::changesOf(const Entities::Entity& entity, std::set<std::string>& writable) {
    const auto [known, isNew] = slots_.try_emplace(entity.id);
    Json changed = isNew ? entities_.render(Rank::Viewer, entity, {"name", "path", "parent"}, false) : Json();
    for (const Entities::Field& field : entities_.fieldsOf(Rank::Viewer, entity)) {
        const bool comesBack = !served_.settings.readOnly && served_.guard.mayWrite(Rank::Instructor, *field.property);
        if (comesBack) writable.insert(field.name);
        Json attribute = entities_.attribute(Rank::Viewer, *field.property, false);
        Slot& slot = known->second[field.name];
        if (attribute.is_null() || contentOf(attribute) == slot.agreed) continue;
        slot.agreed = contentOf(attribute);
        if (isNew) slot.heard = slot.agreed;
        if (comesBack && !isNew) {
            forgetOldEchoes(slot);
            slot.echoes.emplace_back(slot.agreed, wallSeconds());
        }
        changed["id"] = entity.id;
        changed["type"] = entity.type;
        changed[field.name] = std::move(attribute);
    }
    return changed;
}

std::vector<Mirror::Call> Mirror::gather() {
    gathered_ = served_.revision();
    std::vector<Call> calls;
    std::set<std::string> present;
    std::set<std::string> types;
    std::set<std::string> writable;
    for (const Entities::Entity& entity : entities_.all()) {
        if (!isMirrored(entity)) continue;
        present.insert(entity.id);
        types.insert(entity.type);
        Json changed = changesOf(entity, writable);
        if (changed.is_null()) continue;
        if (calls.empty() || calls.back().body.size() == entitiesInBatch)
            calls.push_back({"POST", "/entityOperations/upsert?options=update", Json::array()});
        calls.back().body.push_back(std::move(changed));
    }
    Json gone = Json::array();
    for (const auto& [id, slots] : slots_) {
        if (!present.contains(id)) gone.push_back(id);
    }
    for (const Json& id : gone) slots_.erase(id.get<std::string>());
    if (!gone.empty()) calls.push_back({"POST", "/entityOperations/delete", gone});

    if (writable.empty()) return calls;
    Json wanted{{"id", subscription_}, {"type", "Subscription"}, {"watchedAttributes", writable}};
    for (const std::string& type : types) wanted["entities"].push_back({{"type", type}});
    wanted["notification"] = {{"attributes", writable}, {"format", "normalized"}};
    wanted["notification"]["endpoint"] = {{"uri", endpoint_}, {"accept", "application/json"}};
    if (wanted == subscribed_) return calls;
    if (!subscribed_.is_null()) calls.push_back({"DELETE", "/subscriptions/" + subscription_});
    calls.push_back({"POST", "/subscriptions", subscribed_ = wanted});
    return calls;
}

/// One after the other, on the network's thread.
void Mirror::send(const std::shared_ptr<std::vector<Call>>& calls, std::size_t next,
                  const std::shared_ptr<std::promise<std::string>>& done, const std::string& complaint) {
    if (next == calls->size()) return done->set_value(complaint);
    const Call& call = (*calls)[next];
    Url url = broker_;
    url.target += call.path;
    served_.network.fetch(
        url, {call.method, {}, headers_, call.body.is_null() ? "" : textOf(call.body)},
        [=, this](const Response& response) {
            const bool isAsWanted = response.status == ((*calls)[next].method == "DELETE" ? 404 : 409);
            if (response.status == 0) return done->set_value(response.body);
            if (!response.isSuccess() && !isAsWanted)
                return done->set_value(fmt::format("status {}: {:.300}", response.status, response.body));
            send(calls, next + 1, done,
                 response.status == 207 ? std::string(partly) + response.body.substr(0, 300) : complaint);
        });
}

void Mirror::launch(std::vector<Call> calls) {
    if (calls.empty()) return;
    const auto done = std::make_shared<std::promise<std::string>>();
    underWay_ = done->get_future();
    served_.network.post(
        [this, done, list = std::make_shared<std::vector<Call>>(std::move(calls))] { send(list, 0, done, {}); });
}

bool Mirror::settle(std::chrono::milliseconds patience) {
    if (!underWay_.valid()) return true;
    if (underWay_.wait_for(patience) != std::future_status::ready) return false;
    const std::string complaint = underWay_.get();
    if (!complaint.empty() && complaint_.empty())
        served_.say(Severity::Warning, fmt::format("cannot mirror into {}: {}", broker_.origin(), complaint));
    if (complaint.starts_with(partly)) {
        complaint_ = complaint;
        return true;
    }
    if (complaint.empty() && !complaint_.empty() && !complaint_.starts_with(partly))
        served_.say(Severity::Info, fmt::format("mirroring into {} again", broker_.origin()));
    if (!complaint.empty() || !complaint_.starts_with(partly)) complaint_ = complaint;
    if (complaint.empty()) return true;
    // The broker may have started afresh, so it gets everything again.
    slots_.clear();
    subscribed_ = Json::object();
    gathered_ = {};
    due_ = wallSeconds() + retryAfter;
    return true;
}

void Mirror::publish(Wishes& wishes) {
    if (served_.simulation.mode() != RunMode::Live) return;
    const double every = seconds(served_.settings.mirrorEvery);
    if (settle({}) && wallSeconds() >= due_ && gathered_ != served_.revision()) {
        due_ = wallSeconds() + every;
        launch(gather());
    }
    wishes.wall = std::min(wishes.wall, due_ > wallSeconds() ? due_ : wallSeconds() + std::min(every, 0.02));
}

void Mirror::finish() {
    constexpr std::chrono::seconds patience(2);
    const auto giveUp = [&] {
        served_.say(
            Severity::Warning,
            fmt::format("{} has not answered within {} s, so it may lack the last values, and keep the subscription",
                        broker_.origin(), patience.count()));
    };
    if (!settle(patience)) return giveUp();
    std::vector<Call> calls = served_.simulation.mode() == RunMode::Live ? gather() : std::vector<Call>();
    if (!subscribed_.is_null()) calls.push_back({"DELETE", "/subscriptions/" + subscription_});
    launch(std::move(calls));
    if (!settle(patience)) giveUp();
}

Response Mirror::hear(const Request& notification) {
    try {
        const auto body = std::make_shared<const Json>(parseJson(notification.body));
        served_.driver.post([this, body] { adopt(fieldOf(*body, "data")); });
        return {204};
    } catch (const Error& error) {
        return {400, {}, error.what()};
    }
}

/// A broker need not notify of every write, nor of those before the subscription.
void Mirror::forgetOldEchoes(Slot& slot) {
    for (; !slot.echoes.empty() && slot.echoes.front().second + echoesWithin < wallSeconds(); slot.echoes.pop_front())
        slot.heard = slot.echoes.front().first;
}

/// A notification has every attribute as the broker had it then, which may be older than the model's.
bool Mirror::isForeign(Slot& slot, const Json& value) {
    auto& echoes = slot.echoes;
    const auto echo = std::ranges::find_if(echoes, [&](const auto& each) { return isAlike(each.first, value); });
    const bool isNews = echo == echoes.end() && !isAlike(slot.heard, value);
    slot.heard = value;
    if (echo != echoes.end()) echoes.erase(echoes.begin(), echo + 1);
    return isNews;
}

void Mirror::adopt(const Json& data) {
    if (served_.settings.readOnly) return;
    served_.refresh();
    const Caller broker{Rank::Instructor, "broker"};
    std::vector<std::vector<Command>> batches;
    const auto complain = [this](const std::string& why) {
        served_.say(Severity::Warning, "a change from the broker is refused: " + why);
    };
    for (const Json& given : data) {
        const Json& id = fieldOf(given, "id");
        const Entities::Entity* const entity =
            id.is_string() ? entities_.find(Rank::Viewer, id.get<std::string>()) : nullptr;
        if (entity == nullptr || !slots_.contains(entity->id)) continue;
        std::vector<Command>& batch = batches.emplace_back();
        for (auto& [name, slot] : slots_[entity->id]) {
            const Entities::Field field =
                given.contains(name) ? entities_.fieldOf(Rank::Viewer, *entity, name) : Entities::Field();
            if (field.property == nullptr || !served_.guard.mayWrite(Rank::Instructor, *field.property)) continue;
            try {
                const Json& value = contentOf(given[name]);
                forgetOldEchoes(slot);
                if (!isForeign(slot, value)) continue;
                slot.agreed = value;  // if the model does not take it, the next batch puts the broker right
                gathered_ = {};
                batch.push_back(entities_.setting(Rank::Instructor, *entity, name, given[name]));
            } catch (const Error& error) {
                complain(error.what());
            }
        }
    }
    for (std::vector<Command>& batch : batches) {
        if (const CommandResult result = served_.apply(broker, std::move(batch)); !result.error.empty())
            complain(result.error);
    }
}

}  // namespace vtb::live
