#include "classes.hpp"
#include "structure.hpp"

#include <algorithm>

namespace vtb::mechanics {
namespace {

/// effort = gear * input + stiffness * (target - position) + damping * (targetSpeed - speed), within the limit.
template <class JointType>
class Motor final : public Part {
public:
    static void describe(Class<Motor>& c) {
        const Freedom& f = JointType::freedom;
        c.help("Drives a joint, with the reaction on its parent. With stiffness or damping it is a servo.");
        c.reference("joint", &Motor::joint_, "The joint").required().fixed();
        c.input(f.effort, &Motor::effort_, "Before the gear").unit(f.effortUnit);
        c.input(f.target, &Motor::target_, "Where the stiffness pulls to").unit(f.positionUnit);
        c.input("targetSpeed", &Motor::targetSpeed_, "What the damping pulls to").unit(f.speedUnit);
        c.parameter("gear", &Motor::gear_, "Multiplies the input");
        c.parameter("stiffness", &Motor::stiffness_, "Gain on position").unit(f.stiffnessUnit).atLeast(0);
        c.parameter("damping", &Motor::damping_, "Gain on speed").unit(f.dampingUnit).atLeast(0);
        c.parameter("limit", &Motor::limit_, "The most that it gives the joint").unit(f.effortUnit).atLeast(0);
        c.output("applied", &Motor::applied_, "What it gave the joint in the last step").unit(f.effortUnit);
        c.state("applying", &Motor::applying_, "What it gives in this step").hidden();
    }
    void validate() override {
        if (joint_.target() == nullptr) refuse("its joint is missing or deleted");
        checkSameWorld(joint_.target());
    }
    void act(Physics& physics) override {
        const Travel travel = physics.travel(*joint_.target());
        const double wanted = (*gear_ * *effort_) + (*stiffness_ * (*target_ - travel.position)) +
                              (*damping_ * (*targetSpeed_ - travel.speed));
        applying_ = std::clamp(wanted, -*limit_, *limit_);
        physics.drive(*joint_.target(), *applying_);
    }
    void observe(Physics& /*physics*/) override { applied_ = *applying_; }

private:
    Reference<JointType> joint_;
    Input<double> effort_;
    Input<double> target_;
    Input<double> targetSpeed_;
    Parameter<double> gear_{1.0};
    Parameter<double> stiffness_;
    Parameter<double> damping_;
    Parameter<double> limit_{unlimited};
    Output<double> applied_;
    State<double> applying_;
};

class Load final : public Attachment {
public:
    static void describe(Class<Load>& c) {
        c.help("Applies a force at its origin, and a torque, to its body.");
        c.input("force", &Load::force_, "The force").unit("N");
        c.input("torque", &Load::torque_, "The torque").unit("N.m");
        c.parameter("axes", &Load::axes_, "Whose axes both are in").choices({"own", "world"});
    }
    void validate() override {
        Attachment::validate();
        if (body() == nullptr) refuse("it must be in a body, or name one");
    }
    void act(Physics& physics) override {
        if (*force_ == Vector3() && *torque_ == Vector3()) return;
        const Pose pose = poseInBody();
        const Quaternion turn = *axes_ == Axes::Body ? pose.orientation : Quaternion();
        physics.push(*body(), pose.position, rotate(turn, *force_), rotate(turn, *torque_), *axes_);
    }

private:
    Input<Vector3> force_;
    Input<Vector3> torque_;
    Parameter<Axes> axes_;
};

}  // namespace

void Coupling::describe(Class<Coupling>& c) {
    c.help("While closed, holds two bodies as they were when it closed, and keeps them from colliding.");
    c.reference("first", &Coupling::first_, "One body").fixed();
    c.parameter("grounded", &Coupling::grounded_, "The ground stands in for the first body").fixed();
    c.reference("second", &Coupling::second_, "The other").required().fixed();
    c.input("closed", &Coupling::closed_, "Takes effect as the next step starts");
    c.state("holding", &Coupling::holding_, "Whether it holds in this step");
    c.state("offset", &Coupling::offset_, "Where it holds the second body, in the first").unit("m").hidden();
    c.state("turn", &Coupling::turn_, "Its orientation there").hidden();
}

void Coupling::validate() {
    if (second_.target() == nullptr) refuse("its second body is missing or deleted");
    if (first_.target() == nullptr && !*grounded_)
        refuse("its first body is missing or deleted; for the ground, say grounded=\"true\"");
    if (first_.target() != nullptr && *grounded_) refuse("give 'first' or 'grounded', not both");
    if (first_.target() == second_.target()) refuse("it couples a body to itself");
    checkSameWorld(first_.target());
    checkSameWorld(second_.target());
}

void Coupling::act(Physics& physics) {
    if (*closed_ && !*holding_) {
        const Pose relative = inverse(physics.motion(first_.target()).pose) * physics.motion(second_.target()).pose;
        offset_ = relative.position;
        turn_ = relative.orientation;
    }
    holding_ = *closed_;
    if (*holding_) physics.hold(first_.target(), second_.target(), {*offset_, *turn_});
}

void addActuators(Plugin& plugin) {
    plugin.add<Motor<Hinge>>("Motor");
    plugin.add<Motor<Slider>>("LinearMotor");
    plugin.add<Load>("Load");
    plugin.add<Coupling>("Coupling");
}

}  // namespace vtb::mechanics
