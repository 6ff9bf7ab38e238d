#include "earlier_run.hpp"
#include "interruption.hpp"
#include "json.hpp"
#include "profile_table.hpp"
#include "progress_bar.hpp"
#include "spy.hpp"

#include <vtb/atomic_file.hpp>
#include <vtb/verify.hpp>

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

namespace vtb::cli {
namespace {

/// Takes rows and drops them, so that the patterns of a run without --out are still checked.
class NoResults final : public ResultWriter {
public:
    void begin(std::span<const ResultColumn> /*columns*/) override {}
    void row(Time /*time*/, std::span<const void* const> /*values*/) override {}
    void discardFrom(Time /*time*/) override {}
    void finish() override {}
};

std::size_t countOf(const std::vector<Verdict>& checks, std::optional<bool> outcome) {
    return std::count_if(checks.begin(), checks.end(), [&](const Verdict& each) { return each.passed == outcome; });
}

class Run {
    using Status = RunSummary::Status;

public:
    Run(Call& call, const RunArguments& arguments)
        : runtime_(call.runtime),
          arguments_(arguments),
          request_{arguments.file, {"vtb", "run"}, arguments.recordOptions()},
          earlier_(arguments) {
        request_.commandLine.insert(request_.commandLine.end(), call.words.begin(), call.words.end());
        request_.options = call.line.given();
        const Document model = openModel(runtime_, arguments.file);
        simulation_.emplace(runtime_, model, earlier_.overrides());
        for (const Diagnostic& warning : simulation_->warnings()) say(warning);
        log_ = simulation_->onLog([this](const Diagnostic& message) { say(message); });
        arguments.refuseClashingFiles(root());
        earlier_.prepare(*simulation_, model);
        if (root().stop() == Time::never()) {
            throw Error({arguments.file},
                        "the model has no stop time; give it one, such as stop=\"10 s\", or run it with --until");
        }
        arguments.pacing.apply(*simulation_);
        if (!arguments.save.empty() || arguments.verify) simulation_->checkSaveable();
    }

    int perform() {
        const Interruption interruption(*simulation_);
        openOutputs();
        // FMUs print where they like, which must not land among the results.
        const bool onTerminal = isatty(STDERR_FILENO) != 0 && (arguments_.out != "-" || isatty(STDOUT_FILENO) == 0);
        if (arguments_.writesToStandardOutput()) dup2(STDERR_FILENO, STDOUT_FILENO);

        const auto started = std::chrono::steady_clock::now();
        std::optional<Profile> profile;
        if (arguments_.profile) profile.emplace(simulation_->database());
        if (!earlier_.resume(*simulation_)) return exitInterrupted;
        if (!arguments_.spies.empty()) spy_.emplace(*simulation_, arguments_.spies);
        progress_.emplace(onTerminal && !arguments_.quiet && !spy_ ? simulation_->view() : nullptr, root().stop());
        simulate();
        spy_.reset();
        summary_.wallSeconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
        progress_.reset();
        if (profile) report({{Severity::Info, {}, profileTable(profile->rows(), summary_.wallSeconds)}});
        for (const auto& attachment : attachments_) attempt([&] { attachment->finish(summary_); });
        if (summaryFile_) {
            summaryFile_->write(toJson(summary_));
            summaryFile_->commit();
        }
        return conclude();
    }

private:
    Model& root() { return simulation_->database().root(); }

    void say(const Diagnostic& message) {
        constexpr std::size_t mostKept = 200;
        if (summary_.log.size() < mostKept) summary_.log.push_back(message);
        if (progress_) {
            progress_->say(message.text());
        } else {
            report({message});
        }
    }

    template <class Step>
    void attempt(const Step& step) {
        try {
            step();
        } catch (const std::exception& error) {
            if (summary_.message != error.what()) say({Severity::Error, {}, error.what()});
            if (std::exchange(summary_.status, Status::Failed) != Status::Failed) summary_.message = error.what();
        }
    }

