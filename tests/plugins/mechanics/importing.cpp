#include "worlds.hpp"

#include <vtb/files.hpp>
#include <vtb/model.hpp>

using namespace vtb;
using namespace vtb::mechanics;

namespace {

// A pendulum of 2 kg on 1 m, let go from the horizontal.
const std::string urdf = R"(<?xml version="1.0"?>
<robot name="arm"><link name="base"/>
  <link name="bob">
    <inertial><origin xyz="1 0 0"/><mass value="2"/><inertia ixx="0.1" iyy="0.1" izz="0.1" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><geometry><mesh filename="package://arm/absent.dae"/></geometry></visual>
    <collision><origin xyz="1 0 0"/><geometry><sphere radius="0.1"/></geometry></collision></link>
  <joint name="pivot" type="continuous"><parent link="base"/><child link="bob"/><origin xyz="0 0 2"/><axis xyz="0 1 0"/></joint>
</robot>)";

const std::string mjcf = R"(<mujoco><option timestep="0.001" integrator="RK4" gravity="0 0 -9.81"/>
  <worldbody><geom type="plane" size="1 1 1"/>
    <body name="bob" pos="0 0 2"><joint name="pivot" axis="0 1 0"/><inertial pos="1 0 0" mass="2" diaginertia="0.1 0.1 0.1"/><body name="marker"/></body>
    <body name="cart" pos="5 0 1"><joint name="cart" type="slide" axis="1 0 0"/><joint type="slide" axis="0 1 0"/>
      <geom type="box" size="0.1 0.1 0.1" mass="4"/></body>
    <body name="cargo" pos="9 0 1"><freejoint/><geom type="capsule" size="0.1 0.2"/></body></worldbody>
  <contact><exclude body1="cart" body2="cargo"/></contact><equality><weld body1="cargo"/></equality>
  <actuator><motor name="drive" joint="cart" gear="10" ctrllimited="true" ctrlrange="-1 1"/></actuator></mujoco>)";

/// Its angle when a quarter of its period is over, less the right angle that it should be.
double swingError(Simulation& simulation, const std::string& pivot, double gravity) {
    const double quarter = std::sqrt(2.1 / (2 * gravity)) * std::comp_ellint_1(std::sin(pi / 4));
    const double near = std::round(quarter * 500) / 500;
    simulation.runUntil(Time() + fromSeconds(near));
    return std::abs(realAt(simulation, pivot + ":angle") + (realAt(simulation, pivot + ":speed") * (quarter - near)) -
                    (pi / 2));
}

}  // namespace

TEST_CASE("an imported file's parts are nodes that others refer to") {
    const Scratch scratch;
    for (const std::string& file : {scratch.write("arm.urdf", urdf), scratch.write("arm.xml", mjcf),
                                    scratch.write("wide.urdf", encodeText(urdf, {"UTF-16LE", true}))}) {
        CAPTURE(file);
        const Document model = world(
            "<.Encoder name='e' joint='arm/pivot' counts='400'/><.Import name='arm' at='0 3 0' file='" + file + "'/>");
        Trial trial(model);
        CHECK(trial.miss("arm/bob:position", {0, 3, 2}) < 1e-12);
        CHECK(swingError(trial, "w/arm/pivot", g) < 1e-7);
        CHECK(trial.read<std::int64_t>("e:count") == 100);
        checkTimeTravel(model, {5_ms, 20_ms});
    }
}

TEST_CASE("MJCF keeps its motors and welds and stacked joints") {
    const Scratch scratch;
    Trial trial(world("<.Import name='m' file='" + scratch.write("m.mjcf", mjcf) + "'/>", "period='1 ms'",
                      "<signal.Constant name='c' value='3'/><Connector from='c:out' to='w/m/drive:force'/>"));
    CHECK(trial.until(1).miss("m/cart:velocity", {10.0 / 4, 0, 0}) < 1e-9);
    CHECK(trial.miss("m/cargo:position", {9, 0, 1}) < 1e-6);
}

