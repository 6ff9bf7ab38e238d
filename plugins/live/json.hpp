#pragma once

#include <vtb/database.hpp>

#include <nlohmann/json.hpp>

/// Values as the protocol writes them.
namespace vtb::live {

using Json = nlohmann::json;

/// Throws an Error if it is no JSON, or nests too deeply.
Json parseJson(std::string_view text);
/// Bytes that are no UTF-8 become replacement characters.
std::string textOf(const Json& json);

/// Null if `object` is none, or lacks the key.
const Json& fieldOf(const Json& object, const char* key);
/// These give the fallback for what is absent or null, and throw for another type.
std::string textIn(const Json& object, const char* key, const std::string& fallback = {});
double numberIn(const Json& object, const char* key, double fallback);
bool flagIn(const Json& object, const char* key, bool fallback = false);
Time timeIn(const Json& object, const char* key, Time fallback);
std::vector<std::string> textsIn(const Json& object, const char* key);

Json toJson(Time time);
/// Without a database, a reference is null.
Json toJson(const Value& value, const Database* database = nullptr);
/// A long array gives only its length.
Json toJson(const Database& database, const Member& member, const Value& value);
/// Text stays text, which the simulation reads as in a model file. Throws if it cannot be of the member's type.
Value fromJson(const Member& member, const Json& json);
/// Its type, unit, role, range and choices.
Json describe(const Member& member);

}  // namespace vtb::live
