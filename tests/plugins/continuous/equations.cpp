#include <simulate.hpp>

#include <vtb/text.hpp>
#include <vtb/verify.hpp>

#include <cmath>
#include <numbers>

using namespace vtb;
using namespace vtb::test;

namespace {

const Texts solvers{"cvode", "qss2"};

Document equations(const std::string& solver, const std::string& attributes, const std::string& inside = "",
                   const std::string& beside = "") {
    return modelOf("<continuous.Equations name='s' solver='" + solver + "' " + attributes + ">" + inside +
                   "</continuous.Equations>" + beside);
}

Document ball(const std::string& solver, const std::string& reset, const std::string& start = "h=1") {
    return equations(solver,
                     "period='10 ms' states='" + start +
                         " flies=1' parameters='g = 9.81' equations='der(h) = v; der(v) = -g * flies'",
                     "<continuous.Crossing name='bounce' when='h &lt; 0' reset='" + reset + "'/>");
}

double valueAt(const Document& model, const std::string& path, double time) {
    Simulation simulation(runtime(), model);
    simulation.runUntil(Time() + fromSeconds(time));
    return realAt(simulation, path);
}

}  // namespace

TEST_CASE("both solvers follow closed forms") {
    for (const std::string& solver : solvers) {
        CAPTURE(solver);
        // A hundred restarts, each within the tolerance of 1e-8 for some steps.
        const auto error = [&](const std::string& attributes, const std::string& path, double time, double exact) {
            return std::abs(valueAt(equations(solver, "period='0.1' " + attributes), path, time) - exact);
        };
        CHECK(error("x='3' equations='der(x) = -x / 4'", "s:x", 10, 3 * std::exp(-2.5)) < 1e-5);
        CHECK(error("states='x=1' equations='der(x) = v; a = -k * x; k = 4; der(v) = a'", "s:a", 10,
                    -4 * std::cos(20)) < 4e-5);
        CHECK(error("equations='der(x) = cos(t)'", "s:x", 10, std::sin(10)) < 1e-5);
        CHECK(error("states='x=0.1' equations='der(x) = x * (1 - x)'", "s:x", 5, 1 / (1 + (9 * std::exp(-5)))) < 1e-5);
    }
}

TEST_CASE("an orbit closes after Kepler's period") {
    const double period = 2 * std::numbers::pi;  // with a = 1 and mu = 1; the eccentricity is 0.5
    for (const std::string& solver : solvers) {
        CAPTURE(solver);
        const Document orbit =
            equations(solver,
                      "period='1' tolerance='1e-9' states='x=0.5 v=" + formatNumber(std::sqrt(3)) +
                          "' equations='"
                          "r3 = (x^2 + y^2)^1.5; der(x) = u; der(y) = v; der(u) = -x / r3; der(v) = -y / r3'",
                      "<continuous.Crossing name='node' when='y > 0'/>");
        CHECK(std::abs(valueAt(orbit, "s/node:time", 7) - period) < 1e-5);
        CHECK(valueAt(orbit, "s/node:count", 7) == 2);  // it starts on the edge
    }
}

TEST_CASE("a stiff system is no trouble for CVODE") {
    const double exact = ((1e12 * std::cos(10)) + (1e6 * std::sin(10))) / (1e12 + 1);
    CHECK(std::abs(valueAt(equations("cvode", "period='1' equations='der(x) = 1e6 * (cos(t) - x)'"), "s:x", 10) -
                   exact) < 1e-7);
}

TEST_CASE("a bouncing ball's impacts come at their closed-form times") {
    for (const std::string& solver : solvers) {
        CAPTURE(solver);
        Simulation simulation(runtime(), ball(solver, "v = -0.8 * v"));
        Array impacts;
        const Subscription listening = simulation.database().property("s/bounce:count").subscribe([&](Property&) {
            impacts.push_back(realAt(simulation, "s/bounce:time"));
            CHECK(std::abs(seconds(simulation.now()) - impacts.back() - 0.5e-9) <= 0.501e-9);
        });
        simulation.runUntil(Time() + 3900_ms);
        REQUIRE(impacts.size() == 14);
        const double fall = std::sqrt(2 / 9.81);
        for (std::size_t k = 0; k < impacts.size(); ++k)
            CHECK(std::abs(impacts[k] - (fall * (9 - (8 * std::pow(0.8, k))))) < (solver == "qss2" ? 1e-9 : 1e-5));
    }
}

