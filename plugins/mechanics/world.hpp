#pragma once

#include "engine.hpp"

namespace vtb::mechanics {

/// Its parts act at its load and observe at its save, so only MuJoCo runs in `calculate`.
class World final : public TaskStep {
public:
    enum class Integrator : std::uint8_t { RungeKutta, Euler };

    static void describe(Class<World>& c);
    /// The outermost world above it. Throws if there is none.
    static World& of(const Node& part);

    void prepare() override;
    void validate() override;
    void initialize() override;
    void calculate(Duration length) override { engine_->step(seconds(length)); }
    bool saveState(PrivateState& state) override;
    void restoreState(const PrivateState& state) override;

    Physics& physics() { return *engine_; }
    bool isBuiltWith(const Part& part) const { return engine_->contains(part); }
    void partsChanged() { partsKnown_ = false; }

private:
    void load() override;
    void save() override;
    std::vector<Part*> findParts() const;
    void forEachPart(void (Part::*hook)(Physics&));
    void publishTotals();
    void guard(const Node& deleted) const;

    Input<Vector3> gravity_{{0, 0, -9.80665}};
    Parameter<Integrator> integrator_;
    Parameter<int> maxContacts_{100};
    Output<Vector3> momentum_;
    Output<Vector3> angularMomentum_;
    Output<double> energy_;

    std::unique_ptr<Engine> engine_;  // null in a world that is inside another
    std::vector<Part*> parts_;
    bool partsKnown_ = false;
};

}  // namespace vtb::mechanics
