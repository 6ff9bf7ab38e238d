#include "campaign.hpp"

#include <vtb/atomic_file.hpp>
#include <vtb/digest.hpp>
#include <vtb/escape.hpp>
#include <vtb/files.hpp>
#include <vtb/numbers.hpp>
#include <vtb/overrides.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

namespace vtb::sweep {
namespace {

namespace fs = std::filesystem;

class ColumnFinder final : public ResultWriter {
public:
    explicit ColumnFinder(std::vector<Column>& found) : found_(found) {}

    void begin(std::span<const ResultColumn> columns) override {
        for (const ResultColumn& column : columns) std::ranges::move(columnsOf(column), std::back_inserter(found_));
    }
    void row(Time /*time*/, std::span<const void* const> /*values*/) override {}
    void finish() override {}

private:
    std::vector<Column>& found_;
};

/// By name and content, so that a campaign can move with its files.
std::string fileLine(const std::string& role, const std::string& file) {
    const std::uint64_t digest = fs::is_regular_file(file) ? Digest().add(readFile(file)).value() : 0;
    return fmt::format("{} {} {:016x}", role, shellCommand({fs::path(file).filename().string()}), digest);
}

Time stopTimeOf(const std::string& origin, const std::string& text) {
    try {
        return Time() + parseDuration(text);
    } catch (const Error& error) {
        throw Error({origin}, error.what());
    }
}

}  // namespace

std::vector<Column> columnsOf(const ResultColumn& recorded) {
    const ValueFormat& format = recorded.member->format;
    std::vector<Column> columns;
    for (const char letter : componentsOf(*format.type))
        columns.push_back({recorded.path + "." + letter, format.unit.symbol(), true});
    if (columns.empty()) columns.push_back({recorded.path, format.unit.symbol(), vtb::numberCount(*format.type) == 1});
    return columns;
}

Campaign::Campaign(Runtime& runtime, const Arguments& arguments)
    : runtime_(runtime), arguments_(arguments), document_(openModel(runtime, arguments.model)) {
    if (!arguments.from.empty()) snapshot_ = Snapshot::read(arguments.from);
    if (arguments.seed) sets_.push_back({":seed", *arguments.seed, "--seed"});
    for (const std::string& text : arguments.sets) sets_.push_back(parseOverride("--set", text));
    try {
        recording_ = {arguments.records, arguments.every ? parsePeriod(*arguments.every) : Period()};
    } catch (const Error& error) {
        throw Error({"--every"}, error.what());
    }
    if (!arguments.keep.empty() && runtime.extension<ResultFormat>("." + arguments.keep) == nullptr)
        throw Error({"--keep"}, fmt::format("'{}' is not a format of results, such as csv or h5", arguments.keep));
    buildBase();
    std::erase_if(sets_, [](const Override& each) { return each.path == ":seed"; });
    findFiles();
    rehearse();
    for (std::size_t i = 0; i < columns_.size() && enveloped_.size() < mostEnvelopes; ++i) {
        if (columns_[i].isNumber) enveloped_.push_back(i);
    }
}

void Campaign::buildBase() {
    base_ = buildModel(runtime_, document_, overridesWith(sets_));
    try {
        if (!base_.database) throw Error("it is no model");
        Database& model = *base_.database;
        std::int64_t seed = model.root().seed();
        for (const Override& set : snapshot_ ? sets_ : std::vector<Override>()) {
            try {
                const Member& member = model.property(set.path).member();
                const Value value = model.parse(member, set.text, model.root());
                if (set.path == ":seed") seed = value.as<std::int64_t>();
                if (member.fixed && !commandsAfter(*snapshot_, {set}, model).empty())
                    throw Error("it is fixed, so it cannot change at a snapshot");
                const auto isSame = [&](const Override& each) {
                    return each.path == set.path && each.text == set.text;
                };
                if (!member.fixed && member.type().is(typeOf<Time>()) &&
                    std::ranges::none_of(snapshot_->overrides(), isSame))
                    Factor(set.path, model, true).checkNotBefore(snapshot_->time(), set.text);
            } catch (const Error& error) {
                throw Error({set.origin}, error.what());
            }
        }
        design_.emplace(arguments_, model, seed, snapshot_ ? std::optional(snapshot_->time()) : std::nullopt);
    } catch (const Error&) {
        // Otherwise the model's errors may wait, since a varied value can be just what it lacks.
        if (hasErrors(base_.diagnostics)) throw ModelError(base_.diagnostics);
        throw;
    }
}

void Campaign::findFiles() {
    std::set<std::string> inputs{"", arguments_.model};
    std::set<std::string> outputs;
    Node& root = base_.database->root();
    for (Node* node = &root; node != nullptr; node = node->nextUnder(root)) {
        for (const Member& member : node->classInfo().members()) {
            if (member.textUse != TextUse::InputFile && member.textUse != TextUse::OutputFile) continue;
            const std::string file = node->property(member).get().as<std::string>();
            if (member.textUse == TextUse::InputFile && inputs.insert(file).second) inputFiles_.push_back(file);
            if (member.textUse == TextUse::InputFile || file.empty() || file == "-" || file.starts_with("/dev/"))
                continue;
            std::string name = fs::path(file).filename().string();
            while (!outputs.insert(name).second) name.insert(0, "_");
            outputFiles_.push_back({node->property(member).path(), name, "--out"});
        }
    }
}

/// Builds the first run, to learn its columns and whether any run can start.
void Campaign::rehearse() {
    std::unique_ptr<Simulation> simulation;
    try {
        simulation = build(0);
    } catch (const ModelError&) {
        if (hasErrors(base_.diagnostics) || design_->runCount() == 1) throw;
        simulation = buildWith(overridesWith(sets_));  // that run's values clash, which will be its row
    }
    if (hasErrors(base_.diagnostics)) base_.diagnostics = simulation->warnings();
    stop_ = simulation->database().root().stop();
    for (std::size_t i = 0; i < design_->factors().size(); ++i) {
        if (design_->factors()[i].place() != ":stop") continue;
        if (arguments_.until) throw Error("--until would override the varied :stop; leave it out");
        stop_ = {};
        for (std::uint64_t run = 0; run < design_->runCount(); ++run)
            stop_ = std::max(stop_, stopTimeOf("--vary :stop", design_->textsOf(run)[i]));
    }
    if (stop_ == Time::never())
        throw Error({arguments_.model}, "the model has no stop time; give it one, or sweep it with --until");
    if (stop_ < start()) {
        throw Error({arguments_.from}, fmt::format("was saved at {}, but the runs stop at {}; --until counts from 0",
                                                   toString(start()), toString(stop_)));
    }
    try {
        simulation->record(std::make_unique<ColumnFinder>(columns_), recording_);
    } catch (const Error& error) {
        throw Error({"--record"}, error.what());
    }
}

std::vector<std::string> Campaign::identity() const {
    std::vector<std::string> lines{"format 1", "vtb " + std::string(libraryVersion()),
                                   fileLine("model", arguments_.model)};
    const auto addOption = [&](const char* option, const std::string& value) {
        if (!value.empty()) lines.push_back(shellCommand({option, value}));
    };
    for (const std::string& text : arguments_.varied) addOption("--vary", text);
    for (const std::string& text : arguments_.sets) addOption("--set", text);
    for (const std::string& text : arguments_.records) addOption("--record", text);
    addOption("--samples", arguments_.samples.value_or(""));
    addOption("--sampling", arguments_.samples ? arguments_.sampling : "");
    addOption("--seed", arguments_.seed.value_or(""));
    addOption("--until", arguments_.until.value_or(""));
    addOption("--every", arguments_.every.value_or(""));
    addOption("--keep", arguments_.keep);
    if (!arguments_.cases.empty()) lines.push_back(fileLine("--cases", arguments_.cases));
    if (snapshot_) lines.push_back(fileLine("--from", arguments_.from));
    for (const std::string& file : inputFiles_) lines.push_back(fileLine("file", file));
    for (const std::string& file : design_->inputFiles()) lines.push_back(fileLine("file", file));
    for (std::string& line : lines) std::replace(line.begin(), line.end(), '\n', ' ');
    return lines;
}

std::vector<Override> Campaign::changesOf(std::uint64_t run) const {
    std::vector<Override> changes{{":seed", std::to_string(design_->seedOf(run)), "--seed"}};
    changes.insert(changes.end(), sets_.begin(), sets_.end());
    const std::vector<std::optional<std::string>> values = design_->valuesOf(run);
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (values[i]) design_->factors()[i].addTo(changes, *values[i]);
    }
    return changes;
}

