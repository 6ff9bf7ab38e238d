#pragma once

#include "fmu.hpp"

#include <vtb/port.hpp>

namespace vtb::fmi {

/// Steps the FMUs inside it together. To the rest of the model they are one task, which publishes at its period.
class Group final : public TaskStep {
public:
    enum class Method : std::uint8_t { Parallel, Sequence, Iterate, Adaptive };

    static void describe(Class<Group>& c);

    void prepare() override;
    void initialize() override;

    void calculate(Duration step) override;
    bool saveState(PrivateState& state) override;
    void restoreState(const PrivateState& state) override;

    bool iterates() const { return method_.published() == Method::Iterate; }

    /// While its members are in initialization mode.
    void solveInitialValues();

private:
    /// A wire between two members, which the group carries itself within a step.
    struct Link {
        /// What the input would be given now.
        Value offered() const;
        Value taken() const;
        void give(const Value& value) const;

        Wire* wire;
        Property* from;
        Property* to;
        std::size_t source;  // among the members, as is the next
        std::size_t target;
        Conversion conversion;
        double nominal;
        bool held = false;  // by a fault
    };
    /// How far the inputs are from what their outputs offer, as a multiple of the tolerance.
    struct Mismatch {
        double size = 0;
        const Link* worst = nullptr;
    };

    void load() override;
    void save() override;
    void admit(Fmu& fmu) const;
    void findLinks();
    void latchMembers();
    /// Gives a member its inputs: from every member, or only from those before it.
    void pull(std::size_t member, bool onlyForward);
    bool stepMember(Fmu& member, double start, double length, bool mayReject = false);
    Mismatch mismatch(bool onlyBackward) const;
    double tolerance() const;
    bool anyTerminated() const;

    void iterateStep(double start, double length);
    /// Repeats `sweep(pass)` with new guesses for the inputs that lead backwards, until their outputs agree.
    void solve(const std::function<void(int pass)>& sweep);
    void adapt(double start, double length);

    std::vector<Fmu*> members_;
    std::vector<Link> links_;
    bool stale_ = true;
    bool hasWarned_ = false;

    Parameter<Method> method_{Method::Sequence};
    Parameter<double> tolerance_;
    Parameter<int> maxIterations_{50};
    State<std::int64_t> steps_;
    State<std::int64_t> repeated_;
    State<double> stepSize_;
};

}  // namespace vtb::fmi
