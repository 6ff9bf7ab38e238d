#pragma once

#include "editor.hpp"

#include <vtb/catalog/catalog.hpp>

/// Building with the parts of the catalog.
namespace vtb::gui {

inline constexpr std::string_view partClass = "catalog.Component";
inline constexpr std::string_view routeClass = "catalog.Route";

struct FreeSocket {
    Node* part = nullptr;
    catalog::Socket socket;
};

/// A free outlet and a free inlet of two parts under one parent.
struct Joint {
    std::string parent;
    std::string from;  ///< From the parent, as is the next.
    std::string to;
    std::string route;  ///< Its type; empty where they touch.
};

/// How a part must be moved, and turned about its origin, to meet another.
struct Snap {
    Vector3 shift;
    Quaternion turn;
    Joint joint;
};

/// Those of the parts under `parent` at which no route or connector ends.
std::vector<FreeSocket> freeSocketsUnder(Node& parent);
/// The outermost part or route that a node is in, or is. Null if there is none.
Node* partAround(Node& node);
/// With the nodes that its type needs. Returns its key.
std::string addPart(Editor& editor, const std::string& parent, const std::string& type,
                    std::vector<Attribute> attributes);
/// For a part that is held `shift` from its place: the socket that is nearest to one of its own as seen from `eye`, if
/// that is within a few degrees.
std::optional<Snap> findSnap(const Node& part, Vector3 shift, Vector3 eye);
/// The nearest pair, from an outlet of `first` if it has one that fits. Throws if there is none.
Joint findJoint(const Node& first, const Node& second);
void addJoint(Editor& editor, const Joint& joint);

}  // namespace vtb::gui
