#include "orbit.hpp"

namespace vtb::spacecraft {
namespace {

class Actuator : public Attachment {
public:
    void validate() override {
        Attachment::validate();
        if (body() == nullptr) refuse("it must be in a body, or name one");
    }
};

/// momentum' = torque - friction * speed. The body gets the opposite of each change of the momentum's vector.
class Wheel final : public Actuator {
public:
    static void describe(Class<Wheel>& c) {
        c.help("A reaction wheel that spins about its z axis. Its body gets the opposite torque.");
        c.input("torque", &Wheel::torque_, "Asked of the motor, on the rotor").unit("N.m");
        c.input("powered", &Wheel::powered_, "Without power it coasts");
        c.parameter("inertia", &Wheel::inertia_, "Of the rotor, about its axis").unit("kg.m2").above(0).fixed();
        c.parameter("maxTorque", &Wheel::maxTorque_, "The most that the motor gives").unit("N.m").atLeast(0);
        c.parameter("maxSpeed", &Wheel::maxSpeed_, "The motor drives it no faster").unit("rad/s").atLeast(0);
        c.parameter("friction", &Wheel::friction_, "Torque for each unit of speed").unit("N.m.s/rad").atLeast(0);
        c.parameter("efficiency", &Wheel::efficiency_, "Of the motor").above(0).atMost(1);
        c.parameter("startSpeed", &Wheel::startSpeed_, "Against its body").unit("rad/s").fixed();
        c.output("speed", &Wheel::speed_, "Against its body").unit("rad/s");
        c.output("angularMomentum", &Wheel::angularMomentum_, "Of its spin, in the world's axes").unit("N.m.s");
        c.output("applied", &Wheel::applied_, "What the motor gave in the last step").unit("N.m");
        c.output("saturated", &Wheel::saturated_, "'maxSpeed' held the motor back in the last step");
        c.output("power", &Wheel::power_, "What the motor takes; braking returns nothing").unit("W");
        c.state("momentum", &Wheel::momentum_, "Of its spin, at the end of this step").unit("N.m.s").hidden();
        c.state("booked", &Wheel::booked_, "The momentum that the body has answered for").unit("N.m.s").hidden();
        c.state("lastRate", &Wheel::lastRate_, "Its body's, as the last step started").unit("rad/s").hidden();
        c.state("applying", &Wheel::applying_, "What the motor gives in this step").unit("N.m").hidden();
        c.state("saturating", &Wheel::saturating_, "'maxSpeed' holds it back in this step").hidden();
        c.state("spinning", &Wheel::spinning_, "It has its start speed").hidden();
    }
    void validate() override {
        Actuator::validate();
        if (!std::isfinite(*inertia_ * *startSpeed_)) refuse("its inertia and start speed must be finite");
    }
    void act(Physics& physics) override {
        const double step = seconds(worldPeriod());
        const double asked = *powered_ ? std::clamp(finite(*torque_, "torque"), -*maxTorque_, *maxTorque_) : 0;
        const double drag = *inertia_ * *speed_ * -std::expm1(-*friction_ * step / *inertia_) / step;
        const auto torqueToReach = [&](double speed) { return (*inertia_ * (speed - *speed_) / step) + drag; };
        applying_ =
            std::clamp(asked, std::min(0.0, torqueToReach(-*maxSpeed_)), std::max(0.0, torqueToReach(*maxSpeed_)));
        saturating_ = *applying_ != asked;
        momentum_ = *momentum_ + ((*applying_ - drag) * step);

        // Where the axis will be is a forecast. The next step makes up for its error, so that none adds up. With this
        // share of the last change of the rate, nutation hardly grows or dies away; without any, it would grow.
        const Vector3 rate = physics.motion(body()).angularVelocity;
        if (norm(rate) * step > 0.5 && *momentum_ != 0)
            throw Error(
                "its body turns by more than half a radian in a step, so the motion may have diverged; shorten the "
                "world's period");
        const Quaternion turn = turnBy(step * (rate + (0.17 * (rate - *lastRate_))));
        lastRate_ = rate;
        const Vector3 next = *momentum_ * rotate(turn, axisInWorld(*this, physics));
        physics.push(*body(), {}, {}, (1 / step) * (*booked_ - next), Axes::World);
        booked_ = next;
    }
    void observe(Physics& physics) override {
        const Vector3 axis = axisInWorld(*this, physics);
        const double bodySpeed = dot(physics.motion(body()).angularVelocity, axis);
        if (!*spinning_) {
            spinning_ = true;
            lastRate_ = physics.motion(body()).angularVelocity;
            momentum_ = *inertia_ * (*startSpeed_ + bodySpeed);
            booked_ = *momentum_ * axis;
        }
        speed_ = (*momentum_ / *inertia_) - bodySpeed;
        angularMomentum_ = *momentum_ * axis;
        applied_ = *applying_;
        saturated_ = *saturating_;
        power_ = std::max(0.0, *applying_ * *speed_) / *efficiency_;
    }

private:
    Input<double> torque_;
    Input<bool> powered_{true};
    Parameter<double> inertia_{0.01};
    Parameter<double> maxTorque_{noLimit};
    Parameter<double> maxSpeed_{noLimit};
    Parameter<double> friction_;
    Parameter<double> efficiency_{1.0};
    Parameter<double> startSpeed_;
    Output<double> speed_;
    Output<Vector3> angularMomentum_;
    Output<double> applied_;
    Output<bool> saturated_;
    Output<double> power_;
    State<double> momentum_;
    State<Vector3> booked_;
    State<Vector3> lastRate_;
    State<double> applying_;
    State<bool> saturating_;
    State<bool> spinning_;
};

class Thruster final : public Actuator {
public:
    static void describe(Class<Thruster>& c) {
        c.help("Pushes its body, and the orbit, along its z axis.");
        c.input("throttle", &Thruster::throttle_, "From 0 to 1");
        c.input("powered", &Thruster::powered_, "Without power its valve is shut");
        c.parameter("thrust", &Thruster::thrust_, "At full throttle").unit("N").atLeast(0);
        c.parameter("specificImpulse", &Thruster::specificImpulse_, "Sets what it uses").unit("s").above(0);
        c.parameter("propellant", &Thruster::propellant_, "It stops once it has used this").unit("kg").atLeast(0);
        c.output("force", &Thruster::force_, "What it gave in the last step").unit("N");
        c.output("used", &Thruster::used_, "Propellant so far").unit("kg");
        c.state("pushing", &Thruster::pushing_, "What it gives in this step").unit("N").hidden();
    }
    void act(Physics& physics) override {
        const double asked = *powered_ ? *thrust_ * std::clamp(finite(*throttle_, "throttle"), 0.0, 1.0) : 0;
        pushing_ = std::min(asked, std::max(0.0, *propellant_ - *used_) / usePerNewton());
        if (*pushing_ == 0) return;
        const Pose nozzle = poseInBody();
        physics.push(*body(), nozzle.position, *pushing_ * rotate(nozzle.orientation, ownAxis), {}, Axes::Body);
        if (Orbit* const orbit = outlook_.orbit(*this)) orbit->push(*pushing_ * axisInWorld(*this, physics));
    }
    void observe(Physics& /*physics*/) override {
        force_ = *pushing_;
        used_ = *used_ + (*pushing_ * usePerNewton());
    }

private:
    /// In one step.
    double usePerNewton() const { return seconds(worldPeriod()) / (9.80665 * *specificImpulse_); }

    Input<double> throttle_;
    Input<bool> powered_{true};
    Parameter<double> thrust_{1.0};
    Parameter<double> specificImpulse_{220.0};
    Parameter<double> propellant_{noLimit};
    Output<double> force_;
    Output<double> used_;
    State<double> pushing_;
    Outlook outlook_;
};

}  // namespace

void addActuators(Plugin& plugin) {
    plugin.add<Wheel>("Wheel");
    plugin.add<Thruster>("Thruster");
}

}  // namespace vtb::spacecraft
