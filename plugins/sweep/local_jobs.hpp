#pragma once

#include "single_run.hpp"

namespace vtb::sweep {

/// Gives each run a process of its own, so that a crash or a hang costs one row. The processes are forked from this
/// one, which has loaded the plugins already; so it must have no other thread.
struct LocalJobs {
    /// Takes the count and the limits from the campaign's arguments.
    explicit LocalJobs(const Campaign& owner);

    /// Returns when `next` has no more runs, or at an interruption, which drops the runs that are under way.
    void perform(const std::function<std::optional<std::uint64_t>()>& next,
                 const std::function<void(const RunRecord&)>& done) const;
    /// Nothing if it is interrupted.
    std::optional<RunRecord> performOne(std::uint64_t run) const;

    const Campaign& campaign;
    decltype(&performRun) work = &performRun;
    std::function<void()> meanwhile;  ///< Called at least ten times a second.
    std::uint64_t count = 1;
    double timeout;   ///< Seconds of wall time for a run.
    double patience;  ///< The same, for its clock to move.
};

}  // namespace vtb::sweep
