#include "outline.hpp"

#include "json.hpp"

#include <vtb/connector.hpp>

#include <fmt/core.h>

#include <unordered_map>

namespace vtb::live {
namespace {

Json membersOf(const ClassInfo& type) {
    Json list = Json::array();
    for (const Member& member : type.members()) {
        if (member.hidden) continue;
        Json& json = list.emplace_back(describe(member));
        json["name"] = member.name;
        json["help"] = member.help;
    }
    return list;
}

std::string endOf(Node& connector, std::string_view end) {
    auto text = connector.get(end).as<std::string>();
    try {
        return connector.database().resolveEndpoint(text, *connector.parent()).path();
    } catch (const Error&) {
        return text;
    }
}

}  // namespace

Outline::Outline(Database& database, const Guard& guard, Rank rank) {
    for (Node* node = &database.root(); node != nullptr; node = node->nextUnder(database.root())) {
        if (!guard.sees(rank, *node)) continue;
        Entry& entry = entries_.emplace_back(Entry{node->path(), node->classInfo().shared_from_this(), node->uuid()});
        if (dynamic_cast<Connector*>(node) != nullptr) entry.ends = {endOf(*node, "from"), endOf(*node, "to")};
    }
}

std::string Outline::changesSince(const Outline* before) const {
    std::map<Uuid, const Entry*> gone;
    std::set<const ClassInfo*> known;
    for (const Entry& entry : before != nullptr ? std::span(before->entries_) : std::span<const Entry>()) {
        gone[entry.uuid] = &entry;
        known.insert(entry.type.get());
    }
    Json message = Json::object();
    message["type"] = "structure";
    message["reset"] = before == nullptr;
    Json& classes = message["classes"] = Json::object();
    Json& added = message["added"] = Json::array();
    Json& removed = message["removed"] = Json::array();
    std::unordered_map<const ClassInfo*, std::string> shapes;
    for (const Entry& entry : entries_) {
        if (const auto old = gone.find(entry.uuid); old != gone.end() && *old->second == entry) {
            gone.erase(old);
            continue;
        }
        std::string& shape = shapes[entry.type.get()];
        if (shape.empty()) {
            Json members = membersOf(*entry.type);
            shape = fmt::format("{}#{:x}", entry.type->name(), std::hash<std::string>()(textOf(members)));
            if (!known.contains(entry.type.get())) classes[shape] = std::move(members);
        }
        Json& json = added.emplace_back();
        json["path"] = entry.path;
        json["class"] = entry.type->name();
        json["shape"] = shape;
        json["uuid"] = entry.uuid.toString();
        if (entry.ends.empty()) continue;
        json["from"] = entry.ends.front();
        json["to"] = entry.ends.back();
    }
    for (const auto& [uuid, entry] : gone) removed.push_back(entry->path);
    return textOf(message);
}

}  // namespace vtb::live
