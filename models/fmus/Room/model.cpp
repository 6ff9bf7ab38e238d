// A heated room as one thermal mass: mass * heatCapacity * dT/dt = power - loss * (T - outside).
#include <fmu_shell.hpp>

#include <cmath>

namespace fmu {
namespace {

enum Reference : unsigned char {
    Temperature,
    Power,
    Window,
    Mass,
    HeatCapacity,
    WallLoss,
    WindowLoss,
    Outside,
    Start,
    HeatLoss
};

double conductance(const std::vector<double>& v) {
    return v[WallLoss] + (v[Window] != 0 ? v[WindowLoss] : 0);
}

}  // namespace

void setStartValues(Variables& variables) {
    variables.numbers = {288.15, 0, 0, 1000, 1, 40, 60, 278.15, 288.15, 0};
}

void initialize(Variables& variables) {
    std::vector<double>& v = variables.numbers;
    v[Temperature] = v[Start];
    v[HeatLoss] = conductance(v) * (v[Temperature] - v[Outside]);
}

// Exact for a power that is held over the step.
Outcome step(Variables& variables, double /*time*/, double length) {
    std::vector<double>& v = variables.numbers;
    const double settled = v[Outside] + (v[Power] / conductance(v));
    v[Temperature] =
        settled + ((v[Temperature] - settled) * std::exp(-length * conductance(v) / (v[Mass] * v[HeatCapacity])));
    v[HeatLoss] = conductance(v) * (v[Temperature] - v[Outside]);
    return Outcome::Done;
}

}  // namespace fmu
