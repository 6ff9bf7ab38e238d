#pragma once

#include "run_arguments.hpp"

#include <vtb/simulation.hpp>

namespace vtb::cli {

/// What --resume and --replay bring to a run. Without them it changes nothing.
class EarlierRun {
public:
    explicit EarlierRun(const RunArguments& arguments);

    /// What to build the model with: what the earlier run had, so that it is the same model.
    std::vector<Override> overrides() const;
    /// Sets the stop time, and hands over the journal.
    void prepare(Simulation& simulation, const Document& model) const;
    /// Restores the snapshot, and applies --set and --seed. False if that was interrupted.
    bool resume(Simulation& simulation) const;
    /// Says so if a plain replay has come to another end than the recorded run.
    std::optional<Diagnostic> divergence(const Simulation& simulation) const;

private:
    Time stopTime(const Simulation& simulation, const Document& model) const;

    const RunArguments& arguments_;
    std::optional<Snapshot> snapshot_;
    std::optional<Journal> journal_;
};

}  // namespace vtb::cli
