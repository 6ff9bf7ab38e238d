#pragma once

#include "sun.hpp"

namespace vtb::spacecraft {

/// r'' = gravity with J2 + drag + thrust / mass, for the craft as one point. The world's axes are its inertial ones.
class Orbit final : public Part {
public:
    static void describe(Class<Orbit>& c);
    void validate() override;
    void observe(Physics& physics) override;

    /// It catches up first, so that a part's place in the model does not matter.
    Sky sky(Time time);
    /// For `act`: a force in the world's axes, for this step.
    void push(Vector3 force) { thrust_ = *thrust_ + force; }

private:
    double startAxis() const { return *semiMajorAxis_ != 0 ? *semiMajorAxis_ : earthRadius + *altitude_; }
    double mass();
    void launch(Time time);
    void advance(double length);
    Vector3 acceleration(Vector3 r, Vector3 v, double kilograms) const;
    void show(Time time);

    Parameter<double> altitude_;
    Parameter<double> semiMajorAxis_;
    Parameter<double> eccentricity_;
    Parameter<double> inclination_;
    Parameter<double> startNode_;
    Parameter<double> argumentOfPerigee_;
    Parameter<double> trueAnomaly_;
    Parameter<std::string> epoch_{"2000-01-01T12:00:00"};
    Parameter<Vector3> fixedSun_;
    Parameter<double> j2_{1.08262668e-3};
    Parameter<double> mass_;
    Parameter<double> dragArea_;
    Parameter<double> dragCoefficient_{2.2};
    Parameter<double> density_{3.7e-12};
    Parameter<double> densityHeight_{400e3};
    Parameter<double> scaleHeight_{58.5e3};
    Output<Vector3> position_;
    Output<Vector3> velocity_;
    Output<double> height_;
    Output<double> node_;
    Output<Vector3> sun_;
    Output<double> sunlight_;
    Output<double> irradiance_;
    Output<bool> eclipse_;
    State<Vector3> sunPosition_;
    State<Vector3> thrust_;
    State<Time> reached_{Time::never()};

    double epochDays_ = 0;
    Roster<Body> bodies_;
    Roster<Orbit> orbits_;
};

/// A part's way to its world's orbit.
class Outlook {
public:
    /// Throws if the world has no orbit.
    void require(const Node& part);
    /// Null if there is none.
    Orbit* orbit(const Node& part) { return orbits_.first(part); }
    /// Dark without an orbit.
    Sky sky(const Component& part) { return orbit(part) != nullptr ? orbit(part)->sky(part.now()) : Sky(); }

private:
    Roster<Orbit> orbits_;
};

}  // namespace vtb::spacecraft
