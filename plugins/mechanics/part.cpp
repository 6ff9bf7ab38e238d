#include "world.hpp"

#include <fmt/core.h>

namespace vtb::mechanics {

void Part::describe(Class<Part>& c) {
    c.help("A node that the mechanics.World above it steps.");
    c.abstract();
}

void Part::prepare() {
    World::of(*this);
}

void Part::initialize() {
    World& world = World::of(*this);
    if (isStructure() && !world.isBuiltWith(*this)) refuse("bodies, joints and shapes cannot be made during a run");
    world.partsChanged();
    observe(world.physics());
}

void Part::finish() {
    World::of(*this).partsChanged();
}

Period Part::worldPeriod() const {
    return World::of(*this).period();
}

void Part::refuse(const std::string& reason) const {
    throw Error(fmt::format("'{}': {}", path(), reason));
}

void Part::checkSameWorld(const Part* other) const {
    if (other != nullptr && &World::of(*other) != &World::of(*this))
        refuse(fmt::format("'{}' is in another world", other->path()));
}

void Frame::describe(Class<Frame>& c) {
    c.help("A place and a set of axes for the parts inside it.");
    c.parameter("at", &Frame::at_, "Its origin, in the frame around it").unit("m").fixed();
    c.parameter("rotation", &Frame::rotation_, "Its axes, in the frame around it").fixed();
    c.parameter("rollPitchYaw", &Frame::rollPitchYaw_, "The same as turns about the outer x, then y, then z")
        .unit("rad")
        .fixed();
}

void Frame::validate() {
    if (*rotation_ != Quaternion() && *rollPitchYaw_ != Vector3())
        refuse("give 'rotation' or 'rollPitchYaw', not both");
    const Pose pose = localPose();
    if (!isFinite(pose * Vector3{1, 1, 1})) refuse("its place must be finite, and its rotation not all zero");
}

Pose Frame::localPose() const {
    const Quaternion q = *rotation_;
    const double length = std::hypot(q.w, norm({q.x, q.y, q.z}));
    return {*at_, Quaternion{q.w / length, q.x / length, q.y / length, q.z / length} * turnByAngles(*rollPitchYaw_)};
}

const Frame* Frame::outerFrame() const {
    for (const Node* above = parent(); above != nullptr; above = above->parent()) {
        if (const auto* frame = dynamic_cast<const Frame*>(above)) return frame;
    }
    return nullptr;
}

Pose Frame::drawnPose() const {
    const Frame* const outer = outerFrame();
    return outer != nullptr ? outer->drawnPose() * localPose() : localPose();
}

void Assembly::describe(Class<Assembly>& c) {
    c.help("A frame that starts the free bodies inside it moving as one.");
    c.parameter("startVelocity", &Assembly::startVelocity_, "Of its origin, in the axes around it").unit("m/s").fixed();
    c.parameter("startAngularVelocity", &Assembly::startAngularVelocity_, "In its own axes").unit("rad/s").fixed();
}

Motion Assembly::startMotion() const {
    Motion motion{drawnPose(), {}, {}};
    for (const Frame* frame = this; frame != nullptr; frame = frame->outerFrame()) {
        const auto* const assembly = dynamic_cast<const Assembly*>(frame);
        if (assembly == nullptr) continue;
        const Pose pose = frame->drawnPose();
        const Quaternion outerAxes = pose.orientation * inverse(frame->localPose().orientation);
        const Vector3 spin = rotate(pose.orientation, *assembly->startAngularVelocity_);
        motion.angularVelocity = motion.angularVelocity + spin;
        motion.velocity = motion.velocity + rotate(outerAxes, *assembly->startVelocity_) +
                          cross(spin, motion.pose.position - pose.position);
    }
    return motion;
}

void Attachment::describe(Class<Attachment>& c) {
    c.help("A frame that is fixed to a body.");
    c.abstract();
    c.reference("body", &Attachment::body_, "Carries it; by default the body that it is in, or else the ground")
        .fixed();
}

void Attachment::validate() {
    Frame::validate();
    checkSameWorld(body_.target());
}

const Body* Attachment::body() const {
    if (const Body* named = body_.target()) return named;
    for (const Frame* frame = outerFrame(); frame != nullptr; frame = frame->outerFrame()) {
        if (const auto* body = dynamic_cast<const Body*>(frame)) return body;
    }
    return nullptr;
}

Pose Attachment::poseInBody() const {
    Pose pose = localPose();
    if (body_.target() != nullptr) return pose;
    const Frame* const carrier = body();
    for (const Frame* frame = outerFrame(); frame != carrier; frame = frame->outerFrame())
        pose = frame->localPose() * pose;
    return pose;
}

}  // namespace vtb::mechanics
