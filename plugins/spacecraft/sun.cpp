#include "sun.hpp"

#include <chrono>
#include <iomanip>
#include <sstream>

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
    using namespace std::chrono;
    std::string text = date.ends_with('Z') ? date.substr(0, date.size() - 1) : date;
    std::replace(text.begin(), text.end(), ' ', 'T');
    if (text.size() == 10) text += "T00:00";
    if (text.size() == 16) text += ":00";
    std::tm parts{};
    std::istringstream stream(text);
    stream >> std::get_time(&parts, "%Y-%m-%dT%H:%M:%S");
    const year_month_day given = year(parts.tm_year + 1900) / (parts.tm_mon + 1) / parts.tm_mday;
    if (text.size() != 19 || stream.fail() || !given.ok()) return std::nullopt;
    const double ofDay = ((parts.tm_hour * 3600.0) + (parts.tm_min * 60.0) + parts.tm_sec) / 86400;
    return static_cast<double>((sys_days(given) - sys_days(year(2000) / 1 / 1)).count()) + ofDay - 0.5;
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
