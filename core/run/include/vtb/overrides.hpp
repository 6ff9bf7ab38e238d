#pragma once

#include <vtb/simulation.hpp>

/// What front ends share to change a model from outside its files: before a run, and where a snapshot is resumed.
namespace vtb {

/// Reads the "PATH=VALUE" that was given to `option`, such as "--set".
Override parseOverride(const std::string& option, const std::string& text);

/// What to build a model with, so that it is the one that the snapshot or journal in `file` was made of.
std::vector<Override> inheritedOverrides(std::vector<Override> saved, const std::string& file);

/// The changes as commands at the snapshot's time. Those that are in place already are left out, so that a command line
/// can be repeated with a snapshot added. With `keepsJournal`, so is every one that the snapshot was made with.
std::vector<Command> commandsAfter(const Snapshot& snapshot, const std::vector<Override>& changes, Database& database,
                                   bool keepsJournal = false);

/// Applies a batch to a simulation that is not running.
CommandResult applyNow(Simulation& simulation, std::vector<Command> batch);

}  // namespace vtb
