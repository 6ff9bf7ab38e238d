#include "json.hpp"

#include "limits.hpp"

#include <vtb/text.hpp>

#include <fmt/core.h>

namespace vtb::live {
namespace {

/// Copying and printing JSON recurse, so depth is refused before there is any.
void refuseDepth(std::string_view text) {
    int depth = 0;
    bool quoted = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (c == '\\') ++i;
        if (c == '"') quoted = !quoted;
        if (quoted) continue;
        if (c == ']' || c == '}') --depth;
        if ((c == '[' || c == '{') && ++depth > limits::jsonDepth)
            throw Error(fmt::format("JSON may nest {} levels deep", limits::jsonDepth));
    }
}

[[noreturn]] void refuseField(const char* key, std::string_view wanted) {
    throw Error(fmt::format("'{}' must be {}", key, wanted));
}

std::size_t realsIn(const Type& type) {
    return type.size / sizeof(double);
}

Json objectToJson(const Database* database, const Type& type, const void* object) {
    Json json = Json::array();
    switch (type.kind) {
        case Kind::Boolean: return *static_cast<const bool*>(object);
        case Kind::Integer:
        case Kind::Enumeration: return Value::copyOf(type, object).as<std::int64_t>();
        case Kind::Real: return *static_cast<const double*>(object);
        case Kind::Time: return toJson(*static_cast<const Time*>(object));
        case Kind::Text: return *static_cast<const std::string*>(object);
        case Kind::Period: return toString(*static_cast<const Period*>(object));
        case Kind::Reference: {
            const Node* const node =
                database != nullptr ? database->find(*static_cast<const NodeId*>(object)) : nullptr;
            return node != nullptr ? Json(node->path()) : Json();
        }
        case Kind::Vector:
        case Kind::Quaternion:
            for (std::size_t i = 0; i < realsIn(type); ++i) json.push_back(static_cast<const double*>(object)[i]);
            return json;
        case Kind::Bytes:
        case Kind::Array:
            for (std::size_t i = 0; i < type.length(object); ++i)
                json.push_back(objectToJson(database, *type.element, type.at(object, i)));
            return json;
        case Kind::Record:
            json = Json::object();
            for (const Type::Field& field : type.fields)
                json[field.name] = objectToJson(database, *field.type, static_cast<const char*>(object) + field.offset);
            return json;
        default: return {};
    }
}

/// Empty if it is no single value of that type.
Value scalarFrom(const Type& type, const Json& json) {
    if (type.kind == Kind::Text) return json.is_string() ? Value(json.get<std::string>()) : Value();
    if (type.kind == Kind::Time && json.is_null()) return Time::never();
    if (type.kind == Kind::Time || type.kind == Kind::Period)
        return json.is_number() ? Value(fromSeconds(json.get<double>())) : Value();
    if (!type.isNumber()) return {};
    if (json.is_boolean()) return type.kind == Kind::Real ? Value() : Value(json.get<bool>());
    const bool isHuge = json.is_number_unsigned() && json.get<std::int64_t>() < 0;
    if (json.is_number_integer() && type.kind != Kind::Real && !isHuge) return json.get<std::int64_t>();
    return json.is_number() ? Value(json.get<double>()) : Value();
}

void fill(const Type& type, void* object, const Json& json) {
    const bool isTuple = type.kind == Kind::Vector || type.kind == Kind::Quaternion;
    if (isTuple && json.is_array() && json.size() == realsIn(type)) {
        for (std::size_t i = 0; i < json.size(); ++i) fill(typeOf<double>(), static_cast<double*>(object) + i, json[i]);
    } else if (type.element != nullptr && json.is_array()) {
        type.resize(object, json.size());
        for (std::size_t i = 0; i < json.size(); ++i) fill(*type.element, type.at(object, i), json[i]);
    } else if (type.kind == Kind::Record && json.is_object()) {
        for (const auto& [name, part] : json.items()) {
            const auto field = std::ranges::find(type.fields, name, &Type::Field::name);
            if (field == type.fields.end()) throw Error(fmt::format("a {} has no field '{}'", type.name, name));
            fill(*field->type, static_cast<char*>(object) + field->offset, part);
        }
    } else if (const Value value = scalarFrom(type, json); !value.empty()) {
        value.assignTo(type, object);
    } else {
        throw Error(fmt::format("{:.40} is no value of type {}", textOf(json), type.name));
    }
}

}  // namespace

