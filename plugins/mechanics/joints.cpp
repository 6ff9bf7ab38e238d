#include "library.hpp"
#include "structure.hpp"

#include <fmt/core.h>

namespace vtb::mechanics {

void Joint::describe(Class<Joint>& c) {
    c.help("Fixes a body to another, or to the ground, as they are drawn. The other joints build on it.");
    c.reference("parent", &Joint::parent_, "The body that carries the child").fixed();
    c.parameter("grounded", &Joint::grounded_, "The ground carries the child, instead of a parent").fixed();
    c.reference("child", &Joint::child_, "The body that is carried").required().fixed();
}

void Joint::validate() {
    if (childBody() == nullptr) refuse("its child body is missing or deleted");
    // An empty reference cannot stand for the ground, because deleting a body empties it too.
    if (parentBody() == nullptr && !*grounded_)
        refuse("its parent body is missing or deleted; for the ground, say grounded=\"true\"");
    if (parentBody() != nullptr && *grounded_) refuse("give 'parent' or 'grounded', not both");
    if (childBody() == parentBody()) refuse("it joins a body to itself");
    checkSameWorld(parentBody());
    checkSameWorld(childBody());
    if (childBody()->startsMoving())
        refuse(fmt::format("it carries '{}', which so cannot have a start velocity of its own", childBody()->path()));
}

void BallJoint::describe(Class<BallJoint>& c) {
    c.help("Lets its child turn every way about a point.");
    c.parameter("at", &BallJoint::at_, "The point, in the child").unit("m").fixed();
    c.parameter("damping", &BallJoint::damping_, "Viscous friction").unit("N.m.s/rad").atLeast(0).fixed();
}

std::string BallJoint::mjcf() const {
    return fmt::format(R"(<joint name="{}" type="ball" pos="{}" damping="{}"/>)", mjcfName(*this), numbers(*at_),
                       *damping_);
}

void AxisJoint::describe(Class<AxisJoint>& c) {
    c.help("A joint with one degree of freedom.");
    c.abstract();
    c.parameter("at", &AxisJoint::at_, "A point on the axis, in the child").unit("m").fixed();
    c.parameter("axis", &AxisJoint::axis_, "Its direction, in the child").fixed();
}

template <class T>
void AxisJoint::describeAs(Class<T>& c) {
    const Freedom& f = T::freedom;
    c.parameter("range", &AxisJoint::range_, "Its lower and upper stop; none by default").unit(f.positionUnit).fixed();
    c.parameter("stiffness", &AxisJoint::stiffness_, "Of its spring").unit(f.stiffnessUnit).atLeast(0).fixed();
    c.parameter("rest", &AxisJoint::rest_, "Where its spring is slack").unit(f.positionUnit).fixed();
    c.parameter("damping", &AxisJoint::damping_, "Viscous friction").unit(f.dampingUnit).atLeast(0).fixed();
    c.parameter("friction", &AxisJoint::friction_, "Dry friction").unit(f.effortUnit).atLeast(0).fixed();
    c.parameter("armature", &AxisJoint::armature_, "Inertia of a geared drive").unit(f.inertiaUnit).atLeast(0).fixed();
    c.parameter("drawnAt", &AxisJoint::drawnAt_, "What it reads with the bodies as drawn").unit(f.positionUnit).fixed();
    c.parameter(f.start, &AxisJoint::start_, "Where it starts").unit(f.positionUnit).fixed();
    c.parameter("startSpeed", &AxisJoint::startSpeed_, "How fast it starts").unit(f.speedUnit).fixed();
    c.output(f.position, &AxisJoint::position_, "Of the child against the parent").unit(f.positionUnit);
    c.output("speed", &AxisJoint::speed_, "Of the child against the parent").unit(f.speedUnit);
}

void AxisJoint::validate() {
    Joint::validate();
    if (!(norm(*axis_) > 0) || !isFinite(*axis_)) refuse("its axis needs a direction");
    if (!range_->empty() && (range_->size() != 2 || !(range_->front() < range_->back())))
        refuse("its range takes two numbers, the lower first");
}

void AxisJoint::observe(Physics& physics) {
    const Travel travel = physics.travel(*this);
    position_ = travel.position;
    speed_ = travel.speed;
}

std::string AxisJoint::mjcfAs(const Freedom& freedom) const {
    return fmt::format(R"(<joint name="{}" type="{}" pos="{}" axis="{}" stiffness="{}" springref="{}" damping="{}" )"
                       R"(frictionloss="{}" armature="{}" ref="{}" {}/>)",
                       mjcfName(*this), freedom.joint, numbers(*at_), numbers(*axis_), *stiffness_, *rest_, *damping_,
                       *friction_, *armature_, *drawnAt_,
                       range_->empty() ? "" : fmt::format(R"(limited="true" range="{}")", numbers(*range_)));
}

void Hinge::describe(Class<Hinge>& c) {
    c.help("Lets its child turn about an axis.");
    describeAs(c);
}

void Slider::describe(Class<Slider>& c) {
    c.help("Lets its child slide along an axis.");
    describeAs(c);
}

}  // namespace vtb::mechanics
