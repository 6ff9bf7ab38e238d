#include "sun.hpp"

#include <vtb/text.hpp>

namespace vtb::spacecraft {
namespace {

constexpr double sunRadius = 695'700'000;
constexpr double solarConstant = 1361;

/// The share of a disc that another leaves uncovered. The arguments are their radii and the gap between their centres.
double uncovered(double sun, double earth, double apart) {
    if (apart >= sun + earth) return 1;
    if (apart <= earth - sun) return 0;
    if (apart <= sun - earth) return 1 - (earth * earth / (sun * sun));
    const auto segment = [apart](double radius, double other) {
        const double cosine = ((apart * apart) + (radius * radius) - (other * other)) / (2 * apart * radius);
        const double half = std::acos(std::clamp(cosine, -1.0, 1.0));
        return radius * radius * (half - (std::sin(2 * half) / 2));
    };
    return std::clamp(1 - ((segment(sun, earth) + segment(earth, sun)) / (pi * sun * sun)), 0.0, 1.0);
}

}  // namespace

std::optional<double> daysSince2000(const std::string& date) {
    constexpr double noonOf2000 = 946'728'000;  // in seconds since 1970
    const std::optional<std::int64_t> nanoseconds = parseTimestamp(trim(date));
    if (!nanoseconds) return std::nullopt;
    return ((static_cast<double>(*nanoseconds) / 1e9) - noonOf2000) / 86400;
}

Vector3 sunPosition(double days) {
    // The mean orbit, with the equation of the centre to second order.
    const double anomaly = (357.528 + (0.9856003 * days)) * degree;
    const double longitude =
        (280.460 + (0.9856474 * days) + (1.915 * std::sin(anomaly)) + (0.020 * std::sin(2 * anomaly))) * degree;
    const double tilt = (23.439 - (4e-7 * days)) * degree;
    const double distance = 1.00014 - (0.01671 * std::cos(anomaly)) - (0.00014 * std::cos(2 * anomaly));
    return distance * astronomicalUnit *
           Vector3{std::cos(longitude), std::cos(tilt) * std::sin(longitude), std::sin(tilt) * std::sin(longitude)};
}

Sky skyAt(Vector3 position, Vector3 sun) {
    const double distance = norm(sun - position);
    Sky sky;
    sky.sun = (1 / distance) * (sun - position);
    sky.nadir = (-1 / norm(position)) * position;
    sky.earthAngle = std::asin(std::min(1.0, earthRadius / norm(position)));
    const double apart = angleBetween(sky.sun, sky.nadir);
    sky.sunlight = uncovered(sunRadius / distance, sky.earthAngle, apart);
    sky.irradiance = sky.sunlight * solarConstant * astronomicalUnit * astronomicalUnit / (distance * distance);
    sky.eclipse = apart < sky.earthAngle;
    return sky;
}

}  // namespace vtb::spacecraft
