#pragma once

#include "store.hpp"

namespace vtb::database {

/// A condition as it is written, such as "station = :station".
struct Clause {
    std::string column;
    Relation relation = Relation::Equal;
    std::string value;  ///< Or the name of the parameter that gives it.
    bool isQuoted = false;
    bool isParameter = false;
};

/// Reads comparisons joined by "and".
std::vector<Clause> parseClauses(std::string_view text);
/// The forms in which a database may hold what a user has typed.
Tuple readingsOf(const std::string& text, bool isQuoted);
/// The number that a datum is or spells; null if there is none.
Datum numberIn(const Datum& datum);
/// What a stored time sorts by. A text becomes its number or its date's nanoseconds, null if blank, or else stays.
Datum timeKey(const Datum& time);
/// For a text that is no time. `what` is such as "'start'".
[[noreturn]] void refuseTime(const std::string& text, std::string_view what);
/// Exact for any integer or real.
long double magnitudeOf(const Datum& number);

}  // namespace vtb::database
