#include <vtb/overrides.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb {
namespace {

bool isInPlace(const Override& change, const std::vector<Override>& saved, Database& database, bool keepsJournal) {
    const auto last =
        std::find_if(saved.rbegin(), saved.rend(), [&](const Override& each) { return each.path == change.path; });
    try {
        const Property& property = database.property(change.path);
        const Member& member = property.member();
        if (last != saved.rend() && last->text == change.text && (member.fixed || member.isComputed() || keepsJournal))
            return true;
        return member.fixed && database.parse(member, change.text, database.root()) == property.get();
    } catch (const Error&) {
        return false;  // the command says what is wrong
    }
}

}  // namespace

// A node's name or a value may hold "=" too, so the one that counts is the first after the path's colon.
Override parseOverride(const std::string& option, const std::string& text) {
    std::size_t colon = 0;
    while (colon < text.size() && text[colon] != ':') colon += text[colon] == '\\' ? 2 : 1;
    const std::size_t equals = text.find('=', colon);
    if (equals == std::string::npos) throw Error({option + " " + text}, "write NODE:MEMBER=VALUE, such as gain:k=3");
    return {text.substr(0, equals), text.substr(equals + 1), option + " " + text.substr(0, equals)};
}

std::vector<Override> inheritedOverrides(std::vector<Override> saved, const std::string& file) {
    std::erase_if(saved, [](const Override& each) { return each.path == ":threads"; });
    for (Override& each : saved)
        each.origin = fmt::format("{} was made with {}={}, which does not fit this model", file, each.path, each.text);
    return saved;
}

std::vector<Command> commandsAfter(const Snapshot& snapshot, const std::vector<Override>& changes, Database& database,
                                   bool keepsJournal) {
    std::vector<Command> batch;
    for (const Override& change : changes) {
        if (!isInPlace(change, snapshot.overrides(), database, keepsJournal))
            batch.push_back(Command::set(change.path, change.text));
    }
    return batch;
}

CommandResult applyNow(Simulation& simulation, std::vector<Command> batch) {
    // Shared, since the batch outlives this call if an earlier one fails the run.
    const auto outcome = std::make_shared<CommandResult>();
    simulation.post(std::move(batch), [outcome](const CommandResult& result) { *outcome = result; });
    simulation.runUntil(simulation.now());
    return *outcome;
}

}  // namespace vtb
