#include "job.hpp"

#include <vtb/interruption.hpp>
#include <vtb/text.hpp>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <sstream>

namespace vtb::sweep {
namespace {

// A run's process writes any number of heartbeats to its channel, then this mark and its record.
constexpr char heartbeatMark = '.';
constexpr char recordMark = '!';

double secondsSince(std::chrono::steady_clock::time_point time) {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - time).count();
}

Error startFailure() {
    return Error(fmt::format("cannot start a process for a run: {}; try fewer --jobs", std::strerror(errno)),
                 ErrorCode::RunFailed);
}

}  // namespace

Job::Stream::Stream() {
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw startFailure();
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
}

Job::Stream::~Stream() {
    closeEnd(0);
    closeEnd(1);
}

void Job::Stream::closeEnd(std::size_t end) {
    if (ends[end] >= 0) close(std::exchange(ends[end], -1));
}

bool Job::Stream::collect() {
    std::array<char, 65'536> block;
    const ssize_t count = isOpen() ? read(ends[0], block.data(), block.size()) : -1;
    if (count == 0) closeEnd(0);
    if (count > 0) bytes.append(block.data(), static_cast<std::size_t>(count));
    return count > 0;
}

Job::Job(const LocalJobs& jobs, std::uint64_t run, const TemporaryFolder& scratch)
    : jobs_(jobs), run_(run), folder_(fmt::format("{}/{}", scratch.path(), run)) {
    if (mkdir(folder_.c_str(), 0700) != 0)
        throw Error({folder_}, fmt::format("cannot be made: {}", std::strerror(errno)), ErrorCode::RunFailed);
    const pid_t parent = getpid();
    id_ = fork();
    if (id_ < 0) throw startFailure();
    if (id_ == 0) becomeRun(parent);
    channel_.closeEnd(1);
    output_.closeEnd(1);
}

Job::~Job() {
    end();
    std::error_code ignored;  // what is left goes with the folder around it
    std::filesystem::remove_all(folder_, ignored);
}

void Job::watch(std::vector<pollfd>& watched) const {
    for (const Stream* stream : {&channel_, &output_}) watched.push_back({stream->ends[0], POLLIN, 0});
}

std::optional<RunRecord> Job::attend() {
    constexpr std::size_t keptOutput = 4096;
    while (channel_.collect()) heard_ = Clock::now();
    channel_.bytes.erase(0, channel_.bytes.find_first_not_of(heartbeatMark));
    output_.collect();
    output_.bytes.erase(0, output_.bytes.size() - std::min(output_.bytes.size(), keptOutput));
    std::string problem;
    if (channel_.isOpen() && secondsSince(started_) > jobs_.timeout) {
        problem = fmt::format("it took longer than the --timeout of {} s", jobs_.timeout);
    } else if (channel_.isOpen() && secondsSince(heard_) > jobs_.patience) {
        problem = fmt::format("it hung: its clock stood still for the --patience of {} s", jobs_.patience);
    } else if (channel_.isOpen()) {
        return {};
    }
    const std::string fate = end();
    RunRecord record{.run = static_cast<std::int64_t>(run_)};
    std::istringstream frame(channel_.bytes);
    if (frame.get() != recordMark || !readFrame(frame, record))
        record.message = (problem.empty() ? fate : problem) + lastWords();
    record.wallSeconds = secondsSince(started_);
    return record;
}

void Job::becomeRun(pid_t parent) noexcept {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent) _exit(1);
    setpgid(0, 0);
    setenv("TMPDIR", folder_.c_str(), 1);
    releaseInterruptions();
    (void)std::signal(SIGPIPE, SIG_IGN);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output_.ends[1], STDOUT_FILENO);
    dup2(output_.ends[1], STDERR_FILENO);
    std::FILE* const stream = fdopen(channel_.ends[1], "w");
    const auto say = [stream](const std::string& bytes) {
        std::fwrite(bytes.data(), 1, bytes.size(), stream);
        std::fflush(stream);
    };
    say(recordMark + frameOf(jobs_.work(jobs_.campaign, run_, [&] { say({heartbeatMark}); })));
    _exit(0);
}

std::string Job::end() {
    if (id_ <= 0) return {};
    kill(id_, SIGKILL);
    kill(-id_, SIGKILL);
    int status = 0;
    while (waitpid(id_, &status, 0) < 0 && errno == EINTR) {
    }
    id_ = -1;
    if (WIFEXITED(status)) return fmt::format("it exited with status {} before its end", WEXITSTATUS(status));
    return fmt::format("it crashed with signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
}

std::string Job::lastWords() {
    output_.collect();
    const std::vector<std::string_view> lines = split(output_.bytes, "\n");
    return lines.empty() ? "" : "; its last output: " + std::string(lines.back().substr(0, 300));
}

}  // namespace vtb::sweep
