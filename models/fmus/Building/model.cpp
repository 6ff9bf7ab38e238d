// One thermal mass: capacity * dT/dt = heat + aperture * irradiance - loss * (T - outside).
#include <fmu_shell.hpp>

#include <cmath>

namespace fmu {
namespace {

enum Reference : unsigned char { Temperature, Heat, Outside, Irradiance, Capacity, Loss, Aperture, Start };

}  // namespace

void setStartValues(Variables& variables) {
    variables.numbers = {292.15, 0, 278.15, 0, 15e6, 600, 8, 292.15};
}

void initialize(Variables& variables) {
    variables.numbers[Temperature] = variables.numbers[Start];
}

// Exact for inputs that are held over the step.
Outcome step(Variables& variables, double /*time*/, double length) {
    std::vector<double>& v = variables.numbers;
    const double settled = v[Outside] + ((v[Heat] + (v[Aperture] * v[Irradiance])) / v[Loss]);
    v[Temperature] = settled + ((v[Temperature] - settled) * std::exp(-length * v[Loss] / v[Capacity]));
    return Outcome::Done;
}

}  // namespace fmu
