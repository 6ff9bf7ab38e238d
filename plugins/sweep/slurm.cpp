#include "slurm.hpp"

#include <vtb/child_process.hpp>
#include <vtb/digest.hpp>
#include <vtb/interruption.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

namespace vtb::sweep {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t mostTasks = 1000;  // Slurm's default limit for an array
constexpr double taskSeconds = 30;
constexpr double trialSeconds = 5;
constexpr std::size_t listLineSize = 10;

// The same for every campaign. All that a user has typed reaches it as arguments, which no shell reads again.
constexpr std::string_view taskScript = R"(#!/bin/sh
log=$1
shift
exec "$@" >"$log-$SLURM_ARRAY_TASK_ID.log" 2>&1
)";

std::string slurmFolder(const Campaign& campaign) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(campaign.arguments().out)) / "slurm";
}

/// A job is found by this, so that no moment is left in which a kill could lose its id.
std::string jobName(const Campaign& campaign) {
    return fmt::format("vtb-sweep-{:016x}",
                       Digest().add(slurmFolder(campaign)).add(join(campaign.identity(), "\n")).value());
}

std::string askSlurm(const std::vector<std::string>& command) {
    const ChildProcess program({.command = command});
    if (!program.waitFor(120s)) throw Error(command.front() + " did not answer within 120 s", ErrorCode::RunFailed);
    const std::string output(trim(program.output()));
    if (program.status() != 0)
        throw Error(fmt::format("{} {}: {}", command.front(), program.fate(), output), ErrorCode::RunFailed);
    return output;
}

std::vector<std::string> aboutJob(const char* program, const Campaign& campaign) {
    return {program, "--name=" + jobName(campaign), fmt::format("--user={}", getuid())};
}

bool isQueued(const Campaign& campaign) {
    std::vector<std::string> command = aboutJob("squeue", campaign);
    command.insert(command.end(), {"--noheader", "--all", "--format=%j"});
    return askSlurm(command).find(jobName(campaign)) != std::string::npos;
}

/// Looks at the logs often, and at Slurm's queue ever more seldom. A busy Slurm may fail to answer a few times.
void awaitTasks(const Campaign& campaign, Ledger& ledger, Progress& progress) {
    int failures = 0;
    int looksBetween = 2;
    for (int looks = 1; !interrupted(); ++looks) {
        ledger.refresh();
        progress.draw();
        if (ledger.counts().done == campaign.design().runCount()) return;
        poll(nullptr, 0, 250);
        if (looks < looksBetween) continue;
        looks = 0;
        looksBetween = std::min(looksBetween + 1, 120);
        try {
            if (!isQueued(campaign)) break;
            failures = 0;
        } catch (const Error&) {
            if (++failures == 10) throw;
        }
    }
    if (interrupted()) askSlurm(aboutJob("scancel", campaign));
    ledger.refresh();
}

/// Gives the first missing run a few seconds here, which shows how many belong in one task.
std::uint64_t batchByTrial(LocalJobs jobs, Ledger& ledger) {
    std::uint64_t first = 0;
    while (ledger.isDone(first)) ++first;
    jobs.timeout = std::min(jobs.timeout, trialSeconds);
    const std::optional<RunRecord> record = jobs.performOne(first);
    if (!record || !record->completed) return 1;  // it is long, or perhaps only this machine cannot run it
    Log(jobs.campaign).append(*record);
    ledger.refresh();
    return static_cast<std::uint64_t>(taskSeconds / std::max(record->wallSeconds, 1e-3));
}

void writeMissingRuns(const std::string& file, const Campaign& campaign, Ledger& ledger) {
    AtomicFile list(file);
    for (std::uint64_t run = 0; run < campaign.design().runCount(); ++run) {
        if (!ledger.isDone(run)) list.write(fmt::format("{:>{}}\n", run, listLineSize - 1));
    }
    list.commit();
}

}  // namespace

