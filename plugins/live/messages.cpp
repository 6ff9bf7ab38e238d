#include "messages.hpp"

#include <climits>

namespace vtb::live {
namespace {

std::uint64_t countIn(const Json& object, const char* key) {
    const Json& field = fieldOf(object, key);
    return field.is_number_unsigned() ? field.get<std::uint64_t>() : 0;
}

bool isReal(const Json& json) {
    return json.is_number() || json.is_null();
}

double realOf(const Json& json) {
    return json.is_null() ? std::nan("") : json.get<double>();
}

}  // namespace

Hello helloIn(const Json& message) {
    Hello hello{textIn(message, "run"),
                textIn(message, "model"),
                textIn(message, "role"),
                flagIn(message, "rewinds"),
                timeIn(message, "ahead", {}) - Time(),
                textsIn(message, "operable")};
    for (const Json& each : fieldOf(message, "malfunctions")) hello.malfunctions.push_back(textIn(each, "name"));
    hello.name = textIn(message, "name");
    hello.protocol = static_cast<int>(std::min<std::uint64_t>(countIn(message, "protocol"), INT_MAX));
    return hello;
}

Status statusIn(const Json& message) {
    const std::string state = textIn(message, "state");
    Status status{.time = timeIn(message, "time", {}),
                  .frontier = timeIn(message, "frontier", {}),
                  .stop = timeIn(message, "stop", Time::never()),
                  .speed = numberIn(message, "speed", 0),
                  .course = static_cast<std::uint32_t>(countIn(message, "course")),
                  .branchedAt = timeIn(message, "branchedAt", {}),
                  .failure = textIn(message, "failure"),
                  .events = countIn(message, "events"),
                  .hash = textIn(message, "hash"),
                  .snapshots = textsIn(message, "snapshots"),
                  .reviewing = flagIn(message, "reviewing")};
    if (state == "running") status.phase = Phase::Running;
    if (state == "finished") status.phase = Phase::Finished;
    if (state == "failed") status.phase = Phase::Failed;
    for (const Json& check : fieldOf(message, "checks")) {
        const bool isDecided = !fieldOf(check, "passed").is_null();
        status.checks.push_back({textIn(check, "name"), textIn(check, "claim"),
                                 isDecided ? std::optional(flagIn(check, "passed")) : std::nullopt,
                                 timeIn(check, "time", Time::never()), textIn(check, "reason")});
    }
    return status;
}

Reply replyIn(const Json& message) {
    return {countIn(message, "id"), timeIn(message, "time", {}), textIn(message, "error"),
            message.contains("value") ? textOf(message["value"]) : "", flagIn(message, "merged")};
}

LogEntry logEntryIn(const Json& line) {
    LogEntry entry{timeIn(line, "time", {}), Severity::Info, textIn(line, "text")};
    if (textIn(line, "severity") == "warning") entry.severity = Severity::Warning;
    if (textIn(line, "severity") == "error") entry.severity = Severity::Error;
    return entry;
}

Reading memberIn(const Json& member) {
    Reading reading{{}, textIn(member, "unit"), flagIn(member, "writable"), textIn(member, "role")};
    reading.low = numberIn(member, "low", reading.low);
    reading.high = numberIn(member, "high", reading.high);
    return reading;
}

Value readingIn(const Json& value) {
    if (isReal(value)) return realOf(value);
    if (value.is_boolean()) return value.get<bool>();
    if (value.is_string()) return value.get<std::string>();
    if (!value.is_array() || !std::all_of(value.begin(), value.end(), isReal)) return textOf(value);
    Array numbers(value.size());
    std::transform(value.begin(), value.end(), numbers.begin(), realOf);
    return numbers;
}

std::string commandsRequest(const std::vector<Command>& batch, std::optional<Time> at, bool isDrag) {
    constexpr std::array actions{"set", "call", "connect", "disconnect", "create", "remove"};
    std::string text = R"({"type":"commands",)";
    if (at) text += R"("at":)" + textOf(toJson(*at)) + ",";
    if (isDrag) text += R"("merge":true,)";
    text += R"("commands":[)";
    for (const Command& command : batch) {
        text.append(&command == batch.data() ? "" : ",").append(R"({"path":)").append(textOf(command.path));
        if (command.action != Command::Action::Set)
            text.append(R"(,"action":)").append(textOf(actions.at(static_cast<std::size_t>(command.action))));
        if (!command.value.empty()) text.append(R"(,"value":)").append(textOf(toJson(command.value)));
        Json attributes;
        for (const Attribute& attribute : command.attributes) attributes[attribute.name] = attribute.text;
        if (!attributes.is_null()) text.append(R"(,"attributes":)").append(textOf(attributes));
        text += '}';
    }
    return text + "]}";
}

}  // namespace vtb::live
