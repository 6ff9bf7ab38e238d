#pragma once

#include "../mechanics/worlds.hpp"

namespace vtb::mechanics {

inline constexpr double mu = 3.986004418e14;
inline constexpr double earth = 6'378'137;
inline constexpr double sigma = 5.670374419e-8;

/// A weightless world `w`. Tags of this plugin are written "<:Orbit".
inline Document craft(std::string inside, const std::string& period, double stop = 1) {
    for (std::size_t at = inside.find("<:"); at != std::string::npos; at = inside.find("<:"))
        inside.replace(at, 2, "<spacecraft.");
    return world(inside, "gravity='0 0 0' period='" + period + "'",
                 "<Set path=':stop' value='" + std::to_string(stop) + "'/>");
}

inline std::string hull(const std::string& inside, const std::string& attributes = "") {
    return "<.Body name='b' mass='100' inertia='10 12 15' " + attributes + ">" + inside + "</.Body>";
}

/// The sun stays on the z axis, square to the orbit, so there is no eclipse.
inline const std::string alwaysSunny = "<:Orbit name='o' altitude='500 km' fixedSun='0 0 1'/>";

inline double relativeError(double value, double expected) {
    return std::abs((value / expected) - 1);
}

}  // namespace vtb::mechanics
