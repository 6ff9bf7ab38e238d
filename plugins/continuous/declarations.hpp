#pragma once

#include <vtb/plugin.hpp>

namespace vtb::continuous {

/// The variables and equations of a system, as its parameters give them. Each variable has a slot: first the time,
/// then the states, the algebraic variables, and the inputs and parameters.
struct Declarations {
    static constexpr std::size_t timeSlot = 0;
    static constexpr std::size_t firstState = 1;

    struct Variable {
        std::string name;
        std::string member;   ///< Differs from the name where that is taken.
        std::string formula;  ///< Of a state's derivative, or of an algebraic variable.
    };

    /// Reads them, and adds a member for each variable.
    explicit Declarations(Shape& shape);

    /// Throws with the nearest name.
    std::size_t slotOf(std::string_view name) const;
    std::size_t stateCount() const { return firstAlgebraic - firstState; }

    std::vector<Variable> variables;
    std::size_t firstAlgebraic = 0;  ///< Each comes after those that it reads.
    std::size_t firstGiven = 0;
    std::vector<std::string> inputs;
};

/// "a = b" as its two sides. Throws if it is no such thing.
std::pair<std::string_view, std::string_view> sidesOf(std::string_view equation);

}  // namespace vtb::continuous
