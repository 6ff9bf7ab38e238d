#include "child_channel.hpp"
#include "descriptor.hpp"

#include <vtb/child_process.hpp>
#include <vtb/text.hpp>

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <future>
#include <thread>

namespace vtb {
namespace {

constexpr std::size_t keptOutput = 65'536;

std::vector<char*> pointersTo(std::vector<std::string>& texts) {
    std::vector<char*> pointers;
    pointers.reserve(texts.size() + 1);
    for (std::string& text : texts) pointers.push_back(text.data());
    pointers.push_back(nullptr);
    return pointers;
}

std::vector<std::string> environmentWith(std::vector<std::string> given) {
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view name(*entry, std::strcspn(*entry, "=") + 1);
        if (std::none_of(given.begin(), given.end(), [&](const std::string& each) { return each.starts_with(name); }))
            given.emplace_back(*entry);
    }
    return given;
}

/// All that the child needs, made beforehand, because it must not allocate between fork and exec.
struct Launch {
    std::string program;
    std::string folder;
    std::vector<char*> arguments;
    std::vector<char*> environment;
    std::vector<int> descriptors;  ///< By the number that each gets. The last takes errno if exec fails.
    pid_t parent = getpid();

    [[noreturn]] void become() {
        const int count = static_cast<int>(descriptors.size());
        bool ready = prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent && setpgid(0, 0) == 0;
        // First out of the way, so that none is overwritten before its turn.
        for (int& each : descriptors) each = fcntl(each, F_DUPFD, count);
        for (int i = 0; i < count; ++i) ready = dup3(descriptors[i], i, i == count - 1 ? O_CLOEXEC : 0) == i && ready;
        const int reason = errno;
        closefrom(count);
        sigset_t none;
        sigemptyset(&none);
        pthread_sigmask(SIG_SETMASK, &none, nullptr);
        (void)std::signal(SIGPIPE, SIG_DFL);
        errno = reason;
        if (ready && (folder.empty() || chdir(folder.c_str()) == 0))
            execve(program.c_str(), arguments.data(), environment.data());
        const int failure = errno;
        writeAll(count - 1, {reinterpret_cast<const char*>(&failure), sizeof failure});
        _exit(127);
    }
};

struct Pipe {
    explicit Pipe(const std::string& program) : Pipe(open(program)) {}

    Descriptor in;
    Descriptor out;

private:
    explicit Pipe(std::array<int, 2> ends) : in(ends[0]), out(ends[1]) {}
    static std::array<int, 2> open(const std::string& program) {
        std::array<int, 2> ends{};
        if (pipe2(ends.data(), O_CLOEXEC) != 0) throw systemError(program, "cannot be started");
        return ends;
    }
};

/// Kills a process group if this process dies. The kernel does that only for the child itself, not for its children.
/// It is a shell that waits for the end of a pipe, since a mere fork would keep a copy of all our memory.
class Reaper {
public:
    explicit Reaper(const std::string& program) : lifeline_(program) {}
    ~Reaper() { dismiss(); }
    Reaper(const Reaper&) = delete;
    Reaper& operator=(const Reaper&) = delete;

    /// Without a shell, the program runs unwatched.
    void watch(pid_t group) {
        std::vector<std::string> words{"vtb-reaper", "-c",
                                       "trap '' HUP INT TERM; read -r _; kill -s KILL -- " + std::to_string(-group)};
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, lifeline_.in.get(), STDIN_FILENO);
        posix_spawn_file_actions_addclosefrom_np(&actions, STDOUT_FILENO);
        posix_spawnattr_t attributes;
        posix_spawnattr_init(&attributes);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);  // so that it outlasts a kill of our own group
        std::array<char*, 1> noEnvironment{};
        if (posix_spawn(&id_, "/bin/sh", &actions, &attributes, pointersTo(words).data(), noEnvironment.data()) != 0)
            id_ = -1;
        posix_spawnattr_destroy(&attributes);
        posix_spawn_file_actions_destroy(&actions);
        close(lifeline_.in.release());
    }

    void dismiss() {
        if (id_ <= 0) return;
        kill(id_, SIGKILL);
        while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
        }
        id_ = -1;
    }

private:
    Pipe lifeline_;
    pid_t id_ = -1;
};

}  // namespace

