#pragma once

#include <vtb/formula.hpp>
#include <vtb/scene/scene.hpp>

#include <optional>

namespace vtb::scene {

class Look final : public Node {
public:
    static void describe(Class<Look>& c);
    void validate() override;

    /// Placed in whatever carries it, and before any binding.
    Item ownItem() const;
    /// The look or moving node whose place it shares. Null if it stands in the world.
    Node* carrier() const;

private:
    Node* subject() const { return subject_.target() != nullptr ? subject_.target() : parent(); }

    Reference<> subject_;
    Parameter<Form> form_;
    Parameter<std::string> file_;
    Parameter<Vector3> size_{Vector3{1, 1, 1}};
    Parameter<Vector3> at_;
    Parameter<Quaternion> rotation_;
    Parameter<Vector3> rollPitchYaw_;
    Parameter<std::string> colour_{"white"};
    Parameter<double> opacity_{1.0};
    Parameter<bool> visible_{true};
    Parameter<bool> solid_;
};

class Binding final : public Node {
public:
    enum class Aspect : std::uint8_t { Colour, Opacity, Visible, Shift, Turn, Stretch };

    static void describe(Class<Binding>& c);
    void prepare() override;
    void validate() override;

    /// Null once that look is deleted.
    const Look* look() const;
    void applyTo(Item& item);

private:
    Reference<Look> look_;
    Parameter<std::string> value_;
    Parameter<Aspect> drives_;
    Parameter<double> low_;
    Parameter<double> high_{1.0};
    Parameter<bool> limited_{true};
    Parameter<std::string> colours_{"blue red"};
    Parameter<Vector3> by_;
    std::optional<Formula> formula_;
};

/// The place that the parameters `at`, `rotation` and `rollPitchYaw` give a node in its parent, if it has the first.
std::optional<Item> placeGivenTo(Node& node);
/// Those places, from a node upwards, as one in the world.
Item startingPlaceOf(Node* node);
/// The place that a node shows in members called `position` and `orientation`, if it has the first. Before a run, one
/// that is given a place shows that.
std::optional<Item> placeShownBy(Node& node);
/// Turns a place that is given in `outer` into one that is given as `outer` is.
void placeIn(const Item& outer, Item& item);

}  // namespace vtb::scene
