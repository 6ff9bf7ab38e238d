#include "served.hpp"

#include <fmt/core.h>

namespace vtb::live {

Served::Served(Simulation& run, const Settings& given, Network& connections)
    : simulation(run),
      database(run.database()),
      settings(given),
      network(connections),
      driver(run, given),
      guard(run.database()),
      report(run) {
    listener_ = run.onStructureChanged([this] { isStale_ = true; });
}

void Served::refresh(bool anyway) {
    // Nothing is announced of the instant in which a run fails.
    const bool hasFailed = driver.phase() == Phase::Failed;
    const bool justFailed = !std::exchange(hadFailed_, hasFailed) && hasFailed;
    if (!std::exchange(isStale_, false) && !anyway && !justFailed) return;
    ++layout_;
    guard.refresh();
    report.refresh();
}

Command Served::admit(const Caller& caller, const Json& json) const {
    constexpr std::array<std::string_view, 6> actions{"set", "call", "connect", "disconnect", "create", "remove"};
    const std::string action = textIn(json, "action", "set");
    const auto* const known = std::ranges::find(actions, action);
    if (known == actions.end()) {
        throw Error(fmt::format("there is no action '{}'; there are set, call, connect, disconnect, create and remove",
                                action));
    }
    if (!fieldOf(json, "path").is_string()) throw Error("a command needs a 'path'");
    Command command{static_cast<Command::Action>(known - actions.begin()), textIn(json, "path")};
    if (command.action == Command::Action::Set || command.action == Command::Action::Call) {
        const Member& member = guard.admitMember(caller.rank, command);
        if (command.action == Command::Action::Set && !json.contains("value")) throw Error("'set' needs a 'value'");
        try {
            command.value = fromJson(member, fieldOf(json, "value"));
        } catch (const Error& error) {
            throw Error(command.path + ": " + error.what());
        }
        guard.admitValue(caller.rank, command.path, command.value);
        return command;
    }
    if (command.action != Command::Action::Remove) command.value = textIn(json, "value");
    for (const auto& [name, value] : fieldOf(json, "attributes").items())
        command.attributes.push_back({name, value.is_string() ? value.get<std::string>() : textOf(value)});
    guard.admitEdit(caller.rank, command);
    return command;
}

CommandResult Served::apply(const Caller& caller, std::vector<Command> batch, std::optional<Time> at,
                            const std::string& label) {
    if (batch.empty()) return {driver.shownTime(), {}, {}, true};
    const std::string words = label.empty() ? wordsFor(batch) : fmt::format("{} ({})", label, wordsFor(batch));
    const std::string subject =
        batch.front().action == Command::Action::Set && label.empty() ? batch.front().path : words;
    std::vector<std::string> made;
    for (const Command& command : batch) {
        if (command.action == Command::Action::Create) made.push_back(command.path);
    }
    CommandResult result = driver.apply(std::move(batch), at);
    if (result.applied) {
        for (const std::string& path : made) guard.noteMade(path);
    }
    const bool isTakenBack = result.error.starts_with(Driver::takenBack);
    if (result.applied || isTakenBack) report.undoAfter(result.time);
    if (!caller.name.empty()) report.addAction(caller, result.time, words, result.error, subject);
    if (isTakenBack && guard.restricts(caller.rank))
        result.error = Driver::takenBack;  // the rest may name a malfunction
    refresh();
    return result;
}

void Served::noteRefusal(const Caller& caller, const std::string& path, const Error& error) {
    if (caller.rank == Rank::Trainee)
        report.addAction(caller, driver.shownTime(), fmt::format("work {:.200}", path), error.what(), path);
}

void Served::say(Severity severity, const std::string& message) {
    Database::LogHandler handler = database.setLogHandler({});
    database.setLogHandler(handler);
    if (handler) handler({severity, {}, message}, nullptr);
}

}  // namespace vtb::live
