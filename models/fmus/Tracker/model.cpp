// Perturb and observe: the setpoint moves a stride at a time, the way in which the power last rose with the voltage.
#include <fmu_shell.hpp>

#include <algorithm>

namespace fmu {
namespace {

enum Reference : unsigned char { Setpoint, Power, Voltage, Stride, Lowest, Highest, LastPower, LastVoltage, Direction };

}  // namespace

void setStartValues(Variables& variables) {
    variables.numbers = {200, 0, 0, 1, 200, 450, 0, 0, 1};
}

void initialize(Variables& variables) {
    variables.numbers[Setpoint] = variables.numbers[Lowest];
}

Outcome step(Variables& variables, double /*time*/, double /*length*/) {
    std::vector<double>& v = variables.numbers;
    const double slope = (v[Power] - v[LastPower]) * (v[Voltage] - v[LastVoltage]);
    if (slope != 0) v[Direction] = slope > 0 ? 1 : -1;
    if (v[Setpoint] <= v[Lowest]) v[Direction] = 1;
    // Without power it is dark, or the voltage is beyond the open circuit's.
    if (v[Power] <= 0 || v[Setpoint] >= v[Highest]) v[Direction] = -1;
    v[Setpoint] = std::max(std::min(v[Setpoint] + (v[Direction] * v[Stride]), v[Highest]), v[Lowest]);
    v[LastPower] = v[Power];
    v[LastVoltage] = v[Voltage];
    return Outcome::Done;
}

}  // namespace fmu
