#include "plant.hpp"

using namespace vtb;
using namespace vtb::test;

namespace {

/// The valve `v` fills a tank of 1 m2, from which 10 L/s are drawn.
const std::string filledTank =
    point("Reservoir", "r", "level='50'") +
    point("Tank", "t", fmt::format("startLevel='1' maxLevel='3' diameter='{}'", std::sqrt(4 / std::numbers::pi))) +
    point("Junction", "j", "demand='10 L/s'") + link("Fcv", "v", "r", "t") + link("Pipe", "out", "t", "j");

/// Asks for 20 L/s for each metre below 2 m, so the level comes to 1.5 m with a time constant of 50 s.
const std::string law = "<signal.Expression name='law' expression='0.02 * (2 - level)' level='1'/>";

/// A sample is up to 0.2 s old, and the level rises by no more than 1 cm/s.
void checkLevel(Plant& plant) {
    for (const double time : {25, 50, 100})
        CHECK(std::abs(plant.until(time)["t:level"] - (1.5 - (0.5 * std::exp(-time / 50)))) < 0.002);
}

}  // namespace

TEST_CASE_FIXTURE(Scratch, "a controller on a CAN bus holds a tank's level") {
    const std::string dbc = write("plant.dbc", R"(BU_: Plant Controller
BO_ 1 Sensor: 2 Plant
 SG_ Level : 0|16@1+ (0.0001,0) [0|6] "m" Controller
BO_ 2 Order: 2 Controller
 SG_ Flow : 0|16@1+ (0.001,0) [0|65] "L/s" Plant
)");
    Plant plant(filledTank + fmt::format(R"xml(<can.Bus name="bus"/>
        <can.DbcNode name="field" file="{0}" node="Plant"/><can.DbcNode name="plc" file="{0}" node="Controller"/>
        <signal.Expression name="law" expression="0.02 * (2 - level)" unit="m3/s"/>
        <Connector from="field:can" to="bus:nodes"/><Connector from="plc:can" to="bus:nodes"/>
        <Connector from="t:level" to="field:Sensor.Level"/><Connector from="plc:Sensor.Level" to="law:level"/>
        <Connector from="law:out" to="plc:Order.Flow"/><Connector from="field:Order.Flow" to="v:setting"/>)xml",
                                         dbc),
                "maxStep='0.1'");
    checkLevel(plant);
    CHECK(plant["bus:frames"] > 1000);
}

TEST_CASE_FIXTURE(Scratch, "an FMU holds a tank's level") {
    model("law.xml", law + "<Port name='level' of='law:level'/><Port name='flow' of='law:out'/>");
    REQUIRE(shell(*this, "vtb convert law.xml law.fmu").status == 0);
    Plant plant(filledTank + "<fmi.Fmu name='plc' period='0.1' file='" + path("law.fmu") +
                    "'/><Connector from='t:level' to='plc:level'/><Connector from='plc:flow' to='v:setting'/>",
                "maxStep='0.1'");
    checkLevel(plant);
}
