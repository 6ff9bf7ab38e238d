#include "worlds.hpp"

using namespace vtb;
using namespace vtb::mechanics;

namespace {

const std::string twoBodies = "<.Body name='a' mass='1' inertia='1 1 1'/><.Body name='b' mass='1' inertia='1 1 1'/>";

}  // namespace

TEST_CASE("impossible parts are refused by name before a run") {
    const auto found = [](const std::string& inside) { return findingsIn(world(inside)); };
    CHECK_CONTAINS(found("<.Body name='b' mass='0' inertia='1 1 1'/>"), "'w/b': its mass must be above 0");
    for (const std::string inertia : {"1 1 3", "1 1 0", "-1 -1 -1", "1 1 1 2 0 0", "1 1 inf"})
        CHECK_CONTAINS(found("<.Body name='b' mass='1' inertia='" + inertia + "'/>"),
                       "'w/b': its inertia is impossible");
    CHECK_CONTAINS(found("<.Body name='b' mass='1' inertia='1 1'/>"), "3 or 6 numbers");
    CHECK_CONTAINS(found("<.Body name='b' mass='1'/>"), "'w/b' needs 'inertia'");
    CHECK_CONTAINS(found("<.Shape name='s' form='sphere' size='1 2'/>"), "'w/s': its size takes a radius");
    CHECK_CONTAINS(found(twoBodies + "<.Shape form='plane' body='a'/>"), "a plane belongs to the ground");
    CHECK_CONTAINS(found(twoBodies + "<.Hinge grounded='true' name='h' child='a' axis='0 0 0'/>"),
                   "'w/h': its axis needs a direction");
    CHECK_CONTAINS(found(twoBodies + "<.Hinge name='h' child='a' parent='a'/>"), "'w/h': it joins a body to itself");
    CHECK_CONTAINS(found(twoBodies + "<.Hinge child='a' parent='b'/><.Hinge child='b' parent='a'/>"),
                   "'w/a' hangs on a loop");
    CHECK_CONTAINS(found(twoBodies + "<.Hinge child='a' parent='b'/><.Hinge grounded='true' child='a'/>"),
                   "give 'w/a' two parents");
    CHECK_CONTAINS(found("<.Imu name='i' period='2.5 ms'/>"), "'w/i': its period must be a multiple");
    CHECK_CONTAINS(findingsIn(modelOf("<mechanics.Imu name='i'/>")), "'i' must be somewhere under a mechanics.World");
}

TEST_CASE("a sensor whose body is removed gets a warning") {
    const Scratch scratch;
    const std::string file =
        scratch.model("arm.xml", "<mechanics.Body name='tip' mass='1' inertia='1 1 1'/><mechanics.Imu body='tip'/>");
    CHECK_CONTAINS(findingsIn(world("<Include name='arm' file='" + file + "'><Remove path='tip'/></Include>")),
                   "warning: its 'body' names 'tip', which is removed");
}

TEST_CASE("a joint to a deleted body is refused by name") {
    const Scratch scratch;
    const std::string file = scratch.model(
        "arm.xml",
        "<mechanics.Body name='base' mass='1' inertia='1 1 1'/><mechanics.Body name='tip' mass='1' inertia='1 1 1'/>"
        "<mechanics.Hinge name='elbow' parent='base' child='tip'/>");
    CHECK_CONTAINS(findingsIn(world("<Include name='arm' file='" + file + "'><Remove path='base'/></Include>")),
                   "'w/arm/elbow': its parent body is missing or deleted");
    Trial trial(world("<Include name='arm' file='" + file + "'/>"));
    trial.until(0.01).post(Command::remove("w/arm/base"));
    CHECK_ERROR(trial.until(0.02), "the joint 'w/arm/elbow' refers to it");
}

TEST_CASE("a body cannot be made during a run but a sensor can come and go") {
    Trial trial(world(twoBodies));
    trial.until(0.01).post(Command::create("w/imu", "mechanics.Imu"));
    CHECK(trial.until(0.02).miss("imu:acceleration", {0, 0, g}) < 1e-12);
    trial.post(Command::remove("w/imu"));
    trial.until(0.03).post(Command::create("w/c", "mechanics.Body", {{"mass", "1"}, {"inertia", "1 1 1"}}));
    CHECK_ERROR(trial.until(0.04), "'w/c': bodies, joints and shapes cannot be made during a run");
}

TEST_CASE("divergence and NaN stop the run with node and time") {
    for (const std::string integrator : {"rk4", "euler"}) {
        Trial stiff(world(twoBodies + "<.Slider grounded='true' child='b' stiffness='1e9' startPosition='1'/>",
                          "period='1 ms' integrator='" + integrator + "'"));
        const std::string error = errorOf([&] { stiff.until(1); });
        CHECK_CONTAINS(error, "w at 0.00");
        CHECK_CONTAINS(error, "the motion of 'w/b' has diverged");
    }
    Trial trial(world(twoBodies + "<.Load name='push' body='a'/>"));
    trial.until(0.005).database().property("w/push:force").publish(Vector3{std::nan(""), 0, 0});
    CHECK_ERROR(trial.until(1), "w at 0.005 s: 'w/push': its force or torque is not a finite number");
    CHECK_ERROR(Trial(world("<.Shape form='plane'/><.Body mass='1' at='0 0 0.6'><.Shape size='1 1 1'/></.Body>",
                            "period='1 ms' maxContacts='2'"))
                    .until(1),
                "more than 2 contacts; raise 'maxContacts'");
}

TEST_CASE("a world that is too large for MuJoCo says so") {
    std::string parts = twoBodies;
    for (int i = 0; i < 4000; ++i) parts += "<mechanics.Coupling first='a' second='b'/>";
    CHECK_ERROR(Trial(world(parts)), "too large for MuJoCo");
}

TEST_CASE("loose bodies keep room for 16 couplings that are made later, and no more") {
    std::string parts = twoBodies;
    for (int i = 0; i < 100; ++i) parts += "<.Body mass='1' inertia='1 1 1'/>";
    Trial trial(space(parts));
    const auto couple = [&](int number) {
        trial.post(
            Command::create("w/c" + std::to_string(number), "mechanics.Coupling", {{"first", "a"}, {"second", "b"}}));
    };
    for (int i = 0; i < 16; ++i) couple(i);
    CHECK(trial.until(0.003).read<bool>("c15:holding"));
    couple(16);
    CHECK_ERROR(trial.until(0.006), "only 16 couplings");
}

TEST_CASE("MuJoCo neither prints nor writes its log") {
    const Scratch scratch;
    scratch.model(
        "m.xml",
        "<mechanics.World name='World' period='1 ms'><mechanics.Body name='b' mass='1' inertia='1 1 1'>"
        "<mechanics.Load force='1e30 0 0'/></mechanics.Body></mechanics.World><Set path=':stop' value='1 s'/>");
    const Outcome outcome = shell(scratch, "vtb run m.xml </dev/null");
    CHECK(outcome.status != 0);
    CHECK_CONTAINS(outcome.err, "World at 0.001 s: the motion of 'World/b' has diverged");
    CHECK((outcome.out + outcome.err).find("WARNING") == std::string::npos);
    CHECK(scratch.list() == Texts{"m.xml"});
}
