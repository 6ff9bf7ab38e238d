#pragma once

#include "points.hpp"

namespace vtb::hydraulics {

/// A flow during one step: now + slope * time.
struct Trend {
    double now = 0;
    double slope = 0;

    static void describe(Record<Trend>& r) {
        r.name("hydraulics.Trend").field("now", &Trend::now).field("slope", &Trend::slope);
    }
    double volumeIn(double time) const { return (now + (slope * time / 2)) * time; }
    Trend after(double time) const { return {now + (slope * time), slope}; }
    /// When that volume has first passed; infinity if it never does.
    double timeFor(double volume) const;
};

class Tank final : public Point {
public:
    static void describe(Class<Tank>& c);
    void validate() override;
    void initialize() override;
    bool tell(Solver& solver) override;
    void show(const Solver& solver) override;
    void addOutlets(std::vector<Outlet>& outlets) const override;

    double level() const { return *level_; }
    double volume() const { return *volume_; }
    double volumeAt(double level) const;
    double area() const;
    double leastVolume() const { return volumeAt(*minLevel_); }
    double mostVolume() const { return volumeAt(*maxLevel_); }
    bool isEmpty() const { return *empty_; }
    /// It has an inflow that it cannot hold.
    bool spills() const { return *full_ && *overflows_ && inflow().now >= 0 && *volume_ >= mostVolume(); }

    const Trend& inflow() const { return *trend_; }
    void setInflow(Trend inflow) { trend_ = inflow; }
    /// Returns what it spills meanwhile. Once full or empty, it stays so until the level has moved by `margin()`.
    double advance(double time);
    /// Until it becomes full or empty; with `orLeaves`, or ceases to be.
    double timeToLimit(bool orLeaves) const;
    double timeToLevel(double level) const { return inflow().timeFor(volumeAt(level) - *volume_); }

    Index boundary = 0;

private:
    double margin() const;
    void setVolume(double volume);

    Parameter<double> startLevel_;
    Parameter<double> minLevel_;
    Parameter<double> maxLevel_{1.0};
    Parameter<double> diameter_{1.0};
    Parameter<double> minVolume_;
    Parameter<Array> curveLevel_;
    Parameter<Array> curveVolume_;
    Parameter<bool> overflows_;
    Output<double> level_;
    Output<double> volume_;
    Output<bool> full_;
    Output<bool> empty_;
    Output<double> inflow_;
    Output<double> spill_;
    State<Trend> trend_;

    Curve volumes_;  // by level, and
    Curve levels_;   // the other way round
};

}  // namespace vtb::hydraulics
