#pragma once

#include <vtb/scene/drawing.hpp>

namespace vtb::scene {

/// The colour at `share`, from 0 to 1, of the way through evenly spaced ones.
Colour blend(const std::vector<Colour>& colours, double share);

}  // namespace vtb::scene
