#pragma once

#include <vtb/geometry.hpp>
#include <vtb/scene/drawing.hpp>

namespace vtb::agents {

/// All that lies within `rounding` of a box, which makes a box, a sphere or an upright capsule; or else a cylinder.
struct Barrier {
    struct Nearest {
        double distance = 0;  ///< Negative inside.
        Vector3 away;         ///< Of length 1.
    };

    Vector3 centre;
    Vector3 half;
    double rounding = 0;
    bool isCylinder = false;
    double margin = 0;  ///< Agents steer away from this near.
    bool isVisitor = false;

    /// With `flat`, in its outline from above.
    Nearest nearestTo(const Vector3& place, bool flat) const;
};

class Obstacle final : public Node, public scene::Drawing {
public:
    static void describe(Class<Obstacle>& c);
    void validate() override;
    void draw(scene::Stage& stage) const override;

    Barrier barrier() const;

private:
    Parameter<scene::Form> form_;
    Parameter<Vector3> at_;
    Parameter<Vector3> size_{Vector3{1, 1, 1}};
    Parameter<std::string> colour_{"#9aa0a6"};
    Parameter<double> opacity_{1.0};
};

}  // namespace vtb::agents
