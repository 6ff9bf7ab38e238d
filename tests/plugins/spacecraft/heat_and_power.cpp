#include "craft.hpp"

using namespace vtb;
using namespace vtb::mechanics;

TEST_CASE("a plate in sunlight comes to radiative equilibrium") {
    const Document model =
        craft(alwaysSunny +
                  "<:ThermalMass name='m' capacity='200' heat='30'/>"
                  "<:Surface heats='m' area='2' absorptivity='0.3' emissivity='0.8' rollPitchYaw='60 0 0 deg'/>"
                  "<:Surface heats='m' area='2' emissivity='0.1' rollPitchYaw='240 0 0 deg'/>",
              "1 s", 1000);
    const double expected = std::pow((30 + (0.3 * 2 * 1361 * 0.5)) / (sigma * 2 * 0.9), 0.25);
    CHECK(std::abs(Trial(model).until(1000).real("m:temperature") - expected) < 0.01);
    checkTimeTravel(model, {1500_ms, 100_s});
}

TEST_CASE("conduction evens out two masses exponentially") {
    Trial trial(
        craft("<:ThermalMass name='a' capacity='100' temperature='400'/><:HeatPath first='a' second='b' "
              "conductance='3'/><:ThermalMass name='b' capacity='300' temperature='300'/>",
              "10 ms", 25));
    const double a = trial.until(25).real("a:temperature");
    CHECK(std::abs(a - (325 + (75 * std::exp(-1)))) < 0.01);
    CHECK(relativeError((100 * a) + (300 * trial.real("b:temperature")), 130'000) < 1e-12);
}

TEST_CASE("radiation carries a heater's power to a wall") {
    Trial trial(
        craft("<:ThermalMass name='a' capacity='20' heat='100'/><:ThermalMass name='b' capacity='inf' "
              "temperature='0 degC'/><:HeatPath name='p' first='a' second='b' radiatingArea='0.5'/>",
              "1 s", 300));
    CHECK(relativeError(trial.until(300).real("a:temperature"), std::pow(std::pow(273.15, 4) + (200 / sigma), 0.25)) <
          1e-9);
    CHECK(relativeError(trial.real("p:flow"), 100) < 1e-9);
}

TEST_CASE("impossible thermal and power parts are named") {
    CHECK_CONTAINS(findingsIn(craft("<:ThermalMass name='m' capacity='0'/>", "1 s")), "'w/m': its heat capacity");
    CHECK_CONTAINS(findingsIn(craft("<:PowerBus name='p'/><:Battery name='c' bus='p' capacity='0'/>", "1 s")),
                   "'w/c': its capacity");
    Trial stiff(
        craft("<:ThermalMass name='a' capacity='1'/><:ThermalMass name='b' capacity='100'/>"
              "<:HeatPath first='a' second='b' conductance='4'/>",
              "1 s", 5));
    CHECK_ERROR(stiff.until(5), "'w/a': its time constant, 0.25 s, is shorter than the world's period");
}

TEST_CASE("a battery feeds a load until its energy is gone as heat") {
    Trial trial(
        craft("<:Load name='l' bus='p' demand='30' extra='6' heats='m'/><:PowerBus name='p'/>"
              "<:Battery name='c' bus='p' capacity='2 Wh' startCharge='50.2 %'/>"
              "<:ThermalMass name='m' capacity='100' temperature='300'/><:Load name='idle' bus='p'/>",
              "1 s", 200));
    CHECK(trial.read<bool>("l:powered"));
    CHECK(relativeError(trial.until(50).real("c:energy"), 0.504 * 3600) < 1e-12);
    CHECK(trial.until(100).read<bool>("l:powered"));
    CHECK(!trial.until(101).read<bool>("l:powered"));
    CHECK(relativeError(trial.until(200).real("m:temperature"), 336) < 1e-12);
    CHECK(!trial.read<bool>("idle:powered"));
}

TEST_CASE("a battery's energy over an orbit is what sun and load leave") {
    const Document model = craft(
        "<:Orbit j2='0' semiMajorAxis='7000 km' fixedSun='1 0 0'/><:PowerBus name='p'/><:Load bus='p' demand='100'/>"
        "<:SolarPanel bus='p' area='1' efficiency='0.2' rollPitchYaw='0 45 0 deg'/>"
        "<:Battery name='c' bus='p' capacity='500 Wh' startCharge='0.5' efficiency='0.9'/>",
        "1 s", 5829);
    const double period = 2 * pi * std::sqrt(std::pow(7e6, 3) / mu);
    const double dark = period / pi * std::asin(earth / 7e6);
    const double gain = (0.9 * ((0.2 * 1361 * std::sqrt(0.5)) - 100) * (period - dark)) - (100 * dark);
    CHECK(std::abs(Trial(model).until(5829).real("c:energy") - ((250 * 3600) + gain)) < 0.05 * 3600);
    checkTimeTravel(model, {500_ms, 3000_s});
}

TEST_CASE("a shortage sheds the lowest priority and a full battery takes nothing") {
    Trial trial(craft(alwaysSunny +
                          "<:PowerBus name='p'/><:SolarPanel bus='p' efficiency='0.1' tracking='true' "
                          "rollPitchYaw='2 0 0'/><:Battery name='c' bus='p' capacity='10 Wh' maxDischargePower='20'/>"
                          "<:Load name='low' bus='p' demand='100'/>"
                          "<:Load name='high' bus='p' demand='80' priority='1'/>",
                      "1 s", 10));
    CHECK(trial.until(2).read<bool>("high:powered"));
    CHECK(!trial.read<bool>("low:powered"));
    CHECK(relativeError(trial.real("p:unused"), 56.1) < 1e-6);
    trial.post(Command::set("w/high:on", false));
    CHECK(trial.until(3).read<bool>("low:powered"));
    CHECK(!trial.read<bool>("high:powered"));
}

TEST_CASE("an empty battery waits for its restart charge") {
    Trial trial(craft(alwaysSunny +
                          "<:PowerBus name='p'/><:SolarPanel bus='p' efficiency='0.1'/>"
                          "<:Battery bus='p' capacity='10 Wh' startCharge='0' maxChargePower='35' restart='0.1'/>"
                          "<:Load name='l' bus='p' demand='200'/>",
                      "1 s", 200));
    for (int time = 0; time <= 103; ++time) CHECK(!trial.until(time).read<bool>("l:powered"));  // 3600 J / 35 W
    CHECK(trial.until(104).read<bool>("l:powered"));
}
