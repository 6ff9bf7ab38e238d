#pragma once

#include "space.hpp"

namespace vtb::openxr {

/// The values that the run takes from this client.
struct Allowed {
    double least = -std::numeric_limits<double>::infinity();
    double most = std::numeric_limits<double>::infinity();
};

/// Turns the way of a grip round a control's axis into values, and merges those into few commands.
class Drag {
public:
    /// Within `deadRadius` of the axis, a grip has no leverage.
    Drag(double value, double deadRadius) : value_(value), sent_(value), deadRadius_(deadRadius) {}

    double value() const { return value_; }
    /// `now` is in real seconds. Returns the value, if it is time to send that.
    std::optional<double> move(const Point& grip, const scene::Control& control, double now,
                               const Allowed& allowed = {});
    /// The value, unless that has been sent. Call it when the grip lets go.
    std::optional<double> flush();

private:
    double value_;
    double sent_;
    double sentAt_ = -INFINITY;
    double deadRadius_;
    std::optional<Point> arm_;
};

/// Where a hand's ray holds a control that it first met that far away: in the control's plane, unless it sees that
/// edge-on.
Point gripOfRay(const Pose& hand, const scene::Control& control, double far);
/// A part of a control, as it would be at a value that the run has not confirmed yet.
scene::Item turnedTo(scene::Item part, const scene::Control& control, double value);

}  // namespace vtb::openxr
