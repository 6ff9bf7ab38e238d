#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

namespace vtb {

/// The path of a program: `name` itself if it holds a slash, and otherwise the first match in PATH. Empty if there is
/// none that can be run.
std::string findProgram(const std::string& name);

/// Another program, which cannot outlive this object or this process, even if the process is killed. It has a process
/// group of its own, so that Ctrl-C reaches it only through its owner. Any thread may start, use and end it.
class ChildProcess {
public:
    struct Options {
        std::vector<std::string> command;      ///< The program, as for `findProgram`, and its arguments. No shell.
        std::vector<int> descriptors;          ///< It gets these as 3, 4, ..., and no others. Its input is empty.
        std::vector<std::string> environment;  ///< "NAME=value", over that of this process.
        std::string folder;                    ///< Where it runs; by default in the working folder.
    };

    /// Throws, with the system's reason, if it cannot be started.
    explicit ChildProcess(const Options& options);
    /// Kills it and its process group, and waits until it is gone.
    ~ChildProcess();
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;

    int id() const;
    bool isRunning() const;
    /// False if it still runs after that long.
    bool waitFor(std::chrono::milliseconds timeout) const;
    /// Sends a signal to its process group.
    void signal(int number) const;

    /// Its exit status, or 128 plus the signal that ended it; -1 while it runs.
    int status() const;
    /// For messages: "exited with status 1", "was killed by signal 9 (Killed)" or "is still running".
    std::string fate() const;
    /// The last 64 KiB of its standard output and error together. They are complete once it has ended.
    std::string output() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace vtb
