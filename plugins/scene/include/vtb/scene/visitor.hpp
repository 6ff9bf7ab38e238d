#pragma once

#include <vtb/scene/drawing.hpp>

namespace vtb::scene {

/// Internal. A person who walks about in the model. A viewer moves it by commands, so the journal has their way.
class VTB_EXPORT Visitor final : public Node, public Drawing {
public:
    static void describe(Class<Visitor>& c);
    void validate() override;
    void draw(Stage& stage) const override;

    bool isPresent() const { return *present_; }
    /// Of the head.
    const Vector3& position() const { return *position_; }
    double radius() const { return *radius_; }

private:
    Parameter<bool> present_;
    Parameter<Vector3> position_;
    Parameter<double> radius_{0.4};
};

}  // namespace vtb::scene
