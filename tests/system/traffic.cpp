#include <simulate.hpp>

using namespace vtb;
using namespace vtb::test;

TEST_CASE("the junction's controller beats fixed timing, under which the example's check fails") {
    const std::string example = "<Include name='t' file='" + sourceFolder() + "/models/traffic.xml'>";
    const auto run = [&](const std::string& change, const std::string& seed) {
        Simulation simulation(runtime(), modelOf(example + change + "</Include>"), {{":seed", seed, "seed"}});
        simulation.runUntil(Time() + 720_s);
        simulation.finish();
        CHECK(realAt(simulation, "t/city:running") == 0);
        return std::pair(realAt(simulation, "t/city:waited") / realAt(simulation, "t/city:arrived"),
                         simulation.verdicts().front().passed == true);
    };
    for (const char* seed : {"1", "2", "3"}) {
        const auto [controlled, passes] = run("", seed);
        const auto [fixed, passesFixed] = run("<Remove path='control'/>", seed);
        MESSAGE("seed ", std::string(seed), ": ", controlled, " s a vehicle, against ", fixed, " s");
        CHECK(controlled < fixed);
        CHECK(passes);
        CHECK(!passesFixed);
    }
}
