#pragma once

#include "declarations.hpp"

#include <vtb/expression.hpp>

#include <span>

namespace vtb::continuous {

/// A formula over a system's slots.
class Term {
public:
    /// `earlier` are the terms of the algebraic variables that it may read.
    Term(std::string_view text, const Declarations& declarations, std::span<const Term> earlier);

    /// The algebraic variables that it reads must be up to date.
    double evaluate(const Array& values);

    std::vector<std::size_t> algebraics;  ///< Those that it reads, also by way of others, in their order.
    std::vector<std::size_t> states;      ///< Likewise.

private:
    Expression expression_;
    std::vector<std::size_t> slots_;
};

/// The equations of one node, and the values that they work on. Times are seconds from `origin`, which keeps them
/// exact however long the run is.
class EquationSystem {
public:
    explicit EquationSystem(const Declarations& declarations);

    Term compile(std::string_view text) const { return {text, declarations_, algebraics_}; }
    std::size_t size() const { return derivatives_.size(); }
    const Term& derivativeTerm(std::size_t state) const { return derivatives_[state]; }
    const std::string& nameOf(std::size_t state) const {
        return declarations_.variables[Declarations::firstState + state].name;
    }

    void setGiven(Time origin, const Array& given);
    /// Also brings every algebraic variable up to date.
    void load(double time, std::span<const double> states);
    const Array& values() const { return values_; }
    double evaluate(Term& term) const { return term.evaluate(values_); }
    /// After `load`.
    void derive(std::span<double> slopes);

    /// One derivative, reading only the states that it needs through `stateAt(index)`.
    template <class StateAt>
    double derivative(std::size_t state, double time, StateAt stateAt) {
        Term& term = derivatives_[state];
        values_[Declarations::timeSlot] = origin_ + time;
        for (const std::size_t each : term.states) values_[Declarations::firstState + each] = stateAt(each);
        for (const std::size_t each : term.algebraics)
            values_[declarations_.firstAlgebraic + each] = algebraics_[each].evaluate(values_);
        return term.evaluate(values_);
    }

private:
    const Declarations& declarations_;
    std::vector<Term> algebraics_;
    std::vector<Term> derivatives_;
    Array values_;
    double origin_ = 0;
};

}  // namespace vtb::continuous
