#include "ngsi_entities.hpp"

#include <vtb/path.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <ctime>

namespace vtb::live {
namespace {

std::string typeNameOf(const Node& node) {
    const std::string& name = node.classInfo().name();
    return name.substr(name.find('.') + 1);
}

bool isReserved(std::string_view name) {
    constexpr std::array<std::string_view, 9> names{"id",    "type",     "name",      "path",      "parent",
                                                    "scope", "location", "createdAt", "modifiedAt"};
    return std::ranges::count(names, name) != 0;
}

/// A member whose name means something else to an entity gets an underscore.
std::string attributeNameOf(const std::string& member) {
    return isReserved(member) ? member + "_" : member;
}

Json wrapped(const char* type, const char* key, Json content, bool keyValues) {
    if (keyValues) return content;
    Json json = Json::object();
    json["type"] = type;
    json[key] = std::move(content);
    return json;
}

/// Null unless it is a Port that stands for a property.
Property* propertyBehind(const Node& node) {
    const auto* const port = dynamic_cast<const Port*>(&node);
    const std::vector<MemberRef> targets = port != nullptr ? port->targets() : std::vector<MemberRef>();
    return !targets.empty() && targets.front().member->isProperty() ? &targets.front().property() : nullptr;
}

std::string attributeText(const Json& content) {
    if (content.is_string()) return content.get<std::string>();
    if (!content.is_array()) return textOf(content);
    std::vector<std::string> parts;
    std::transform(content.begin(), content.end(), std::back_inserter(parts), attributeText);
    return join(parts, " ");
}

/// Of an attribute's `unitCode`, which is one of UN/CEFACT's, or else its `unit`. Empty if it has neither.
std::string unitOf(const Json& attribute) {
    static const std::map<std::string, std::string> codes{
        {"C62", ""},     {"P1", "%"},     {"MTR", "m"},    {"KMT", "km"},   {"CMT", "cm"},  {"MMT", "mm"},
        {"SEC", "s"},    {"MIN", "min"},  {"HUR", "h"},    {"KGM", "kg"},   {"GRM", "g"},   {"KEL", "K"},
        {"CEL", "degC"}, {"FAH", "degF"}, {"PAL", "Pa"},   {"KPA", "kPa"},  {"BAR", "bar"}, {"WTT", "W"},
        {"KWT", "kW"},   {"VLT", "V"},    {"AMP", "A"},    {"HTZ", "Hz"},   {"LTR", "L"},   {"MTQ", "m3"},
        {"MTS", "m/s"},  {"KMH", "km/h"}, {"MQS", "m3/s"}, {"MQH", "m3/h"}, {"NEW", "N"},   {"JOU", "J"},
        {"KWH", "kWh"},  {"C81", "rad"},  {"DD", "deg"}};
    if (const std::string code = textIn(attribute, "unitCode"); !code.empty()) {
        if (const auto found = codes.find(code); found != codes.end()) return found->second;
        throw Error(fmt::format("the unitCode '{:.16}' is not known here; give a symbol as 'unit' instead", code));
    }
    const Json& unit = fieldOf(attribute, "unit");
    return unit.is_null() ? "" : attributeText(contentOf(unit));
}

/// Its content, in which numbers of another unit than `own` become text that names theirs.
Json withUnit(const Json& attribute, const std::string& own) {
    const Json& content = contentOf(attribute);
    const std::string unit = content.is_number() || content.is_array() ? unitOf(attribute) : "";
    return unit.empty() || unit == own ? content : Json(attributeText(content) + " " + unit);
}

}  // namespace

Problem Problem::of(const std::exception& error) {
    if (const auto* const problem = dynamic_cast<const Problem*>(&error)) return *problem;
    if (dynamic_cast<const Forbidden*>(&error) != nullptr) return {403, "OperationNotSupported", error.what()};
    return {400, "BadRequestData", error.what()};
}

Json Problem::json() const {
    Json json = Json::object();
    json["type"] = std::string("https://uri.etsi.org/ngsi-ld/errors/") + type;
    json["title"] = type;
    json["status"] = status;
    json["detail"] = what();
    return json;
}

const Json& contentOf(const Json& attribute) {
    const Json& content =
        attribute.is_object() ? fieldOf(attribute, attribute.contains("value") ? "value" : "object") : attribute;
    if (content.is_null()) throw Error("an attribute needs a 'value' or an 'object', which cannot be null");
    return content;
}

bool isEntityKey(const std::string& key) {
    return key == "id" || key == "type" || key == "@context" || key == "createdAt" || key == "modifiedAt";
}

std::string timeStamp() {
    timespec now{};
    clock_gettime(CLOCK_REALTIME, &now);
    std::tm parts{};
    gmtime_r(&now.tv_sec, &parts);
    return fmt::format("{}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday,
                       parts.tm_hour, parts.tm_min, parts.tm_sec, now.tv_nsec / 1'000'000);
}

std::string Entities::idOf(const Node& node) const {
    const Uuid uuid = node.uuid();
    const auto given = givenIds_.find(uuid);
    return given != givenIds_.end() ? given->second
                                    : fmt::format("urn:ngsi-ld:{}:{}", typeNameOf(node), uuid.toString());
}

const std::vector<Entities::Entity>& Entities::all() {
    if (std::exchange(listed_, served_.layout()) == served_.layout()) return list_;
    list_.clear();
    byId_.clear();
    Node& root = served_.database.root();
    for (Node* node = &root; node != nullptr; node = node->nextUnder(root)) {
        list_.push_back({idOf(*node), typeNameOf(*node), node});
        byId_[list_.back().id] = list_.size() - 1;
    }
    return list_;
}

const Entities::Entity* Entities::find(Rank rank, const std::string& id) {
    const std::vector<Entity>& list = all();
    const auto found = byId_.find(id);
    return found != byId_.end() && served_.guard.sees(rank, *list[found->second].node) ? &list[found->second] : nullptr;
}

std::vector<Entities::Field> Entities::fieldsOf(Rank rank, const Entity& entity) const {
    Node& node = *entity.node;
    const std::string start = node.path() + ":";
    std::vector<Field> fields;
    for (const Member& member : node.classInfo().members()) {
        if (served_.guard.sees(rank, node, member))
            fields.push_back({attributeNameOf(member.name), start + member.name, &node.property(member)});
    }
    for (const Node* child = node.firstChild(); child != nullptr; child = child->nextSibling()) {
        Property* const property = propertyBehind(*child);
        if (property != nullptr && served_.guard.sees(rank, property->owner(), property->member()))
            fields.push_back({attributeNameOf(child->name()), start + child->name(), property});
    }
    return fields;
}

Entities::Field Entities::fieldOf(Rank rank, const Entity& entity, const std::string& name) const {
    Node& node = *entity.node;
    const Member* const member = isReserved(name) ? nullptr : node.classInfo().findMember(name);
    if (member != nullptr && served_.guard.sees(rank, node, *member))
        return {name, node.path() + ":" + member->name, &node.property(*member)};
    const std::vector<Field> fields = fieldsOf(rank, entity);
    const auto found = std::ranges::find(fields, name, &Field::name);
    return found != fields.end() ? *found : Field();
}

Json Entities::attribute(Rank rank, Property& property, bool keyValues) {
    const Member& member = property.member();
    const Value value = property.get();
    if (!member.holdsReferences()) {
        Json content = toJson(served_.database, member, value);
        // NGSI-LD has no null, so what is undefined is absent.
        if (content.is_null() || (content.is_number_float() && !std::isfinite(content.get<double>()))) return {};
        Json json = wrapped("Property", "value", std::move(content), keyValues);
        if (!keyValues && !member.format.unit.empty())
            json["unit"] = wrapped("Property", "value", member.format.unit.symbol(), false);
        return json;
    }
    const bool isSingle = value.kind() == Kind::Reference;
    Json ids = Json::array();
    for (const NodeId id : isSingle ? std::vector{value.as<NodeId>()} : value.as<std::vector<NodeId>>()) {
        const Node* const target = served_.database.find(id);
        if (target != nullptr && served_.guard.sees(rank, *target)) ids.push_back(idOf(*target));
    }
    return ids.empty() ? Json() : wrapped("Relationship", "object", isSingle ? ids.front() : ids, keyValues);
}

Json Entities::render(Rank rank, const Entity& entity, const std::vector<std::string>& names, bool keyValues) {
    const auto isWanted = [&](const std::string& name) {
        return names.empty() || std::ranges::count(names, name) != 0;
    };
    const Node& node = *entity.node;
    Json json = Json::object();
    json["id"] = entity.id;
    json["type"] = entity.type;
    if (isWanted("name")) json["name"] = wrapped("Property", "value", node.name(), keyValues);
    if (isWanted("path")) json["path"] = wrapped("Property", "value", node.path(), keyValues);
    if (isWanted("parent") && node.parent() != nullptr)
        json["parent"] = wrapped("Relationship", "object", idOf(*node.parent()), keyValues);
    for (const Field& field : fieldsOf(rank, entity)) {
        if (!isWanted(field.name)) continue;
        if (Json each = attribute(rank, *field.property, keyValues); !each.is_null())
            json[field.name] = std::move(each);
    }
    return json;
}

Json Entities::plainValue(Rank rank, const Entity& entity, const std::string& name) {
    if (name == "name") return entity.node->name();
    if (name == "path") return entity.node->path();
    if (name == "parent") return entity.node->parent() != nullptr ? Json(idOf(*entity.node->parent())) : Json();
    const Field field = fieldOf(rank, entity, name);
    return field.property != nullptr ? attribute(rank, *field.property, true) : Json();
}

Command Entities::setting(Rank rank, const Entity& entity, const std::string& name, const Json& given) {
    const Json& content = contentOf(given);
    const Field field = fieldOf(rank, entity, name);
    if (field.property == nullptr) {
        if (rank == Rank::Viewer) throw Forbidden("a viewer cannot change the run");
        if (name == "name" || name == "path" || name == "parent") throw Error("'" + name + "' cannot be changed");
        throw Problem(404, "ResourceNotFound", fmt::format("{} has no attribute '{}'", entity.id, name));
    }
    Command command = Command::set(field.path, {});
    const Member& member = field.property->member();
    const bool isOwn = &field.property->owner() == entity.node;
    if (rank != Rank::Instructor || !isOwn || !served_.guard.mayWrite(rank, *field.property)) {
        served_.guard.admitMember(rank, command);
        if (!served_.guard.mayWrite(rank, *field.property))
            throw Error(field.path + " is an output, connected or fixed, so it cannot be set");
    }
    if (!member.holdsReferences()) {
        command.value = fromJson(member, withUnit(given, member.format.unit.symbol()));
        served_.guard.admitValue(rank, field.path, {&field.property->owner(), &member}, command.value);
        return command;
    }
    std::vector<std::string> paths;
    for (const Json& id : content) {
        const Entity* const target = id.is_string() ? find(rank, id.get<std::string>()) : nullptr;
        if (target == nullptr) throw Error("there is no entity " + textOf(id));
        paths.push_back("/" + target->node->path());
    }
    command.value = join(paths, " ");
    return command;
}

std::string Entities::classFor(const std::string& type) const {
    if (type == "Fault" || type == "Check") return "scenario." + type;
    const std::vector<PluginManifest> manifests = served_.simulation.runtime().manifests();
    for (const std::string_view plugin : Guard::harmlessPlugins()) {
        const auto manifest = std::ranges::find(manifests, plugin, &PluginManifest::name);
        std::string name = fmt::format("{}.{}", plugin, type);
        if (manifest != manifests.end() && std::ranges::count(manifest->classes, name) != 0) return name;
    }
    return type;
}

void Entities::create(const Caller& caller, const Json& entity) {
    const std::string id = textIn(entity, "id");
    const bool isUri = id.find(':') != std::string::npos && id.size() <= 256 &&
                       std::ranges::all_of(id, [](char c) { return c > ' ' && c < '\x7f'; });
    if (!isUri || textIn(entity, "type").empty()) throw Error("an entity needs an 'id', which is a URI, and a 'type'");
    if (caller.rank != Rank::Instructor) throw Forbidden("only an instructor may make entities");
    if (find(caller.rank, id) != nullptr) throw Problem(409, "AlreadyExists", id + " exists already");
    std::string name = id.substr(id.rfind(':') + 1);
    std::string parent;
    std::vector<Attribute> attributes;
    for (const auto& [key, given] : entity.items()) {
        if (isEntityKey(key) || key == "path") continue;
        const std::string text = attributeText(withUnit(given, ""));
        if (key == "name") {
            name = text;
        } else if (key == "parent") {
            const Entity* const above = find(caller.rank, text);
            if (above == nullptr) throw Error("there is no entity " + text);
            parent = above->node->path() + "/";
        } else {
            attributes.push_back({key, text});
        }
    }
    const Command command = Command::create(parent + escapeName(name), classFor(textIn(entity, "type")), attributes);
    try {
        served_.guard.admitEdit(caller.rank, command);
    } catch (const Forbidden& error) {
        throw Error(error.what());  // no other token would help
    }
    const CommandResult result = served_.apply(caller, {command});
    if (!result.error.empty()) throw Error(result.error);
    givenIds_[served_.database.resolveNode(command.path, served_.database.root()).uuid()] = id;
    served_.refresh(true);
}

}  // namespace vtb::live