    void openOutputs() {
        if (!arguments_.out.empty() || !request_.recording.patterns.empty()) {
            auto writer =
                arguments_.out.empty() ? std::make_unique<NoResults>() : openResults(runtime_, arguments_.out);
            try {
                simulation_->record(std::move(writer), request_.recording);
            } catch (const Error& error) {
                throw Error({"--record"}, error.what(), error.code());
            }
        }
        if (!arguments_.summary.empty()) summaryFile_.emplace(arguments_.summary);
        if (!arguments_.save.empty()) snapshotFile_.emplace(arguments_.save);
        if (!arguments_.journal.empty()) simulation_->keepJournal(arguments_.journal);
        request_.resultFile = arguments_.out;
        request_.overrides = earlier_.overrides();
        request_.recordsRows =
            !arguments_.out.empty() || std::ranges::any_of(arguments_.ofPlugins, [&](const auto& each) {
                return each.second && runtime_.extension<RunOption>(each.first)->records;
            });
        for (const auto& [usage, value] : arguments_.ofPlugins) {
            if (!value) continue;
            if (value->empty() && usage.ends_with(" FILE")) throw Error(usage + " is empty");
            if (auto attachment = runtime_.extension<RunOption>(usage)->attach(*simulation_, request_, *value))
                attachments_.push_back(std::move(attachment));
        }
    }

    RunStatus runToEnd() {
        for (const auto& attachment : attachments_) {
            if (const std::optional<RunStatus> status = attachment->run()) return *status;
        }
        return simulation_->run();
    }

    void simulate() {
        attempt([&] {
            if (spy_) spy_->start();
            if (arguments_.verify) verification_ = verify(*simulation_, root().stop());
            const RunStatus status = verification_ ? verification_->status : runToEnd();
            if (status == RunStatus::Interrupted) summary_.status = Status::Interrupted;
            if (status == RunStatus::Stopped) summary_.message = simulation_->scheduler().stopReason();
            if (const auto warning = earlier_.divergence(*simulation_)) say(*warning);
            if (!snapshotFile_) return;
            snapshotFile_->write(simulation_->snapshot().bytes());
            snapshotFile_->commit();
        });
        summary_.simulated = simulation_->now();
        summary_.events = simulation_->scheduler().eventCount();
        summary_.hash = simulation_->hash();
        for (const auto& attachment : attachments_) attachment->amend(summary_);
        attempt([&] { simulation_->finish(); });
        summary_.checks = simulation_->verdicts();
        if (verification_ && verification_->difference) {
            const Difference& difference = *verification_->difference;
            summary_.checks.push_back({"--verify", "a second run, restored on the way, is the same", false,
                                       difference.time, difference.message});
        }
    }

    std::string closingLine() const {
        std::string line =
            fmt::format("{} at {}{}, after {} events in {:.3g} s; hash {}", summary_.statusText(),
                        toString(summary_.simulated), summary_.message.empty() ? "" : " (" + summary_.message + ")",
                        summary_.events, summary_.wallSeconds, summary_.hashText());
        if (!summary_.checks.empty())
            line += fmt::format("; {} of {} checks passed", countOf(summary_.checks, true), summary_.checks.size());
        if (const std::size_t open = countOf(summary_.checks, std::nullopt); open != 0)
            line += fmt::format(", {} undecided", open);
        line += latenessOf(*simulation_);
        if (verification_ && !verification_->difference)
            line += fmt::format("; a second run with {} restores is the same", verification_->restores);
        if (!arguments_.out.empty() && arguments_.out != "-") line += "; results in " + arguments_.out;
        for (const auto& [usage, value] : arguments_.ofPlugins) {
            if (value && *value != "-" && usage.ends_with(" FILE"))
                line += fmt::format("; {} in {}", usage.substr(2, usage.find(' ') - 2), *value);
        }
        return line;
    }

    int conclude() const {
        for (const Verdict& check : summary_.checks) {
            if (check.passed != false) continue;
            report({{Severity::Error,
                     {},
                     fmt::format("check '{}' failed at {}: {}", check.name, toString(check.time), check.reason)}});
        }
        if (summary_.status == Status::Failed) return exitRunFailed;
        if (!arguments_.quiet) report({{Severity::Info, {}, closingLine()}});
        if (summary_.status == Status::Interrupted) return exitInterrupted;
        return countOf(summary_.checks, false) != 0 ? exitCheckFailed : exitDone;
    }

    Runtime& runtime_;
    const RunArguments& arguments_;
    RunRequest request_;
    EarlierRun earlier_;
    RunSummary summary_;
    std::optional<Verification> verification_;
    std::optional<AtomicFile> summaryFile_;
    std::optional<AtomicFile> snapshotFile_;
    std::optional<Simulation> simulation_;
    std::vector<std::unique_ptr<RunAttachment>> attachments_;
    std::optional<Spy> spy_;
    std::optional<ProgressBar> progress_;
    Listener log_;
};

}  // namespace

int runModel(Call& call) {
    RunArguments arguments;
    arguments.addTo(call.line, call.runtime);
    PacingArguments::markBareOption(call.words);
    return call.parse() ? Run(call, arguments).perform() : exitDone;
}

}  // namespace vtb::cli
