#include "equations.hpp"

#include <algorithm>
#include <set>

namespace vtb::continuous {

Term::Term(std::string_view text, const Declarations& declarations, std::span<const Term> earlier) : expression_(text) {
    std::set<std::size_t> readStates;
    std::set<std::size_t> readAlgebraics;
    for (const std::string& operand : expression_.operands()) {
        const std::size_t slot = slots_.emplace_back(declarations.slotOf(operand));
        if (slot == Declarations::timeSlot || slot >= declarations.firstGiven) continue;
        if (slot < declarations.firstAlgebraic) {
            readStates.insert(slot - Declarations::firstState);
            continue;
        }
        const Term& read = earlier[*readAlgebraics.insert(slot - declarations.firstAlgebraic).first];
        readStates.insert(read.states.begin(), read.states.end());
        readAlgebraics.insert(read.algebraics.begin(), read.algebraics.end());
    }
    states.assign(readStates.begin(), readStates.end());
    algebraics.assign(readAlgebraics.begin(), readAlgebraics.end());
}

double Term::evaluate(const Array& values) {
    std::transform(slots_.begin(), slots_.end(), expression_.values().begin(),
                   [&](std::size_t slot) { return values[slot]; });
    return expression_.evaluate();
}

EquationSystem::EquationSystem(const Declarations& declarations)
    : declarations_(declarations), values_(declarations.variables.size()) {
    for (std::size_t slot = declarations.firstAlgebraic; slot < declarations.firstGiven; ++slot) {
        algebraics_.push_back(compile(declarations.variables[slot].formula));
    }
    for (std::size_t slot = Declarations::firstState; slot < declarations.firstAlgebraic; ++slot) {
        derivatives_.push_back(compile(declarations.variables[slot].formula));
    }
}

void EquationSystem::setGiven(Time origin, const Array& given) {
    origin_ = seconds(origin);
    std::copy_backward(given.begin(), given.end(), values_.end());
}

void EquationSystem::load(double time, std::span<const double> states) {
    values_[Declarations::timeSlot] = origin_ + time;
    std::copy(states.begin(), states.end(), values_.begin() + Declarations::firstState);
    for (std::size_t i = 0; i < algebraics_.size(); ++i)
        values_[declarations_.firstAlgebraic + i] = algebraics_[i].evaluate(values_);
}

void EquationSystem::derive(std::span<double> slopes) {
    for (std::size_t i = 0; i < slopes.size(); ++i) slopes[i] = derivatives_[i].evaluate(values_);
}

}  // namespace vtb::continuous
