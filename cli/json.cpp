#include "json.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace vtb::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string textOf(const Json& json) {
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json describeNode(Node& node) {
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

std::string plainText(const Json& value) {
    if (!value.is_array()) return value.is_string() ? value.get<std::string>() : value.dump();
    std::string text;
    for (const Json& each : value) text += (text.empty() ? "" : ", ") + plainText(each);
    return text.empty() ? "none" : text;
}

std::string textOf(const Json& facts, bool json) {
    if (json) return textOf(facts);
    std::string text;
    for (const auto& fact : facts.items()) text += fmt::format("{:<14}{}\n", fact.key(), plainText(fact.value()));
    return text;
}

Json listOf(const std::vector<Override>& overrides) {
    Json list = Json::array();
    for (const Override& each : overrides) list.push_back(each.path + "=" + each.text);
    return list;
}

}  // namespace

std::string describe(const Snapshot& snapshot, bool json) {
    const Snapshot::Facts facts = snapshot.facts();
    return textOf({{"kind", "snapshot"},
                   {"format", facts.format},
                   {"vtb", facts.writtenBy},
                   {"model", facts.model},
                   {"time_s", seconds(facts.time)},
                   {"state_time_s", seconds(facts.stateTime)},
                   {"nodes", facts.nodes},
                   {"events", facts.events},
                   {"commands", facts.commands},
                   {"overrides", listOf(snapshot.overrides())},
                   {"programs", facts.programs}},
                  json);
}

std::string describe(const Journal& journal, bool json) {
    const std::vector<Journal::Entry> entries = journal.entries();
    return textOf({{"kind", "journal"},
                   {"format", journal.format()},
                   {"vtb", journal.writtenBy()},
                   {"model", journal.model()},
                   {"commands", entries.size()},
                   {"last_s", entries.empty() ? Json() : Json(seconds(entries.back().time))},
                   {"end_s", journal.end() ? Json(seconds(journal.end()->time)) : Json()},
                   {"hash", journal.end() ? Json(fmt::format("{:016x}", journal.end()->hash)) : Json()},
                   {"cut_off", journal.isCutOff()},
                   {"overrides", listOf(journal.overrides())}},
                  json);
}

std::string toJson(const RunSummary& summary) {
    Json json{{"status", summary.statusText()}, {"simulated_s", seconds(summary.simulated)},
              {"wall_s", summary.wallSeconds},  {"events", summary.events},
              {"hash", summary.hashText()},     {"vtb", libraryVersion()},
              {"checks", Json::array()}};
    for (const Verdict& verdict : summary.checks) {
        Json& check = json["checks"].emplace_back(Json{{"name", verdict.name}, {"passed", nullptr}});
        if (!verdict.passed) continue;
        check["passed"] = *verdict.passed;
        check["time_s"] = seconds(verdict.time);
        if (!verdict.reason.empty()) check["message"] = verdict.reason;
    }
    if (!summary.message.empty()) json["message"] = summary.message;
    return textOf(json);
}

std::string toJson(const BuiltModel& model) {
    Model& root = model.database->root();
    Json nodes = Json::array();
    for (Node* node = root.firstChild(); node != nullptr; node = node->nextUnder(root))
        nodes.push_back(describeNode(*node));
    return textOf({{"name", root.name()},
                   {"stop_s", root.stop() == Time::never() ? Json() : Json(seconds(root.stop()))},
                   {"seed", root.seed()},
                   {"nodes", std::move(nodes)}});
}

}  // namespace vtb::cli
