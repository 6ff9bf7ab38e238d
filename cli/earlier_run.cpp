#include "earlier_run.hpp"

#include <vtb/overrides.hpp>

#include <fmt/core.h>

namespace vtb::cli {
namespace {

/// Null if there is none.
const Node* firstExternalNode(const Simulation& simulation) {
    const Node& root = simulation.database().root();
    const Node* node = &root;
    while (node != nullptr && node->classInfo().persistence() != Persistence::External) node = node->nextUnder(root);
    return node;
}

}  // namespace

EarlierRun::EarlierRun(const RunArguments& arguments) : arguments_(arguments) {
    if (!arguments.resume.empty()) snapshot_ = Snapshot::read(arguments.resume);
    if (!arguments.replay.empty()) journal_ = Journal::read(arguments.replay);
}

std::vector<Override> EarlierRun::overrides() const {
    if (!snapshot_ && !journal_) return arguments_.overrides();
    std::vector<Override> list = snapshot_ ? inheritedOverrides(snapshot_->overrides(), arguments_.resume)
                                           : inheritedOverrides(journal_->overrides(), arguments_.replay);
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
    const bool endsEarly = journal_->isCutOff() && firstExternalNode(simulation) != nullptr;
    if (journal_->stop() != Time::never() && !endsEarly) return journal_->stop();
    const std::vector<Journal::Entry> entries = journal_->entries();
    return entries.empty() ? Time() : entries.back().time;
}

void EarlierRun::prepare(Simulation& simulation, const Document& model) const {
    if (!snapshot_ && !journal_) return;
    simulation.database().root().property("stop").publish(stopTime(simulation, model));
    if (!journal_) return;
    simulation.replay(*journal_);
    const Node* const external = firstExternalNode(simulation);
    if (external != nullptr && journal_->end() && journal_->end()->time < simulation.database().root().stop()) {
        report({{Severity::Warning,
                 {arguments_.replay},
                 fmt::format("it ends at {}; after that, '{}' hears nothing from outside",
                             toString(journal_->end()->time), external->path())}});
    }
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

bool EarlierRun::resume(Simulation& simulation) const {
    if (!snapshot_) return true;
    if (simulation.restore(*snapshot_) == RunStatus::Interrupted) return false;
    if (const Time stop = simulation.database().root().stop(); stop < snapshot_->time()) {
        throw Error(
            {arguments_.resume},
            fmt::format("was saved at {}, but the run stops at {}; --until counts from the start of the first run",
                        toString(snapshot_->time()), toString(stop)));
    }
    const std::vector<Command> batch =
        commandsAfter(*snapshot_, arguments_.changes(), simulation.database(), journal_.has_value());
    if (batch.empty()) return true;
    if (journal_)
        throw Error(
            "with --resume, --set and --seed are commands, which would discard the rest of the journal of --replay");
    const CommandResult result = applyNow(simulation, batch);
    if (!result.error.empty()) throw Error({"--set"}, result.error);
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
        fmt::format("the recorded run ended with the hash {:016x}, {}", journal_->end()->hash,
                    journal_->writtenBy() == libraryVersion()
                        ? "so this model, or this build, is not the same"
                        : "but in vtb " + journal_->writtenBy() + ", and hashes hold within one release only")};
}

}  // namespace vtb::cli
