// One diode: current = shortCircuit * (irradiance / 1000 - (exp(voltage / knee) - 1) / (exp(open / knee) - 1)).
// The cells are 0.03 K warmer than the air for each W/m2, and `open` falls by 0.35 % for each kelvin above 298.15.
#include <fmu_shell.hpp>

#include <algorithm>
#include <cmath>

namespace fmu {
namespace {

enum Reference : unsigned char {
    Power,
    Voltage,
    Available,
    Setpoint,
    Irradiance,
    Air,
    ShortCircuit,
    OpenCircuit,
    Knee
};

}  // namespace

void setStartValues(Variables& variables) {
    variables.numbers = {0, 0, 0, 0, 0, 278.15, 25, 400, 20};
}

void initialize(Variables& /*variables*/) {}

Outcome step(Variables& variables, double /*time*/, double /*length*/) {
    std::vector<double>& v = variables.numbers;
    const double light = std::max(v[Irradiance], 0.0);
    const double open = v[OpenCircuit] * (1 - (0.0035 * (v[Air] + (0.03 * light) - 298.15)));
    const double generated = v[ShortCircuit] * light / 1000;
    const double dark = v[ShortCircuit] / std::expm1(open / v[Knee]);
    const auto powerAt = [&](double voltage) {
        return std::max(voltage * (generated - (dark * std::expm1(voltage / v[Knee]))), 0.0);
    };
    // At the maximum, (1 + x) exp(x) = 1 + generated / dark, with x = voltage / knee.
    const double ratio = std::log1p(generated / dark);
    double x = ratio;
    for (int i = 0; i < 8; ++i) x = ratio - std::log1p(x);
    v[Voltage] = v[Setpoint];
    v[Power] = powerAt(v[Voltage]);
    v[Available] = powerAt(x * v[Knee]);
    return Outcome::Done;
}

}  // namespace fmu
