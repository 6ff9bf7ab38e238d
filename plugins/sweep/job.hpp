#pragma once

#include "local_jobs.hpp"

#include <vtb/atomic_file.hpp>

#include <poll.h>
#include <sys/types.h>

#include <array>
#include <chrono>

namespace vtb::sweep {

/// The process of one run. It is forked without an exec, so a ChildProcess cannot serve.
class Job {
public:
    Job(const LocalJobs& jobs, std::uint64_t run, const TemporaryFolder& scratch);
    ~Job();
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;

    void watch(std::vector<pollfd>& watched) const;
    /// Nothing while it runs.
    std::optional<RunRecord> attend();

private:
    using Clock = std::chrono::steady_clock;

    struct Stream {
        Stream();
        ~Stream();
        Stream(const Stream&) = delete;
        Stream& operator=(const Stream&) = delete;

        void closeEnd(std::size_t end);
        bool isOpen() const { return ends[0] >= 0; }
        /// False if nothing has come.
        bool collect();

        std::array<int, 2> ends{-1, -1};
        std::string bytes;
    };

    [[noreturn]] void becomeRun(pid_t parent) noexcept;
    /// Says what has become of the process. One that is dying keeps its own status, despite the kill.
    std::string end();
    std::string lastWords();

    const LocalJobs& jobs_;
    std::uint64_t run_;
    std::string folder_;  // its TMPDIR, since a run that is killed cannot tidy up
    Stream channel_;
    Stream output_;
    pid_t id_ = -1;
    Clock::time_point started_ = Clock::now();
    Clock::time_point heard_ = started_;
};

}  // namespace vtb::sweep
