#include "local_jobs.hpp"

#include "job.hpp"

#include <vtb/interruption.hpp>

#include <sched.h>

#include <csignal>
#include <list>

namespace vtb::sweep {
namespace {

std::uint64_t coreCount() {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace

LocalJobs::LocalJobs(const Campaign& owner)
    : campaign(owner),
      count(owner.arguments().jobs ? wholeNumberOf("--jobs", *owner.arguments().jobs, 0) : 0),
      timeout(wallSecondsOf("--timeout", owner.arguments().timeout.value_or("never"))),
      patience(wallSecondsOf("--patience", owner.arguments().patience)) {
    if (count == 0) count = coreCount();
}

void LocalJobs::perform(const std::function<std::optional<std::uint64_t>()>& next,
                        const std::function<void(const RunRecord&)>& done) const {
    (void)std::signal(SIGCHLD, SIG_DFL);  // if it were ignored, there would be no status to wait for
    const TemporaryFolder scratch;
    std::list<Job> jobs;
    std::vector<pollfd> watched;
    while (!interrupted()) {
        for (std::optional<std::uint64_t> run; jobs.size() < count && (run = next());)
            jobs.emplace_back(*this, *run, scratch);
        if (jobs.empty()) return;
        if (meanwhile) meanwhile();
        watched.clear();
        for (const Job& job : jobs) job.watch(watched);
        poll(watched.data(), watched.size(), 100);
        jobs.remove_if([&](Job& job) {
            const std::optional<RunRecord> record = job.attend();
            // The signal that ends the campaign may have reached the run too, which is then no failure of its own.
            if (record && (record->completed || !interrupted())) done(*record);
            return record.has_value();
        });
    }
}

std::optional<RunRecord> LocalJobs::performOne(std::uint64_t run) const {
    std::optional<std::uint64_t> next = run;
    std::optional<RunRecord> outcome;
    perform([&] { return std::exchange(next, std::nullopt); }, [&](const RunRecord& record) { outcome = record; });
    return outcome;
}

}  // namespace vtb::sweep
