#include "craft.hpp"

using namespace vtb;
using namespace vtb::mechanics;

TEST_CASE("a wheel turns its body the other way within its limits") {
    Trial trial(
        craft(hull("<:Wheel name='z' inertia='0.02' torque='1' maxTorque='0.1' maxSpeed='20' efficiency='0.5'/>"),
              "10 ms", 10));
    CHECK(trial.until(2).miss("b:angularVelocity", {0, 0, -0.2 / 15}) < 1e-12);
    const double speed = (0.2 / 0.02) + (0.2 / 15);
    CHECK(relativeError(trial.real("b/z:speed"), speed) < 1e-12);
    CHECK(relativeError(trial.real("b/z:power"), 0.1 * speed / 0.5) < 1e-12);
    CHECK(!trial.read<bool>("b/z:saturated"));
    CHECK(std::abs(trial.until(6).real("b/z:speed") - 20) <= 0.1 * 0.01 / 15);  // the body's answer in one step
    CHECK(trial.read<bool>("b/z:saturated"));
    trial.post(Command::set("w/b/z:torque", -1.0));
    CHECK(trial.until(7).real("b/z:applied") == -0.1);
}

TEST_CASE("a wheel without power runs down by its friction") {
    Trial trial(
        craft(hull("<:Wheel name='z' inertia='0.02' torque='1' powered='false' friction='0.01' startSpeed='100'/>"),
              "10 ms", 3));
    CHECK(relativeError(trial.until(2).real("b/z:speed"), 100 * std::exp(-0.01 * ((1 / 0.02) + (1 / 15.0)) * 2)) <
          1e-5);
}

TEST_CASE("wheels and a tumbling body keep their angular momentum") {
    Trial trial(craft(hull("<:Wheel name='x' rollPitchYaw='0 90 0 deg' torque='0.05' startSpeed='100'/>"
                           "<:Wheel name='y' rollPitchYaw='-90 0 0 deg' torque='-0.02' friction='1e-4'/>"
                           "<:Wheel name='z' torque='0.1' maxSpeed='300'/>",
                           "startAngularVelocity='0.1 -0.2 0.15'"),
                      "10 ms", 60));
    const auto total = [&] {
        return trial.vector(":angularMomentum") + trial.vector("b/x:angularMomentum") +
               trial.vector("b/y:angularMomentum") + trial.vector("b/z:angularMomentum");
    };
    const Vector3 expected{(10.01 * 0.1) + 1, 12.01 * -0.2, 15.01 * 0.15};
    for (int time = 0; time <= 60; time += 10) {
        trial.until(time);
        CHECK(norm(total() - expected) < 1e-5 * norm(expected));
    }
    CHECK(trial.real("b/x:speed") > 399);
}

TEST_CASE("a spinning wheel makes its body nutate at the gyrostat's rate") {
    Trial trial(
        craft("<.Body name='b' mass='100' inertia='10 10 15' startAngularVelocity='0.001 0 0'>"
              "<:Wheel inertia='0.05' startSpeed='100'/></.Body>",
              "10 ms", 20));
    const double angle = 5.0 / 10 * 20;
    CHECK(trial.until(20).miss("b:angularVelocity", 0.001 * Vector3{std::cos(angle), std::sin(angle), 0}) < 1e-6);
}

TEST_CASE("a thruster pushes the body and the orbit until its propellant is gone") {
    const std::string orbit = "<:Orbit name='o' altitude='500 km'/>";
    Trial trial(
        craft(hull("<:Thruster name='t' thrust='20' throttle='0.5' specificImpulse='100' propellant='1 g'/>") + orbit,
              "10 ms"));
    Trial coasting(craft(orbit, "10 ms"));
    CHECK(trial.until(0.05).real("b/t:force") == 10);
    const Vector3 gain{0, 0, 0.001 * 100 * g / 100};
    CHECK(trial.until(0.2).miss("b:velocity", gain) < 1e-12);
    CHECK(trial.miss("o:velocity", coasting.until(0.2).vector("o:velocity") + gain) < 1e-9);
    CHECK(relativeError(trial.real("b/t:used"), 0.001) < 1e-12);

    Trial offset(craft(hull("<:Thruster at='0 0.5 0' thrust='2' throttle='7'/>"), "10 ms"));
    CHECK(offset.until(1).miss("b:angularVelocity", {0.1, 0, 0}) < 1e-12);
}

