#pragma once

#include "alignment.hpp"

#include <vtb/results/trace.hpp>

#include <optional>

namespace vtb::results {

/// Two values agree if they differ by no more than absolute + relative |reference|.
struct Tolerance {
    double absolute = 0;
    double relative = 0;

    std::string text() const;
    double limitAt(double reference) const;
};

/// One signal of a result, held against the reference's.
struct Comparison {
    /// `result` is null if the result lacks it. Its values are converted if both files give units.
    Comparison(const Signals::Signal* result, const Signals::Signal& reference, const Alignment& alignment,
               Tolerance allowed, std::size_t plotCapacity);

    bool agrees() const { return problem.empty(); }

    std::string name;
    std::string unit;
    Tolerance tolerance;
    std::string problem;
    std::optional<Time> firstMiss;
    double largest = 0;
    Time largestAt;
    Trace ours;
    Trace theirs;
    Trace difference;
    Trace upperLimit;
    Trace lowerLimit;

private:
    /// Also notes the largest difference.
    bool admits(double result, double reference, Time time);
    void compareTexts(const Signals::Signal& result, const Signals::Signal& reference, const Alignment& alignment);
    void compareNumbers(const Array& result, const Array& reference, const std::vector<Time>& times, bool plots);
};

}  // namespace vtb::results
