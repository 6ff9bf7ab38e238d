#pragma once

#include "fmu_class.hpp"
#include "instance.hpp"

#include <vtb/bytes.hpp>
#include <vtb/node.hpp>

#include <cmath>

namespace vtb::fmi {

/// Steps of one length. Each starts at a product, which does not drift as a sum would.
struct Grid {
    /// In the FMU's time, of the step that starts then.
    double startOf(Time time) const { return origin + (std::round(seconds(time - from) / length) * length); }
    friend bool operator==(const Grid&, const Grid&) = default;

    double origin = 0;
    double length = 0;
    Time from;  ///< The model's time at `origin`.
};

/// An instance, joined to the private copies of a node's properties. It knows the order of FMI's calls, and nothing of
/// the scheduler. Times are the FMU's own.
class Slave {
public:
    enum class Outcome : std::uint8_t { Done, Rejected, Terminates };
    /// A lone real needs no gathering: the FMU reads or writes the property itself.
    struct Lone {
        double* place = nullptr;
        std::uint32_t reference = 0;
    };
    /// Of an FMU of FMI 2 in this process that passes one real each way.
    struct Direct {
        DirectCalls calls;
        Lone input;
        Lone output;
    };

    /// `variables` has the package's variable for each of `members`, or null.
    Slave(Node& node, std::span<const Member> members, std::span<const Variable* const> variables,
          const Package& package, std::unique_ptr<Instance> instance);
    Slave(const Slave&) = delete;
    Slave& operator=(const Slave&) = delete;

    /// Sets structural parameters and start values, enters initialization mode, and reads what needs no input.
    void initialize(double startTime, double tolerance);
    /// Sets the inputs and reads the outputs, with no time passing.
    void exchange();
    /// Leaves initialization mode.
    void start();

    /// A whole step with its inputs, events and outputs.
    Outcome step(double start, double length) { return outcomeOf(stepInFull(start, length)); }
    /// For a caller that makes the FMU's three calls itself, and has any status but Ok judged here.
    const Direct& direct() const { return direct_; }
    [[gnu::cold]] void judgeTransfer(fmi2::Status status, const char* call);
    [[gnu::cold]] Outcome endOddStep(fmi2::Status status);
    [[noreturn]] void reportRejection();
    /// From now on, a rejected step is taken back and tried in halves.
    void retryRejectedSteps();
    bool terminated() const { return progress_.terminated; }

    /// For an FMU with events: the parts of a step. Sending says whether a clock has ticked.
    bool sendInputs();
    /// Up to `end`, or its next event. False if the FMU rejects that.
    bool runAhead(double end);
    bool hasEventDue() const;
    /// A clock's port has changed.
    bool isTriggered() const;
    void handleEvent();
    void fetchOutputs();
    double time() const { return progress_.time; }

    void mark();
    void rollBack();
    void save(ByteWriter& out);
    void restore(ByteReader& in);

    /// Of the variable that a member stands for; nothing if there is none.
    Value read(const Member& member);

private:
    struct Binding {
        Property* property = nullptr;
        const Variable* variable = nullptr;
        Slot slot;
    };
    /// Scalar reals, which pass in one call.
    struct Batch {
        void add(const Binding& binding);
        void send(Instance& instance);
        void fetch(Instance& instance);

        std::vector<double*> places;
        std::vector<std::uint32_t> references;
        Array values;
    };
    struct ClockState {
        double next = std::numeric_limits<double>::infinity();
        double origin = 0;  // a periodic one ticks at origin + periods * interval, which does not drift
        double periods = 0;
        double interval = 0;
        double seen = 0;  // at its port
        double ticks = 0;
    };
    /// What must go back along with the FMU.
    struct Progress {
        double time = 0;
        double nextEvent = std::numeric_limits<double>::infinity();
        std::int64_t stalls = 0;
        bool eventAsked = false;
        bool terminated = false;
        std::vector<ClockState> clocks;
        std::vector<Value> sent;  // for each of `settables_`
    };

    Outcome outcomeOf(bool accepted) const {
        if (!accepted) return Outcome::Rejected;
        return terminated() ? Outcome::Terminates : Outcome::Done;
    }
    void sort(Binding& binding);
    void resize();
    bool isChanged(std::size_t settable) const;
    static Value workingValue(const Binding& binding);
    void send(const Binding& binding, const Value& value);
    Value receive(const Binding& binding);
    void fetch(const Binding& binding);
    void sendChanged();
    void reconfigure();
    bool judge(Stop stop);
    bool stepInFull(double start, double length);
    bool stepOrRetry(double start, double length, int halvings);

    // In slave_events.cpp.
    void startClocks();
    void iterateEvent();
    std::vector<std::size_t> activateClocks();
    void readClocks(std::vector<std::size_t>& active);
    void plan(std::size_t clock, bool ticked);
    bool isClockedBy(const Binding& binding, const std::vector<std::size_t>& active) const;
    bool isDue(double time) const;
    bool triggers(std::size_t clock) const;

    Direct direct_;
    std::unique_ptr<Instance> instance_;
    bool retries_ = false;
    bool started_ = false;
    bool ticked_ = false;
    Batch inputs_;
    Batch outputs_;
    const Package& package_;
    std::uint32_t firstMember_;
    std::vector<Binding> bindings_;    // by member
    std::vector<Binding*> settables_;  // inputs and tunable parameters that are sent when they change
    std::vector<Binding*> otherOutputs_;
    std::vector<Binding*> clocks_;
    std::vector<Binding*> clocked_;
    Progress progress_;
    Progress marked_;
    std::vector<Value> markedValues_;  // of `clocked_`
};

}  // namespace vtb::fmi
