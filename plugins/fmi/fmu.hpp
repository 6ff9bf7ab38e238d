#pragma once

#include "slave.hpp"

#include <vtb/task_batch.hpp>

namespace vtb::fmi {

class Group;

/// An FMU as a node. Without events it is a plain task. With them it runs ahead to its next tick or event, and
/// publishes when the model gets there. In a Group, the group steps it.
class Fmu : public TaskStep, public Batchable {
public:
    static void describe(Class<Fmu>& c);

    void prepare() override;
    void initialize() override;
    void start() override;
    void calculate(Duration step) override;
    std::unique_ptr<TaskBatch> startBatch() override;
    void settle() override;
    void finish() override;
    bool saveState(PrivateState& state) override;
    void restoreState(const PrivateState& state) override;

    /// Null for a member that stands for none.
    const Variable* variableOf(const Member& member) const;
    std::span<const Member> variables() const { return classInfo().members().last(fmu().variables().size()); }
    /// The node that steps it, if any.
    const Group* group() const { return group_; }

protected:
    /// Ends a shaper.
    static void addMembers(Shape& shape, const std::shared_ptr<FmuClass>& fmu);
    FmuClass& fmu() const { return classInfo().shared<FmuClass>(); }
    Use use() const { return *use_; }
    const std::string& file() const { return *file_; }
    /// What a node is like that has no package before it runs.
    virtual Capabilities capabilities() const { return fmu().package->capabilities(); }
    virtual bool usesModelExchange() const { return fmu().package->modelExchange; }
    virtual std::optional<double> stepSize() const { return fmu().package->description.stepSize; }
    /// Called with the class's mutex held.
    virtual const Package& package() { return *fmu().package; }
    /// The package's variable for a member; null if it has none.
    virtual const Variable* bind(const Member& member) { return member.hidden ? nullptr : variableOf(member); }

private:
    friend class DirectBatch;
    friend class Group;

    void save() override;
    void demand(Property& property) override;
    void choosePeriod();
    std::unique_ptr<Instance> makeInstance();
    std::string identity() const;
    void passInitialValues();
    bool canStepDirectly() const;
    void endStep(Slave::Outcome outcome);
    void terminate();
    void publishWatched();
    void publishWatched(Property& property);

    // In fmu_events.cpp.
    void startRunningAhead();
    void setOff();
    void arrive();
    void catchUp();
    void publishAll();
    double ownTime(Time time) const;

    Grid grid_;
    std::shared_ptr<Loaded> loaded_;  // outlives the instance
    std::optional<Slave> slave_;
    Duration nominalStep_{-2};
    const Package* package_ = nullptr;
    Group* group_ = nullptr;
    std::vector<Property*> watched_;
    bool started_ = false;
    bool runsAhead_ = false;
    bool interruptible_ = false;  // a clock's port can take it back
    bool isAhead_ = false;
    EventHandle arrival_;

    Parameter<std::string> file_;
    Parameter<std::string> entry_;
    Parameter<Use> use_;
    Parameter<double> startTime_;
    Parameter<double> tolerance_;
    Parameter<std::string> preload_;
    Parameter<bool> verbose_;
    Parameter<bool> restores_{true};
    Parameter<bool> events_{true};
    Parameter<bool> retries_;
    Parameter<bool> isolated_;
    Parameter<Duration> timeout_{Duration{60'000'000'000}};
};

/// Warns if an algebraic loop passes through that FMU, and through no earlier one, and no group iterates it.
void warnOfAlgebraicLoop(Fmu& fmu);

}  // namespace vtb::fmi
