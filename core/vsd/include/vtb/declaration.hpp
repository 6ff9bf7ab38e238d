#pragma once

#include <vtb/class_builder.hpp>

namespace vtb {

/// A member that a model file declares, for a node whose class cannot know it.
struct Declaration {
    std::string name;
    const Type* type = nullptr;
    Unit unit;
    std::string member;  ///< What the node calls it: see Shape::freeName.
};

/// Adds the members that a shaping parameter lists, such as "T[degC] gain on[boolean] 'room name'[text]". Brackets hold
/// a unit, or else boolean, integer or text. Throws if the list is malformed.
std::vector<Declaration> declareMembers(Shape& shape, Role role, std::string_view parameter, std::string_view help);

}  // namespace vtb
