#include "worlds.hpp"

#include <vtb/snapshot.hpp>

using namespace vtb;
using namespace vtb::mechanics;

namespace {

// Two bodies of 10 kg, 2 m apart, that turn as one about z at 0.5 rad/s.
const std::string dockedPair =
    "<.Assembly name='craft' startAngularVelocity='0 0 0.5'>"
    "<.Body name='a' mass='10' inertia='2 3 4' at='-1 0 0'><.Shape size='2.1 1 1'/></.Body>"
    "<Node name='module'><.Body name='b' mass='10' inertia='2 3 4' at='1 0 0'><.Shape form='sphere' "
    "size='0.5'/></.Body></Node>"
    "</.Assembly><.Coupling name='dock' first='craft/a' second='craft/module/b'/>";

}  // namespace

TEST_CASE("a pendulum has the period of the elliptic integral") {
    Trial trial(
        world("<.Body name='bob' mass='2' inertia='0.1 0.1 0.1' at='0 0 -1'/>"
              "<.Hinge grounded='true' name='pivot' child='bob' at='0 0 1' axis='0 1 0' startAngle='60 deg'/>"));
    const double period = 4 * std::sqrt(2.1 / (2 * g)) * std::comp_ellint_1(std::sin(pi / 6));
    const double crossing = 3.25 * period;
    const double near = std::round(crossing * 1000) / 1000;
    trial.until(near);
    CHECK(std::abs(near - (trial.real("pivot:angle") / trial.real("pivot:speed")) - crossing) < 1e-8);
    CHECK(std::abs(trial.real(":energy") + (2 * g * std::cos(pi / 3))) < 1e-8);
}

TEST_CASE("a ball joint swings as a hinge does") {
    // A start tilted in the x-z plane stays in it, so it must match the hinge.
    Trial trial(world(
        "<.Frame name='f' rollPitchYaw='0 0.4 0'><.Body name='a' mass='1' inertia='1 1 1' at='0 0 -1'/></.Frame>"
        "<.BallJoint grounded='true' child='f/a' at='0 0 1'/><.Body name='b' mass='1' inertia='1 1 1' at='0 0 -1'/>"
        "<.Hinge grounded='true' child='b' at='0 0 1' axis='0 1 0' startAngle='0.4'/>"));
    CHECK(trial.until(1).vector("b:position").x > 0.1);
    CHECK(trial.miss("f/a:position", trial.vector("b:position")) < 1e-5);
}

TEST_CASE("a symmetric top precesses without torque") {
    Trial trial(space("<.Body name='top' mass='1' inertia='2 2 3' startAngularVelocity='0.3 0 2'/>"));
    const double turned = (3.0 - 2) / 2 * 2 * 5;
    CHECK(trial.until(5).miss("top:angularVelocity", {0.3 * std::cos(turned), 0.3 * std::sin(turned), 2}) < 1e-9);
    CHECK(trial.miss(":angularMomentum", {0.6, 0, 6}) < 1e-6);
}

TEST_CASE("inertia comes from products or from shapes") {
    Trial full(space("<.Body mass='1' inertia='2 3 4 0.1 0.2 0.3' startAngularVelocity='1 0 0'/>"));
    CHECK(full.miss(":angularMomentum", {2, 0.1, 0.2}) < 1e-5);
    Trial box(space("<.Body mass='12' startAngularVelocity='1 1 1'><.Shape size='1 2 3'/></.Body>"));
    CHECK(box.miss(":angularMomentum", {13, 10, 5}) < 1e-9);
    Trial flat(space("<.Body mass='1' inertia='0.1 0.7 0.8' startAngularVelocity='0 0 1'/>"));
    CHECK(flat.miss(":angularMomentum", {0, 0, 0.8}) < 1e-9);
}

