#pragma once

#include <vtb/plugin.hpp>

/// Internal. What reports plot.
namespace vtb::results {

/// A signal for plotting, in constant memory. It keeps every change for as long as they fit. Past that, it keeps the
/// first, lowest, highest and last value in each stretch of time, so that no spike is lost.
class VTB_EXPORT Trace {
public:
    struct Point {
        Time time;
        double value = 0;
    };

    /// How many points each of `count` traces may keep in a page that opens at once.
    static std::size_t capacityAmong(std::size_t count);

    explicit Trace(std::size_t capacity) : capacity_(capacity) {}

    /// The value holds until the next.
    void add(Time time, double value) {
        if (!points_.empty() && sameReal(points_.back().value, value)) return;
        if (points_.size() >= capacity_) thin();
        points_.push_back({time, value});
    }
    void discardFrom(Time time);

    const std::vector<Point>& points() const { return points_; }
    /// The length of a stretch; zero while every change is kept.
    Duration resolution() const { return stretch_; }

private:
    void thin();
    void keepExtremes();

    std::size_t capacity_;
    Duration stretch_;
    std::vector<Point> points_;
};

}  // namespace vtb::results
