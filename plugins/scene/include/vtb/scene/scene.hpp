#pragma once

#include <vtb/plugin.hpp>

/// How a model looks, as plain data that a view can keep and draw on a thread of its own.
namespace vtb::scene {

/// A shape fills the box that its size gives. Cylinders, cones and capsules lie along z, and a plane faces z.
enum class Form : std::uint8_t { Box, Sphere, Cylinder, Cone, Capsule, Plane, None };

/// In sRGB, each from 0 to 1.
struct Colour {
    double red = 1;
    double green = 1;
    double blue = 1;

    friend bool operator==(const Colour&, const Colour&) = default;
};

struct Item {
    NodeId look;
    NodeId subject;  ///< The node that it shows, and that a click on it selects.
    Form form = Form::None;
    std::string file;  ///< glTF, drawn instead of the form.
    Vector3 size;      ///< In metres; for a file, its scale.
    Vector3 position;  ///< In the world.
    Quaternion orientation;
    Colour colour;  ///< A file's own colours are multiplied by it.
    double opacity = 1;
    bool visible = true;
    bool solid = false;  ///< No one of a crowd is shown inside its box, or its sphere or cylinder.
};

/// What the colours of `colourOnScale` stand for.
struct Scale {
    std::string title;  ///< With the unit.
    double lowest = 0;
    double highest = 1;
    bool isLogarithmic = false;
};

/// Internal. What an editor changes to move a look: a node with `at`, and `rotation` or `rollPitchYaw`.
struct Handle {
    NodeId node;  ///< The look's subject if that is placed by those parameters; otherwise the look.
    Vector3 at;
    Quaternion rotation;
    Quaternion outer;  ///< The axes in which both are given, in the world.
};

/// Internal. Of the look of an Item, or of a node that is placed by those parameters.
VTB_EXPORT Handle handleOf(Node& node);

}  // namespace vtb::scene
