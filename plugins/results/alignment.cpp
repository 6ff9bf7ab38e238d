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

}  // namespace

Alignment::Alignment(const Signals& result, const Signals& reference, Times choice, bool linear) {
    const Duration ours = gridOf(result.times);
    const Duration theirs = gridOf(reference.times);
    // A sampled file says nothing of the time between its rows, so the other is not held against it there.
    if (choice == Times::Automatic)
        choice = ours == theirs ? Times::Both : ours > theirs ? Times::Result : Times::Reference;
    if (choice != Times::Reference) times_ = result.times;
    if (choice != Times::Result) times_.insert(times_.end(), reference.times.begin(), reference.times.end());
    origin_ = choice == Times::Both ? "both files'" : choice == Times::Result ? "the result's" : "the reference's";
    std::sort(times_.begin(), times_.end());
    times_.erase(std::unique(times_.begin(), times_.end(), [](Time a, Time b) { return b - a <= sameTime; }),
                 times_.end());

    // A file with a row for each change holds its last values, for a time that it does not tell.
    const Time start = std::max(result.times.front(), reference.times.front());
    const Time end = std::min(ours != Duration() || linear ? result.times.back() : Time::never(),
                              theirs != Duration() || linear ? reference.times.back() : Time::never());
    std::erase_if(times_, [&](Time time) { return time + sameTime < start || time > end + sameTime; });
    if (start > reference.times.front() + sameTime) {
        shortfall_ =
            "the result starts at " + toString(start) + ", but the reference at " + toString(reference.times.front());
    } else if (end + sameTime < reference.times.back()) {
        shortfall_ =
            "the result ends at " + toString(end) + ", but the reference at " + toString(reference.times.back());
    }
    result_ = placesIn(result.times, linear || ours != Duration());
    reference_ = placesIn(reference.times, linear || theirs != Duration());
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
