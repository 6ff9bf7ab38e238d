#pragma once

#include <vtb/simulation.hpp>

namespace vtb {

/// What `vtb run` has been asked for.
struct RunRequest {
    /// The value of an option such as "--save", which is empty for a flag. Nothing if it is not given.
    std::optional<std::string> option(std::string_view name) const;

    std::string modelFile;
    std::vector<std::string> commandLine;  ///< To show to people.
    RecordOptions recording;
    std::string resultFile;  ///< Empty without --out.
    std::vector<Override> overrides;
    std::vector<Attribute> options;  ///< All that are given, by their long names.
    bool recordsRows = false;        ///< For --out, or for an option that `records`.
};

/// How a run has ended.
struct RunSummary {
    enum class Status : std::uint8_t { Completed, Interrupted, Failed };

    /// "completed", "interrupted" or "failed".
    std::string statusText() const;
    /// Sixteen hexadecimal digits, or "unknown".
    std::string hashText() const;

    Status status = Status::Completed;
    std::string message;
    Time simulated;
    double wallSeconds = 0;
    std::uint64_t events = 0;
    std::optional<std::uint64_t> hash;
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
/// value called FILE is taken for an output, which must differ from the run's other files. Start its name with the
/// plugin's: one that a later release or an earlier plugin has too is left out.
struct RunOption {
    static constexpr std::string_view point = "run option";

    std::string help;
    /// Called before the run starts. An Error that it throws refuses the run.
    std::function<std::unique_ptr<RunAttachment>(Simulation& simulation, const RunRequest& request,
                                                 const std::string& value)>
        attach;
    bool records = false;  ///< It calls Simulation::record, with the request's options.
};

}  // namespace vtb