TEST_CASE("wheels trade angular momentum with their craft") {
    const std::string craft =
        "<.Body name='wheel' mass='1' inertia='0.06 0.06 0.1'/><.Hinge name='axle' parent='hull' child='wheel'/>"
        "<.Motor name='motor' joint='axle' torque='1' limit='0.2'/>";
    Trial still(space("<.Body name='hull' mass='10' inertia='3 4 5'/>" + craft));
    CHECK(still.until(2).miss("hull:angularVelocity", {0, 0, -0.4 / 5}) < 1e-10);
    CHECK(std::abs(still.real("axle:speed") - (0.4 / 0.1) - (0.4 / 5)) < 1e-10);
    CHECK(still.real("motor:applied") == 0.2);
    Trial tumbling(space("<.Body name='hull' mass='10' inertia='3 4 5' startAngularVelocity='0.1 0.2 0.3'/>" + craft));
    CHECK(tumbling.until(5).miss(":angularMomentum", {0.306, 0.812, 1.53}) < 1e-7);
}

TEST_CASE("a slider's spring and a servo follow their closed forms") {
    Trial trial(
        space("<.Body name='a' mass='2' inertia='1 1 1'/><.Slider grounded='true' name='s' child='a' stiffness='8' "
              "startPosition='0.1'/>"
              "<.Body name='b' mass='2' inertia='1 1 1'/><.Slider grounded='true' name='t' child='b' axis='1 0 0'/>"
              "<.LinearMotor joint='t' stiffness='8' damping='8' targetPosition='1'/>"
              "<.Body name='c' mass='2' inertia='1 1 1'/><.Slider grounded='true' name='u' child='c' range='-1 0.25'/>"
              "<.LinearMotor joint='u' force='1' gear='2'/>"));
    CHECK(std::abs(trial.until(0.5).real("u:position") - 0.125) < 1e-10);
    CHECK(std::abs(trial.until(2).real("s:position") - (0.1 * std::cos(4))) < 1e-10);
    CHECK(std::abs(trial.real("t:position") - (1 - (5 * std::exp(-4)))) < 1e-3);  // its force is held for a step
    CHECK(std::abs(trial.real("u:position") - 0.25) < 1e-3);
}

TEST_CASE("a load turns with its body unless it is in the world's axes") {
    const std::string body = "<.Body name='b' mass='2' inertia='1 1 1' startAngularVelocity='0 0 3'>";
    Trial own(space(body + "<.Load force='4 0 0'/></.Body>"));
    CHECK(own.until(1).miss("b:velocity", (2.0 / 3) * Vector3{std::sin(3), 1 - std::cos(3), 0}) < 1e-9);
    Trial fixed(space(body + "<.Load force='4 0 0' torque='0 0 1' axes='world'/></.Body>"));
    CHECK(fixed.until(1).miss("b:velocity", {2, 0, 0}) < 1e-9);
    CHECK(fixed.miss("b:angularVelocity", {0, 0, 4}) < 1e-9);
    Trial offset(space(body + "</.Body><.Load body='b' at='0.5 0 0' rollPitchYaw='0 0 90 deg' force='4 0 0'/>"));
    CHECK(offset.until(1).miss("b:angularVelocity", {0, 0, 5}) < 1e-9);
}

TEST_CASE("undocking keeps angular momentum and lets go along the tangent") {
    Trial trial(space(dockedPair, "<scenario.Action at='2 s' set='w/dock:closed' value='false'/>"));
    const Vector3 momentum{0, 0, 2 * (4 + 10) * 0.5};
    const Vector3 out{std::cos(1), std::sin(1), 0};
    CHECK(trial.until(2).miss("craft/module/b:position", out) < 1e-5);
    CHECK(trial.miss(":angularMomentum", momentum) < 1e-6);
    CHECK(trial.until(4).miss("craft/module/b:position", out + cross({0, 0, 1}, out)) < 1e-5);
    CHECK(trial.miss(":angularMomentum", momentum) < 1e-6);
    CHECK(trial.miss(":momentum", {}) < 1e-9);
}

