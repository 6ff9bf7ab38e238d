#pragma once

#include "places.hpp"

namespace vtb::gui {

/// What finds, after the moves, all that a pattern finds from `scope` now: the pattern itself, unless nothing is left
/// for it, and a path for each node that has escaped it.
std::vector<Place> followPattern(std::string_view pattern, Node& scope, const Moves& moves);

}  // namespace vtb::gui