std::string Campaign::seedOf(std::uint64_t run) const {
    const std::vector<Override> changes = changesOf(run);
    return std::ranges::find(changes, ":seed", &Override::path)->text;
}

std::string Campaign::folderOf(std::uint64_t run) const {
    return (fs::path(arguments_.out) / "runs" / std::to_string(run)).string();
}

/// Runs would otherwise write the model's own files over each other.
std::vector<Override> Campaign::outputsOf(std::uint64_t run) const {
    std::vector<Override> outputs = outputFiles_;
    for (Override& output : outputs) output.text = folderOf(run) + "/" + output.text;
    return outputs;
}

std::vector<Override> Campaign::overridesWith(const std::vector<Override>& changes) const {
    std::vector<Override> overrides = snapshot_ ? inheritedOverrides(snapshot_->overrides(), arguments_.from) : changes;
    if (arguments_.until && !snapshot_) overrides.push_back({":stop", *arguments_.until, "--until"});
    return overrides;
}

std::unique_ptr<Simulation> Campaign::buildWith(const std::vector<Override>& overrides) const {
    auto simulation = std::make_unique<Simulation>(runtime_, document_, overrides);
    if (!snapshot_) return simulation;
    const Time stop =
        arguments_.until ? stopTimeOf("--until", *arguments_.until) : stopTimeIn(document_).value_or(Time::never());
    simulation->database().root().property("stop").publish(stop);
    return simulation;
}

