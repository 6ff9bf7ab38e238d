#include <simulate.hpp>

#include <nlohmann/json.hpp>

using namespace vtb;
using namespace vtb::test;

namespace {

const std::string craft = "world/craft/";

struct Mission : Scratch {
    /// The names of the checks that do not pass.
    Texts unmetChecks(const std::string& arguments) const {
        const Outcome outcome = shell(*this, "vtb run " + arguments + " --summary s.json");
        REQUIRE_MESSAGE(outcome.status <= 1, outcome.err);
        const auto summary = nlohmann::json::parse(read("s.json"));
        Texts names;
        for (const auto& check : summary["checks"]) {
            if (check["passed"] != true) names.push_back(check["name"]);
        }
        return names;
    }
};

/// The flagship as `m`, without its checks on the ring and its cut.
Document flagshipWith(const std::string& inside, const std::string& beside) {
    return modelOf("<Include name='m' file='" + sourceFolder() + "/models/spacecraft.xml'><Remove path='cut'/>" +
                   inside + "</Include>" + beside);
}

double housekeepingAt(Simulation& simulation, Duration time, const std::string& field) {
    simulation.runUntil(Time() + time);
    return realAt(simulation, "m/ground:Housekeeping." + field);
}

}  // namespace

TEST_CASE_FIXTURE(Mission, "the spacecraft's checks pass at a tenth of its quantum") {
    std::string options;
    for (const char* module : {"a", "b", "c"}) options += " --set " + craft + module + "/module/obc:quantum=10us";
    CHECK(unmetChecks("$SOURCE/models/spacecraft.xml" + options) == Texts());
}

TEST_CASE_FIXTURE(Mission, "the spacecraft loses its attitude when its firmware does not reroute") {
    CHECK(unmetChecks("$SOURCE/models/spacecraft.xml --set " + craft +
                      "a/module/obc:firmware=firmware/flight-attitude-fixed-routes.elf") ==
          Texts{"ring/hears-every-module", "ring/holds-attitude", "ring/turns-again"});
}

TEST_CASE_FIXTURE(Mission, "two modules keep control if their link is not cut") {
    CHECK(unmetChecks("$SOURCE/models/spacecraft-two-modules.xml --set mission/cut:at=never") ==
          Texts{"loses-the-wheels", "drifts-off", "cannot-turn"});
}

TEST_CASE("the flight software routes round any cut link and back once it is mended") {
    for (const std::string link : {"AB", "BC", "CA"}) {
        CAPTURE(link);
        const std::string cable = "m/" + craft + static_cast<char>(std::tolower(link[0])) + "/module/hull/right/link";
        Simulation simulation(runtime(),
                              flagshipWith("", "<scenario.Action at='1' call='" + cable +
                                                   ":cut'/><scenario.Action at='3' call='" + cable + ":restore'/>"));
        CHECK(housekeepingAt(simulation, 900_ms, "link" + link) == 1);
        CHECK(housekeepingAt(simulation, 2900_ms, "link" + link) == 0);
        CHECK(housekeepingAt(simulation, 2900_ms, "hearsB") + housekeepingAt(simulation, 2900_ms, "hearsC") == 2);
        const double carried = realAt(simulation, cable + ":packets");
        CHECK(housekeepingAt(simulation, 4900_ms, "link" + link) == 1);
        CHECK(housekeepingAt(simulation, 4900_ms, "hearsB") + housekeepingAt(simulation, 4900_ms, "hearsC") == 2);
        if (link != "BC") CHECK(realAt(simulation, cable + ":packets") > carried);
    }
}

TEST_CASE("a module that docks in mid-run powers up and boots and answers the attitude computer") {
    const std::string module = craft + "c/module/";
    std::string start = "<Remove path='" + module + "battery'/><Remove path='" + module + "hull/panel'/>";
    std::string docking;
    for (const char* side : {"left", "right"}) {
        const std::string latch = module + "hull/" + side + ":closed";
        start += "<Set path='" + latch + "' value='false'/>";
        docking += "<scenario.Action at='1' set='m/" + latch + "' value='true'/>";
    }
    Simulation simulation(
        runtime(), flagshipWith(start + "<Set path='world/craft:startAngularVelocity' value='0 0 0'/>", docking));
    CHECK(housekeepingAt(simulation, 900_ms, "hearsC") == 0);
    CHECK(realAt(simulation, "m/" + module + "obc:running") == 0);
    CHECK(housekeepingAt(simulation, 1900_ms, "hearsC") == 1);
    CHECK(realAt(simulation, "m/" + module + "obc:running") == 1);
    CHECK(realAt(simulation, "m/" + module + "power:imported") > 6);
    // Its dosimeter reports 3 each second, and is heard from the boot on.
    CHECK(housekeepingAt(simulation, 3900_ms, "cDose") == 6);
}

TEST_CASE("the flight software rejects damaged and unknown telecommands") {
    Simulation simulation(runtime(), flagshipWith("", R"(
        <scenario.Action at="0.1" call="m/ground:sendBytes" value="10 10 c0 00 00 02 01 00 00"/>
        <scenario.Action at="0.2" call="m/ground:sendBytes" value="10 10 c0 00 ff ff 01"/>
        <scenario.Action at="0.3" call="m/ground:Point" value="roll=inf"/>
        <scenario.Action at="0.4" call="m/ground:Detumble"/>)"));
    CHECK(housekeepingAt(simulation, 900_ms, "rejected") == 3);
    CHECK(housekeepingAt(simulation, 900_ms, "accepted") == 1);
    CHECK(realAt(simulation, "m/ground:Attitude.mode") == 1);
}
