#pragma once

#include <vtb/scene/scene.hpp>

namespace vtb::scene {

/// `#rgb`, `#rrggbb` or a basic name of CSS. Throws for anything else.
Colour parseColour(std::string_view text);
/// The colour at `share`, from 0 to 1, of the way through evenly spaced ones.
Colour blend(const std::vector<Colour>& colours, double share);

}  // namespace vtb::scene
