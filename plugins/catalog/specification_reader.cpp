#include "component_type.hpp"
#include "specification.hpp"

#include <vtb/files.hpp>
#include <vtb/path.hpp>
#include <vtb/text.hpp>
#include <vtb/uuid.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <filesystem>
#include <set>

namespace vtb::catalog {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

class SpecificationReader {
public:
    SpecificationReader(const std::string& file, const std::string& name) : file_(file) {
        const std::string text = decodeText(readFile(file), file).text;
        try {
            root_ = Json::parse(text, nullptr, true, true);
        } catch (const Json::exception& error) {
            const std::string what = error.what();
            refuse(what.substr(what.find("] ") + 2));
        }
        if (root_.is_object() && root_.contains("format")) checkFormat(textOf(root_, "format"), {file});
        if (!root_.is_object() || !root_.contains("components") || !root_["components"].is_array())
            refuse(R"(it has no list of "components", so it is no specification of a plant)");
        expect(root_, {"format", "name", "stop", "catalog", "settings", "components"});
        if (!root_.contains("catalog")) return;
        folder_ = findFile(textOf(root_, "catalog"), file);
        folderInModel_ = (fs::path(name).parent_path() / textOf(root_, "catalog")).string();
    }

    std::string model() {
        for (const Json& component : root_["components"]) enlist(component);
        for (const Json& component : root_["components"]) addComponent(component);
        for (const Json& component : root_["components"]) {
            subject_ = describe(component);
            if (!component.value("connections", Json::array()).is_array()) refuse(R"("connections" must be a list)");
            for (const Json& connection : component.value("connections", Json::array()))
                addConnection(component, connection);
        }
        subject_.clear();
        const Json settings = root_.value("settings", Json::object());
        if (!settings.is_object()) refuse(R"("settings" must be an object)");
        for (const auto& item : settings.items()) {
            if (!needs_.contains(item.key()))
                refuse(fmt::format("it has settings for '{}', which none of its types needs{}", item.key(),
                                   needs_.empty() ? "" : "; they need " + join({needs_.begin(), needs_.end()}, ", ")));
        }
        std::string needs;
        for (const std::string& className : needs_) {
            std::string name = lowerCase(className.substr(className.find('.') + 1));
            while (taken_.contains(name)) name += '_';
            needs += fmt::format("  <{} name=\"{}\"{}/>\n", className, name,
                                 settingsOf(settings.value(className, Json::object())));
        }
        return fmt::format(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<Model format=\"1\"{}{}>\n{}{}</Model>\n",
            attribute("name", root_.contains("name") ? textOf(root_, "name") : fs::path(file_).stem().string()),
            attribute("stop", root_.contains("stop") ? textOf(root_, "stop") : "60 s"), needs, body_);
    }

private:
    struct Entry {
        std::string name;
        const ComponentType* type = nullptr;
    };

    [[noreturn]] void refuse(const std::string& reason) const { throw Error({file_}, subject_ + reason); }
    std::string describe(const Json& component) const {
        return fmt::format("the component {}: ", component.is_object()
                                                     ? component.value("name", component.value("uuid", Json())).dump()
                                                     : component.dump());
    }

    void expect(const Json& object, std::initializer_list<std::string_view> keys) const {
        if (!object.is_object()) refuse(object.dump() + " must be an object");
        for (const auto& item : object.items()) {
            if (std::ranges::find(keys, item.key()) == keys.end())
                refuse(fmt::format("'{}' is none of {}", item.key(), join({keys.begin(), keys.end()}, ", ")));
        }
    }

    /// As a model file has it.
    static std::string textOf(const Json& value) {
        if (!value.is_array()) return value.is_string() ? value.get<std::string>() : value.dump();
        std::vector<std::string> parts;
        for (const Json& part : value) parts.push_back(part.is_array() ? part.dump() : textOf(part));
        return join(parts, " ");
    }
    std::string textOf(const Json& object, const char* key) const {
        if (!object.contains(key)) refuse(fmt::format(R"("{}" is missing)", key));
        return textOf(object[key]);
    }
    static std::string attribute(std::string_view name, const std::string& text) {
        return text.empty() ? "" : fmt::format(" {}=\"{}\"", name, escapeAttribute(text));
    }

    std::string settingsOf(const Json& given) const {
        if (!given.is_object()) refuse(fmt::format("the settings {} must be an object", given.dump()));
        const auto isWordly = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; };
        std::string text;
        for (const auto& item : given.items()) {
            const std::string& key = item.key();
            if (key.empty() || key == "name" || isDigit(key[0]) || !std::ranges::all_of(key, isWordly))
                refuse(fmt::format("'{}' is not a setting", key));
            text += attribute(key, textOf(item.value()));
        }
        return text;
    }

