#include <simulate.hpp>

#include <vtb/files.hpp>

#include <algorithm>
#include <cmath>

using namespace vtb;
using namespace vtb::test;

namespace {

std::string campusFile() {
    return sourceFolder() + "/models/campus.xml";
}

/// The array's best voltage and power, by trying every voltage in its diode equation.
std::pair<double, double> maximumPowerPoint(double irradiance, double air) {
    const double open = 400 * (1 - (0.0035 * (air + (0.03 * irradiance) - 298.15)));
    std::pair<double, double> best;
    for (int step = 0; step < 50'000; ++step) {
        const double voltage = 0.01 * step;
        const double power = voltage * 25 * ((irradiance / 1000) - (std::expm1(voltage / 20) / std::expm1(open / 20)));
        if (power > best.second) best = {voltage, power};
    }
    return best;
}

}  // namespace

TEST_CASE("the campus's solar tracker follows a moving maximum") {
    Simulation simulation(runtime(), openModel(runtime(), campusFile()));
    Array voltages;
    for (Time time = Time() + parseDuration("6.25 h"); time < Time() + parseDuration("18 h"); time = time + 600_s) {
        simulation.runUntil(time);
        const auto [voltage, power] =
            maximumPowerPoint(realAt(simulation, "solar:irradiance"), realAt(simulation, "solar:air"));
        INFO(toString(time));
        CHECK(std::abs(realAt(simulation, "solar:voltage") - voltage) < 3);  // it hunts by two strides of 1 V
        CHECK(realAt(simulation, "solar:power") > 0.995 * power);
        CHECK(realAt(simulation, "solar:available") == doctest::Approx(power));
        voltages.push_back(voltage);
    }
    CHECK(std::ranges::max(voltages) - std::ranges::min(voltages) > 30);
}

TEST_CASE("the campus's sensor network answers over several hops, from caches, with delay and energy") {
    Simulation simulation(runtime(), openModel(runtime(), campusFile()));
    const double hop = (2 * 0.020) + ((30 + 60) * 8 / 250e3);  // a request and its answer
    const auto joules = [](double squareMetres) { return (30 + 60) * 8 * (100e-9 + (100e-12 * squareMetres)); };

    // Both ask at the start, and the thermostat's request waits at the library for the display's answer.
    simulation.runUntil(Time() + 1_s);
    CHECK(realAt(simulation, "radio:thermostat.value") == doctest::Approx(66.2));  // 19 degC
    CHECK(realAt(simulation, "thermostat:measured") == doctest::Approx(19));
    CHECK(realAt(simulation, "radio:thermostat.delay") < 4 * hop);
    const double first = realAt(simulation, "radio:energy");
    CHECK(first == doctest::Approx((4 * joules(1700)) + joules(2050) + 20e-6).scale(0));

    simulation.runUntil(Time() + 301_s);  // the copies are stale
    CHECK(realAt(simulation, "radio:thermostat.hops") == 4);
    CHECK(realAt(simulation, "radio:thermostat.delay") == doctest::Approx(4 * hop));
    CHECK(realAt(simulation, "radio:cacheHits") == 0);

    simulation.runUntil(Time() + 421_s);  // the library's is two minutes old
    CHECK(realAt(simulation, "radio:display.hops") == 1);
    CHECK(realAt(simulation, "radio:display.delay") == doctest::Approx(hop));
    CHECK(realAt(simulation, "radio:display.value") == realAt(simulation, "radio:thermostat.value"));
    CHECK(realAt(simulation, "radio:cacheHits") == 1);
    CHECK(realAt(simulation, "radio:energy") == doctest::Approx(2 * first).scale(0));
}

TEST_CASE("each of the campus's checks fails when its part is broken") {
    const Scratch scratch;
    for (const auto& [change, check] :
         std::vector<std::pair<std::string, std::string>>{{"pump:capacity=5kW", "comfortable"},
                                                          {"tracker:highest=250", "tracks"},
                                                          {"radio:range=30", "answers"},
                                                          {"radio:freshness=0", "caches"},
                                                          {"sound:where=true", "plausible"}}) {
        const Outcome outcome = shell(scratch, "vtb run '" + campusFile() + "' --set " + change);
        CHECK(outcome.status == 1);
        CHECK_CONTAINS(outcome.err, "check '" + check + "' failed");
    }
}

TEST_CASE("daylight cannot drive the campus's panels but through its two bridges") {
    const Scratch scratch;
    scratch.model("m.xml",
                  "<Include file='" + campusFile() +
                      "'><Remove path='tilt'/><Connector from='archive:daylight' to='solar:irradiance'/></Include>");
    CHECK_CONTAINS(shell(scratch, "vtb check m.xml").err, "bridges/efficacy, then Include1/bridges/tilt");
    CHECK(shell(scratch, "vtb check m.xml --fix").status == 0);
    CHECK(shell(scratch, "vtb run m.xml --until 24h").status == 0);
}

TEST_CASE("the campus has no hourly mean before its first hour is over") {
    Simulation simulation(runtime(), openModel(runtime(), campusFile()));
    simulation.runUntil(Time() + 3599_s);
    CHECK(std::isnan(realAt(simulation, "hourly:air")));
    simulation.runUntil(Time() + 3600_s);
    CHECK(std::abs(realAt(simulation, "hourly:air") - realAt(simulation, "weather:air")) < 2);
}

TEST_CASE("the campus's motes can be listed with a byte order mark") {
    const Scratch scratch;
    scratch.write("motes.txt", "\xEF\xBB\xBF" + readFile(sourceFolder() + "/models/campus/motes.txt"));
    CHECK(shell(scratch, "vtb run '" + campusFile() + "' --until 1 --set radio:data=motes.txt")
              .err.find("completed at 1 s") != std::string::npos);
}
