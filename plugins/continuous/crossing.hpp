#pragma once

#include "equations.hpp"

#include <optional>

namespace vtb::continuous {

struct Tolerance {
    double relative = 0;
    double absolute = 0;

    double at(double value) const { return absolute + (relative * std::abs(value)); }
};

/// A condition that a solver locates, and what happens as it becomes true. All its functions read the values that the
/// system has loaded.
class Crossing final : public Node {
public:
    static void describe(Class<Crossing>& c);
    void prepare() override;

    void bind(EquationSystem& system, const Declarations& declarations, Tolerance tolerance);
    /// Above 0 once it has become true.
    double indicator();
    /// Whether it has become true while no solver was looking, as through an input or another's reset.
    bool isDue() { return *armed_ && indicator() > 0; }
    /// Changes the states. Throws if it fires without end.
    void fire(double time, Array& states, double step);
    /// Before the solver goes on from the loaded values.
    void rearm(bool isStart);

private:
    /// How far the condition is true.
    double excess() { return system_->evaluate(*greater_) - system_->evaluate(*lesser_); }
    /// The smallest excess that the solver can tell from 0.
    double resolution() {
        return tolerance_.at(std::min(std::abs(system_->evaluate(*greater_)), std::abs(system_->evaluate(*lesser_))));
    }
    double slope(double time, const Array& states, double step);

    Parameter<std::string> when_;
    Parameter<std::string> reset_;
    Output<std::int64_t> count_;
    Output<double> time_{std::nan("")};
    State<bool> armed_;
    State<double> threshold_;
    State<double> deepest_;
    State<int> shallowCount_;

    EquationSystem* system_ = nullptr;
    Tolerance tolerance_;
    std::optional<Term> greater_;
    std::optional<Term> lesser_;
    std::vector<std::pair<std::size_t, Term>> resets_;
};

}  // namespace vtb::continuous