Json parseJson(std::string_view text) {
    refuseDepth(text);
    try {
        return Json::parse(text);
    } catch (const Json::exception& error) {
        const std::string_view what = error.what();
        throw Error(fmt::format("this is no JSON: {:.200}", what.substr(what.find("] ") + 2)));
    }
}

std::string textOf(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

const Json& fieldOf(const Json& object, const char* key) {
    static const Json none;
    const auto found = object.find(key);
    return found != object.end() ? *found : none;
}

std::string textIn(const Json& object, const char* key, const std::string& fallback) {
    const Json& field = fieldOf(object, key);
    if (!field.is_null() && !field.is_string()) refuseField(key, "text");
    return field.is_null() ? fallback : field.get<std::string>();
}

double numberIn(const Json& object, const char* key, double fallback) {
    const Json& field = fieldOf(object, key);
    if (!field.is_null() && !field.is_number()) refuseField(key, "a number");
    return field.is_null() ? fallback : field.get<double>();
}

bool flagIn(const Json& object, const char* key, bool fallback) {
    const Json& field = fieldOf(object, key);
    if (!field.is_null() && !field.is_boolean()) refuseField(key, "true or false");
    return field.is_null() ? fallback : field.get<bool>();
}

Time timeIn(const Json& object, const char* key, Time fallback) {
    return fieldOf(object, key).is_null() ? fallback : Time{fromSeconds(numberIn(object, key, 0)).ns};
}

std::vector<std::string> textsIn(const Json& object, const char* key) {
    const Json& field = fieldOf(object, key);
    const auto isText = [](const Json& each) { return each.is_string(); };
    if (field.is_null()) return {};
    if (!field.is_array() || !std::all_of(field.begin(), field.end(), isText)) refuseField(key, "a list of texts");
    return field.get<std::vector<std::string>>();
}

Json toJson(Time time) {
    return time == Time::never() ? Json() : Json(seconds(time));
}

Json toJson(const Value& value, const Database* database) {
    return value.empty() ? Json() : objectToJson(database, value.type(), value.data());
}

Json toJson(const Database& database, const Member& member, const Value& value) {
    if (value.kind() == Kind::Integer && !member.format.choices.empty()) return member.format.format(value);
    const std::size_t length =
        value.kind() == Kind::Array || value.kind() == Kind::Bytes ? value.type().length(value.data()) : 0;
    return length > limits::elements ? Json{{"length", length}} : toJson(value, &database);
}

Value fromJson(const Member& member, const Json& json) {
    if (json.is_string()) return json.get<std::string>();
    if (member.format.type == nullptr) {
        if (!json.is_null()) throw Error(member.name + " takes no value");
        return {};
    }
    const Type& type = member.type();
    if (type.kind == Kind::Real && json.is_number()) return json.get<double>();
    if (member.holdsReferences() && json.is_null()) return "";
    std::vector<std::uint64_t> memory((type.size + 7) / 8);
    type.construct(memory.data());
    const std::unique_ptr<void, void (*)(void*)> object(memory.data(), type.destroy);
    fill(type, object.get(), json);
    return Value::copyOf(type, object.get());
}

Json describe(const Member& member) {
    const ValueFormat& format = member.format;
    Json json = Json::object();
    json["type"] = format.type != nullptr ? format.type->name : "";
    json["unit"] = format.type != nullptr && format.type->kind == Kind::Time ? "s" : format.unit.symbol();
    json["role"] = roleName(member.role);
    if (std::isfinite(format.lowest.value)) json["low"] = format.lowest.value;
    if (std::isfinite(format.highest.value)) json["high"] = format.highest.value;
    for (const Choice& choice : format.choices) json["choices"].push_back(choice.name);
    return json;
}

}  // namespace vtb::live
