#pragma once

#include <string>
#include <vector>

/// Makes an FMI 2.0 Co-Simulation FMU of a small model, whose source defines the three functions below.
namespace fmu {

/// Every variable, by its value reference. Integers and Booleans are among the numbers.
struct Variables {
    std::vector<double> numbers;
    std::vector<std::string> texts;
    std::string resourceUri;
};

enum class Outcome : unsigned char { Done, Terminates, Rejected, Failed };

/// Sizes the variables, and gives them the start values of the model description.
void setStartValues(Variables& variables);
/// Brings calculated variables up to date, in initialization mode.
void initialize(Variables& variables);
Outcome step(Variables& variables, double time, double length);

}  // namespace fmu
