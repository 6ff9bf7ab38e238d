#pragma once

#include <vtb/command.hpp>
#include <vtb/judge.hpp>
#include <vtb/scene/stage.hpp>

#include <chrono>
#include <limits>
#include <map>
#include <memory>
#include <optional>

/// A client of a served run. docs/live.md has the protocol behind it.
namespace vtb::live {

enum class Phase : std::uint8_t { Paused, Running, Finished, Failed };

/// What the server says of itself, and of this client.
struct Hello {
    std::string run;  ///< Differs for each start of the server.
    std::string model;
    std::string role;  ///< "instructor", "trainee" or "viewer".
    bool rewinds = false;
    Duration ahead;  ///< Zero without run-ahead.
    std::vector<std::string> operable;
    std::vector<std::string> malfunctions;
    std::string name;  ///< A client that gave none gets one, and keeps it for as long as the run lasts.
    int protocol = 0;
};

struct Status {
    Phase phase = Phase::Paused;
    Time time;  ///< Under run-ahead, the time that is to be shown.
    Time frontier;
    Time stop = Time::never();
    double speed = 0;          ///< 0 for full speed.
    std::uint32_t course = 0;  ///< Rises with each rewind.
    Time branchedAt;           ///< Where the last one went.
    std::string failure;
    std::vector<Verdict> checks;
    std::uint64_t events = 0;  ///< Like the next two, only for an instructor.
    std::string hash;          ///< At rest.
    std::vector<std::string> snapshots;
    bool reviewing = false;  ///< It has been rewound, and repeats what happened.
};

/// A watched value. Numbers and times are reals, lists of numbers are Arrays, and all else but a Boolean is text.
struct Reading {
    Value value;
    std::string unit;
    bool writable = false;
    std::string role;  ///< Such as "output" or "parameter".
    /// Like `high`, an end of the range of values that this client may give it.
    double low = -std::numeric_limits<double>::infinity();
    double high = std::numeric_limits<double>::infinity();
};

/// The watched values that have changed at one time.
struct Readings {
    Time time;
    std::map<std::string, Reading> values;
};

struct LogEntry {
    Time time;
    Severity severity = Severity::Info;
    std::string text;
};

struct Reply {
    std::uint64_t id = 0;
    Time time;
    std::string error;    ///< Empty unless it was refused, or the connection was lost before the answer.
    std::string value;    ///< As JSON; empty if there is none.
    bool merged = false;  ///< A later batch has been applied in its stead.
};

struct RemoteNode {
    std::string path;
    std::string className;
    std::string uuid;
};

struct RemoteTable {
    std::string path;
    Time time;
    std::size_t rows = 0;
    std::map<std::string, std::vector<double>> columns;  ///< Row by row, where a row has several numbers.
};

/// What has come since the last `take`.
struct News {
    std::vector<Readings> readings;
    std::vector<scene::Stage> stages;  ///< Their glTF files are local copies, which last as long as the client.
    std::vector<RemoteTable> tables;   ///< Of each, the newest.
    std::vector<LogEntry> log;
    std::vector<Reply> replies;
};

/// How things stand, as far as the client has heard.
struct Present {
    bool connected = false;
    std::string problem;  ///< Why it is not.
    Hello hello;
    Status status;
    std::map<std::string, Reading> values;
    std::string visitor;  ///< The path of this client's own.
};

/// It connects on a thread of its own. After a loss it connects again, and asks again for all that it followed. Any
/// thread may call it, and only `wait` waits. Each request returns the id that its Reply will have. It sends no request
/// to a server of a newer protocol, and gives that as its `problem`.
class VTB_EXPORT Client {
public:
    struct Options {
        std::string token;
        std::string name;
        std::string role;         ///< To ask for less than the token gives.
        std::string certificate;  ///< A PEM file to trust, beside the system's authorities.
    };

    /// "HOST:PORT", or a URL as the server prints it, which may have `?token=`. Throws if it is neither.
    explicit Client(const std::string& address) : Client(address, Options()) {}
    Client(const std::string& address, const Options& options);
    ~Client();
    Client(const Client&) = delete;
    Client& operator=(const Client&) = delete;

    std::uint64_t watch(const std::vector<std::string>& patterns, double rate = 30);
    std::uint64_t followStructure();
    std::uint64_t followTables(const std::vector<std::string>& paths, double rate = 10);
    /// With 0 they stop. Stages are skipped while earlier ones have not been taken.
    std::uint64_t followStages(double rate = 30);

    /// `at` is the displayed time, which counts under run-ahead.
    std::uint64_t post(const std::vector<Command>& batch, std::optional<Time> at = {});
    /// One of many settings in a row, of which the server applies 20 in a second, and always the last.
    std::uint64_t drag(const std::string& path, double value, std::optional<Time> at = {});
    /// Where the head is; nothing to leave. It has no reply.
    void presence(const std::optional<Vector3>& position);

    std::uint64_t run(Time until = Time::never());
    std::uint64_t pause();
    std::uint64_t step();
    std::uint64_t setSpeed(double factor);
    /// To review: the later commands repeat, until somebody gives a new one.
    std::uint64_t rewind(Time time);
    /// Rewinds, and discards the later commands.
    std::uint64_t retry(Time time);
    /// Any request of the protocol, as a JSON object without its `id`.
    std::uint64_t request(const std::string& json);

    Present present() const;
    /// In the order in which they came; empty until `followStructure`.
    std::vector<RemoteNode> nodes() const;
    News take();
    /// Returns true once anything has come since the last `take`, and false after the timeout.
    bool wait(std::chrono::milliseconds timeout);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace vtb::live