TEST_CASE("a ball that comes to rest is diagnosed unless the model lets it rest") {
    for (const std::string& solver : solvers) {
        CAPTURE(solver);
        for (const char* reset : {"v = -0.8 * v", "v = -0.05 * v", "v = 0", "v = -0.5 * v; h = 0"}) {
            CAPTURE(std::string(reset));
            CHECK_ERROR(valueAt(ball(solver, reset), "s:h", 5), "(Zeno behaviour)");
        }
        CHECK_ERROR(valueAt(ball(solver, "v = -0.8 * v"), "s:h", 5), "'bounce' fires without end near 4.06");
        CHECK_ERROR(valueAt(ball(solver, "v = -0.8 * v", "h=0"), "s:h", 5), "(Zeno behaviour)");
        CHECK(valueAt(ball(solver, "h = 0; v = v &lt; -0.01 ? -0.8 * v : 0; flies = v &lt; -0.01"), "s:h", 5) == 0);
    }
}

TEST_CASE("inputs and parameters take effect at their exact times and can set off a crossing") {
    for (const std::string& solver : solvers) {
        CAPTURE(solver);
        const Document model = equations(solver,
                                         "period='1' inputs='u[m/s]' parameters='k=1' states='x[m]' outputs='y[m]' "
                                         "equations='der(x) = k * u; y = x + u'",
                                         "<continuous.Crossing name='c' when='u >= 1'/>",
                                         R"(<signal.Step name="u" at="0.25" after="7.2" unit="km/h"/>
            <Connector from="u:out" to="s:u"/><scenario.Action at="0.75" set="s:k" value="3"/>)");
        CHECK(valueAt(model, "s:y", 0.25) == doctest::Approx(2));
        CHECK(valueAt(model, "s:x", 1) == doctest::Approx(2.5).epsilon(1e-9));
        CHECK(valueAt(model, "s/c:time", 1) == 0.25);
        CHECK(valueAt(model, "s/c:count", 1) == 1);
    }
}

TEST_CASE("a thermostat switches at its closed-form times") {
    for (const std::string& solver : solvers) {
        CAPTURE(solver);
        const Document model = equations(solver, "period='10' states='T=19 on=1' equations='der(T) = 30 * on - T'",
                                         "<continuous.Crossing name='hot' when='T > 21' reset='on = "
                                         "0'/><continuous.Crossing name='cold' when='19 > T' reset='on = 1'/>");
        const double cycle = std::log(11.0 / 9) + std::log(21.0 / 19);
        CHECK(valueAt(model, "s/cold:count", 10) == std::floor(10 / cycle));
        CHECK(std::abs(valueAt(model, "s/cold:time", 10) - (cycle * std::floor(10 / cycle))) < 1e-5);
    }
}

TEST_CASE("a solution that diverges or is undefined stops the run with node and time") {
    for (const std::string& solver : solvers) {
        CAPTURE(solver);
        CHECK_ERROR(
            valueAt(equations(solver, "period='0.3' tolerance='1e-5' states='x=1' equations='der(x) = x^2'"), "s:x", 2),
            "s at ");
        CHECK_ERROR(valueAt(equations(solver, "period='0.3' equations='der(x) = sqrt(0.5 - t)'"), "s:x", 2),
                    "der(x) is not a finite number");
        CHECK_ERROR(valueAt(equations(solver, "period='0.3' equations='der(x) = 1; y = sqrt(0.5 - x)'"), "s:x", 2),
                    "s at 0.6 s: y is not a finite number");
    }
}

TEST_CASE("QSS2 steps only the states that move") {
    const auto events = [](const std::string& more) {
        Simulation simulation(
            runtime(),
            equations("qss2", "period='1' tolerance='1e-6' states='x=1' equations='der(x) = -x" + more + "'"));
        simulation.run();
        return simulation.scheduler().eventCount();
    };
    // A step takes sqrt(2 tolerance) time constants.
    CHECK(events("") == doctest::Approx(1 / std::sqrt(2e-6)).epsilon(0.01));
    CHECK(events("; der(a) = 1; der(b) = 0") == events(""));
}

