// lag * d(heat)/dt = load * capacity - heat, and power = heat / (quality * flow / (flow - source)).
#include <fmu_shell.hpp>

#include <algorithm>
#include <cmath>

namespace fmu {
namespace {

enum Reference : unsigned char { Heat, Power, Load, Source, Capacity, Flow, Quality, Lag };

/// In kelvin: the compressor works against at least this, however warm it is outside.
constexpr double leastLift = 10;

}  // namespace

void setStartValues(Variables& variables) {
    variables.numbers = {0, 0, 0, 278.15, 18000, 313.15, 0.45, 120};
}

void initialize(Variables& /*variables*/) {}

Outcome step(Variables& variables, double /*time*/, double length) {
    std::vector<double>& v = variables.numbers;
    const double wanted = std::clamp(v[Load], 0.0, 1.0) * v[Capacity];
    v[Heat] = wanted + ((v[Heat] - wanted) * std::exp(-length / v[Lag]));
    v[Power] = v[Heat] * std::max(v[Flow] - v[Source], leastLift) / (v[Quality] * v[Flow]);
    return Outcome::Done;
}

}  // namespace fmu