TEST_CASE("attitude sensors read in their own axes") {
    Trial trial(
        craft(hull("<.Frame name='f' rollPitchYaw='30 0 0 deg'><:Gyro name='g' bias='0.01 0 0'/>"
                   "<:StarTracker name='t' sunExclusion='20 deg' period='0.4 s'/><:SunSensor name='s'/></.Frame>",
                   "startAngularVelocity='0 0 0.1'") +
                  alwaysSunny,
              "10 ms", 2));
    const Vector3 up{0, 0.5, std::sqrt(0.75)};
    CHECK(trial.until(1).miss("b/f/g:angularVelocity", 0.1 * up + Vector3{0.01, 0, 0}) < 1e-12);
    CHECK(trial.miss("b/f/s:direction", up) < 1e-4);  // the parallax of the orbit
    const Quaternion error = inverse(turnAbout({0, 0, 1}, 0.08) * turnAbout({1, 0, 0}, pi / 6)) *
                             trial.read<Quaternion>("b/f/t:orientation");
    CHECK(norm({error.x, error.y, error.z}) < 1e-12);
    CHECK(trial.read<bool>("b/f/g:valid"));
    trial.post(Command::set("w/b/f/g:powered", false));
    CHECK(!trial.until(1.01).read<bool>("b/f/g:valid"));
}

TEST_CASE("the sun and the Earth and fast turns blind the sensors") {
    // The craft starts on the x axis.
    const auto sees = [](const std::string& sensor, const std::string& sun) {
        return Trial(craft("<:Orbit altitude='500 km' fixedSun='" + sun + "'/>" +
                               hull("<:" + sensor + " name='s'/>", "startAngularVelocity='0 0 0.1'"),
                           "10 ms"))
            .read<bool>("b/s:valid");
    };
    CHECK(sees("StarTracker", "1 0 1"));
    CHECK(!sees("StarTracker", "1 0 2"));
    CHECK(!sees("StarTracker maxRate='0.05'", "1 0 1"));
    CHECK(!sees("StarTracker rollPitchYaw='0 -30 0 deg'", "1 0 0"));
    CHECK(sees("SunSensor", "1 0 1"));
    CHECK(!sees("SunSensor", "2 0 1"));
    CHECK(!sees("SunSensor", "-1 0 1"));
}

TEST_CASE("the sensors' noise has the deviation that is asked for") {
    Trial trial(craft(alwaysSunny + "<:Gyro name='g' noise='0.01'/><:SunSensor name='s' noise='0.02'/>"
                                    "<:StarTracker name='t' sunExclusion='0' noise='0.001' rollNoise='0.005'/>",
                      "1 s", 3000));
    std::array<double, 4> squares{};
    for (int step = 1; step <= 2000; ++step) {
        const auto turn = trial.until(step).read<Quaternion>("t:orientation");
        const std::array scaled{trial.vector("g:angularVelocity").x / 0.01, trial.vector("s:direction").y / 0.02,
                                2 * turn.x / 0.001, 2 * turn.z / 0.005};
        for (std::size_t i = 0; i < 4; ++i) squares[i] += scaled[i] * scaled[i];
    }
    for (const double sum : squares) CHECK(relativeError(sum, 2000) < 4 * std::sqrt(2.0 / 2000));
}

TEST_CASE("an input that is not a number stops the run with node and time") {
    for (const std::string input : {"wheel:torque", "jet:throttle", "mass:heat", "load:demand"}) {
        Trial trial(craft(hull("<:Wheel name='wheel'/><:Thruster name='jet'/><:ThermalMass name='mass' capacity='1'/>"
                               "<:PowerBus name='bus'/><:Load name='load' bus='bus'/>"),
                          "10 ms"));
        trial.until(0.245).database().property("w/b/" + input).publish(std::nan(""));
        const std::string error = errorOf([&] { trial.until(1); });
        CHECK_CONTAINS(error, "'w/b/" + input.substr(0, input.find(':')) + "': its ");
        CHECK_CONTAINS(error, "is not a finite number");
        CHECK_CONTAINS(error, "at 0.25 s");
    }
    CHECK_CONTAINS(findingsIn(craft("<:Wheel name='x'/>", "1 s")), "'w/x': it must be in a body");
}

TEST_CASE("actuators and noisy sensors survive time travel") {
    checkTimeTravel(craft(hull("<:Wheel torque='0.1' startSpeed='50'/><:Thruster at='1 0 0' throttle='1'/>"
                               "<:Gyro noise='0.1' drift='0.1'/><:StarTracker noise='0.01' sunExclusion='0'/>"
                               "<:SunSensor noise='0.1' period='50 ms'/>",
                               "startAngularVelocity='0.1 0.2 0.3'") +
                              alwaysSunny,
                          "10 ms"),
                    {0_ms, 15_ms, 500_ms});
}

TEST_CASE("a spinning wheel keeps a nutation at its size or else names the step as too long") {
    // It nutates at the wheel's momentum over the body's inertia, which is 3 rad/s.
    const auto cubesat = [](const std::string& period) {
        return craft(
            "<.Body name='b' mass='1' inertia='0.01 0.01 0.01' startAngularVelocity='0.01 0 0'>"
            "<:Wheel inertia='1e-4' startSpeed='300'/></.Body>",
            period, 600);
    };
    CHECK(relativeError(norm(Trial(cubesat("10 ms")).until(600).vector("b:angularVelocity")), 0.01) < 1e-3);
    CHECK_ERROR(Trial(cubesat("300 ms")).until(600), "shorten the world's period");
}
