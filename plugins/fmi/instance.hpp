#pragma once

#include "fmi2.hpp"
#include "model_description.hpp"

#include <functional>
#include <memory>

namespace vtb {
class Plugins;
}

namespace vtb::fmi {

class Binary;

/// A variable as calls name it.
struct Slot {
    std::uint32_t reference = 0;
    Passing passing = Passing::Float64;
    bool isArray = false;
    std::size_t count = 1;
};

/// Scalar reals that pass in one call.
struct Reals {
    const std::uint32_t* references = nullptr;
    double* values = nullptr;
    std::size_t count = 0;
};

/// How a step has ended.
struct Stop {
    enum class Reason : std::uint8_t { Reached, Early, Rejected, Terminates };

    double time = 0;  ///< Of an early one.
    Reason reason = Reason::Reached;
    bool hasEvent = false;
};

/// What one pass of an event has come to.
struct Update {
    bool again = false;
    bool terminates = false;
    double nextEvent = std::numeric_limits<double>::infinity();
};

/// A call that passes no value.
enum class Change : std::uint8_t {
    EnterConfiguration,
    ExitConfiguration,
    ExitInitialization,
    EnterEvent,
    ExitEvent,
    Mark,      ///< Remembers the state.
    RollBack,  ///< Returns to the mark.
};

/// The three calls of a step of FMI 2, for a caller to whom a virtual call would matter.
struct DirectCalls {
    fmi2::Instance handle = nullptr;
    fmi2::Set<double>* setReal = nullptr;
    fmi2::DoStep* doStep = nullptr;  ///< Null if the instance offers none.
    fmi2::Get<double>* getReal = nullptr;
    fmi2::Boolean neverRestored = 0;
};

/// All that it takes to make an instance.
struct Setup {
    struct Options {
        int version = 2;
        bool modelExchange = false;
        bool eventMode = false;
        bool earlyReturn = false;
        bool verbose = false;
        bool neverRestored = false;
        std::size_t stateCount = 0;
        std::size_t indicatorCount = 0;
    };

    Options options;
    std::string name;
    std::string file;  ///< For messages.
    std::string folder;
    std::string library;
    std::string preloads;
    std::string identifier;
    std::string guid;
};

using Logger = std::function<void(Severity, const std::string&)>;

/// One instance of an FMU, whatever its version and interface, here or in another process. Model Exchange comes with
/// a solver, so that it too is stepped. A call that fails throws, with what the FMU has logged.
class Instance {
public:
    Instance() = default;
    virtual ~Instance() = default;
    Instance(const Instance&) = delete;
    Instance& operator=(const Instance&) = delete;

    /// A tolerance of 0 leaves it to the FMU.
    virtual void enterInitialization(double startTime, double tolerance) = 0;
    virtual void change(Change change) = 0;

    /// Integers are int64, Booleans in an array are Flags, and a clock is a Boolean.
    virtual Value get(const Slot& slot) = 0;
    virtual void set(const Slot& slot, const Value& value) = 0;
    virtual void getReals(const Reals& reals) = 0;
    virtual void setReals(const Reals& reals) = 0;

    /// `end` is the sum of the other two, without its rounding error.
    virtual Stop step(double start, double length, double end) = 0;
    virtual DirectCalls directCalls() { return {}; }
    /// What it means that one of those, such as "DoStep", has not returned OK.
    virtual Stop judgeDirect(fmi2::Status /*status*/, const char* /*call*/) { return {}; }
    virtual Update update() = 0;
    /// Of a clock. Nothing, unless the FMU has a new one.
    virtual std::optional<double> interval(std::uint32_t clock) = 0;
    virtual double shift(std::uint32_t clock) = 0;

    virtual std::string saveState() = 0;
    virtual void restoreState(const std::string& bytes) = 0;
    /// The errors that it has logged, each after a colon.
    virtual std::string takeComplaint() = 0;
};

/// Such as "fmi2DoStep".
inline std::string callName(int version, std::string_view call) {
    return (version == 1 ? "fmi" : "fmi" + std::to_string(version)).append(call);
}

/// In this process. `plugins` has the solver for Model Exchange.
std::unique_ptr<Instance> instantiate(std::shared_ptr<Binary> binary, const Setup& setup, Logger logger,
                                      Plugins& plugins);

}  // namespace vtb::fmi
