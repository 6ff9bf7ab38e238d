// The least that an FMU can do: y = u + 1.
#include <fmu_shell.hpp>

namespace fmu {

void setStartValues(Variables& variables) {
    variables.numbers = {0, 0};
}

void initialize(Variables& /*variables*/) {}

Outcome step(Variables& variables, double /*time*/, double /*length*/) {
    variables.numbers[1] = variables.numbers[0] + 1;
    return Outcome::Done;
}

}  // namespace fmu
