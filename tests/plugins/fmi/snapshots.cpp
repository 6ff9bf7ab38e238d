#include "fmus.hpp"

#include <vtb/archive.hpp>
#include <vtb/files.hpp>
#include <vtb/forecast.hpp>

using namespace vtb;
using namespace vtb::test;

namespace {

const std::string heating =
    R"(<signal.Sine name="s" period="10 ms" amplitude="500"/><Connector from="s:out" to="room:power"/>
    <scenario.Action at="0.3" set="room:outside" value="250"/><scenario.Action at="0.6" set="room:outside" value="278.15"/>)";

}  // namespace

TEST_CASE("an FMU's state and its tunable parameters are saved and restored") {
    const Document model = modelOf(R"(<fmi.Fmu name="room" file="Room.fmu" period="60 Hz"/>)" + heating);
    checkTimeTravel(model, {0_s, 301_ms, 450_ms, 601_ms});
    Simulation simulation(runtime(), model);
    simulation.runUntil(Time() + 500_ms);
    CHECK(simulation.snapshot().facts().stateTime == simulation.now());
    CHECK(realAt(*resumed(simulation, model), "room:heatLoss") == realAt(simulation, "room:heatLoss"));
    Forecast forecast(simulation, {}, Time() + 1_s);
    simulation.run();
    CHECK(forecast.wait().hash == simulation.hash());
}

TEST_CASE("an FMU whose state is not trusted is run again") {
    const Document model =
        modelOf(R"(<fmi.Fmu name="room" file="Room.fmu" period="60 Hz" fmi.restore="false"/>)" + heating);
    checkTimeTravel(model, {450_ms});
    Simulation simulation(runtime(), model);
    simulation.run();
    CHECK(simulation.snapshot().facts().stateTime == Time());
}

TEST_CASE_FIXTURE(Scratch, "the state of another version of an FMU is refused by both versions") {
    const Archive room(findFile("Room.fmu", ""));
    const auto pack = [&](const std::string& guidStart) {
        std::string description = room.read("modelDescription.xml");
        description.insert(description.find("guid=\"") + 6, guidStart);
        zip("Room.fmu", {{"modelDescription.xml", description},
                         {"binaries/linux64/Room.so", room.read("binaries/linux64/Room.so")}});
    };
    model("m.xml", R"(<fmi.Fmu name="room" file="Room.fmu" period="0.1"/>)");
    pack("old");
    REQUIRE(shell(*this, "vtb run m.xml --save s").status == 0);
    pack("new");
    const Outcome outcome = shell(*this, "vtb run m.xml --resume s");
    CHECK(outcome.status == 2);
    CHECK_CONTAINS(outcome.err, "Room.fmu has changed since the snapshot was saved");
    CHECK_CONTAINS(outcome.err, "room at 1 s: its state belongs to the FMU Room with the GUID old");
    CHECK_CONTAINS(outcome.err, "Room.fmu is the FMU Room with the GUID new");
}

TEST_CASE("the saved state of an FMU or a group is refused if it is cut off") {
    Simulation simulation(runtime(), modelOf("<fmi.Group name='g' period='0.1'>" + fmu("Probe", "name='a'") +
                                             fmu("Probe", "name='b'") + wire("a:out", "b:body.r[1]") + "</fmi.Group>"));
    simulation.runUntil(Time() + 250_ms);
    Node* const group = simulation.database().root().findChild("g");
    for (Node* node : {group, group->findChild("a")}) {
        PrivateState state;
        REQUIRE(node->saveState(state));
        REQUIRE(state.bytes.size() > 1);
        while (!state.bytes.empty()) {
            state.bytes.pop_back();
            CHECK_ERROR(node->restoreState(state), "damaged");
        }
    }
}
