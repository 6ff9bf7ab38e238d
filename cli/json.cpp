#include "json.hpp"

#include <nlohmann/json.hpp>

namespace vtb::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string textOf(const Json& json) {
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json describe(Node& node) {
    Json parameters = Json::object();
    Json ports = Json::array();
    for (const Member& member : node.classInfo().members()) {
        if (member.hidden) continue;
        if (member.role == Role::Parameter)
            parameters[member.name] = node.database().format(member, node.property(member).get());
        if (!member.isPort()) continue;
        ports.push_back({{"name", member.name},
                         {"role", roleName(member.role)},
                         {"type", member.isProperty() ? member.type().name : member.portKind.name},
                         {"unit", member.format.unit.empty() ? Json() : Json(member.format.unit.symbol())}});
    }
    return {{"path", node.path()},
            {"class", node.classInfo().name()},
            {"uuid", node.uuid().toString()},
            {"parameters", std::move(parameters)},
            {"ports", std::move(ports)}};
}

}  // namespace

std::string toJson(const Summary& summary) {
    Json json{{"status", summary.status},      {"simulated_s", seconds(summary.simulated)},
              {"wall_s", summary.wallSeconds}, {"events", summary.events},
              {"hash", summary.hash},          {"checks", Json::array()}};
    if (!summary.message.empty()) json["message"] = summary.message;
    return textOf(json);
}

std::string toJson(const BuiltModel& model) {
    Model& root = model.database->root();
    Json nodes = Json::array();
    for (Node* node = root.firstChild(); node != nullptr; node = node->nextUnder(root))
        nodes.push_back(describe(*node));
    return textOf({{"name", root.name()},
                   {"stop_s", root.stop() == Time::never() ? Json() : Json(seconds(root.stop()))},
                   {"seed", root.seed()},
                   {"nodes", std::move(nodes)}});
}

}  // namespace vtb::cli
