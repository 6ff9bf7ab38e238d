// A unit mass on a spring and damper, tied to another mass by a second spring: x'' = -c x - d x' + k (other - x).
#include <fmu_shell.hpp>

#include <cmath>
#include <complex>

namespace fmu {
namespace {

enum Number : unsigned char { X, V, Other, Spring, Damper, Coupling, LongestStep, FailsAfter };

}  // namespace

void setStartValues(Variables& variables) {
    variables.numbers = {0, 0, 0, 1, 0, 1, 1e9, 1e9};
}

void initialize(Variables& /*variables*/) {}

// Exact while `other` is held, so that all error is the coupling's.
Outcome step(Variables& variables, double time, double length) {
    std::vector<double>& v = variables.numbers;
    if (time > v[FailsAfter]) return Outcome::Failed;
    const double stiffness = v[Spring] + v[Coupling];
    const double rest = v[Coupling] * v[Other] / stiffness;
    const std::complex<double> root(-v[Damper] / 2, std::sqrt(stiffness - (v[Damper] * v[Damper] / 4)));
    const std::complex<double> start(v[X] - rest, (((v[X] - rest) * root.real()) - v[V]) / root.imag());
    const std::complex<double> end = start * std::exp(root * length);
    v[X] = rest + end.real();
    v[V] = (end * root).real();
    return length > v[LongestStep] ? Outcome::Rejected : Outcome::Done;
}

}  // namespace fmu
