#pragma once

#include <vtb/geometry.hpp>
#include <vtb/plugin.hpp>

namespace vtb::mechanics {

class Body;
class World;

/// Of a body's origin, in the world's axes.
struct Motion {
    Pose pose;
    Vector3 velocity;
    Vector3 angularVelocity;
};

/// Of a hinge or slider.
struct Travel {
    double position = 0;
    double speed = 0;
};

enum class Axes : std::uint8_t { Body, World };

/// What a part can ask of its world, and do to it. A null body is the ground.
class VTB_EXPORT Physics {
public:
    virtual ~Physics() = default;

    virtual Motion motion(const Body* body) const = 0;
    virtual Travel travel(const Node& joint) const = 0;
    /// Acceleration less gravity, in the world's axes, of a point in the body's coordinates.
    virtual Vector3 specificForce(const Body* body, Vector3 point) = 0;
    /// The sum of the normal forces of its contacts.
    virtual double contactForce(const Body* body) = 0;
    /// The distance to the first shape, or infinity. It passes through `carrier` and all that is jointed to it.
    virtual double castRay(Vector3 origin, Vector3 unitDirection, const Body* carrier) const = 0;

    /// These three are for `Part::act`, and last for one step. `point` is in the body's coordinates.
    virtual void push(const Body& body, Vector3 point, Vector3 force, Vector3 torque, Axes axes) = 0;
    virtual void drive(const Node& joint, double effort) = 0;
    /// Keeps `second` at that pose in `first`.
    virtual void hold(const Body* first, const Body* second, const Pose& relative) = 0;
};

/// A node that the world above it steps, however deep it lies.
class VTB_EXPORT Part : public Component {
public:
    static void describe(Class<Part>& c);
    /// An override of one of these three must call it.
    void prepare() override;
    void initialize() override;
    void finish() override;

    /// At the start of each step: apply its inputs.
    virtual void act(Physics& /*physics*/) {}
    /// As it joins the run, and at the end of each step: write its outputs.
    virtual void observe(Physics& /*physics*/) {}
    /// Whether it is built into the mechanism, and so cannot come or go during a run.
    virtual bool isStructure() const { return false; }
    /// Whether it may call `Physics::hold`, for which the world then keeps room.
    virtual bool mayHold() const { return false; }

protected:
    Period worldPeriod() const;
    /// Throws an error that starts with its path.
    [[noreturn]] void refuse(const std::string& reason) const;
    /// Refuses a part of another world. Null passes.
    void checkSameWorld(const Part* other) const;
};

/// A part with a place, which is given in the nearest frame above it.
class VTB_EXPORT Frame : public Part {
public:
    static void describe(Class<Frame>& c);
    void validate() override;

    Pose localPose() const;
    /// Null if there is none.
    const Frame* outerFrame() const;
    /// In the world, as the model is drawn.
    Pose drawnPose() const;

private:
    Parameter<Vector3> at_;
    Parameter<Quaternion> rotation_;
    Parameter<Vector3> rollPitchYaw_;
};

/// A frame that starts the bodies in it moving as one.
class VTB_EXPORT Assembly : public Frame {
public:
    static void describe(Class<Assembly>& c);
    /// With what the assemblies around it add.
    Motion startMotion() const;

protected:
    bool startsMoving() const { return *startVelocity_ != Vector3() || *startAngularVelocity_ != Vector3(); }

private:
    Parameter<Vector3> startVelocity_;
    Parameter<Vector3> startAngularVelocity_;
};

class VTB_EXPORT Body : public Assembly {
public:
    /// Principal moments, and the pose of their axes in the body.
    struct Inertia {
        Vector3 moments;
        Pose axes;
    };

    static void describe(Class<Body>& c);
    void validate() override;
    void observe(Physics& physics) override;
    bool isStructure() const override { return true; }

    double mass() const { return *mass_; }
    bool givesInertia() const { return !inertia_->empty(); }
    /// Empty if it is left to the shapes.
    std::optional<Inertia> inertia() const;
    using Assembly::startsMoving;

private:
    Parameter<double> mass_;
    Parameter<Array> inertia_;
    Parameter<Vector3> centre_;
    Output<Vector3> position_;
    Output<Quaternion> orientation_;
    Output<Vector3> velocity_;
    Output<Vector3> angularVelocity_;
};

/// A frame that is fixed to a body: the one that it names, or else the one that it is in, or else the ground.
class VTB_EXPORT Attachment : public Frame {
public:
    static void describe(Class<Attachment>& c);
    void validate() override;

    const Body* body() const;
    Pose poseInBody() const;

private:
    Reference<Body> body_;
};

/// Holds two bodies together, at the relative pose that they have as it closes.
class VTB_EXPORT Coupling : public Part {
public:
    static void describe(Class<Coupling>& c);
    void validate() override;
    void act(Physics& physics) override;
    bool mayHold() const override { return true; }

private:
    Reference<Body> first_;
    Parameter<bool> grounded_;
    Reference<Body> second_;
    Input<bool> closed_{true};
    State<bool> holding_;
    State<Vector3> offset_;
    State<Quaternion> turn_;
};

}  // namespace vtb::mechanics
