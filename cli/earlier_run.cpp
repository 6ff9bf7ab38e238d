#include "earlier_run.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vtb::cli {

EarlierRun::EarlierRun(const RunArguments& arguments) : arguments_(arguments) {
    if (!arguments.resume.empty()) snapshot_ = Snapshot::read(arguments.resume);
    if (!arguments.replay.empty()) journal_ = Journal::read(arguments.replay);
}

std::vector<Override> EarlierRun::overrides() const {
    if (!snapshot_ && !journal_) return arguments_.overrides();
    std::vector<Override> list = snapshot_ ? snapshot_->overrides() : journal_->overrides();
    std::erase_if(list, [](const Override& each) { return each.path == ":threads"; });
    for (Override& each : list) {
        each.origin = fmt::format("{} was made with {}={}, which does not fit this model",
                                  snapshot_ ? arguments_.resume : arguments_.replay, each.path, each.text);
    }
    for (const Override& own : arguments_.overrides()) {
        if (own.path == ":threads" || (!snapshot_ && own.path != ":stop")) list.push_back(own);
    }
    return list;
}

Time EarlierRun::stopTime(const Simulation& simulation, const Document& model) const {
    const ValueFormat& format = simulation.database().root().classInfo().member("stop").format;
    try {
        if (arguments_.until) return format.parse(*arguments_.until).as<Time>();
    } catch (const Error& error) {
        throw Error({"--until"}, error.what());
    }
    if (!journal_) return stopTimeIn(model).value_or(Time::never());
    if (journal_->end()) return journal_->end()->time;
    // Beyond its last record, hardware would seem to have fallen silent.
    const Node& root = simulation.database().root();
    const Node* external = &root;
    while (external != nullptr && external->classInfo().persistence() != Persistence::External)
        external = external->nextUnder(root);
    if (journal_->stop() != Time::never() && !(journal_->isCutOff() && external != nullptr)) return journal_->stop();
    const std::vector<Journal::Entry> entries = journal_->entries();
    return entries.empty() ? Time() : entries.back().time;
}

void EarlierRun::prepare(Simulation& simulation, const Document& model) const {
    if (!snapshot_ && !journal_) return;
    simulation.database().root().property("stop").publish(stopTime(simulation, model));
    if (!journal_) return;
    simulation.replay(*journal_);
    if (!journal_->isCutOff() && !journal_->end())
        report({{Severity::Warning,
                 {arguments_.replay},
                 "the recorded run failed, or was left, at " + toString(journal_->stop())}});
    if (!journal_->isCutOff()) return;
    const std::vector<Journal::Entry> entries = journal_->entries();
    report({{Severity::Warning,
             {arguments_.replay},
             entries.empty()
                 ? "it is cut off, before any command"
                 : "it is cut off, and is replayed up to its last whole record, at " + toString(entries.back().time)}});
}

/// A command line may be repeated with --resume added, though a fixed parameter cannot be commanded.
bool EarlierRun::isInPlace(const Override& change, Database& database) const {
    const std::vector<Override>& saved = snapshot_->overrides();
    const auto last =
        std::find_if(saved.rbegin(), saved.rend(), [&](const Override& each) { return each.path == change.path; });
    try {
        const Property& property = database.property(change.path);
        const Member& member = property.member();
        if (last != saved.rend() && last->text == change.text && (member.fixed || member.isComputed() || journal_))
            return true;
        return member.fixed && database.parse(member, change.text, database.root()) == property.get();
    } catch (const Error&) {
        return false;  // the command says what is wrong
    }
}

bool EarlierRun::resume(Simulation& simulation) const {
    if (!snapshot_) return true;
    if (simulation.restore(*snapshot_) == RunStatus::Interrupted) return false;
    if (const Time stop = simulation.database().root().stop(); stop < snapshot_->time()) {
        throw Error(
            {arguments_.resume},
            fmt::format("was saved at {}, but the run stops at {}; --until counts from the start of the first run",
                        toString(snapshot_->time()), toString(stop)));
    }
    std::vector<Command> batch;
    for (const Override& change : arguments_.changes()) {
        if (!isInPlace(change, simulation.database())) batch.push_back(Command::set(change.path, change.text));
    }
    if (batch.empty()) return true;
    if (journal_)
        throw Error(
            "with --resume, --set and --seed are commands, which would discard the rest of the journal of --replay");
    std::string refusal;
    simulation.post(batch, [&](const CommandResult& result) { refusal = result.error; });
    simulation.runUntil(simulation.now());
    if (!refusal.empty()) throw Error({"--set"}, refusal);
    return true;
}

std::optional<Diagnostic> EarlierRun::divergence(const Simulation& simulation) const {
    if (!journal_ || !journal_->end() || journal_->end()->time != simulation.now() || !arguments_.changes().empty() ||
        journal_->end()->hash == simulation.hash()) {
        return std::nullopt;
    }
    return Diagnostic{
        Severity::Warning,
        {arguments_.replay},
        fmt::format("the recorded run ended with the hash {:016x}, so this model, or this build, is not the same",
                    journal_->end()->hash)};
}

}  // namespace vtb::cli
