#pragma once

#include "common.hpp"

namespace vtb::spacecraft {

/// capacity * temperature' = the sum of the flows that parts book as a step starts.
class ThermalMass final : public Part {
public:
    static void describe(Class<ThermalMass>& c);
    void validate() override;
    void act(Physics& physics) override;
    void observe(Physics& physics) override;

    double temperature() const { return *temperature_; }
    /// For `act`. `slope` is how much the flow falls as this mass warms by 1 K.
    void warm(double flow, double slope = 0);

private:
    Input<double> heat_;
    Parameter<double> capacity_;
    Output<double> temperature_{293.15};
    State<double> flow_;
    State<double> slope_;
};

/// For `act`: books conduction and radiation between two masses, and returns the flow from the first to the second.
double exchangeHeat(ThermalMass& first, ThermalMass& second, double conductance, double radiatingArea = 0);

}  // namespace vtb::spacecraft