TEST_CASE("a coupling closes at the present pose as a plastic impact") {
    const std::string bodies =
        "<.Body name='a' mass='10' inertia='4 4 4' rollPitchYaw='0.3 0.2 0.1'/>"
        "<.Body name='b' mass='10' inertia='4 4 4' at='2 -0.1 0' startVelocity='0 0.1 0'/>";
    Trial declared(space(bodies + "<.Coupling name='dock' first='a' second='b' closed='false'/>"));
    declared.until(1).post(Command::set("w/dock:closed", "true"));
    Trial made(space(bodies));
    made.until(1).post(Command::create("w/dock", "mechanics.Coupling", {{"first", "a"}, {"second", "b"}}));
    for (Trial* trial : {&declared, &made}) {
        const Pose before = inverse(trial->pose("a")) * trial->pose("b");
        trial->until(4);
        const Pose after = inverse(trial->pose("a")) * trial->pose("b");
        CHECK(norm(after.position - before.position) < 1e-5);
        CHECK(norm(after * Vector3{1, 1, 1} - before * Vector3{1, 1, 1}) < 1e-5);
        CHECK(trial->miss(":momentum", {0, 1, 0}) < 1e-8);
        CHECK(trial->miss(":angularMomentum", {0, 0, 1}) < 1e-4);
        CHECK(trial->miss("b:angularVelocity", {0, 0, 1.0 / 28}) < 1e-5);
    }
}

TEST_CASE("a ring of couplings turns as one rigid body") {
    Trial trial(
        world("<.Body name='a' mass='10' inertia='1 1 1' at='1 0 0'><.Load torque='0 0 0.43'/></.Body>"
              "<.Body name='b' mass='10' inertia='1 1 1' at='-0.5 0.5 0'/><.Body name='c' mass='10' inertia='1 1 1' "
              "at='-0.5 -0.5 0'/>"
              "<.Coupling first='a' second='b'/><.Coupling first='b' second='c'/><.Coupling first='c' second='a'/>",
              "period='10 ms' gravity='0 0 0'"));
    CHECK(trial.until(10).miss("c:angularVelocity", {0, 0, 4.3 / 23}) < 1e-5);
}

TEST_CASE("a ball rolls down a slope and presses on it") {
    Trial trial(
        world("<.Shape form='plane'/><.Body name='ball' mass='2' at='0 0 0.1'><.Shape form='sphere' size='0.1'/>"
              "<.Contact name='touch'/></.Body>",
              "period='1 ms' gravity='1 0 -10'"));
    CHECK(std::abs(trial.until(1).vector("ball:velocity").x - (5.0 / 7)) < 5e-3);  // contacts are soft
    CHECK(std::abs(trial.real("ball/touch:force") - 20) < 0.05);
    CHECK(trial.read<bool>("ball/touch:touching"));
}

TEST_CASE("shapes pass through each other where the model says so") {
    const auto speedAfter = [](const std::string& shape, const std::string& more) {
        Trial trial(
            space("<.Body name='a' mass='1' startVelocity='1 0 0'><.Shape form='sphere' size='0.1'/></.Body>"
                  "<.Body name='b' mass='1' at='0.3 0 0'><.Shape form='sphere' size='0.1' " +
                  shape + "/></.Body>" + more));
        return trial.until(0.5).vector("a:velocity").x;
    };
    CHECK(speedAfter("", "") <= 0.5);
    CHECK(speedAfter("layers='2' collidesWith='2'", "") == 1);
    CHECK(speedAfter("", "<.NoContact first='a' second='b'/>") == 1);
}

TEST_CASE("snapshots are exact through contact and docking and noise") {
    for (const std::string integrator : {"rk4", "euler"}) {
        checkTimeTravel(
            world(
                dockedPair +
                    "<.Shape form='plane' at='0 0 -0.55'/><.Load name='push' body='craft/a' force='0 30 0' at='1 0 0'/>"
                    "<.Body name='arm' mass='1' inertia='1 1 1'/><.Hinge name='h' parent='craft/a' child='arm'/>"
                    "<.Motor joint='h' damping='1' targetSpeed='2'/><.Encoder joint='h' noise='0.01'/>"
                    "<.Imu body='craft/a' gyroNoise='0.1' gyroDrift='0.1' period='20 ms'/><.Lidar rays='4' "
                    "noise='0.1'/>",
                "period='10 ms' integrator='" + integrator + "'",
                "<scenario.Action at='203 ms' set='w/dock:closed' value='false'/>"
                "<scenario.Action at='302 ms' set='w/push:force' value='5 0 0'/>"
                "<scenario.Action at='400 ms' set='w/dock:closed' value='true'/>"),
            {0_ms, 100_ms, 205_ms, 305_ms, 400_ms, 455_ms, 700_ms});
    }
}

