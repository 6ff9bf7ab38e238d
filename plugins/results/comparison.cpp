#include "comparison.hpp"

#include <vtb/error.hpp>
#include <vtb/text.hpp>
#include <vtb/unit.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace vtb::results {
namespace {

std::string shown(double value) {
    return std::isnan(value) ? "undefined" : formatNumber(value);
}

std::string cellOf(const Signals::Signal& signal, std::size_t row) {
    if (!signal.texts.empty()) return signal.texts[row];
    return std::isnan(signal.values[row]) ? "" : formatNumber(signal.values[row]);
}

}  // namespace

std::string Tolerance::text() const {
    if (relative == 0) return fmt::format("{:g}", absolute);
    return (absolute != 0 ? fmt::format("{:g} + ", absolute) : "") +
           (relative < 1e-5 ? fmt::format("{:g} of the reference", relative) : fmt::format("{:g} %", 100 * relative));
}

double Tolerance::limitAt(double reference) const {
    return absolute + (std::isfinite(reference) ? relative * std::abs(reference) : 0);
}

Comparison::Comparison(const Signals::Signal* result, const Signals::Signal& reference, const Alignment& alignment,
                       Tolerance allowed, std::size_t plotCapacity)
    : name(reference.name),
      unit(reference.unit.empty() && result != nullptr ? result->unit : reference.unit),
      tolerance(allowed),
      ours(plotCapacity),
      theirs(plotCapacity),
      difference(plotCapacity),
      upperLimit(plotCapacity),
      lowerLimit(plotCapacity) {
    if (result == nullptr) {
        problem = "the result lacks it";
    } else if (!result->texts.empty() || !reference.texts.empty()) {
        compareTexts(*result, reference, alignment);
    } else {
        Array values = alignment.resultAt(result->values);
        if (!result->unit.empty() && result->unit != unit) {
            if (!Unit(result->unit).convertsTo(Unit(unit))) {
                problem = fmt::format("it is in {}, but the reference in {}", result->unit, unit);
                return;
            }
            std::transform(values.begin(), values.end(), values.begin(), Unit(result->unit).conversionTo(Unit(unit)));
        }
        compareNumbers(values, alignment.referenceAt(reference.values), alignment.times(), plotCapacity != 0);
    }
}

bool Comparison::admits(double result, double reference, Time time) {
    const double deviation = sameReal(result, reference) ? 0 : std::abs(result - reference);
    if (deviation > largest) {
        largest = deviation;
        largestAt = time;
    }
    return deviation <= tolerance.limitAt(reference);
}

// An array is a text of numbers.
void Comparison::compareTexts(const Signals::Signal& result, const Signals::Signal& reference,
                              const Alignment& alignment) {
    for (std::size_t i = 0; i < alignment.times().size(); ++i) {
        const std::string a = cellOf(result, alignment.resultRow(i));
        const std::string b = cellOf(reference, alignment.referenceRow(i));
        const auto agree = [&](std::string_view one, std::string_view other) {
            return one == other || (parseNumber(one) && parseNumber(other) &&
                                    admits(*parseNumber(one), *parseNumber(other), alignment.times()[i]));
        };
        const std::vector<std::string_view> ourWords = split(a);
        const std::vector<std::string_view> theirWords = split(b);
        if (std::equal(ourWords.begin(), ourWords.end(), theirWords.begin(), theirWords.end(), agree) || firstMiss)
            continue;
        firstMiss = alignment.times()[i];
        problem = fmt::format("at {} it is '{}', but the reference '{}'", toString(*firstMiss), a, b);
    }
}

void Comparison::compareNumbers(const Array& result, const Array& reference, const std::vector<Time>& times,
                                bool plots) {
    std::size_t misses = 0;
    for (std::size_t i = 0; i < times.size(); ++i) {
        if (!admits(result[i], reference[i], times[i]) && misses++ == 0) {
            firstMiss = times[i];
            problem = fmt::format("at {} it is {}, but the reference {}", toString(times[i]), shown(result[i]),
                                  shown(reference[i]));
        }
        if (!plots) continue;
        ours.add(times[i], result[i]);
        theirs.add(times[i], reference[i]);
        difference.add(times[i], sameReal(result[i], reference[i]) ? 0 : result[i] - reference[i]);
        upperLimit.add(times[i], tolerance.limitAt(reference[i]));
        lowerLimit.add(times[i], -tolerance.limitAt(reference[i]));
    }
    if (misses != 0) problem += fmt::format("; it is out of tolerance at {} of {} times", misses, times.size());
}

}  // namespace vtb::results
