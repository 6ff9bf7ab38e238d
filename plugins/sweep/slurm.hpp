#pragma once

#include "local_jobs.hpp"
#include "progress.hpp"

namespace vtb::sweep {

/// Throws if the arguments for Slurm are wrong, or Slurm is not there.
void checkSlurmArguments(const Arguments& arguments);

/// Waits for the tasks that a killed command has left with Slurm, if there are any.
void awaitEarlierTasks(const Campaign& campaign, Ledger& ledger, Progress& progress);

/// Submits the missing runs as a job array, and waits for it. An interruption cancels it.
void performOnSlurm(const LocalJobs& jobs, Ledger& ledger, Progress& progress);

/// In a task of that array: carries out its share of the runs.
void performSlurmTask(LocalJobs jobs);

}  // namespace vtb::sweep
