#pragma once

#include <vtb/unit.hpp>
#include <vtb/value.hpp>

#include <limits>

namespace vtb {

/// One named value of an enumeration.
struct Choice {
    std::string name;
    std::int64_t value = 0;
};

/// One end of a range, in the value's own unit; for times, in seconds.
struct Bound {
    double value = 0;
    bool inclusive = true;
};

/// What values are allowed in some place, and how they are written as text.
struct ValueFormat {
    const Type* type = nullptr;
    Unit unit;
    bool difference = false;  ///< Converts without offset: 5 degC is 5 K.
    std::vector<Choice> choices;
    Bound lowest{-std::numeric_limits<double>::infinity()};
    Bound highest{std::numeric_limits<double>::infinity()};

    /// Reads text as users write it, converts its unit and checks its range. References are not text: see Database.
    Value parse(std::string_view text) const;
    /// Text that `parse` reads back as the same value.
    std::string format(const Value& value) const;
    /// Throws if the value is outside the range or not one of the choices.
    void check(const Value& value) const;
    /// The range or the choices in words, such as "above 0"; empty if anything goes.
    std::string rangeText() const;
};

}  // namespace vtb
