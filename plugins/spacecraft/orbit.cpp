#include "orbit.hpp"

#include <fmt/core.h>

namespace vtb::spacecraft {
namespace {

constexpr double earthGravity = 3.986004418e14;  // GM
constexpr Vector3 earthSpin{0, 0, 7.292115e-5};
constexpr double longestStep = 1;  // seconds

}  // namespace

void Orbit::describe(Class<Orbit>& c) {
    c.help("Carries its world around the Earth, with J2, drag and thrust, and tells its parts of sun and eclipse.");
    c.parameter("altitude", &Orbit::altitude_, "The semi-major axis less the Earth's radius").unit("m").fixed();
    c.parameter("semiMajorAxis", &Orbit::semiMajorAxis_, "Instead of 'altitude'").unit("m").fixed();
    c.parameter("eccentricity", &Orbit::eccentricity_, "At the start").atLeast(0).below(1).fixed();
    c.parameter("inclination", &Orbit::inclination_, "At the start").unit("rad").fixed();
    c.parameter("startAscendingNode", &Orbit::startNode_, "Its right ascension at the start").unit("rad").fixed();
    c.parameter("argumentOfPerigee", &Orbit::argumentOfPerigee_, "At the start").unit("rad").fixed();
    c.parameter("trueAnomaly", &Orbit::trueAnomaly_, "At the start").unit("rad").fixed();
    c.parameter("epoch", &Orbit::epoch_, "The date at time 0, in UTC; it places the sun").fixed();
    c.parameter("fixedSun", &Orbit::fixedSun_, "If given, the sun stays in this direction, 1 au from the Earth")
        .fixed();
    c.parameter("j2", &Orbit::j2_, "The Earth's oblateness; 0 for a Kepler orbit").atLeast(0).below(1);
    c.parameter("mass", &Orbit::mass_, "For drag and thrust; 0 for that of all bodies").unit("kg").atLeast(0);
    c.parameter("dragArea", &Orbit::dragArea_, "What meets the air").unit("m2").atLeast(0);
    c.parameter("dragCoefficient", &Orbit::dragCoefficient_, "Of that area").atLeast(0);
    c.parameter("density", &Orbit::density_, "Of the air at 'densityHeight'").unit("kg/m3").atLeast(0);
    c.parameter("densityHeight", &Orbit::densityHeight_, "Where 'density' holds").unit("m");
    c.parameter("scaleHeight", &Orbit::scaleHeight_, "Over which the density falls by e").unit("m").above(0);
    c.output("position", &Orbit::position_, "From the Earth's centre").unit("m");
    c.output("velocity", &Orbit::velocity_, "Inertial").unit("m/s");
    c.output("height", &Orbit::height_, "Above a sphere with the equator's radius").unit("m");
    c.output("ascendingNode", &Orbit::node_, "Right ascension of the ascending node, from -pi to pi").unit("rad");
    c.output("sun", &Orbit::sun_, "The direction of the sun");
    c.output("sunlight", &Orbit::sunlight_, "The share of the sun's disc that shows");
    c.output("irradiance", &Orbit::irradiance_, "On a face towards the sun").unit("W/m2");
    c.output("eclipse", &Orbit::eclipse_, "The Earth hides the sun's centre");
    c.state("sunPosition", &Orbit::sunPosition_, "From the Earth's centre").unit("m").hidden();
    c.state("thrust", &Orbit::thrust_, "Of all thrusters in this step").unit("N").hidden();
    c.state("reached", &Orbit::reached_, "The time of its outputs").hidden();
}

void Orbit::validate() {
    if (const Orbit* first = orbits_.first(*this); first != this)
        refuse(fmt::format("a world has one orbit, and this one has '{}' already", first->path()));
    const Property& gravity = worldOf(*this).property("gravity");
    if (const Value pull = gravity.get(); !gravity.isDriven() && pull.as<Vector3>() != Vector3())
        refuse("a world in orbit is weightless, so give it gravity=\"0 0 0\"");
    if ((*altitude_ != 0) == (*semiMajorAxis_ != 0)) refuse("give either 'altitude' or 'semiMajorAxis', other than 0");
    if (!std::isfinite(startAxis() + *inclination_ + *startNode_ + *argumentOfPerigee_ + *trueAnomaly_) ||
        !isFinite(*fixedSun_))
        refuse("its elements and 'fixedSun' must be finite");
    if (const double perigee = startAxis() * (1 - *eccentricity_); perigee <= earthRadius) {
        refuse(fmt::format(
            "the orbit is inside the Earth: its perigee is {:g} km from the centre, and the surface {:g} km",
            perigee / 1e3, earthRadius / 1e3));
    }
    const std::optional<double> days = daysSince2000(*epoch_);
    if (!days)
        refuse(fmt::format("its epoch '{}' is not a date from 1900 to 2190, such as 2030-03-20 or 2030-03-20T13:51:00",
                           *epoch_));
    epochDays_ = *days;
    if (*dragArea_ > 0 && mass() == 0) refuse("drag needs a 'mass', or a body in the world");
}

double Orbit::mass() {
    if (*mass_ > 0) return *mass_;
    double sum = 0;
    for (const Body* body : bodies_.around(*this)) sum += body->mass();
    return sum;
}

void Orbit::observe(Physics& /*physics*/) {
    sky(now());
}

Sky Orbit::sky(Time time) {
    if (*reached_ == Time::never()) {
        launch(time);
    } else if (*reached_ < time) {
        advance(seconds(time - *reached_));
        show(time);
    }
    return skyAt(*position_, *sunPosition_);
}

void Orbit::launch(Time time) {
    const double e = *eccentricity_;
    const double latus = startAxis() * (1 - (e * e));
    const double cosine = std::cos(*trueAnomaly_);
    const double sine = std::sin(*trueAnomaly_);
    const Quaternion plane = turnAbout({0, 0, 1}, *startNode_) * turnAbout({1, 0, 0}, *inclination_) *
                             turnAbout({0, 0, 1}, *argumentOfPerigee_);
    position_ = rotate(plane, latus / (1 + (e * cosine)) * Vector3{cosine, sine, 0});
    velocity_ = rotate(plane, std::sqrt(earthGravity / latus) * Vector3{-sine, e + cosine, 0});
    show(time);
}

Vector3 Orbit::acceleration(Vector3 r, Vector3 v, double kilograms) const {
    const double distance = norm(r);
    const double bulge = 1.5 * *j2_ * earthRadius * earthRadius / (distance * distance);
    const double polar = 5 * r.z * r.z / (distance * distance);
    const Vector3 gravity = -earthGravity / (distance * distance * distance) *
                            ((1 + (bulge * (1 - polar))) * r + Vector3{0, 0, 2 * bulge * r.z});
    if (kilograms == 0) return gravity;
    Vector3 force = *thrust_;
    if (*dragArea_ > 0) {
        const Vector3 airspeed = v - cross(earthSpin, r);
        const double density = *density_ * std::exp((earthRadius + *densityHeight_ - distance) / *scaleHeight_);
        force = force - (0.5 * density * *dragCoefficient_ * *dragArea_ * norm(airspeed)) * airspeed;
    }
    return gravity + (1 / kilograms) * force;
}

void Orbit::advance(double length) {
    const auto steps = static_cast<std::int64_t>(std::ceil(length / longestStep));
    const double h = length / static_cast<double>(steps);
    const double kilograms = mass();
    Vector3 r = *position_;
    Vector3 v = *velocity_;
    for (std::int64_t step = 0; step < steps; ++step) {  // the classic Runge-Kutta method
        const Vector3 a1 = acceleration(r, v, kilograms);
        const Vector3 a2 = acceleration(r + h / 2 * v, v + h / 2 * a1, kilograms);
        const Vector3 a3 = acceleration(r + h / 2 * v + h * h / 4 * a1, v + h / 2 * a2, kilograms);
        const Vector3 a4 = acceleration(r + h * v + h * h / 2 * a2, v + h * a3, kilograms);
        r = r + h * v + h * h / 6 * (a1 + a2 + a3);
        v = v + h / 6 * (a1 + 2 * (a2 + a3) + a4);
        // Another part may have asked for this step, so these name the orbit themselves.
        if (!isFinite(r) || !isFinite(v))
            throw Error(fmt::format("the orbit '{}' has diverged or is not a number", path()));
        if (norm(r) <= earthRadius) throw Error(fmt::format("the orbit '{}' has reached the Earth's surface", path()));
    }
    position_ = r;
    velocity_ = v;
    thrust_ = Vector3();
}

void Orbit::show(Time time) {
    reached_ = time;
    sunPosition_ = *fixedSun_ != Vector3() ? astronomicalUnit / norm(*fixedSun_) * *fixedSun_
                                           : sunPosition(epochDays_ + (seconds(time - Time()) / 86400));
    const Sky seen = skyAt(*position_, *sunPosition_);
    const Vector3 pole = cross(*position_, *velocity_);
    height_ = norm(*position_) - earthRadius;
    node_ = pole.x == 0 && pole.y == 0 ? 0 : std::atan2(pole.x, -pole.y);
    sun_ = seen.sun;
    sunlight_ = seen.sunlight;
    irradiance_ = seen.irradiance;
    eclipse_ = seen.eclipse;
}

void Outlook::require(const Node& part) {
    if (orbit(part) == nullptr)
        throw Error(fmt::format("'{}' needs a spacecraft.Orbit in its world, to know where the sun is", part.path()));
}

}  // namespace vtb::spacecraft
