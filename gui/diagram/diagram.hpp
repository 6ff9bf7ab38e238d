#pragma once

#include <editing/design.hpp>

/// The children of one node as boxes and wires, on a grid. It knows no widgets.
namespace vtb::gui {

inline constexpr int gridStep = 10;
inline constexpr int headerHeight = 40;
inline constexpr int pinPitch = 20;

struct Pin {
    std::string path;  ///< From the model.
    std::string label;
    std::string help;
    std::string kind;  ///< Of a signal, its type; otherwise the port's kind. It chooses the colour.
    bool right = false;
    bool carriesMessages = false;
    bool isPort = true;  ///< False for a reference, and where the node is unknown.
    int wires = 0;
    int offset = 0;  ///< From the top of its box.
};

struct Box {
    enum class Style : std::uint8_t {
        Block,
        Port,     ///< Of the enclosing node.
        Outside,  ///< The far end of a connector that leaves the enclosing node.
    };

    std::string key;
    std::string title;
    std::string caption;
    std::string className;
    Style style = Style::Block;
    bool opens = false;  ///< It has children.
    bool isFaulty = false;
    bool isOverridden = false;
    bool isObserver = false;
    bool isPlaced = false;  ///< Its position is given.
    int hiddenPins = 0;
    std::vector<Pin> pins;
    Position at;
    int width = 0;
    int height = 0;

    Position pinAt(std::size_t pin) const { return {at.x + (pins[pin].right ? width : 0), at.y + pins[pin].offset}; }
    bool overlaps(const Box& other, int margin = 0) const {
        return at.x < other.at.x + other.width + margin && other.at.x < at.x + width + margin &&
               at.y < other.at.y + other.height + margin && other.at.y < at.y + height + margin;
    }
};

struct PinIndex {
    std::size_t box = 0;
    std::size_t pin = 0;
    friend auto operator<=>(PinIndex, PinIndex) = default;
};

struct Link {
    std::string key;  ///< Of the connector or Port; empty for a reference.
    PinIndex from;
    PinIndex to;
    bool isBroken = false;
    std::vector<Position> route;  ///< Its corners, from pin to pin.
};

struct Diagram {
    /// With more children than this, only the surroundings of one are shown.
    static constexpr std::size_t mostBoxes = 500;
    static constexpr std::size_t surroundings = 30;

    const Pin& pin(PinIndex index) const { return boxes[index.box].pins[index.pin]; }
    Position pinAt(PinIndex index) const { return boxes[index.box].pinAt(index.pin); }

    std::vector<Box> boxes;
    std::vector<Link> links;
    bool isExcerpt = false;
};

struct DiagramOptions {
    const Node* focus = nullptr;        ///< The child that an excerpt is around.
    std::set<std::string> withAllPins;  ///< Other boxes leave out unconnected ports, if they have many.
    std::function<int(const std::string& text, bool isTitle)> widthOf;
};

/// The boxes have their sizes, and positions where the file gives them.
Diagram makeDiagram(const Design& design, Node& level, const DiagramOptions& options);
/// Places the boxes that have no position: in columns along the flow, and clear of those that have one.
void layOut(Diagram& diagram);
/// Leads the wires round the boxes at right angles, with few bends and crossings.
void route(Diagram& diagram);
/// With no regard for what is in the way.
void routeDirectly(const Diagram& diagram, Link& link);

}  // namespace vtb::gui
