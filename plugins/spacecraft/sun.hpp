#pragma once

#include "common.hpp"

namespace vtb::spacecraft {

inline constexpr double earthRadius = 6'378'137;
inline constexpr double astronomicalUnit = 149'597'870'700;

/// What a craft sees, in the world's axes.
struct Sky {
    Vector3 sun;            ///< Of length 1.
    Vector3 nadir;          ///< Of length 1.
    double earthAngle = 0;  ///< From the nadir to the limb.
    double sunlight = 0;    ///< The share of the sun's disc that shows.
    double irradiance = 0;
    bool eclipse = false;

    /// On one side of a square metre.
    double lightOn(Vector3 normal) const { return irradiance * std::max(0.0, dot(normal, sun)); }
};

/// Days since noon on 1 January 2000. Empty if the text is no ISO 8601 date from 1900 to 2190.
std::optional<double> daysSince2000(const std::string& date);
/// From the Earth's centre, in the axes of the equator and equinox of that day.
Vector3 sunPosition(double days);
Sky skyAt(Vector3 position, Vector3 sun);

}  // namespace vtb::spacecraft
