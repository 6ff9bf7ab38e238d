#include "commands.hpp"
#include "json.hpp"
#include "progress_bar.hpp"

#include <vtb/atomic_file.hpp>
#include <vtb/simulation.hpp>

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <set>

namespace vtb::cli {
namespace {

/// While it lives, Ctrl-C and its kin end the run in good order. A later one ends the program, in case a model hangs.
class Interruption {
public:
    explicit Interruption(Simulation& simulation) {
        running = &simulation;
        for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
            if (std::signal(number, &handle) == SIG_IGN && number == SIGHUP)
                std::signal(number, SIG_IGN);  // under nohup
        }
        std::signal(SIGPIPE, SIG_IGN);  // a reader that leaves is then a failed write, and the run cleans up
    }
    ~Interruption() { running = nullptr; }
    Interruption(const Interruption&) = delete;
    Interruption& operator=(const Interruption&) = delete;

private:
    static void handle(int /*number*/) {
        timespec now{};
        clock_gettime(CLOCK_MONOTONIC, &now);
        // Tools such as timeout send one signal twice, so only one that comes clearly later counts as a second.
        const std::int64_t milliseconds = (now.tv_sec * 1000) + (now.tv_nsec / 1'000'000);
        std::int64_t first = 0;
        if (!firstAt.compare_exchange_strong(first, milliseconds) && milliseconds - first > 1000)
            _exit(exitInterrupted);
        if (Simulation* const simulation = running) simulation->interrupt();
    }

    static inline std::atomic<Simulation*> running = nullptr;
    static inline std::atomic<std::int64_t> firstAt = 0;
};

/// Takes rows and drops them, so that the patterns of a run without --out are still checked.
class NoResults final : public ResultWriter {
public:
    void begin(std::span<const ResultColumn> /*columns*/) override {}
    void row(Time /*time*/, std::span<const void* const> /*values*/) override {}
    void finish() override {}
};

RecordOptions recordOptionsOf(const Arguments& arguments) {
    try {
        return {arguments.records, arguments.every ? parsePeriod(*arguments.every) : Period()};
    } catch (const Error& error) {
        throw Error({"--every"}, error.what());
    }
}

void refuseClashingFiles(const Arguments& arguments, Node& root) {
    const auto same = [](const std::string& a, const std::string& b) {
        std::error_code absent;
        if (a.empty() || b.empty() || a == "/dev/null") return false;
        return std::filesystem::absolute(a).lexically_normal() == std::filesystem::absolute(b).lexically_normal() ||
               std::filesystem::equivalent(a, b, absent);
    };
    if (same(arguments.out, arguments.file) || same(arguments.summary, arguments.file))
        throw Error({arguments.file}, "is the model, so it cannot be an output too");
    std::set<std::string> inputs;
    for (Node* node = &root; node != nullptr; node = node->nextUnder(root)) {
        for (const Member& member : node->classInfo().members()) {
            if (member.textUse == TextUse::InputFile) inputs.insert(node->property(member).get().as<std::string>());
        }
    }
    for (const std::string& input : inputs) {
        if (same(arguments.out, input) || same(arguments.summary, input))
            throw Error({input}, "is read by the model, so it cannot be an output too");
    }
    if (arguments.out != "-" && same(arguments.out, arguments.summary))
        throw Error({arguments.out}, "cannot take both the results and the summary");
}

void setUpRecording(Runtime& runtime, Simulation& simulation, const Arguments& arguments) {
    const RecordOptions options = recordOptionsOf(arguments);
    if (arguments.out.empty() && options.patterns.empty()) return;
    auto writer = arguments.out.empty() ? std::make_unique<NoResults>() : openResults(runtime, arguments.out);
    try {
        simulation.record(std::move(writer), options);
    } catch (const Error& error) {
        throw Error({"--record"}, error.what(), error.code());
    }
}

Summary execute(Simulation& simulation, bool showProgress) {
    const auto started = std::chrono::steady_clock::now();
    Summary summary{"completed"};
    ProgressBar progress(showProgress ? simulation.view() : nullptr, simulation.database().root().stop());
    const Listener log = simulation.onLog([&](const Diagnostic& message) { progress.say(message.text()); });
    const auto attempt = [&](const auto& step) {
        try {
            step();
        } catch (const std::exception& error) {
            if (summary.message != error.what()) progress.say(error.what());
            if (std::exchange(summary.status, "failed") != "failed") summary.message = error.what();
        }
    };
    attempt([&] {
        const RunStatus status = simulation.run();
        if (status == RunStatus::Interrupted) summary.status = "interrupted";
        if (status == RunStatus::Stopped) summary.message = simulation.scheduler().stopReason();
    });
    summary.simulated = simulation.now();
    summary.events = simulation.scheduler().eventCount();
    summary.hash = fmt::format("{:016x}", simulation.hash());
    attempt([&] { simulation.finish(); });
    summary.wallSeconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
    return summary;
}

}  // namespace

int runModel(Runtime& runtime, const Arguments& arguments) {
    Simulation simulation(runtime, openModel(runtime, arguments.file), overridesOf(arguments));
    report(simulation.warnings());
    refuseClashingFiles(arguments, simulation.database().root());
    if (simulation.database().root().stop() == Time::never()) {
        throw Error({arguments.file},
                    "the model has no stop time; give it one, such as stop=\"10 s\", or run it with --until");
    }
    const Interruption interruption(simulation);
    setUpRecording(runtime, simulation, arguments);
    std::optional<AtomicFile> summaryFile;
    if (!arguments.summary.empty()) summaryFile.emplace(arguments.summary);
    // FMUs print where they like, which must not land among the results.
    const bool usesOutput = arguments.out == "-" || arguments.summary == "-";
    const bool onTerminal = isatty(STDERR_FILENO) != 0 && (arguments.out != "-" || isatty(STDOUT_FILENO) == 0);
    if (usesOutput) dup2(STDERR_FILENO, STDOUT_FILENO);

    const Summary summary = execute(simulation, onTerminal && !arguments.quiet);
    if (summaryFile) {
        summaryFile->write(toJson(summary));
        summaryFile->commit();
    }
    if (summary.status == "failed") return exitRunFailed;
    if (!arguments.quiet) {
        report({{Severity::Info,
                 {},
                 fmt::format("{} at {}{}, after {} events in {:.3g} s; hash {}{}", summary.status,
                             toString(summary.simulated), summary.message.empty() ? "" : " (" + summary.message + ")",
                             summary.events, summary.wallSeconds, summary.hash,
                             arguments.out.empty() || arguments.out == "-" ? "" : "; results in " + arguments.out)}});
    }
    return summary.status == "interrupted" ? exitInterrupted : exitDone;
}

}  // namespace vtb::cli
