#pragma once

/// The parts that, with bodies, make up a mechanism. Each says what it is in MJCF.

#include <vtb/mechanics/part.hpp>

#include <limits>

namespace vtb::mechanics {

inline constexpr double unlimited = std::numeric_limits<double>::infinity();

/// mechanics.Shape
class Solid final : public Attachment {
public:
    enum class Form : std::uint8_t { Box, Sphere, Cylinder, Capsule, Ellipsoid, Plane, Hull };

    static void describe(Class<Solid>& c);
    void validate() override;
    bool isStructure() const override { return true; }

    bool hasVolume() const { return *form_ != Form::Plane && *form_ != Form::Hull; }
    /// 0 for a plane or a hull.
    double volume() const;
    std::string mjcf(double mass) const;
    std::string mjcfAsset() const;

private:
    Parameter<Form> form_;
    Parameter<Array> size_;
    Parameter<double> friction_{1.0};
    Parameter<double> contactTime_{0.02};
    Parameter<double> contactDamping_{1.0};
    Parameter<int> layers_{1};
    Parameter<int> collidesWith_{1};
};

/// As it stands, a rigid one.
class Joint : public Part {
public:
    static void describe(Class<Joint>& c);
    void validate() override;
    bool isStructure() const override { return true; }

    const Body* parentBody() const { return parent_.target(); }
    const Body* childBody() const { return child_.target(); }
    virtual std::string mjcf() const { return {}; }

private:
    Reference<Body> parent_;
    Parameter<bool> grounded_;
    Reference<Body> child_;
};

class BallJoint final : public Joint {
public:
    static void describe(Class<BallJoint>& c);
    std::string mjcf() const override;

private:
    Parameter<Vector3> at_;
    Parameter<double> damping_;
};

/// The names and units that tell turning from sliding.
struct Freedom {
    const char* joint;
    const char* position;
    const char* start;
    const char* target;
    const char* effort;
    const char* positionUnit;
    const char* speedUnit;
    const char* effortUnit;
    const char* stiffnessUnit;
    const char* dampingUnit;
    const char* inertiaUnit;
};

class AxisJoint : public Joint {
public:
    static void describe(Class<AxisJoint>& c);
    void validate() override;
    void observe(Physics& physics) override;
    Travel startTravel() const { return {*start_, *startSpeed_}; }

protected:
    template <class T>
    static void describeAs(Class<T>& c);
    std::string mjcfAs(const Freedom& freedom) const;

private:
    Parameter<Vector3> at_;
    Parameter<Vector3> axis_{{0, 0, 1}};
    Parameter<Array> range_;
    Parameter<double> stiffness_;
    Parameter<double> rest_;
    Parameter<double> damping_;
    Parameter<double> friction_;
    Parameter<double> armature_;
    Parameter<double> drawnAt_;
    Parameter<double> start_;
    Parameter<double> startSpeed_;
    Output<double> position_;
    Output<double> speed_;
};

class Hinge final : public AxisJoint {
public:
    static constexpr Freedom freedom{"hinge", "angle", "startAngle", "targetAngle", "torque", "rad",
                                     "rad/s", "N.m",   "N.m/rad",    "N.m.s/rad",   "kg.m2"};
    static void describe(Class<Hinge>& c);
    std::string mjcf() const override { return mjcfAs(freedom); }
};

class Slider final : public AxisJoint {
public:
    static constexpr Freedom freedom{"slide", "position", "startPosition", "targetPosition", "force", "m",
                                     "m/s",   "N",        "N/m",           "N.s/m",          "kg"};
    static void describe(Class<Slider>& c);
    std::string mjcf() const override { return mjcfAs(freedom); }
};

class NoContact final : public Part {
public:
    static void describe(Class<NoContact>& c);
    void validate() override;
    bool isStructure() const override { return true; }
    std::string mjcf() const;

private:
    Reference<Body> first_;
    Reference<Body> second_;
};

/// What MuJoCo calls a node, escaped for an attribute.
std::string mjcfName(const Node& node);
/// Throws unless the joints form trees and each body has an inertia. The parts need not be valid yet.
void checkMechanism(const std::vector<Part*>& parts);
/// Bodies, joints and shapes as the elements of an MJCF file, with `welds` spare welds.
std::string mjcfOf(const std::vector<Part*>& parts, std::size_t welds);

}  // namespace vtb::mechanics
