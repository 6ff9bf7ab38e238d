#pragma once

#include "checkpoint.hpp"

#include <set>

/// Gives a database the nodes of a checkpoint. It only ever goes forward, from the start of the run, as the run itself
/// did: so what a node has resolved in `prepare` stays true.
namespace vtb {

/// Makes and prepares, in a database with nothing but its root, the nodes that a run started from.
void buildOrigin(Database& database, const Checkpoint& origin);

/// The paths of observers that only one of two models has, or that differ.
using OtherObservers = std::set<std::string>;

/// Throws, with the first difference, unless `database`, which has not started, holds the model of `origin`.
OtherObservers compareWithOrigin(Database& database, const Checkpoint& origin);

/// In a run that has just started: deletes the nodes that had gone by then, and makes and starts those that had come.
/// Throws if that cannot be done without living through the time between.
Binding editStructure(Database& database, Scheduler& scheduler, const Checkpoint& checkpoint,
                      const OtherObservers& others);

}  // namespace vtb
