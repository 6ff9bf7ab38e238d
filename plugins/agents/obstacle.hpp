#pragma once

#include "barriers.hpp"

#include <vtb/scene/drawing.hpp>

namespace vtb::agents {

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