std::string findProgram(const std::string& name) {
    const auto runs = [](const std::string& file) {
        std::error_code ignored;
        return access(file.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(file, ignored);
    };
    if (name.find('/') != std::string::npos) return runs(name) ? name : "";
    const char* const path = std::getenv("PATH");
    for (const std::string_view folder : split(path != nullptr ? path : "", ":")) {
        std::string candidate = fmt::format("{}/{}", folder, name);
        if (runs(candidate)) return candidate;
    }
    return "";
}

struct ChildProcess::State {
    /// The kernel kills the child when the thread that forked it ends. So each child has a thread that lasts as long.
    void supervise(Launch& launch, int outputPipe, std::promise<int> forked) {
        const pid_t child = fork();
        if (child == 0) launch.become();
        id = child;
        forked.set_value(child < 0 ? errno : 0);
        if (child < 0) return;
        siginfo_t found{};
        // Its own children may keep the pipe open after it has gone.
        for (bool open = true; found.si_pid == 0;) {
            open = open && collect(outputPipe, 50);
            if (waitid(P_PID, child, &found, WEXITED | WNOWAIT | (open ? WNOHANG : 0)) != 0 && errno != EINTR) break;
        }
        collect(outputPipe, 0);
        const std::scoped_lock lock(mutex);
        end = found;
        ended = true;
        changed.notify_all();
    }

    /// False once the pipe is closed.
    bool collect(int source, int milliseconds) {
        pollfd waiting{source, POLLIN, 0};
        if (poll(&waiting, 1, milliseconds) <= 0) return true;
        std::string block(keptOutput, '\0');
        const ssize_t count = read(source, block.data(), block.size());
        if (count <= 0) return count < 0 && errno == EINTR;
        const std::scoped_lock lock(mutex);
        output.append(block, 0, static_cast<std::size_t>(count));
        if (output.size() > keptOutput) output.erase(0, output.size() - keptOutput);
        return true;
    }

    ChildChannel& openChannel() {
        if (!channel) throw Error("this child process was started without a channel");
        return *channel;
    }

    explicit State(const std::string& program) : pipe(program), reaper(program) {}
    ~State() {
        // It is reaped only here, so until now its id cannot have gone to another process.
        if (id > 0) {
            kill(id, SIGKILL);
            kill(-id, SIGKILL);
        }
        reaper.dismiss();
        if (supervisor.joinable()) supervisor.join();
        if (id > 0) waitpid(id, nullptr, 0);
    }
    State(const State&) = delete;
    State& operator=(const State&) = delete;

    Pipe pipe;
    Reaper reaper;
    std::optional<ChildChannel> channel;
    pid_t id = -1;
    std::thread supervisor;
    std::mutex mutex;
    std::condition_variable changed;
    std::string output;
    siginfo_t end{};
    bool ended = false;
};

ChildProcess::ChildProcess(const Options& options) {
    if (options.command.empty()) throw Error("a child process needs a program to run");
    const std::string& name = options.command.front();
    const std::string found = findProgram(name);
    if (found.empty()) throw Error(fmt::format("there is no program '{}' that can be run", name));
    state_ = std::make_unique<State>(name);
    Pipe failure(name);
    const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
    std::vector<std::string> arguments = options.command;
    std::vector<std::string> environment = environmentWith(options.environment);
    Launch launch{std::filesystem::absolute(found),
                  options.folder,
                  pointersTo(arguments),
                  pointersTo(environment),
                  {nothing.get(), state_->pipe.out.get(), state_->pipe.out.get()}};
    if (options.channel != Channel::None) {
        const int farEnd = state_->channel.emplace(*this, name).farEnd();
        if (options.channel == Channel::Descriptor) launch.descriptors.push_back(farEnd);
        if (options.channel == Channel::StandardStreams) launch.descriptors[0] = launch.descriptors[1] = farEnd;
    }
    launch.descriptors.insert(launch.descriptors.end(), options.descriptors.begin(), options.descriptors.end());
    launch.descriptors.push_back(failure.out.get());

    std::promise<int> forked;
    std::future<int> outcome = forked.get_future();
    state_->supervisor =
        std::thread(&State::supervise, state_.get(), std::ref(launch), state_->pipe.in.get(), std::move(forked));
    int reason = outcome.get();
    if (reason == 0) state_->reaper.watch(state_->id);
    close(state_->pipe.out.release());
    close(failure.out.release());
    if (state_->channel) state_->channel->closeFarEnd();
    while (reason == 0 && read(failure.in.get(), &reason, sizeof reason) < 0 && errno == EINTR) {
    }
    errno = reason;
    if (reason != 0) throw systemError(name, "cannot be started");
}

ChildProcess::~ChildProcess() = default;

int ChildProcess::id() const {
    return state_->id;
}

bool ChildProcess::isRunning() const {
    return status() < 0;
}

bool ChildProcess::waitFor(std::chrono::milliseconds timeout) const {
    std::unique_lock lock(state_->mutex);
    return state_->changed.wait_for(lock, timeout, [&] { return state_->ended; });
}

void ChildProcess::signal(int number) const {
    kill(-state_->id, number);
}

int ChildProcess::status() const {
    const std::scoped_lock lock(state_->mutex);
    return !state_->ended ? -1 : state_->end.si_status + (state_->end.si_code == CLD_EXITED ? 0 : 128);
}

std::string ChildProcess::fate() const {
    const std::scoped_lock lock(state_->mutex);
    const int number = state_->end.si_status;
    if (!state_->ended) return "is still running";
    if (state_->end.si_code == CLD_EXITED) return fmt::format("exited with status {}", number);
    const char* const meaning = sigdescr_np(number);
    return fmt::format("was killed by signal {} ({})", number, meaning != nullptr ? meaning : "unknown");
}

std::string ChildProcess::output() const {
    const std::scoped_lock lock(state_->mutex);
    return state_->output;
}

void ChildProcess::send(std::string_view bytes, std::chrono::milliseconds timeout) {
    state_->openChannel().send(bytes, timeout);
}

std::optional<std::string> ChildProcess::pollLine(std::chrono::milliseconds timeout) {
    return state_->openChannel().line(timeout);
}

std::string ChildProcess::receiveLine(std::chrono::milliseconds timeout) {
    std::optional<std::string> line = pollLine(timeout);
    if (!line) throw ChildChannel::silence(timeout);
    return std::move(*line);
}

void ChildProcess::sendMessage(std::string_view message, std::chrono::milliseconds timeout) {
    send(ChildChannel::framed(message), timeout);
}

std::string ChildProcess::receiveMessage(std::chrono::milliseconds timeout) {
    return state_->openChannel().message(timeout);
}

void ChildProcess::closeInput() {
    state_->openChannel().closeInput();
}

}  // namespace vtb
