#include "worlds.hpp"

#include <functional>

using namespace vtb;
using namespace vtb::mechanics;

namespace {

/// Judges 4,000 readings by four standard errors: mean, deviation, and correlation with the reading before.
void checkWhiteNoise(const Document& model, double mean, double deviation, const std::function<double(Trial&)>& read) {
    constexpr int count = 4000;
    Trial trial(model);
    double sum = 0, squares = 0, products = 0, last = 0;
    for (int i = 1; i <= count; ++i) {
        const double error = (read(trial.until(i * 0.001)) - mean) / deviation;
        sum += error;
        squares += error * error;
        products += error * std::exchange(last, error);
    }
    CHECK(std::abs(sum / count) < 4 / std::sqrt(count));
    CHECK(std::abs(std::sqrt(squares / count) - 1) < 4 / std::sqrt(2 * count));
    CHECK(std::abs(products / count) < 4 / std::sqrt(count));
}

}  // namespace

TEST_CASE("an IMU reads gravity at rest and nothing in free fall") {
    Trial trial(
        world("<.Imu name='ground' rollPitchYaw='90 0 0 deg'/><.Imu name='narrow' accelerometerRange='2'/>"
              "<.Body name='b' mass='1' inertia='1 1 1' startVelocity='3 0 0' startAngularVelocity='0 1 2'><.Imu "
              "name='imu'/></.Body>"));
    CHECK(trial.until(0.1).miss("ground:acceleration", {0, g, 0}) < 1e-12);
    CHECK(trial.miss("narrow:acceleration", {0, 0, 2}) < 1e-12);
    CHECK(trial.miss("b/imu:acceleration", {}) < 1e-12);
    CHECK(trial.miss("b/imu:angularVelocity", {0, 1, 2}) < 1e-12);
}

TEST_CASE("an IMU on an arm reads centripetal and tangential acceleration") {
    Trial trial(
        world("<.Body name='arm' mass='1' inertia='1 1 1' at='1 0 0'><.Frame name='f' at='1 0 0'><.Imu "
              "name='imu'/></.Frame></.Body>"
              "<.Hinge grounded='true' name='h' child='arm' at='-1 0 0'/><.Motor joint='h' torque='6'/>"));
    CHECK(trial.until(1).miss("arm/f/imu:acceleration", {-3 * 3 * 2, 3 * 2, g}) < 1e-9);
    CHECK(trial.miss("arm/f/imu:angularVelocity", {0, 0, 3}) < 1e-10);
}

TEST_CASE("an encoder counts and holds its reading for its period") {
    Trial trial(space(
        "<.Body name='b' mass='1' inertia='1 1 1'/><.Hinge grounded='true' name='h' child='b' startSpeed='-600 rpm'/>"
        "<.Encoder name='e' joint='h' counts='97' period='10 ms'/>"));
    CHECK(trial.until(0.219).read<std::int64_t>("e:count") == -204);  // 2.1 turns
    CHECK(std::abs(trial.real("e:angle") + (204 * 2 * pi / 97)) < 1e-12);
    CHECK(std::abs(trial.real("e:speed") + ((204 - 194) * 2 * pi / 97 / 0.01)) < 1e-9);
}

TEST_CASE("a lidar measures its surroundings and not its own robot") {
    Trial trial(
        space("<.Shape form='plane' at='0 0 -1'/><.Shape size='2 2 1' at='4 0 0'/><.Shape form='sphere' size='0.5' "
              "at='0 2 0'/>"
              "<.Shape form='hull' size='0 -1 -1 0 1 -1 0 0 1 -1 0 0' at='-5 0 0'/>"
              "<.Body name='robot' mass='1' startVelocity='1 0 0'><.Shape size='0.2 0.2 0.2'/>"
              "<.Lidar name='lidar' rays='4' range='20' elevations='0 -60 deg'/></.Body>"
              "<.Body name='wheel' mass='1' at='0 -0.5 0'><.Shape form='cylinder' size='0.1 0.1'/></.Body><.Hinge "
              "parent='robot' child='wheel'/>"));
    const double floor = 1 / std::sin(pi / 3);
    const Array expected{3, 1.5, 5, 20, floor, floor, floor, floor};
    const auto ranges = trial.read<Array>("robot/lidar:ranges");
    REQUIRE(ranges.size() == expected.size());
    for (std::size_t i = 0; i < ranges.size(); ++i) CHECK(std::abs(ranges[i] - expected[i]) < 1e-6);
    CHECK(std::abs(trial.until(1).read<Array>("robot/lidar:ranges")[0] - 2) < 1e-9);
    CHECK(std::abs(trial.real("robot/lidar:nearest") - floor) < 1e-9);
}

TEST_CASE("noise has the stated statistics") {
    checkWhiteNoise(world("<.Imu name='s' gyroNoise='0.02' gyroBias='0 0.1 0'/>"), 0.1, 0.02,
                    [](Trial& t) { return t.vector("s:angularVelocity").y; });
    checkWhiteNoise(world("<.Imu name='s' accelerometerNoise='0.3' accelerometerBias='0 0 1'/>"), g + 1, 0.3,
                    [](Trial& t) { return t.vector("s:acceleration").z; });
    checkWhiteNoise(world("<.Imu name='s' gyroDrift='0.5'/>"), 0, 0.5 * std::sqrt(0.001),
                    [last = 0.0](Trial& t) mutable {
                        const double before = std::exchange(last, t.vector("s:angularVelocity").x);
                        return last - before;
                    });
    checkWhiteNoise(world("<.Shape size='2 2 2' at='4 0 0'/><.Lidar name='s' rays='1' noise='1 cm'/>"), 3, 0.01,
                    [](Trial& t) { return t.real("s:nearest"); });
    checkWhiteNoise(
        world("<.Body name='b' mass='1' inertia='1 1 1'/><.Hinge grounded='true' name='h' child='b' startAngle='1'/>"
              "<.Encoder name='s' joint='h' noise='0.05'/>"),
        1, 0.05, [](Trial& t) { return t.real("s:angle"); });
}

TEST_CASE("noise depends on the seed and not on other sensors") {
    const auto reading = [](const std::string& more, const std::string& beside) {
        return Trial(world(more + "<.Imu name='s' gyroNoise='1'/>", "period='1 ms'", beside))
            .until(0.01)
            .vector("s:angularVelocity")
            .x;
    };
    CHECK(reading("", "") == reading("<.Imu gyroNoise='1'/>", ""));
    CHECK(reading("", "") != reading("", "<Set path=':seed' value='7'/>"));
}
