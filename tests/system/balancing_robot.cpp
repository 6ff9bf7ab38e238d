#include <simulate.hpp>

using namespace vtb;
using namespace vtb::test;

TEST_CASE("the balancing robot falls when its I2C bus is cut") {
    const Scratch scratch;
    scratch.model("cut.xml", "<Include name='robot' file='" + sourceFolder() +
                                 "/models/balancing-robot.xml'/><scenario.Action at='0.5 s' call='robot/bus:cut'/>");
    CHECK(shell(scratch, "vtb run cut.xml --until 0.49").err.find("failed") == std::string::npos);
    const Outcome outcome = shell(scratch, "vtb run cut.xml --until 2");
    CHECK(outcome.status == 1);
    CHECK_CONTAINS(outcome.err, "no answer on the I2C bus");
    CHECK_CONTAINS(outcome.err, "check 'robot/stays-up' failed");
}