    template <class Work>
    auto naming(Work work) const {
        try {
            return work();
        } catch (const Error& error) {
            if (!error.location().file.empty()) throw;
            refuse(error.message());
        }
    }
    Uuid uuidOf(const Json& object, const char* key) const {
        return naming([&] { return Uuid::parse(textOf(object, key)); });
    }
    const ComponentType& typeNamed(const std::string& name) {
        if (!types_.contains(name)) types_.emplace(name, naming([&] { return readType(name, folder_); }));
        needs_.insert(types_.at(name).needs.begin(), types_.at(name).needs.end());
        return types_.at(name);
    }

    void enlist(const Json& component) {
        subject_ = describe(component);
        expect(component, {"uuid", "name", "type", "sheet", "position", "rotation", "attributes", "connections"});
        const ComponentType& type = typeNamed(textOf(component, "type"));
        if (!entries_.emplace(uuidOf(component, "uuid"), Entry{nameOf(component, type), &type}).second)
            refuse("another has its UUID");
    }

    std::string nameOf(const Json& object, const ComponentType& type) {
        const bool isGiven = object.contains("name");
        std::string name = isGiven ? textOf(object, "name") : "";
        for (int& number = ordinals_[type.name]; !isGiven && (name.empty() || taken_.contains(name));)
            name = fmt::format("{}{}", type.name, ++number);
        if (!taken_.insert(name).second) refuse("another has its name");
        return name;
    }

    std::string attributesOf(const Json& object, const ComponentType& type) const {
        std::string text = attribute("type", type.name) + attribute("catalog", folderInModel_);
        for (const char* key : {"uuid", "sheet"})
            text += object.contains(key) ? attribute(key, textOf(object, key)) : "";
        const Json given = object.value("attributes", Json::object());
        for (const auto& item : given.items()) {
            const Trait* const trait = type.findTrait(item.key());
            if (trait == nullptr) {
                NearestName nearest(item.key());
                for (const Trait& each : type.traits) nearest.consider(each.name);
                refuse(fmt::format("'{}' has no attribute '{}'{}", type.name, item.key(), nearest.hint()));
            }
            naming([&] { return trait->format.parse(textOf(item.value())); });
            text += attribute(item.key(), textOf(item.value()));
        }
        return text;
    }

    void addComponent(const Json& component) {
        subject_ = describe(component);
        const Entry& entry = entries_.at(uuidOf(component, "uuid"));
        std::string place;
        for (const auto& [key, member, unit] :
             {std::tuple("position", "at", ""), std::tuple("rotation", "rollPitchYaw", " deg")}) {
            if (!component.contains(key)) continue;
            if (!component[key].is_array() || component[key].size() != 3 ||
                !std::ranges::all_of(component[key], &Json::is_number))
                refuse(fmt::format(R"("{}" must be three numbers)", key));
            place += attribute(member, textOf(component, key) + unit);
        }
        body_ += fmt::format("  <catalog.Component{}{}{}/>\n", attribute("name", entry.name),
                             attributesOf(component, *entry.type), place);
    }

    void addConnection(const Json& component, const Json& connection) {
        expect(connection, {"from", "to", "port", "uuid", "name", "type", "sheet", "attributes"});
        const Entry& own = entries_.at(uuidOf(component, "uuid"));
        const auto other = entries_.find(uuidOf(connection, "to"));
        if (other == entries_.end())
            refuse(fmt::format("it is connected to {}, which no component has as its UUID", textOf(connection, "to")));
        const std::string from = connection.contains("from") ? textOf(connection, "from") : "outlet";
        const std::string ends =
            attribute("from", escapeName(own.name) + ':' + from) +
            attribute("to", escapeName(other->second.name) + ':' +
                                (connection.contains("port") ? textOf(connection, "port") : "inlet"));
        std::string route = connection.contains("type") ? textOf(connection, "type") : "";
        for (const Blueprint& socket : own.type->sockets) {
            if (route.empty() && socket.text("name") == from) route = socket.text("route");
        }
        if (route.empty()) {
            body_ += fmt::format("  <Connector{}/>\n", ends);
            return;
        }
        const ComponentType& type = typeNamed(route);
        body_ += fmt::format("  <catalog.Route{}{}{}/>\n", attribute("name", nameOf(connection, type)),
                             attributesOf(connection, type), ends);
    }

    std::string file_;
    std::string folder_;
    std::string folderInModel_;
    Json root_;
    std::string subject_;
    std::map<std::string, ComponentType> types_;
    std::map<Uuid, Entry> entries_;
    std::map<std::string, int> ordinals_;
    std::set<std::string> taken_;
    std::set<std::string> needs_;
    std::string body_;
};

}  // namespace

std::string importSpecification(const Importer::Job& job) {
    return SpecificationReader(job.file, job.name).model();
}

}  // namespace vtb::catalog
