#include <simulate.hpp>

#include <vtb/files.hpp>

#include <csignal>
#include <filesystem>
#include <numbers>

using namespace vtb;
using namespace vtb::test;

namespace {

/// The example's junction, with one car that comes from the west at a steady 10 m/s.
std::string oneCar(const Scratch& scratch, const std::string& inside, const std::string& attributes = "") {
    const std::string routes = scratch.write("one.rou.xml", R"(<routes>
      <vType id="steady" sigma="0" speedDev="0" maxSpeed="10"/>
      <trip id="car" type="steady" depart="2" departPos="20" departSpeed="10" from="fromW" to="toE"/></routes>)");
    return "<sumo.Traffic name='city' network='traffic/junction.net.xml' routes='" + routes + "' additional='" +
           sourceFolder() + "/models/traffic/junction.add.xml' " + attributes + ">" + inside + "</sumo.Traffic>";
}

std::string textAt(const Simulation& simulation, const std::string& path) {
    return simulation.database().property(path).get().as<std::string>();
}

/// The SUMO that this process has started.
std::string hostProcess() {
    for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
        std::string child = readFile(task.path() / "children");
        child = child.substr(0, child.find(' '));
        if (!child.empty() && readFile("/proc/" + child + "/comm") == "sumo-host\n") return child;
    }
    return {};
}

}  // namespace

TEST_CASE("a vehicle appears as a node, passes a detector and vanishes") {
    const Scratch scratch;
    const Document model =
        modelOf(oneCar(scratch, "<sumo.Light name='centre' phase='2'/><sumo.Detector name='exit'/>") +
                "<Set path=':stop' value='60'/>");
    Simulation simulation(runtime(), model);
    simulation.runUntil(Time() + 2_s);
    CHECK_ERROR(simulation.database().property("city/vehicles/car:speed"), "there is no node 'car'");
    simulation.runUntil(Time() + 8_s);
    CHECK(realAt(simulation, "city/vehicles/car:speed") == 10);
    CHECK(realAt(simulation, "city/vehicles/car:heading") == doctest::Approx(std::numbers::pi / 2));
    // It is put on the road in the step that ends at 3 s.
    CHECK(simulation.database().property("city/vehicles/car:position").get().as<Vector3>().x ==
          doctest::Approx(20 + 50));
    CHECK(textAt(simulation, "city/vehicles/car:lane") == "fromW_0");
    CHECK(realAt(simulation, "city/exit:count") == 0);
    simulation.run();
    CHECK_ERROR(simulation.database().property("city/vehicles/car:speed"), "there is no node 'car'");
    CHECK(realAt(simulation, "city/exit:count") == 1);
    CHECK(realAt(simulation, "city:arrived") == 1);
    CHECK(realAt(simulation, "city:waited") == 0);
    checkTimeTravel(model, {10_s});
}

TEST_CASE("lights obey their inputs, and go back to their program") {
    const Scratch scratch;
    Simulation simulation(runtime(), modelOf(oneCar(scratch,
                                                    "<sumo.Light name='centre' state='rrrrrrrrrrrr'/>"
                                                    "<sumo.Detector name='queue' id='west'/>")));
    simulation.runUntil(Time() + 100_s);
    CHECK(realAt(simulation, "city/queue:halting") == 1);
    CHECK(realAt(simulation, "city:waited") == realAt(simulation, "city/vehicles/car:waiting"));
    simulation.post({Command::set("city/centre:state", ""), Command::set("city/centre:phase", "0")});
    simulation.runUntil(Time() + 200_s);
    CHECK(textAt(simulation, "city/centre:shownState") == "GGgrrrGGgrrr");
    CHECK(realAt(simulation, "city:halting") == 1);
    simulation.post(Command::set("city/centre:phase", "-1"));
    simulation.runUntil(Time() + 260_s);
    CHECK(realAt(simulation, "city:arrived") == 1);
}

