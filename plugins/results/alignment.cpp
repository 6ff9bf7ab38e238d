#include "alignment.hpp"

#include <algorithm>
#include <cmath>

namespace vtb::results {
namespace {

/// Other programs round their times, so rows this close are at the same time.
constexpr Duration sameTime{2};

/// The spacing of a file that is sampled on a grid, from which only its first and last row may stray; otherwise zero.
Duration gridOf(const std::vector<Time>& times) {
    constexpr std::size_t fewestRows = 5;
    if (times.size() < fewestRows) return {};
    const Duration step = times[2] - times[1];
    for (std::size_t i = 1; i < times.size(); ++i) {
        const Duration excess = times[i] - times[i - 1] - step;
        const bool isEnd = i == 1 || i + 1 == times.size();
        if (excess > sameTime || (excess.ns < -sameTime.ns && !isEnd)) return {};
    }
    return step;
}

/// A file with a row for each change never repeats one.
bool repeatsRow(const Signals& file) {
    for (std::size_t row = 1; row < file.times.size(); ++row) {
        const auto stays = [&](const Signals::Signal& signal) {
            return signal.texts.empty() ? sameReal(signal.values[row], signal.values[row - 1])
                                        : signal.texts[row] == signal.texts[row - 1];
        };
        if (std::all_of(file.signals.begin(), file.signals.end(), stays)) return true;
    }
    return false;
}

/// How a file is read between its rows and after them.
struct Reading {
    Reading(const Signals& file, const Signals& other)
        : grid(gridOf(file.times)), hasEnd(grid != Duration() && repeatsRow(file)) {
        // The changes of a periodic task are evenly spaced too, and a few more rows in the other file are differences.
        const auto isInside = [&](Time time) { return time >= file.times.front() && time <= file.times.back(); };
        const auto theirs = static_cast<std::size_t>(std::count_if(other.times.begin(), other.times.end(), isInside));
        isSampled = hasEnd || (grid != Duration() && 2 * theirs >= 3 * file.times.size());
    }

    Duration grid;
    bool hasEnd;
    bool isSampled = false;  ///< It says nothing of the time between its rows.
};

}  // namespace

Alignment::Alignment(const Signals& result, const Signals& reference, const Options& options) {
    const Reading ours(result, reference);
    const Reading theirs(reference, result);
    Times choice = options.times;
    if (choice == Times::Automatic) {
        const Duration ourStep = ours.isSampled ? ours.grid : Duration();
        const Duration theirStep = theirs.isSampled ? theirs.grid : Duration();
        choice = ourStep > theirStep ? Times::Result : theirStep > ourStep ? Times::Reference : Times::Both;
    }
    const Time start = std::max(result.times.front(), reference.times.front());
    const Time shared = std::min(result.times.back(), reference.times.back());
    const Time end = options.overlap ? shared
                                     : std::min(ours.hasEnd ? result.times.back() : Time::never(),
                                                theirs.hasEnd ? reference.times.back() : Time::never());
    for (const Signals* file : {&result, &reference}) {
        const bool isChosen = choice == Times::Both || (file == &result) == (choice == Times::Result);
        std::copy_if(file->times.begin(), file->times.end(), std::back_inserter(times_), [&](Time time) {
            const bool counts = isChosen || (time > shared && options.times == Times::Automatic);
            return counts && time + sameTime >= start && time <= end + sameTime;
        });
    }
    std::sort(times_.begin(), times_.end());
    times_.erase(std::unique(times_.begin(), times_.end(), [](Time a, Time b) { return b - a <= sameTime; }),
                 times_.end());
    origin_ = choice == Times::Both ? "both files'" : choice == Times::Result ? "the result's" : "the reference's";
    if (choice != Times::Both) origin_ += "; --at both takes the other's too";

    if (start > reference.times.front() + sameTime) {
        shortfall_ =
            "the result starts at " + toString(start) + ", but the reference at " + toString(reference.times.front());
        isShort_ = true;
    } else if (shared + sameTime < reference.times.back()) {
        shortfall_ =
            "the result ends at " + toString(shared) + ", but the reference at " + toString(reference.times.back());
        isShort_ = ours.hasEnd;
    }
    const auto mayHold = [](const Reading& file, const Reading& other) { return !file.isSampled && !other.isSampled; };
    result_ = placesIn(result.times, options.linear || (ours.grid != Duration() && !mayHold(ours, theirs)));
    reference_ = placesIn(reference.times, options.linear || (theirs.grid != Duration() && !mayHold(theirs, ours)));
}

std::vector<Alignment::Place> Alignment::placesIn(const std::vector<Time>& rows, bool linear) const {
    std::vector<Place> places;
    places.reserve(times_.size());
    std::size_t row = 0;
    for (const Time time : times_) {
        while (row + 1 < rows.size() && rows[row + 1] <= time + sameTime) ++row;
        const bool between = linear && row + 1 < rows.size() && time > rows[row] + sameTime;
        places.push_back({row, between ? seconds(time - rows[row]) / seconds(rows[row + 1] - rows[row]) : 0});
    }
    return places;
}

Array Alignment::resample(const Array& values, const std::vector<Place>& places) {
    Array sampled;
    sampled.reserve(places.size());
    for (const auto& [row, onward] : places)
        sampled.push_back(onward == 0 ? values[row] : std::lerp(values[row], values[row + 1], onward));
    return sampled;
}

}  // namespace vtb::results
