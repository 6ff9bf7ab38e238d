#include <support.hpp>
#include <vtb/text.hpp>
#include <vtb/time.hpp>
#include <vtb/unit.hpp>

#include <clocale>
#include <numbers>
#include <random>
#include <thread>

using namespace vtb;
using namespace vtb::literals;
using doctest::Approx;

TEST_CASE("times are read exactly") {
    CHECK(parseDuration("10 ms") == 10_ms);
    CHECK(parseDuration("10ms") == 10_ms);
    CHECK(parseDuration(" 0.3 ") == 300_ms);
    CHECK(parseDuration("1e-3 s") == 1_ms);
    CHECK(parseDuration("2.5 \u00b5s") == 2500_ns);
    CHECK(parseDuration("1.5 h") == 5400_s);
    CHECK(parseDuration("2 hours") == 7200_s);
    CHECK(parseDuration("-1 s").ns == -1'000'000'000);
    CHECK(parseDuration("123456789.123456789").ns == 123'456'789'123'456'789);
    CHECK(parseDuration("0.30000000000000004") == 300_ms);
    CHECK(toString(1500_ms) == "1.5 s");
    CHECK(toString(1_ns) == "0.000000001 s");
}

TEST_CASE("a wrong time says why") {
    CHECK_ERROR(parseDuration("soon"), "is not a time");
    CHECK_ERROR(parseDuration("3 m"), "m does not convert to s");
    CHECK_ERROR(parseDuration("1,5 s"), "decimal point");
    CHECK_ERROR(parseDuration("1e30 s"), "292 years");
    CHECK_ERROR(parseDuration("0.1 ns"), "below 1 ns");
    CHECK_ERROR(parsePeriod("0 Hz"), "above 0");
    CHECK_ERROR(parsePeriod("-1 s"), "above 0");
    CHECK_ERROR(parsePeriod("2 GHz"), "below 1 ns");
    CHECK_ERROR(parsePeriod("60 rpm"), "does not convert");
}

TEST_CASE("60 Hz never drifts") {
    const Period period = parsePeriod("60 Hz");
    CHECK(period == parsePeriod("1/60 s"));
    CHECK(period == parsePeriod(toString(period)));
    CHECK(period.tick(1).ns == 16'666'667);
    CHECK(period.tick(2).ns == 33'333'333);
    CHECK(period.tick(60LL * 86'400 * 365) == Time() + 1_s * (86'400LL * 365));
    for (std::int64_t k = 1; k < 200; ++k) {
        CHECK(period.ticksUntil(period.tick(k)) == k);
        CHECK(period.ticksUntil({period.tick(k).ns - 1}) == k - 1);
    }
}

TEST_CASE("a time beyond the clock is never") {
    CHECK(Time{Time::never().ns - 1} + 1_s == Time::never());
}

TEST_CASE("quantities convert to the member's unit") {
    CHECK(parseQuantity("2 t", Unit("kg")) == 2000);
    CHECK(parseQuantity("9mm", Unit("m")) == 0.009);
    CHECK(parseQuantity("3", Unit("m")) == 3);
    CHECK(parseQuantity("+1 L/s", Unit("m3/s")) == 0.001);
    CHECK(parseQuantity("200 Mbit/s", Unit("bit/s")) == 2e8);
    CHECK(parseQuantity("1 MiB", Unit("bit")) == 8 * 1024 * 1024);
    CHECK(parseQuantity("1 kWh", Unit("J")) == 3.6e6);
    CHECK(parseQuantity("50 %", Unit()) == 0.5);
    CHECK(parseQuantity("2 1/s", Unit("Hz")) == 2);
    CHECK(parseQuantity("20 degC", Unit("K")) == 293.15);
    CHECK(parseQuantity("20 \u00b0C", Unit("K"), true) == 20);
    CHECK(parseQuantity("212 degF", Unit("degC")) == Approx(100).epsilon(1e-12));
    CHECK(parseQuantity("180 deg", Unit("rad")) == Approx(std::numbers::pi).epsilon(1e-14));
    CHECK(parseQuantity("60 rpm", Unit("rad/s")) == Approx(2 * std::numbers::pi).epsilon(1e-14));
    CHECK(parseQuantity("1 mph", Unit("m/s")) == Approx(0.44704).epsilon(1e-14));
}

TEST_CASE("units that only look alike are refused") {
    const auto convert = [](const char* from, const char* to) { return Unit(from).conversionTo(Unit(to)); };
    CHECK_ERROR(convert("m", "s"), "dimensions differ");
    CHECK_ERROR(convert("Hz", "s"), "reciprocal");
    CHECK_ERROR(convert("Hz", "rad/s"), "count different things");
    CHECK_ERROR(convert("Hz", "rpm"), "count different things");
    CHECK_ERROR(convert("bit/s", "Hz"), "count different things");
    CHECK_ERROR(convert("N.m", "J"), "torque");
    CHECK_ERROR(convert("C", "K"), "degC");
    CHECK_ERROR(Unit::parse("furlongz"), "not a known unit");
    for (const char* text : {"1 000 m", "1.5.2", "5 2", "2 m 3", "1'000", "3/4", "1-2"})
        CHECK_ERROR(parseQuantity(text, Unit("m")), "not one number");
    CHECK_ERROR(parseQuantity("5 m", Unit()), "has a unit");
    CHECK_ERROR(parseQuantity("nan", Unit()), "not a number");
}

TEST_CASE("another tool's definition of a unit is honoured") {
    const Unit rod("rodd", {.powers = {0, 1}, .factor = 5});
    CHECK(rod.conversionTo(Unit("cm"))(1) == 500);
    const Unit withoutAngle("rad/s", {.powers = {0, 0, -1}});
    CHECK(withoutAngle.convertsTo(Unit("rpm")));
}

TEST_CASE("numbers are written with the shortest exact digits") {
    CHECK(formatNumber(0.1) == "0.1");
    CHECK(formatNumber(0.1 + 0.2) == "0.30000000000000004");
    CHECK(formatNumber(100000) == "100000");
    CHECK(formatNumber(1e-9) == "1e-09");
}

TEST_CASE("units do not depend on the locale") {
    const test::Scratch scratch;
    if (test::shell(scratch, "localedef -i de_DE -f UTF-8 ./de_DE.UTF-8").status != 0) {
        test::skip("the package locales");
        return;
    }
    setenv("LOCPATH", scratch.path().c_str(), 1);
    REQUIRE(std::setlocale(LC_NUMERIC, "de_DE.UTF-8") != nullptr);
    CHECK(parseQuantity("1.5e3 ft", Unit("m")) == Approx(457.2).epsilon(1e-14));
    CHECK(formatNumber(1.5) == "1.5");
    std::setlocale(LC_NUMERIC, "C");
}

TEST_CASE("units can be looked up on several threads") {
    double feet = 0;
    std::thread other([&] { feet = parseQuantity("1 yd", Unit("ft")); });
    CHECK(parseQuantity("1 bar", Unit("kPa")) == 100);
    other.join();
    CHECK(feet == Approx(3).epsilon(1e-14));
}

TEST_CASE("decimals are read as the C library reads them") {
    std::mt19937_64 random(1);
    int mismatches = 0;
    for (int i = 0; i < 100'000; ++i) {
        std::string text = std::to_string(random() >> (random() % 64));
        text.insert(random() % (text.size() + 1), ".");
        if (random() % 2 == 0) text.insert(0, "-");
        mismatches += parseNumber(text) == std::strtod(text.c_str(), nullptr) ? 0 : 1;
    }
    CHECK(mismatches == 0);
}