std::unique_ptr<Simulation> Campaign::build(std::uint64_t run) const {
    std::vector<Override> overrides = overridesWith(changesOf(run));
    const std::vector<Override> outputs = outputsOf(run);
    overrides.insert(snapshot_ ? overrides.end() : overrides.begin(), outputs.begin(), outputs.end());
    return buildWith(overrides);
}

void Campaign::resume(Simulation& simulation, std::uint64_t run) const {
    if (!outputFiles_.empty()) fs::create_directories(folderOf(run));
    if (!snapshot_) return;
    simulation.restore(*snapshot_);
    const CommandResult result = applyNow(simulation, commandsAfter(*snapshot_, changesOf(run), simulation.database()));
    if (!result.error.empty()) throw Error(result.error);
}

void Campaign::trySnapshot() const {
    const TemporaryFolder scratch;
    std::vector<Override> overrides = overridesWith({});
    for (const Override& output : outputFiles_) overrides.push_back({output.path, scratch.path() + "/" + output.text});
    buildWith(overrides)->restore(*snapshot_);
}

std::vector<std::string> Campaign::commandOf(std::uint64_t run) const {
    std::vector<std::string> words{"run", arguments_.model};
    if (snapshot_) words.insert(words.end(), {"--resume", arguments_.from});
    if (arguments_.until) words.insert(words.end(), {"--until", *arguments_.until});
    for (const auto& list : {snapshot_ ? std::vector<Override>() : outputsOf(run), changesOf(run)}) {
        for (const Override& change : list) words.insert(words.end(), {"--set", change.path + "=" + change.text});
    }
    for (const std::string& pattern : arguments_.records) words.insert(words.end(), {"--record", pattern});
    if (arguments_.every) words.insert(words.end(), {"--every", *arguments_.every});
    return words;
}

}  // namespace vtb::sweep
