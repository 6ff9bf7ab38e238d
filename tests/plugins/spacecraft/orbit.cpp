#include "craft.hpp"

using namespace vtb;
using namespace vtb::mechanics;

namespace {

double keplerPeriod(double axis) {
    return 2 * pi * std::sqrt(axis * axis * axis / mu);
}

double axisOf(const Trial& trial) {
    const Vector3 v = trial.vector("o:velocity");
    return 1 / ((2 / norm(trial.vector("o:position"))) - (dot(v, v) / mu));
}

}  // namespace

TEST_CASE("an ellipse closes after Kepler's period") {
    const double axis = std::cbrt(mu * std::pow(8000 / (2 * pi), 2));
    Trial trial(craft("<:Orbit name='o' j2='0' eccentricity='0.2' inclination='50 deg' semiMajorAxis='" +
                          std::to_string(axis) + "'/>",
                      "10 s", 8000));
    const Vector3 start = trial.vector("o:position");
    CHECK(norm(start - Vector3{0.8 * axis, 0, 0}) < 1e-5);
    CHECK(trial.until(4000).miss("o:position", {-1.2 * axis, 0, 0}) < 1e-3);
    CHECK(trial.until(8000).miss("o:position", start) < 1e-3);
}

TEST_CASE("J2 turns the node at the rate of first-order theory") {
    for (const double degrees : {51.6, 98.0}) {
        const double axis = 7e6;
        Trial trial(craft("<:Orbit name='o' semiMajorAxis='7000 km' trueAnomaly='45 deg' inclination='" +
                              std::to_string(degrees) + " deg'/>",
                          "20 s", 1e5));
        const double time = 20 * std::round(10 * keplerPeriod(axis) / 20);
        const double rate = -1.5 * 1.08262668e-3 * std::pow(earth / axis, 2) * 2 * pi / keplerPeriod(axis) *
                            std::cos(degrees * pi / 180);
        // The theory is for mean elements, which differ from those given by a few times J2.
        CHECK(relativeError(trial.until(time).real("o:ascendingNode"), rate * time) < 0.005);
    }
}

TEST_CASE("drag lowers a circular orbit as the closed form says") {
    Trial trial(
        craft("<:Orbit name='o' j2='0' altitude='400 km' dragArea='2' density='4e-12'/>" + hull(""), "10 s", 6e3));
    const double axis = earth + 400e3;
    const double headwind = 1 - (7.292115e-5 * axis / std::sqrt(mu / axis));
    const double rate = 4e-12 * 2.2 * 2 / 100 * std::sqrt(mu * axis) * headwind * headwind;
    CHECK(relativeError(axis - axisOf(trial.until(5550)), rate * 5550) < 0.001);
}

TEST_CASE("an eclipse and its penumbra last as long as geometry says") {
    for (const double beta : {0.0, 0.7}) {
        Trial trial(craft(
            "<:Orbit name='o' j2='0' semiMajorAxis='7000 km' fixedSun='1 0 " + std::to_string(std::tan(beta)) + "'/>",
            "0.5 s", 6000));
        double dark = 0;
        double dim = 0;
        for (int step = 3000; step < 9000; ++step) {
            dark += trial.until(step / 2.0).read<bool>("o:eclipse") ? 0.5 : 0;
            dim += trial.real("o:sunlight") > 0 && trial.real("o:sunlight") < 1 ? 0.5 : 0;
        }
        const double period = keplerPeriod(7e6);
        CHECK(std::abs(dark - (period / pi * std::acos(std::sqrt(1 - std::pow(earth / 7e6, 2)) / std::cos(beta)))) < 1);
        if (beta == 0) CHECK(std::abs(dim - (2 * 0.533 / 360 * period)) < 1);  // the sun is 0.533 degrees wide
    }
}

TEST_CASE("the sun stands where the seasons of the year 2000 put it") {
    const auto sunOn = [](const std::string& date) {
        return Trial(craft("<:Orbit name='o' altitude='500 km' epoch='" + date + "'/>", "1 s")).vector("o:sun");
    };
    const double tilt = 23.439 * pi / 180;
    CHECK(norm(sunOn("2000-03-20T07:35:00Z") - Vector3{1, 0, 0}) < 3e-4);
    CHECK(norm(sunOn("2000-06-21 01:48") - Vector3{0, std::cos(tilt), std::sin(tilt)}) < 3e-4);
    CHECK(sunOn("2000-06-21") == sunOn("2000-06-21T00:00:00"));
    CHECK(sunOn("2000-06-21") == sunOn("2000-06-21T00:00:00.000Z"));
    CHECK(sunOn("2000-06-21") == sunOn("2000-06-21T02:00:00+02:00"));
}

TEST_CASE("impossible orbits are refused by name") {
    const auto found = [](const std::string& attributes) {
        return findingsIn(craft("<:Orbit name='o' " + attributes + "/>", "1 s"));
    };
    for (const char* inside : {"semiMajorAxis='500 km'", "altitude='-1 km'", "altitude='500 km' eccentricity='0.1'"})
        CHECK_CONTAINS(found(inside), "'w/o': the orbit is inside the Earth");
    CHECK_CONTAINS(findingsIn(world("<spacecraft.Orbit altitude='1e6'/>")), "a world in orbit is weightless");
    CHECK_CONTAINS(findingsIn(modelOf("<spacecraft.Orbit altitude='1e6'/>")), "under a mechanics.World");
    CHECK_CONTAINS(found(""), "give either 'altitude' or 'semiMajorAxis'");
    CHECK_CONTAINS(found("altitude='inf'"), "must be finite");
    CHECK_CONTAINS(found("altitude='500 km' epoch='2030-02-30'"), "its epoch '2030-02-30' is not a date");
    CHECK_CONTAINS(found("altitude='500 km' dragArea='1'"), "drag needs a 'mass'");
    CHECK_CONTAINS(findingsIn(craft(alwaysSunny + "<:Orbit altitude='1e6'/>", "1 s")), "has 'w/o' already");
    CHECK_CONTAINS(findingsIn(craft("<:SunSensor name='s'/>", "1 s")), "'w/s' needs a spacecraft.Orbit");
}

TEST_CASE("an orbit that decays to the ground stops the run") {
    Trial trial(craft("<:Orbit name='o' altitude='100 km' mass='1' dragArea='100'/>", "10 s", 1e5));
    CHECK_ERROR(trial.until(1e5), "the orbit 'w/o' has reached the Earth's surface");
}

TEST_CASE("an orbit survives time travel") {
    checkTimeTravel(craft("<:Orbit altitude='400 km' inclination='1' mass='50' dragArea='1'/>", "10 s", 6000),
                    {15_s, 3000_s});
}
