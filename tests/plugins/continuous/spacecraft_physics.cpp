// The closed forms that the spacecraft plugin is held to, written as equations for both solvers.
#include <simulate.hpp>

#include <vtb/text.hpp>

#include <cmath>
#include <numbers>

using namespace vtb;
using namespace vtb::test;

namespace {

constexpr double turn = 2 * std::numbers::pi;

/// Calls `check(value)` for each solver, where `value(path, time)` runs on to that time.
template <class Check>
void withBothSolvers(const std::string& attributes, const std::string& crossings, Check check) {
    for (const std::string solver : {"cvode", "qss2"}) {
        CAPTURE(solver);
        Simulation simulation(runtime(), modelOf("<continuous.Equations name='s' solver='" + solver + "' " +
                                                 attributes + ">" + crossings + "</continuous.Equations>"));
        check([&](const std::string& path, double time) {
            simulation.runUntil(Time() + fromSeconds(time));
            return realAt(simulation, path);
        });
    }
}

}  // namespace

// Lengths are in orbit radii, and times in radians of the orbit.
TEST_CASE("both solvers give the J2 drift of the node") {
    const double j2 = 1e-3;
    const double inclination = 1;
    const std::string orbit = "period='1' states='x=1 v=" + formatNumber(std::cos(inclination)) +
                              " w=" + formatNumber(std::sin(inclination)) + R"(' parameters='j=1.5e-3' equations='
        rr = x^2 + y^2 + z^2; pull = -1 / rr^1.5; across = pull * (1 + j / rr * (1 - 5 * z^2 / rr));
        der(x) = u; der(y) = v; der(z) = w; der(u) = across * x; der(v) = across * y;
        der(w) = (across + 2 * pull * j / rr) * z; der(node) = 0')";
    withBothSolvers(orbit, "<continuous.Crossing name='rise' when='z > 0' reset='node = atan(y / x)'/>",
                    [&](auto value) {
                        const double rate = value("s:node", 5.5 * turn) / value("s/rise:time", 5.5 * turn);
                        // First-order theory is off by a few times J2.
                        CHECK(std::abs((rate / (-1.5 * j2 * std::cos(inclination))) - 1) < 5e-3);
                    });
}

TEST_CASE("both solvers give the length of an eclipse and the battery's energy after it") {
    const double earthRadius = 0.9;
    const double eclipse = 2 * std::asin(earthRadius);
    withBothSolvers(R"(period='0.5' states='x=1 v=1 lit=1 energy=50' parameters='earth=0.9' equations='
        r3 = (x^2 + y^2)^1.5; der(x) = u; der(y) = v; der(u) = -x / r3; der(v) = -y / r3;
        der(energy) = 30 * lit - 20; shade = x + sqrt(abs(x^2 + y^2 - earth^2))')",
                    "<continuous.Crossing name='dusk' when='shade &lt; 0' reset='lit = 0'/>"
                    "<continuous.Crossing name='dawn' when='shade > 0' reset='lit = 1'/>",
                    [&](auto value) {
                        CHECK(std::abs(value("s/dawn:time", 6) - value("s/dusk:time", 6) - eclipse) < 1e-5);
                        CHECK(std::abs(value("s:energy", 6) - (50 + (10 * 6) - (30 * eclipse))) < 3e-4);
                    });
}

TEST_CASE("both solvers give torque-free precession") {
    // With the moments 2, 2 and 3, the rate goes round the body at half the spin.
    withBothSolvers("period='1' states='p=0.1 r=2' equations='der(p) = -q * r / 2; der(q) = p * r / 2; der(r) = 0'", "",
                    [](auto value) {
                        CHECK(std::abs(value("s:p", 10) - (0.1 * std::cos(10))) < 1e-6);
                        CHECK(std::abs(value("s:q", 10) - (0.1 * std::sin(10))) < 1e-6);
                    });
}

TEST_CASE("both solvers keep the angular momentum of a body with wheels") {
    withBothSolvers(R"(period='1' states='p=0.1 q=-0.2 r=0.05' equations='
        hx = 10 * p + a; hy = 12 * q + b; hz = 15 * r + c; der(a) = 0.1 * cos(t); der(b) = 0.05; der(c) = -0.02;
        der(p) = (hy * r - hz * q - 0.1 * cos(t)) / 10; der(q) = (hz * p - hx * r - 0.05) / 12;
        der(r) = (hx * q - hy * p + 0.02) / 15; size = sqrt(hx^2 + hy^2 + hz^2)')",
                    "", [](auto value) {
                        CHECK(std::abs(value("s:b", 30) - 1.5) < 1e-6);
                        CHECK(std::abs((value("s:size", 30) / std::hypot(1, 2.4, 0.75)) - 1) < 1e-5);
                    });
}

TEST_CASE("both solvers keep angular momentum through undocking") {
    // One of two equal modules, which circle each other until the dock lets go.
    withBothSolvers(R"(period='1' states='x=1 v=0.5 docked=1' equations='
        der(x) = u; der(y) = v; der(u) = -docked * x / 4; der(v) = -docked * y / 4;
        momentum = x * v - y * u; distance = sqrt(x^2 + y^2)')",
                    "<continuous.Crossing when='t > 2.5' reset='docked = 0'/>", [](auto value) {
                        CHECK(std::abs(value("s:momentum", 8) - 0.5) < 0.5e-5);
                        CHECK(std::abs(value("s:distance", 8) - std::hypot(1, 0.5 * 5.5)) < 1e-5);
                    });
}

TEST_CASE("both solvers come to radiative equilibrium") {
    withBothSolvers(
        "period='100' states='T=200' equations='der(T) = (0.3 * 1361 - 0.8 * 5.670374419e-8 * T^4) / 500'", "",
        [](auto value) {
            CHECK(std::abs(value("s:T", 3000) - std::pow(0.3 * 1361 / (0.8 * 5.670374419e-8), 0.25)) < 1e-3);
        });
}
