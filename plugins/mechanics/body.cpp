#include "library.hpp"

#include <vtb/mechanics/part.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::mechanics {

void Body::describe(Class<Body>& c) {
    c.help("A rigid body. It moves freely unless it is the child of a joint.");
    c.parameter("mass", &Body::mass_, "Must be given, and above 0").unit("kg").fixed();
    c.parameter("inertia", &Body::inertia_,
                "About its centre of mass: xx yy zz, or xx yy zz xy xz yz. By default its shapes, evenly filled")
        .unit("kg.m2")
        .fixed();
    c.parameter("centre", &Body::centre_, "Its centre of mass, if 'inertia' is given").unit("m").fixed();
    c.output("position", &Body::position_, "Of its origin, in the world").unit("m");
    c.output("orientation", &Body::orientation_, "Takes its axes to the world's");
    c.output("velocity", &Body::velocity_, "Of its origin, in the world's axes").unit("m/s");
    c.output("angularVelocity", &Body::angularVelocity_, "In its own axes").unit("rad/s");
}

void Body::validate() {
    Frame::validate();
    if (!(mass() > 0) || std::isinf(mass()))
        refuse(fmt::format("its mass must be above 0 and finite, not {} kg", mass()));
    if (!inertia() && *centre_ != Vector3()) refuse("'centre' needs 'inertia'; without it, the shapes decide both");
}

std::optional<Body::Inertia> Body::inertia() const {
    if (inertia_->empty()) return std::nullopt;
    if (inertia_->size() != 3 && inertia_->size() != 6) refuse("its inertia takes 3 or 6 numbers: xx yy zz xy xz yz");
    Array given = *inertia_;
    given.resize(6);
    std::array<double, 3> moments{given[0], given[1], given[2]};
    std::array<double, 4> axes{1, 0, 0, 0};
    const double trace = given[0] + given[1] + given[2];
    if (inertia_->size() == 6 && trace > 0) {
        std::array matrix{given[0], given[3], given[4], given[3], given[1], given[5], given[4], given[5], given[2]};
        for (double& each : matrix) each /= trace;  // MuJoCo's tolerance is absolute
        std::array<double, 9> vectors{};
        mju_eig3(moments.data(), vectors.data(), axes.data(), matrix.data());
        for (double& each : moments) each *= trace;
    }
    const auto [least, most] = std::minmax_element(moments.begin(), moments.end());
    const double others = trace - *most;
    if (!(*least > 0) || !(*most <= others * (1 + 1e-6))) {
        refuse(
            fmt::format("its inertia is impossible: of the principal moments {:g}, {:g} and {:g} kg.m2, each must be "
                        "above 0 and no more than the sum of the other two",
                        moments[0], moments[1], moments[2]));
    }
    *most = std::min(*most, others * (1 - 1e-14));  // a flat body is on the bound, where rounding would refuse it
    return Inertia{vectorAt(moments.data()), {*centre_, quaternionAt(axes.data())}};
}

void Body::observe(Physics& physics) {
    const Motion motion = physics.motion(this);
    position_ = motion.pose.position;
    orientation_ = motion.pose.orientation;
    velocity_ = motion.velocity;
    angularVelocity_ = rotate(inverse(motion.pose.orientation), motion.angularVelocity);
}

}  // namespace vtb::mechanics
