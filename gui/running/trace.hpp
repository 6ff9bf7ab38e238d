#pragma once

#include <vtb/time.hpp>

#include <span>
#include <vector>

namespace vtb::gui {

/// A number holds from its time, in seconds, until the next sample's.
struct Sample {
    double time = 0;
    double value = 0;
};

using Trace = std::vector<Sample>;

/// An interval of defined, finite values; empty until one is taken.
struct Range {
    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();

    void take(double value) {
        if (value - value != 0) return;  // NOLINT(misc-redundant-expression): true of NaN and infinity
        low = value < low ? value : low;
        high = value > high ? value : high;
    }
    bool empty() const { return low > high; }
    double size() const { return high - low; }
};

/// What a trace does within one column of pixels.
struct Column {
    Range range;      ///< With the value that holds as the column starts.
    double last = 0;  ///< NaN before the first sample.
    bool changes = false;
};

/// Samples that a trace keeps. Beyond that, the older half goes.
inline constexpr std::size_t mostSamples = 8'000'000;

/// A sample at the time of the last one replaces it.
void extend(Trace& trace, std::span<const Sample> samples);
/// NaN before the first sample.
double valueAt(const Trace& trace, double time);
/// Keeps every spike, however many samples fall in a column.
std::vector<Column> columnsOf(const Trace& trace, Range times, int count);

struct Point {
    double x = 0;
    double y = 0;
};

Range valuesOf(const Trace& trace);
/// The path that two traces draw until `end`, in pixels of a `width` by `height` picture of those ranges, as pairs of
/// points. A stroke that only repeats what is drawn is left out.
std::vector<Point> strokesOf(const Trace& x, const Trace& y, double end, Range across, Range up, int width, int height);
/// Round numbers within the range, about `count` of them.
std::vector<double> ticksIn(Range range, int count);

}  // namespace vtb::gui
