#pragma once

#include <vtb/simulation.hpp>

namespace vtb {

/// What `vtb run` has been asked for.
struct RunRequest {
    std::string modelFile;
    std::vector<std::string> commandLine;
    RecordOptions recording;
    std::string resultFile;  ///< Empty without --out.
    std::vector<Override> overrides;
    /// The options of plugins that are given, by their usage, with their values.
    std::vector<Attribute> options;
};

/// How a run has ended.
struct RunSummary {
    std::string status;  ///< "completed", "interrupted" or "failed".
    std::string message;
    Time simulated;
    double wallSeconds = 0;
    std::uint64_t events = 0;
    std::string hash;
    std::vector<Verdict> checks;
    Diagnostics log;  ///< Its first warnings and notes.
};

/// Lives for as long as the run that an option has attached it to.
class RunAttachment {
public:
    RunAttachment() = default;
    virtual ~RunAttachment() = default;
    RunAttachment(const RunAttachment&) = delete;
    RunAttachment& operator=(const RunAttachment&) = delete;

    /// May run the model in the simulation's stead, and then says how that has ended.
    virtual std::optional<RunStatus> run() { return {}; }
    /// Corrects the events, hash and message of a run that it has taken over.
    virtual void amend(RunSummary& /*summary*/) {}
    /// The simulation has finished, well or not. This is not called for a run that cannot start.
    virtual void finish(const RunSummary& /*summary*/) {}
};

/// An option of `vtb run`. A plugin provides it under its usage: "--report FILE", "--pace [FACTOR]" or "--flag". A
/// value called FILE is taken for an output, which must differ from the run's other files.
struct RunOption {
    static constexpr std::string_view point = "run option";

    std::string help;
    /// Called before the run starts. An Error that it throws refuses the run.
    std::function<std::unique_ptr<RunAttachment>(Simulation& simulation, const RunRequest& request,
                                                 const std::string& value)>
        attach;
};

}  // namespace vtb
