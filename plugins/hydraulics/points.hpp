#pragma once

#include "part.hpp"

namespace vtb::hydraulics {

/// The flow through a hole under 1 m of water.
inline double leakCoefficient(double area) {
    return 0.6 * area * std::sqrt(2 * gravity);
}

/// Where links meet.
class Point : public Part {
public:
    static void describe(Class<Point>& c);
    void show(const Solver& solver) override;
    virtual void addOutlets(std::vector<Outlet>& outlets) const;

    double elevation() const { return *elevation_; }
    double leakArea() const { return bounded(leakArea_, 0) + leakAreaOfPipes; }
    /// Nothing if it is not on the map.
    std::optional<std::array<double, 2>> coordinates() const;

    mutable double leakAreaOfPipes = 0;

protected:
    /// With its head and its leak, for a point that has an elevation.
    void showPressure(const Solver& solver);
    template <class T>
    static void describeLeak(Class<T>& c) {
        c.input("leakArea", &Point::leakArea_, "A hole, through which 0.6 A sqrt(2 g h) escapes").unit("m2").atLeast(0);
        c.output("leakFlow", &Point::leakFlow_, "What escapes through it").unit("m3/s").onDemand().unhashed();
    }
    template <class T>
    static void describeElevation(Class<T>& c, std::string_view help) {
        c.parameter("elevation", &Point::elevation_, help).unit("m");
        c.output("pressure", &Point::pressure_, "Above the air's, at its elevation").unit("Pa").onDemand().unhashed();
        c.output("gauge", &Point::gauge_, "For a sensor: the pressure, but 0 while that is undefined")
            .unit("Pa")
            .onDemand()
            .unhashed();
    }

private:
    MessagePort port_;
    Parameter<Array> mapAt_;
    Parameter<double> elevation_;
    Input<double> leakArea_;
    Output<double> head_{undefined};
    Output<double> pressure_{undefined};
    Output<double> gauge_;
    Output<double> leakFlow_;
};

/// Gives a class a demand that follows a pattern.
template <class Base>
class Demanding : public Base {
public:
    double baseDemand() const { return this->bounded(demand_, std::numeric_limits<double>::lowest()); }
    const Pattern* pattern() const { return pattern_.target(); }

protected:
    template <class T>
    static void describeDemand(Class<T>& c) {
        c.input("demand", &Demanding::demand_, "What is drawn, times the pattern; negative for what is put in")
            .unit("m3/s");
        c.reference("pattern", &Demanding::pattern_, "Without one, the demand is steady");
    }

private:
    Input<double> demand_;
    Reference<Pattern> pattern_;
};

class Junction final : public Demanding<Point> {
public:
    static void describe(Class<Junction>& c);
    void show(const Solver& solver) override;
    void addOutlets(std::vector<Outlet>& outlets) const override;

    double emitter() const { return bounded(emitter_, 0); }
    /// By its demands and its emitter.
    double drawn(const Solver& solver) const;
    bool runsDry() const { return *runsDry_; }

private:
    Parameter<bool> runsDry_;
    Input<double> emitter_;
    Output<double> flow_;
    Output<bool> cutOff_;
};

class Demand final : public Demanding<Part> {
public:
    static void describe(Class<Demand>& c);
    void validate() override;

    const Junction& junction() const { return static_cast<const Junction&>(*parent()); }
};

class Reservoir final : public Point {
public:
    static void describe(Class<Reservoir>& c);
    void show(const Solver& solver) override;

    double level() const { return bounded(level_, std::numeric_limits<double>::lowest()); }
    const Pattern* pattern() const { return pattern_.target(); }
    Index boundary = 0;

private:
    Input<double> level_;
    Reference<Pattern> pattern_;
    Output<double> inflow_;
};

}  // namespace vtb::hydraulics
