#pragma once

#include "served.hpp"

#include <unordered_map>

namespace vtb::live {

/// An error of NGSI-LD.
class Problem : public Error {
public:
    Problem(int code, const char* name, const std::string& detail) : Error(detail), status(code), type(name) {}

    /// What any other error amounts to.
    static Problem of(const std::exception& error);
    Json json() const;

    int status;
    const char* type;
};

/// The nodes as NGSI-LD entities. It belongs to the simulation's thread.
class Entities {
public:
    struct Entity {
        std::string id;
        std::string type;
        Node* node = nullptr;
    };
    /// A member, or a Port that stands for one.
    struct Field {
        std::string name;
        std::string path;
        Property* property = nullptr;
    };

    explicit Entities(Served& served) : served_(served) {}

    /// In model order. They last until nodes come or go.
    const std::vector<Entity>& all();
    /// Null if there is none that the rank sees.
    const Entity* find(Rank rank, const std::string& id);
    std::vector<Field> fieldsOf(Rank rank, const Entity& entity) const;
    /// Without a property if the rank sees none of that name.
    Field fieldOf(Rank rank, const Entity& entity, const std::string& name) const;

    /// Without `names`, all attributes.
    Json render(Rank rank, const Entity& entity, const std::vector<std::string>& names, bool keyValues);
    Json attribute(Rank rank, Property& property, bool keyValues);
    /// What `q` compares; null if there is no such attribute.
    Json plainValue(Rank rank, const Entity& entity, const std::string& name);

    /// The command that sets an attribute as it is given. Throws if it is malformed, or the rank may not.
    Command setting(Rank rank, const Entity& entity, const std::string& name, const Json& given);
    /// Makes a node for an entity, which keeps the id that it comes with.
    void create(const Caller& caller, const Json& entity);

private:
    std::string idOf(const Node& node) const;
    std::string classFor(const std::string& type) const;

    Served& served_;
    std::vector<Entity> list_;
    std::unordered_map<std::string, std::size_t> byId_;
    std::uint64_t listed_ = 0;
    std::map<Uuid, std::string> givenIds_;
};

/// The `value` or `object` of an attribute, or the bare value that stands in its place.
const Json& contentOf(const Json& attribute);
/// Whether that key of an entity is no attribute.
bool isEntityKey(const std::string& key);
/// Now, as ISO 8601.
std::string timeStamp();

}  // namespace vtb::live