void checkSlurmArguments(const Arguments& arguments) {
    if (!arguments.slurm && (arguments.batch || !arguments.sbatchOptions.empty()))
        throw Error("--batch and --sbatch go with --slurm");
    if (arguments.batch) wholeNumberOf("--batch", *arguments.batch, 1);
    for (const std::string& option : arguments.sbatchOptions) {
        if (!option.starts_with('-'))
            throw Error({"--sbatch " + option}, "give an option with its value, such as --sbatch=--time=10");
    }
    if (arguments.slurm && !arguments.run && arguments.task.empty() && findProgram("sbatch").empty())
        throw Error(
            "--slurm needs sbatch, which is not in PATH; install slurm-client, or run on a cluster's login node");
}

void awaitEarlierTasks(const Campaign& campaign, Ledger& ledger, Progress& progress) {
    if (ledger.counts().done == campaign.design().runCount() || !std::filesystem::exists(slurmFolder(campaign))) return;
    try {
        if (!isQueued(campaign)) return ledger.refresh();
    } catch (const Error&) {
        if (campaign.arguments().slurm) throw;
        return;  // the folder has left the cluster
    }
    progress.note("Slurm still has tasks of this campaign; waiting for them");
    awaitTasks(campaign, ledger, progress);
}

void performOnSlurm(const LocalJobs& jobs, Ledger& ledger, Progress& progress) {
    const Campaign& campaign = jobs.campaign;
    const Arguments& arguments = campaign.arguments();
    const auto missing = [&] { return campaign.design().runCount() - ledger.counts().done; };
    if (missing() == 0 || interrupted()) return;
    std::uint64_t batch = arguments.batch ? wholeNumberOf("--batch", *arguments.batch, 1) : batchByTrial(jobs, ledger);
    if (missing() == 0 || interrupted()) return;
    batch = std::max(batch, (missing() + mostTasks - 1) / mostTasks);
    const std::uint64_t tasks = (missing() + batch - 1) / batch;

    const std::string stem = slurmFolder(campaign) + "/" + freshName();
    writeMissingRuns(stem + ".list", campaign, ledger);
    writeFileAtomically(stem + ".sh", taskScript);
    std::vector<std::string> command{"sbatch", "--parsable", "--output=/dev/null"};
    command.insert(command.end(), arguments.sbatchOptions.begin(), arguments.sbatchOptions.end());
    command.insert(command.end(),
                   {"--job-name=" + jobName(campaign),
                    fmt::format("--array=0-{}{}", tasks - 1, arguments.jobs ? fmt::format("%{}", jobs.count) : ""),
                    stem + ".sh", stem, installationFolder() + "/bin/vtb", "sweep", "--task", stem + ".list"});
    if (!arguments.batch) command.push_back(fmt::format("--batch={}", batch));
    command.insert(command.end(), arguments.words.begin(), arguments.words.end());
    const std::string answer = askSlurm(command);
    progress.note(fmt::format("submitted {} runs in {} task{} as Slurm job {}", missing(), tasks, tasks == 1 ? "" : "s",
                              answer.substr(answer.rfind('\n') + 1)));
    awaitTasks(campaign, ledger, progress);
    if (missing() != 0 && !interrupted())
        progress.note(fmt::format("Slurm's tasks have ended without {} of the runs; see {}-*.log", missing(), stem));
}

void performSlurmTask(LocalJobs jobs) {
    const Arguments& arguments = jobs.campaign.arguments();
    const char* const number = std::getenv("SLURM_ARRAY_TASK_ID");
    const std::uint64_t task = wholeNumberOf("SLURM_ARRAY_TASK_ID", number != nullptr ? number : "", 0);
    std::ifstream list(arguments.task);
    if (!list) throw Error({arguments.task}, "cannot be read; the campaign's folder must be shared with the nodes");
    checkFolder(jobs.campaign);
    const std::uint64_t listed = std::filesystem::file_size(arguments.task) / listLineSize;
    std::uint64_t left =
        std::max(wholeNumberOf("--batch", arguments.batch.value_or(""), 1), (listed + mostTasks - 1) / mostTasks);
    list.seekg(static_cast<std::streamoff>(task * left * listLineSize));
    Log log(jobs.campaign);
    jobs.count = 1;
    jobs.perform(
        [&]() -> std::optional<std::uint64_t> {
            std::uint64_t run = 0;
            if (left == 0 || !(list >> run)) return {};
            --left;
            return run;
        },
        [&](const RunRecord& record) { log.append(record); });
}

}  // namespace vtb::sweep
