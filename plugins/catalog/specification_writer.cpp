#include "component.hpp"
#include "specification.hpp"

#include <vtb/atomic_file.hpp>
#include <vtb/connector.hpp>
#include <vtb/path.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <filesystem>
#include <numbers>
#include <set>

namespace vtb::catalog {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr double degreesInRadian = 180 / std::numbers::pi;

/// Whole numbers without a point, and no digits that only rounding has made.
Json listOf(Vector3 v) {
    Json list;
    for (const double each : {v.x, v.y, v.z})
        list.push_back(Json::parse(formatNumber((std::round(each * 1e9) / 1e9) + 0.0)));
    return list;
}

Vector3 anglesOf(Quaternion turn) {
    const Vector3 x = rotate(turn, {1, 0, 0});
    const Vector3 y = rotate(turn, {0, 1, 0});
    const double level = std::hypot(x.x, x.y);
    if (level < 1e-9) return {0, std::atan2(-x.z, level), std::atan2(-y.x, y.y)};
    return {std::atan2(y.z, rotate(turn, {0, 0, 1}).z), std::atan2(-x.z, level), std::atan2(x.y, x.x)};
}

Json jsonOf(const Value& value, const ValueFormat& format) {
    return value.kind() == Kind::Real && std::isfinite(value.as<double>()) ? Json(value.as<double>())
                                                                           : Json(format.format(value));
}

void describeInstance(Instance& instance, Json& object) {
    object["uuid"] = instance.uuid().toString();
    std::string name = unescapeName(instance.path());
    std::ranges::replace(name, '/', '.');
    object["name"] = name;
    object["type"] = instance.type().name;
    if (!instance.sheet().empty()) object["sheet"] = instance.sheet();
    for (const Trait& trait : instance.type().traits) {
        const Value value = instance.get(trait.name);
        if (value != instance.defaultOf(trait)) object["attributes"][trait.name] = jsonOf(value, trait.format);
    }
}

class SpecificationWriter {
public:
    explicit SpecificationWriter(const Exporter::Job& job) : job_(job) {
        collect(job.database.root());
        for (Route* route : routes_) {
            const auto [from, to] = std::pair(route->from(), route->to());
            if (Json* const connection = connect(from.owner, from.socket.name, to.owner, to.socket.name))
                describeInstance(*route, *connection);
            else
                leftOut_.push_back(route->path());
        }
        for (Node* connector : connectors_) {
            const auto endOf = [&](const char* end) {
                const Value path = connector->get(end);
                const Endpoint found = job.database.resolveEndpoint(path.as<std::string>(), *connector->parent());
                return found.port != nullptr ? std::pair(found.port->parent(), found.port->name())
                                             : std::pair(found.member.node, found.member.member->name);
            };
            const auto [from, to] = std::pair(endOf("from"), endOf("to"));
            if (connect(from.first, from.second, to.first, to.second) == nullptr) leftOut_.push_back(connector->path());
        }
        for (Node* node : others_) {
            if (needs_.erase(node->classInfo().name()) == 0 || !keepSettings(*node)) leftOut_.push_back(node->path());
        }
    }

    Diagnostics write() const {
        if (components_.empty())
            throw Error({job_.document.file()}, "it has no catalog.Component, so there is nothing to specify");
        const Model& model = job_.database.root();
        std::string text =
            fmt::format("{{\n  \"format\": {},\n  \"name\": {},\n", newestFormat, Json(model.name()).dump());
        if (model.stop() != Time::never())
            text += fmt::format("  \"stop\": {},\n", Json(toString(model.stop())).dump());
        if (!folder_.empty())
            text += fmt::format("  \"catalog\": {},\n",
                                Json(fs::proximate(folder_, fs::absolute(job_.file).parent_path()).string()).dump());
        if (!settings_.empty()) text += fmt::format("  \"settings\": {},\n", settings_.dump());
        std::vector<std::string> lines;
        lines.reserve(components_.size());
        for (const Json& component : components_) lines.push_back("    " + component.dump());
        AtomicFile file(job_.file);
        file.write(text + "  \"components\": [\n" + join(lines, ",\n") + "\n  ]\n}\n");
        file.commit();
        if (leftOut_.empty()) return {};
        return {{Severity::Warning,
                 {},
                 "a specification holds only catalog parts and their connections, so these are left out, or lose their "
                 "settings: " +
                     join(leftOut_, ", ")}};
    }

private:
    void collect(Node& group) {
        for (Node* node : group.children()) {
            auto* const instance = dynamic_cast<Instance*>(node);
            if (instance != nullptr) needs_.insert(instance->type().needs.begin(), instance->type().needs.end());
            if (instance != nullptr && !instance->folder().empty()) {
                if (!folder_.empty() && folder_ != instance->folder())
                    throw Error("a specification can name only one folder of types");
                folder_ = instance->folder();
            }
            if (auto* const placed = dynamic_cast<PlacedInstance*>(node)) {
                places_[placed] = components_.size();
                Json& component = components_.emplace_back();
                describeInstance(*placed, component);
                component["position"] = listOf(placed->localPose().position);
                if (placed->localPose().orientation != Quaternion())
                    component["rotation"] = listOf(degreesInRadian * anglesOf(placed->localPose().orientation));
            } else if (auto* const route = dynamic_cast<Route*>(node)) {
                routes_.push_back(route);
            } else if (dynamic_cast<Connector*>(node) != nullptr) {
                connectors_.push_back(node);
            } else if (node->firstChild() != nullptr) {
                collect(*node);
            } else {
                others_.push_back(node);
            }
        }
    }

    /// False if one is lost.
    bool keepSettings(Node& node) {
        bool isWhole = true;
        for (const Member& member : node.classInfo().members()) {
            if (member.role != Role::Parameter && member.role != Role::Input) continue;
            const Value value = node.property(member).get();
            if (value == member.defaultValue) continue;
            if (member.holdsReferences()) {
                isWhole = false;
            } else {
                settings_[node.classInfo().name()][member.name] = jsonOf(value, member.format);
            }
        }
        return isWhole;
    }

    /// Null unless both are components of the specification.
    Json* connect(const Node* from, const std::string& outlet, const Node* to, const std::string& inlet) {
        if (!places_.contains(from) || !places_.contains(to)) return nullptr;
        Json& list = components_[places_.at(from)]["connections"];
        list.push_back({{"from", outlet}, {"to", to->uuid().toString()}, {"port", inlet}});
        return &list.back();
    }

    const Exporter::Job& job_;
    std::string folder_;
    Json settings_;
    std::vector<Json> components_;
    std::map<const Node*, std::size_t> places_;
    std::vector<Route*> routes_;
    std::vector<Node*> connectors_;
    std::vector<Node*> others_;
    std::set<std::string> needs_;
    std::vector<std::string> leftOut_;
};

}  // namespace

Diagnostics exportSpecification(const Exporter::Job& job) {
    return SpecificationWriter(job).write();
}

}  // namespace vtb::catalog
