#pragma once

#include <vtb/command_line.hpp>
#include <vtb/simulation.hpp>

namespace vtb::cli {

/// The options of `vtb run` that pace it. They override the model's `Pacing` node.
struct PacingArguments {
    /// So that `--realtime MODEL` does not take the model for a factor.
    static void markBareOption(std::vector<std::string>& words);

    void addTo(CommandLine& line);
    /// Gives a model without a `Pacing` node one, where the lateness can be recorded.
    void apply(Simulation& simulation) const;

    std::optional<std::string> realtime;
    std::optional<std::string> overrun;
    std::optional<std::string> tolerance;
    std::optional<std::string> priority;
    std::optional<std::string> cpu;
    bool lockMemory = false;
};

/// Such as "; at most 0.12 ms late, with 0 overruns". Empty for a run that has not been paced.
std::string latenessOf(const Simulation& simulation);

}  // namespace vtb::cli
