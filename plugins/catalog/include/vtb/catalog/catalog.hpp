#pragma once

#include <vtb/geometry.hpp>
#include <vtb/plugin.hpp>

/// Internal. What an editor needs to build a plant from catalog parts.
namespace vtb::catalog {

/// Where a route can end.
struct Socket {
    std::string name;
    Vector3 position;
    Vector3 direction;  ///< Outwards, of length 1.
    std::string route;  ///< The type that joins it to another.
    bool isOutlet = false;
};

struct TypeSummary {
    std::string name;
    std::string help;
    std::vector<std::string> sheets;
    std::vector<std::string> malfunctions;
    std::vector<std::string> needs;  ///< Classes of which the model must have a node, such as a solver.
    bool isRoute = false;
};

/// Those in `folder`, if one is given, and in `catalog` of the library path. Throws if one is wrong.
VTB_EXPORT std::vector<TypeSummary> listTypes(const std::string& folder = {});

/// In the world; none unless it is a catalog.Component.
VTB_EXPORT std::vector<Socket> socketsOf(const Node& node);

}  // namespace vtb::catalog
