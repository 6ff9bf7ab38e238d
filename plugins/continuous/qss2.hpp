#pragma once

#include "cvode.hpp"

namespace vtb::continuous {

/// One state under QSS2: the parabola that it follows, and the line that stands for it in the derivatives.
struct Trajectory {
    double since = 0;
    double value = 0;
    double slope = 0;
    double curvature = 0;
    double lineSince = 0;
    double lineValue = 0;
    double lineSlope = 0;
    double next = 0;  ///< When the two have parted by a quantum.
    double step = 0;  ///< The length of its last step.

    static void describe(Record<Trajectory>& r);
    double at(double time) const { return value + ((slope + (curvature * (time - since) / 2)) * (time - since)); }
    double lineAt(double time) const { return lineValue + (lineSlope * (time - lineSince)); }
};

using Trajectories = std::vector<Trajectory>;

/// Kofman's second-order quantized-state method. Each state steps at its own times, and a step touches only the
/// derivatives that read it. The caller keeps the trajectories, and schedules each one's `next`.
class Qss2 {
public:
    Qss2(EquationSystem& system, const std::vector<Crossing*>& crossings, Tolerance tolerance, double period,
         double longestStep);

    void begin(Trajectories& all, const Array& states, double time);
    /// Returns the states whose `next` has changed.
    const std::vector<std::size_t>& step(Trajectories& all, std::size_t state, double time);
    static void statesAt(const Trajectories& all, double time, Array& states);
    /// The first crossing before any state steps again, or `end`.
    std::optional<Stop> findCrossing(const Trajectories& all, double start, double end);

private:
    void derive(Trajectories& all, std::size_t state, double time);
    std::optional<Stop> findCrossingIn(const Trajectories& all, double start, double end);
    double indicatorAt(const Trajectories& all, Crossing& crossing, double time);

    EquationSystem& system_;
    const std::vector<Crossing*>& crossings_;
    Tolerance tolerance_;
    double period_;
    double longestStep_;
    std::vector<std::vector<std::size_t>> affected_;  // by each state: itself, and those whose derivatives read it
    Array states_;
};

}  // namespace vtb::continuous
