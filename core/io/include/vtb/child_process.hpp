#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace vtb {

/// The path of a program: `name` itself if it holds a slash, and otherwise the first match in PATH. Empty if there is
/// none that can be run.
std::string findProgram(const std::string& name);

/// Another program, which cannot outlive this object or this process, even if the process is killed. It has a process
/// group of its own, so that Ctrl-C reaches it only through its owner. Any thread may start, use and end it.
class ChildProcess {
public:
    /// Where it finds the two-way channel to its owner.
    enum class Channel : std::uint8_t {
        None,
        StandardStreams,  ///< As its standard input and output. `output` then has only its standard error.
        Descriptor,       ///< As descriptor 3, before the others: see `receiveFromParent`.
    };

    struct Options {
        std::vector<std::string> command;      ///< The program, as for `findProgram`, and its arguments. No shell.
        std::vector<int> descriptors;          ///< It gets these as 3, 4, ..., and no others. Its input is empty.
        std::vector<std::string> environment;  ///< "NAME=value", over that of this process.
        std::string folder;                    ///< Where it runs; by default in the working folder.
        Channel channel = Channel::None;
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

    /// The channel belongs to one thread at a time. If the child is gone or the time is up, these throw a failure of
    /// the run that reads on from the child's name: "exited with status 1", "did not answer within 5 s".
    void send(std::string_view bytes, std::chrono::milliseconds timeout);
    /// Without its line end.
    std::string receiveLine(std::chrono::milliseconds timeout);
    /// The same, but nothing if the time is up.
    std::optional<std::string> pollLine(std::chrono::milliseconds timeout);
    /// Whole messages of any bytes, for a child that uses the two functions below.
    void sendMessage(std::string_view message, std::chrono::milliseconds timeout);
    std::string receiveMessage(std::chrono::milliseconds timeout);
    /// It reads the end of its input.
    void closeInput();

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// In a child with Channel::Descriptor: the next message, or nothing once its owner has closed the channel.
std::optional<std::string> receiveFromParent();
void sendToParent(std::string_view message);

}  // namespace vtb
