#pragma once

#include <vtb/scene/scene.hpp>

#include <functional>
#include <optional>
#include <unordered_map>

/// All that a view shows of one instant, as plain data.
namespace vtb::scene {

/// Many things that look alike, as columns. A view draws them with a fixed number of calls, and turns each so that its
/// x axis points the way that it moves.
struct Crowd {
    NodeId subject;
    Form form = Form::Box;
    std::string file;  ///< glTF, drawn instead of the form.
    Colour colour;
    bool upright = false;            ///< They turn only about z.
    std::vector<std::string> clips;  ///< For each state, the file's animation that shows it.
    std::optional<Time> since;       ///< When it last moved, if it does so at a pace of its own.

    std::vector<std::int64_t> ids;
    std::vector<float> positions;  ///< x, y and z of each, in the world.
    std::vector<float> sizes;      ///< The edge of the cube that a form fills, or a file's scale. One may serve all.
    std::vector<std::uint8_t> states;    ///< Indexes of `clips`; empty if all are in the first.
    std::vector<std::int32_t> partners;  ///< The row of the one that each acts with, or -1; empty if none does.

    friend bool operator==(const Crowd&, const Crowd&) = default;
};

/// What holds for the whole world.
struct Ambience {
    double fog = 0;       ///< Its density, in 1/m: at the distance d, the share exp(-fog d) of a colour is left.
    double daylight = 1;  ///< 0 is night.
    double alarm = 0;     ///< From 0 to 1: how strongly red light flashes.
};

/// A part that a hand can turn, and so set a number.
struct Control {
    enum class Kind : std::uint8_t { Wheel, Lever };

    NodeId look;  ///< It is grabbed by this look, or by one that lies inside it in the tree.
    Kind kind = Kind::Wheel;
    std::string label;
    std::string sets;  ///< The path of a property, such as "valve:turns".
    double value = 0;  ///< Like `low` and `high`, in that property's unit.
    double low = 0;
    double high = 1;
    Vector3 pivot;     ///< In the world.
    Vector3 axis;      ///< In the world, of length 1.
    double angle = 1;  ///< Radians about the axis, by the right hand, from `low` to `high`.
};

/// Words in the world, such as a forecast's warning.
struct Sign {
    NodeId subject;
    std::string text;
    std::optional<Vector3> position;  ///< Without one, it stands above the whole scene.
    bool warns = false;
};

struct VTB_EXPORT Stage {
    Time time;
    std::vector<Item> items;
    std::vector<Crowd> crowds;
    std::vector<Control> controls;
    std::vector<Sign> signs;
    std::vector<Scale> scales;
    Ambience ambience;
    std::unordered_map<std::uint32_t, std::string> paths;  ///< Of every node that it names, by the slot of its id.

    /// Empty for a node that it does not name.
    const std::string& pathOf(NodeId node) const;
};

/// The model as it is now. Call it on the simulation's thread, between instants.
VTB_EXPORT Stage captureStage(Database& database);

/// In the format that docs/scene.md describes. `fileName` gives what a receiver is to call each glTF file.
VTB_EXPORT std::string encode(const Stage& stage, const std::function<std::string(const std::string&)>& fileName = {});
/// Throws if the bytes are damaged. Its node ids mean something only to its own `paths`.
VTB_EXPORT Stage decodeStage(std::string_view bytes);

}  // namespace vtb::scene