TEST_CASE("SUMO has no port open, and its death fails the run by the node's name") {
    const Scratch scratch;
    Simulation simulation(runtime(), modelOf(oneCar(scratch, "")));
    simulation.runUntil(Time() + 5_s);
    const std::string host = "/proc/" + hostProcess();
    REQUIRE(std::filesystem::read_symlink(host + "/exe").filename() == "sumo-host");
    int sockets = 0;
    for (const auto& descriptor : std::filesystem::directory_iterator(host + "/fd"))
        sockets += std::filesystem::read_symlink(descriptor).string().starts_with("socket:") ? 1 : 0;
    CHECK(sockets == 1);  // the channel to this process
    kill(std::stoi(hostProcess()), SIGKILL);
    CHECK_ERROR(simulation.runUntil(Time() + 9_s), "city at 6 s: SUMO was killed by signal 9");
}

TEST_CASE("wrong ids, files and inputs are named") {
    const Scratch scratch;
    const auto failure = [&](const std::string& body) {
        return errorOf([&] { Simulation(runtime(), modelOf(body)).runUntil(Time() + 2_s); });
    };
    CHECK_CONTAINS(failure(oneCar(scratch, "<sumo.Detector name='wets'/>")),
                   "no detector 'wets'; did you mean 'west'?");
    CHECK_CONTAINS(failure(oneCar(scratch, "<sumo.Light name='center'/>")), "did you mean 'centre'?");
    CHECK_CONTAINS(failure(oneCar(scratch, "<sumo.Light name='centre' state='GG'/>")), "a letter for each of 12 links");
    CHECK_CONTAINS(failure(oneCar(scratch, "<sumo.Light name='centre' phase='9'/>")), "phase index 9");
    CHECK_CONTAINS(failure(oneCar(scratch, "<sumo.Light name='centre' phase='0.5'/>")), "a phase is a whole number");
    CHECK_CONTAINS(failure(oneCar(scratch, "", "period='0.5 ms'")), "SUMO counts milliseconds");
    CHECK_CONTAINS(failure("<sumo.Traffic network='" + scratch.write("bad.net.xml", "<net") + "'/>"), "bad.net.xml");
    CHECK_CONTAINS(failure("<sumo.Light/>"), "belongs directly inside a sumo.Traffic");
}

TEST_CASE("a configuration opens no port, and what the model overrides in it is named") {
    const Scratch scratch;
    if (shell(scratch, "unshare -rn true").status != 0) {
        skip("a network namespace");
        return;
    }
    scratch.write("c.sumocfg",
                  "<configuration><net-file value='" + findFile("traffic/junction.net.xml", "") +
                      "'/><remote-port value='27392'/>"
                      "<time><begin value='100'/><end value='101'/><step-length value='0.1'/></time></configuration>");
    scratch.write("look.sh",
                  "while read v rest; do tail -qn +2 /proc/net/tcp /proc/net/tcp6 >>sockets; echo done; done; true");
    scratch.model("m.xml",
                  "<sumo.Traffic configuration='c.sumocfg' timeout='20 s'/>"
                  "<process.Stepped period='1' program='sh' file='look.sh'/>");
    const Outcome outcome = shell(scratch, "unshare -rn vtb run m.xml --until 3");
    CHECK_MESSAGE(outcome.status == 0, outcome.err);
    CHECK(scratch.read("sockets").empty());
    for (const char* words :
         {"remote-port of 27392 is ignored", "step-length of 0.1 gives way to 'period', which is 1 s",
          "end of 101 is ignored", "begin of 100 is the model's time 0"})
        CHECK_CONTAINS(outcome.err, words);
}

TEST_CASE("occupancy is a share") {
    const Scratch scratch;
    Simulation simulation(runtime(),
                          modelOf(oneCar(scratch, "<sumo.Light name='centre' phase='0'/><sumo.Detector name='west'/>") +
                                  "<Set path=':stop' value='60'/>"));
    simulation.run();
    // A car of 5 m waits at the red light, on an area of 50 m. Its bumper may stand a little beyond the end.
    REQUIRE(realAt(simulation, "city/west:halting") == 1);
    CHECK(std::abs(realAt(simulation, "city/west:occupancy") - (5.0 / 50)) < 0.005);
}