TEST_CASE("coupled bodies collide only once the coupling opens") {
    Trial trial(
        space("<.Body name='a' mass='1'><.Shape form='sphere' size='0.1'/><.Contact name='c'/></.Body>"
              "<.Body name='b' mass='1' at='0.19 0 0'><.Shape form='sphere' size='0.1'/></.Body>"
              "<.Coupling name='dock' first='a' second='b'/>"));
    CHECK_FALSE(trial.until(0.1).read<bool>("a/c:touching"));
    trial.post(Command::set("w/dock:closed", "false"));
    CHECK(trial.until(0.102).read<bool>("a/c:touching"));
}

TEST_CASE("a coupling that is made during a run survives a snapshot") {
    const Document model = space(dockedPair);
    Trial trial(model);
    trial.until(0.01).post(
        Command::create("w/anchor", "mechanics.Coupling", {{"grounded", "true"}, {"second", "craft/a"}}));
    const auto copy = resumed(trial.until(0.0155), model);
    copy->runUntil(Time() + 100_ms);
    CHECK(copy->hash() == trial.until(0.1).hash());
    CHECK(trial.miss("craft/a:velocity", {}) < 1e-4);
}

TEST_CASE("a robot on two wheels is balanced through its IMU") {
    std::string robot =
        "<.Shape form='plane'/><.Body name='body' mass='1' at='0 0 0.2'><.Shape size='0.05 0.1 0.2'/><.Imu "
        "name='imu'/></.Body>";
    for (const auto& [name, y] : {std::pair<std::string, std::string>{"left", "0.08"}, {"right", "-0.08"}}) {
        robot += "<.Body name='" + name + "' mass='0.05' at='0 " + y +
                 " 0.05'>"
                 "<.Shape form='cylinder' size='0.05 0.02' rollPitchYaw='90 0 0 deg'/></.Body>"
                 "<.Hinge name='" +
                 name + "Axle' parent='body' child='" + name +
                 "' axis='0 1 0'/>"
                 "<.Motor name='" +
                 name + "Motor' joint='" + name + "Axle' limit='0.5'/>";
    }
    for (const double gain : {1.0, 0.0}) {
        Trial trial(world(robot + "<.Load name='push' body='body'/>", "period='1 ms' integrator='euler'"));
        double pitch = 0;
        for (int tick = 1; tick <= 800; ++tick) {
            const double rate = trial.until(tick * 0.005).vector("body/imu:angularVelocity").y;
            pitch += rate * 0.005;
            const double torque = gain * (pitch + (0.08 * rate) + (0.004 * trial.real("leftAxle:speed")));
            trial.post({Command::set("w/leftMotor:torque", torque), Command::set("w/rightMotor:torque", torque),
                        Command::set("w/push:force", Vector3{tick > 100 && tick <= 120 ? 2.0 : 0, 0, 0})});
        }
        CHECK((trial.vector("body:position").z > 0.199) == (gain > 0));
    }
}

TEST_CASE("a snapshot names the MuJoCo whose state it holds, and a damaged state is refused") {
    Trial trial(space(dockedPair));
    const Texts programs = trial.until(0.01).snapshot().facts().programs;
    REQUIRE(programs.size() == 1);
    CHECK(programs[0].starts_with("MuJoCo 2."));

    Node& node = trial.database().resolveNode("w", trial.database().root());
    PrivateState state;
    node.saveState(state);
    state.bytes.resize(state.bytes.size() / 2);
    CHECK_THROWS_AS(node.restoreState(state), Error);
}
