#pragma once

#include "fmu_class.hpp"
#include "transfer.hpp"

#include <vtb/component.hpp>

namespace vtb::fmi {

/// An FMI 2.0 Co-Simulation FMU as a task.
class Fmu final : public TaskStep {
public:
    static void describe(Class<Fmu>& c);

    void prepare() override;
    void initialize() override;
    void start() override;
    void calculate(Duration step) override;
    void finish() override;
    bool saveState(PrivateState& state) override;
    void restoreState(const PrivateState& state) override;

private:
    /// A tunable parameter, with the value that the FMU has.
    struct Tunable {
        Property* property;
        Value sent;
    };

    void save() override;
    void demand(Property& property) override;
    std::shared_ptr<Binary> loadBinary();
    std::string identity() const;
    void exchange();
    void sendTunables();
    void restartClock(Time start, Duration step);
    void terminate();
    void publishWatched();

    FmuClass& fmu() const { return classInfo().shared<FmuClass>(); }
    std::span<const Member> variables() const { return classInfo().members().last(fmu().description.variables.size()); }
    const Variable& variableOf(const Member& member) const;
    fmi2::ValueReference referenceOf(const Member& member) const { return variableOf(member).reference; }
    void send(Property& property);
    void fetchWatched(Property& property);

    // The FMU's time is origin_ + steps_ * step_: a product, which does not drift as a sum would.
    double origin_ = 0;
    double step_ = 0;
    double steps_ = 0;
    Duration nominalStep_{-2};
    Transfer inputs_{Transfer::Direction::ToFmu};
    Transfer outputs_{Transfer::Direction::FromFmu};
    std::vector<Tunable> tunables_;
    std::optional<Instance> instance_;
    std::vector<Property*> watched_;
    bool started_ = false;

    Parameter<std::string> file_;
    Parameter<double> startTime_;
    Parameter<double> tolerance_;
    Parameter<std::string> preload_;
    Parameter<bool> verbose_;
    Parameter<bool> restores_{true};
};

}  // namespace vtb::fmi
