#pragma once

#include "places.hpp"

#include <vtb/database.hpp>

namespace vtb::gui {

/// "pump:speed" of an entry such as "pump:speed=0..1".
std::string_view withoutRange(std::string_view entry);

/// Nothing, rather than an error, if it leads nowhere.
std::vector<Selection> foundBy(std::string_view pattern, Node& scope);

/// What finds, after the moves, all that a pattern finds from `scope` now: the pattern itself, unless nothing is left
/// for it, and a path for each node that has escaped it.
std::vector<Place> followPattern(std::string_view pattern, Node& scope, const Moves& moves);

}  // namespace vtb::gui