TEST_CASE("a mesh beside the file becomes its hull") {
    const Scratch scratch;
    scratch.write("rock.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
    const std::string file = scratch.write("rock.xml",
                                           "<mujoco><asset><mesh name='r' file='rock.obj'/></asset>"
                                           "<worldbody><geom type='mesh' mesh='r'/></worldbody></mujoco>");
    Trial trial(world("<.Import file='" + file + "'/><.Lidar name='l' rays='1' at='-2 0.2 0.2'/>"));
    CHECK(std::abs(trial.real("l:nearest") - 2) < 1e-6);
}

TEST_CASE("URDF and MJCF run and convert and are included") {
    const Scratch scratch;
    scratch.write("arm.urdf", urdf);
    scratch.write("arm.xml", mjcf);
    for (const std::string file : {"arm.urdf", "arm.xml"}) {
        const Outcome outcome =
            shell(scratch, "vtb run " + file + " && rm -f out.xml && vtb convert " + file + " out.xml");
        CHECK_MESSAGE(outcome.status == 0, outcome.err);
        Simulation converted(runtime(), Document::read(scratch.path("out.xml")));
        CHECK(swingError(converted, "world/pivot", 9.81) < (file == "arm.xml" ? 1e-7 : 1e-2));  // Euler at 2 ms
        Trial included(world("<Include name='arm' file='" + scratch.path(file) + "'/>"));
        CHECK(swingError(included, "w/arm/world/pivot", g) < 1e-7);
    }
}

TEST_CASE("a file that is broken or holds too much is refused") {
    const Scratch scratch;
    const auto found = [&](const std::string& text) {
        return findingsIn(world("<.Import file='" + scratch.write("bad.urdf", text) + "'/>"));
    };
    CHECK_CONTAINS(found(""), "bad.urdf:1: malformed XML: there is no element");
    CHECK_CONTAINS(found(urdf.substr(0, 200)), "bad.urdf:4: malformed XML");
    CHECK_CONTAINS(found("<mujoco><worldbody><body name='ghost'><joint/></body></worldbody></mujoco>"), "ghost");
    CHECK_CONTAINS(found("<mujoco><worldbody><body><joint name='j'/><geom size='1'/></body></worldbody>"
                         "<tendon><fixed><joint joint='j' coef='1'/></fixed></tendon></mujoco>"),
                   "it uses tendons");
}

TEST_CASE("a URDF's floating base falls") {
    const Scratch scratch;
    const std::string file = scratch.write(
        "box.urdf",
        "<robot name='r'><link name='world'/><link name='base link'><inertial><mass value='1'/>"
        "<inertia ixx='1' iyy='1' izz='1' ixy='0' ixz='0' iyz='0'/></inertial></link>"
        "<joint name='free' type='floating'><parent link='world'/><child link='base link'/></joint></robot>");
    Trial trial(world("<.Import name='r' startVelocity='2 0 0' file='" + file + "'/>"));
    CHECK(trial.until(1).miss("r/base_link:position", {2, 0, -g / 2}) < 1e-10);
}

TEST_CASE("a URDF in a ROS package finds its meshes and can have a free base and says what it lacks") {
    const Scratch scratch;
    scratch.write("rover/meshes/hull.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
    const std::string inertial =
        "<inertial><mass value='1'/><inertia ixx='1' iyy='1' izz='1' ixy='0' ixz='0' iyz='0'/></inertial>";
    const std::string file =
        scratch.write("rover/urdf/rover.urdf",
                      "<robot name='r'><link name='footprint'/><link name='hull'>" + inertial +
                          R"(<visual><material name="a"/><material name="b"/></visual>
        <collision><geometry><mesh filename="package://rover/meshes/hull.obj"/></geometry></collision></link><link name="jaw">)" +
                          inertial +
                          R"(<collision><geometry><mesh filename="../meshes/jaw.dae"/></geometry></collision></link>
        <joint name="mount" type="fixed"><parent link="footprint"/><child link="hull"/></joint>
        <joint name="grip" type="continuous"><parent link="hull"/><child link="jaw"/><mimic joint="other"/></joint></robot>)");
    for (const std::string& findings :
         {findingsIn(world("<.Import file='" + file + "'/>")), findingsIn(openModel(runtime(), file))}) {
        CHECK_CONTAINS(findings, "warning: the joint 'grip' does not mimic 'other'");
        CHECK_CONTAINS(findings, "warning: 'jaw' does not collide by the mesh '../meshes/jaw.dae'");
    }
    CHECK(Trial(world("<.Import name='r' file='" + file + "'/>")).until(1).miss("r/jaw:velocity", {}) < 1e-9);
    CHECK(Trial(world("<.Import name='r' base='free' file='" + file + "'/>"))
              .until(1)
              .miss("r/jaw:velocity", {0, 0, -g}) < 1e-9);
}

TEST_CASE("MJCF keeps its flags and may be written for a later MuJoCo") {
    const Scratch scratch;
    scratch.write("parts.xml", R"(<mujoco><worldbody><geom type="plane" size="1 1 1"/>
        <body name="ball" pos="0 0 0.05"><freejoint/><geom size="0.1"/></body>
        <body pos="5 0 0"><joint name="slide" type="slide" axis="1 0 0" range="-1 1" actuatorfrcrange="-9 9"/><geom size="0.1"/></body>
        </worldbody><actuator><position name="servo" joint="slide" kp="30" kv="4"/></actuator></mujoco>)");
    const std::string start =
        R"(<mujoco><include file="parts.xml"/><option integrator="implicitfast"><flag contact="disable" gravity="disable"/></option>)";
    Simulation simulation(runtime(), openModel(runtime(), scratch.write("scene.mjcf", start + "</mujoco>")));
    simulation.runUntil(Time() + 1_s);
    CHECK(simulation.database().property("world/ball:position").get() == Value(Vector3{0, 0, 0.05}));
    CHECK(realAt(simulation, "world/servo:stiffness") == 30);
    CHECK(realAt(simulation, "world/servo:damping") == 4);
    CHECK_ERROR(openModel(runtime(), scratch.write("new.mjcf", start + "<option sdf_iterations='3'/></mujoco>")),
                "if a later version has added that");
}
