#include "../plugins/hydraulics/plant.hpp"

using namespace vtb;
using namespace vtb::test;

TEST_CASE("the water lab's forecast names the very time at which the pump then runs dry") {
    Plant lab(openModel(runtime(), sourceFolder() + "/models/water-lab.xml"));
    CHECK(lab.timeOfChange("forecast:warns") == 10.2);
    const double foretold = lab["forecast:failsAt"];
    const double flow = lab["sink:flow"];
    CHECK_CONTAINS(lab.said, fmt::format("the pump runs dry in {:.0f} s", foretold - 10.2));
    CHECK(lab.timeOfChange("pump:dry") == foretold);
    // The flow falls by 1 % as the level does.
    CHECK(foretold - 10 == within(0.01, 0.005 / flow));
    CHECK(lab["tank:empty"] == 1);
    lab.run();
    CHECK(lab["container:volume"] + lab["tank:volume"] + lab["sink:volume"] + lab["network:consumed"] ==
          within(1e-9, 0.275));
}

TEST_CASE("the water lab's pump is ruined if nobody stops it") {
    const Outcome outcome = shell(Scratch(), "vtb run $SOURCE/models/water-lab.xml --set operator/stop:at=never");
    CHECK(outcome.status == 1);
    CHECK_CONTAINS(outcome.err, "check 'pump-survives' failed");
}