TEST_CASE("both solvers are saved and restored exactly") {
    for (const std::string& solver : solvers) {
        CAPTURE(solver);
        const Document model = equations(
            solver,
            "period='70 ms' tolerance='1e-6' inputs='u' states='h=0.1' equations='der(h) = v; der(v) = u - 9.81 - v'",
            "<continuous.Crossing when='h &lt; 0' reset='v = -v'/>",
            "<signal.Noise name='n' period='31 ms'/><Connector from='n:out' to='s:u'/>");
        checkTimeTravel(model, {0_s, 100_ms, 143_ms, 777_ms});
        Simulation simulation(runtime(), model);
        CHECK(!verify(simulation, Time() + 1_s).difference);
    }
}

TEST_CASE("wrong equations are refused with the cause") {
    const auto findings = [](const std::string& attributes, const std::string& inside = "") {
        return findingsIn(equations("cvode", "period='1' " + attributes, inside));
    };
    CHECK_CONTAINS(findings("parameters='gain' equations='der(x) = gian'"),
                   "'gian' is not declared; did you mean 'gain'?");
    CHECK_CONTAINS(findings("equations='der(x) = a; a = b; b = a + 1'"), "algebraic loop: a -> b -> a");
    CHECK_CONTAINS(findings("equations='der(x) = 1; der(x) = 2'"), "'der(x)' has two equations");
    CHECK_CONTAINS(findings("equations='der(x) = 1; x = 2'"), "'x' is declared twice");
    CHECK_CONTAINS(findings("equations='y = 2'"), "there is no state");
    CHECK_CONTAINS(findings("equations='der(t) = 2'"), "'t' is the time");
    CHECK_CONTAINS(findings("states='x=one' equations='der(x) = 1'"), "'x=one' is not NAME");
    CHECK_CONTAINS(findings("equations='der(x) = 1'", "\n<continuous.Crossing when='x'/>"),
                   "model.xml:3: 'x' is not one comparison");
    CHECK_CONTAINS(findings("inputs='u' equations='der(x) = 1'", "<continuous.Crossing when='x > 1' reset='u = 0'/>"),
                   "'u' is not a state");
    CHECK_CONTAINS(findingsIn(modelOf("<continuous.Crossing when='x > 1'/>")), "belongs inside");
}

TEST_CASE("a condition on the time fires once each time that it becomes true") {
    for (const std::string& solver : solvers) {
        for (const std::string period : {"0.01", "0.1", "1"}) {
            CAPTURE(solver + " at " + period);
            const auto count = [&](const std::string& condition) {
                return valueAt(equations(solver, "period='" + period + "' states='n=0' equations='der(x) = 0'",
                                         "<continuous.Crossing when='" + condition + "' reset='n = n + 1'/>"),
                               "s:n", 40);
            };
            CHECK(count("t > 3.3333") == 1);
            CHECK(count("sin(2 * pi * t) > 0.5") == 40);
            CHECK(count("sin(10 * pi * t) > 0.5") == 200);
        }
    }
}

TEST_CASE("a kink or a pulse in a derivative is not stepped over") {
    for (const std::string& solver : solvers) {
        CAPTURE(solver);
        CHECK(std::abs(
                  valueAt(equations(solver, "period='1' equations='der(x) = 1; der(y) = max(0, x - 0.2)'"), "s:y", 1) -
                  0.32) < 1e-6);
        CHECK(
            std::abs(valueAt(equations(solver,
                                       "period='1' maxStep='5 ms' equations='der(y) = max(0, 1 - 100 * abs(t - 0.7))'"),
                             "s:y", 1) -
                     0.01) < 1e-6);
        CHECK_ERROR(valueAt(equations(solver, "period='1' tolerance='1e-3' states='x=1' equations='der(x) = 10 * x'"),
                            "s:x", 100),
                    "s at ");
    }
}
