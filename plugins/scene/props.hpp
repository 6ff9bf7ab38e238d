#pragma once

#include "look.hpp"

#include <vtb/scene/drawing.hpp>

/// What a model puts on the stage beside its looks.
namespace vtb::scene {

class ControlNode final : public Node {
public:
    static void describe(Class<ControlNode>& c);
    void prepare() override;
    void validate() override;

    /// Null once that look is deleted.
    const Look* look() const;
    /// On that look, as it stands in the world. Empty once what it sets is deleted.
    std::optional<Control> on(const Item& item) const;

private:
    Reference<Look> look_;
    Parameter<std::string> sets_;
    Parameter<Control::Kind> kind_;
    Parameter<std::string> label_;
    Parameter<double> low_;
    Parameter<double> high_{1.0};
    Parameter<Vector3> by_;
    NodeId target_;
    const Member* member_ = nullptr;
};

class SignNode final : public Node, public Drawing {
public:
    static void describe(Class<SignNode>& c);
    void prepare() override;
    void draw(Stage& stage) const override;

private:
    Reference<> subject_;
    Parameter<std::string> text_;
    Parameter<std::string> when_{"1"};
    Parameter<bool> warns_;
    mutable std::optional<Formula> formula_;
};

class AmbienceNode final : public Node, public Drawing {
public:
    static void describe(Class<AmbienceNode>& c);
    void prepare() override;
    void draw(Stage& stage) const override;

private:
    Parameter<std::string> fog_{"0"};
    Parameter<std::string> daylight_{"1"};
    Parameter<std::string> alarm_{"0"};
    mutable std::vector<Formula> formulas_;
};

}  // namespace vtb::scene
