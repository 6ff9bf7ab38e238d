#include "fmus.hpp"

#include <vtb/connector.hpp>
#include <vtb/text.hpp>

#include <array>

using namespace vtb;
using namespace vtb::test;

namespace {

std::string group(const std::string& attributes, const std::string& body) {
    return R"(<fmi.Group name="g" )" + attributes + ">" + body + "</fmi.Group>";
}

/// One mass swings at 100 rad/s and soon dies down; the other swings on at 3.3 rad/s.
std::string oscillator(const std::string& more = "") {
    return fmu("Mass", R"(name="fast" x="1" c="10000" d="40" k="10" )" + more) +
           fmu("Mass", R"(name="slow" c="1" k="10")") + wire("fast:x", "slow:other") + wire("slow:x", "fast:other");
}

/// The slow mass at every 0.1 s up to 5 s, by the Taylor series of the whole system's matrix exponential.
Array exactSlowMass() {
    std::array<double, 4> x{1, 0, 0, 0};
    Array samples{0};
    for (int step = 1; step <= 5000; ++step) {
        std::array<double, 4> term = x;
        for (int order = 1; order < 20; ++order) {
            term = {term[1], (-10'010 * term[0]) - (40 * term[1]) + (10 * term[2]), term[3],
                    (10 * term[0]) - (11 * term[2])};
            for (std::size_t i = 0; i < 4; ++i) x.at(i) += term.at(i) *= 1e-3 / order;
        }
        if (step % 100 == 0) samples.push_back(x[2]);
    }
    return samples;
}

struct Accuracy {
    double error = 0;
    double steps = 0;
    double repeated = 0;
};

Accuracy accuracyOf(const std::string& attributes, const std::string& more = "") {
    static const Array exact = exactSlowMass();
    Simulation simulation(runtime(), modelOf(group(attributes, oscillator(more))));
    const Array found = sample(simulation, "g/slow:x", 100_ms, 5_s);
    Accuracy accuracy{0, realAt(simulation, "g:steps"), realAt(simulation, "g:repeated")};
    for (std::size_t i = 0; i < exact.size(); ++i)
        accuracy.error = std::max(accuracy.error, std::abs(found[i] - exact[i]));
    return accuracy;
}

/// Probes that declare how their output follows their input, and can restore their state.
struct Loops : Fmus {
    std::string probe = redescribed("Probe", replaced(replaced(descriptionOf("Probe"), R"(<Unknown index="2"/>)",
                                                               R"(<Unknown index="2" dependencies="1"/>)"),
                                                      "<CoSimulation", R"(<CoSimulation canGetAndSetFMUstate="true")"));

    /// a = first * b + 1, and b = second * a + 1.
    std::string loop(const std::string& first, const std::string& second) const {
        return fmu(probe, R"(name="a" gain=")" + first + "\"") + fmu(probe, R"(name="b" gain=")" + second + "\"") +
               wire("a:out", "b:body.r[1]") + wire("b:out", "a:body.r[1]");
    }
};

}  // namespace

TEST_CASE("on a stiff oscillator the error of each coupling is of first order in the step") {
    for (const std::string method : {"parallel", "sequence", "iterate"}) {
        Array errors;
        for (const std::string period : {"1 ms", "0.5 ms", "0.25 ms"})
            errors.push_back(accuracyOf("method=\"" + method + "\" period=\"" + period + "\"").error);
        MESSAGE(method, ": errors ", doctest::toString(errors));
        CHECK_NEAR(std::log2(errors[0] / errors[1]), 1, 0.1);
        CHECK_NEAR(std::log2(errors[1] / errors[2]), 1, 0.1);
    }
}

TEST_CASE("adaptive steps reach the same error in fewer steps") {
    const Accuracy fixed = accuracyOf(R"(method="parallel" period="0.25 ms")");
    const Accuracy adaptive = accuracyOf(R"(method="adaptive" period="0.1" tolerance="3e-6")");
    MESSAGE("fixed: ", fixed.error, " in ", fixed.steps, " steps; adaptive: ", adaptive.error, " in ", adaptive.steps);
    CHECK(adaptive.error <= fixed.error);
    CHECK(adaptive.steps < fixed.steps / 2);
    CHECK(adaptive.repeated > 0);
    // A step that an FMU rejects is shortened too.
    CHECK(accuracyOf(R"(method="adaptive" period="0.1" tolerance="1")", R"(longestStep="0.01")").steps >= 500);
}

TEST_CASE("FMUs step in parallel by default and in sequence pass values on within the step") {
    const std::string chain = fmu("Probe", R"(name="a" period="0.5")") + fmu("Probe", R"(name="b" period="0.5")") +
                              wire("a:out", "b:body.r[1]") +
                              R"(<signal.Step name="s" at="0.5" before="0" after="1"/>)" + wire("s:out", "a:body.r[1]");
    CHECK(sample(chain, "b:out", 500_ms, 1500_ms) == Array{3, 3, 3, 7});
    CHECK(sample(group(R"(method="parallel" period="0.5")", chain), "g/b:out", 500_ms, 1500_ms) == Array{3, 3, 3, 7});
    CHECK(sample(group(R"(method="sequence" period="0.5")", chain), "g/b:out", 500_ms, 1500_ms) == Array{3, 3, 7, 7});

    // A tap changes nothing, a fault acts, and a deleted member leaves the rest running.
    for (const bool faulty : {false, true}) {
        Simulation simulation(runtime(), modelOf(group(R"(period="0.5")", chain)));
        Wire& inner = *simulation.database().wireInto(simulation.database().property("g/b:body.r[1]"));
        const Subscription intercepted = inner.intercept([&](Value& value) {
            if (faulty) value = 10.0;
            return true;
        });
        inner.refresh();
        CHECK(sample(simulation, "g/b:out", 1_s, 1_s).back() == (faulty ? 21 : 7));
        simulation.post(Command::remove("g/a"));
        simulation.runUntil(Time() + 2_s);
        CHECK(realAt(simulation, "g/b:count") == 4);
    }
}

TEST_CASE_FIXTURE(Loops, "an algebraic loop is found, iterated, or fails with its variables") {
    CHECK_CONTAINS(findingsIn(modelOf(loop("0.5", "0.5"))),
                   "algebraic loop: a:out -> b:body.r[1] -> b:out -> a:body.r[1] -> a:out;");
    const auto iterated = [&](const char* first, const char* second) {
        return modelOf(group(R"(method="iterate" period="0.5")", loop(first, second)));
    };
    CHECK(findingsIn(iterated("0.5", "0.5")).empty());
    // a = (1 + first) / (1 - first * second). With a gain of -6 round the loop, substitution would diverge.
    Simulation simulation(runtime(), iterated("2", "-3"));
    const Listener listener = simulation.onLog([](const Diagnostic& message) { FAIL_CHECK(message.text()); });
    simulation.start();
    CHECK_NEAR(realAt(simulation, "g/a:out"), 3.0 / 7, 1e-9);
    simulation.post(Command::set("g/a:gain", 4.0));
    simulation.runUntil(Time() + 500_ms);
    CHECK_NEAR(realAt(simulation, "g/a:out"), 5.0 / 13, 1e-9);
    CHECK(realAt(simulation, "g/a:count") == 1);
    CHECK_ERROR(
        Simulation(runtime(), iterated("1", "1")).run(),
        "the loop through g/b:out -> g/a:body.r[1], g/a:out -> g/b:body.r[1] has not converged in 50 iterations");
}

TEST_CASE("a loop through FMUs that cannot go back is iterated between their steps") {
    // x = 3 y + 1 through an FMU that repeats its step, and y = x through one of FMI 3 that does not.
    const Loops loops;
    const std::string body = fmu(loops.probe, R"(name="a" gain="3")") + fmu("Types", R"(name="t")") +
                             wire("a:out", "t:float64In") + wire("t:float64Out", "a:body.r[1]");
    Simulation simulation(runtime(), modelOf(group(R"(method="iterate" period="0.5")", body)));
    simulation.post(Command::set("g/a:gain", 5.0));
    simulation.run();
    CHECK_NEAR(realAt(simulation, "g/t:float64Out"), -0.25, 1e-9);
}

TEST_CASE("a group converts units, handles its members' events and is saved") {
    const std::string body = oscillator() + fmu("Probe", R"(name="p" gain="1")") + wire("fast:x", "p:body.r[1]");
    Simulation simulation(runtime(), modelOf(group(R"(period="0.01")", body + fmu("Ball", R"(name="ball")"))));
    simulation.runUntil(Time() + 10_ms);
    CHECK(realAt(simulation, "g/p:out") == (2 * realAt(simulation, "g/fast:x")) + 1);  // its unit is half a metre
    simulation.run();
    CHECK_NEAR(realAt(simulation, "g/ball:bouncedAt"), std::sqrt(0.2), 1e-9);
    for (const std::string method : {"sequence", "iterate", "adaptive"})
        checkTimeTravel(modelOf(group("method=\"" + method + R"(" period="0.1")", oscillator() + fmu("Ball", ""))),
                        {0_s, 150_ms, 500_ms});
}

TEST_CASE("an FMU with one real each way takes a shorter path to the same results") {
    const auto slowMass = [](const std::string& body, const std::string& path) {
        return sample(body, path, 250_ms, 1_s);
    };
    const std::string alone =
        replaced(oscillator(R"(period="0.01")"), R"(name="slow")", R"(name="slow" period="0.01")");
    CHECK(slowMass(alone, "slow:x") == slowMass(group(R"(method="parallel" period="0.01")", alone), "g/slow:x"));
    checkTimeTravel(modelOf(alone), {255_ms});
}

TEST_CASE("such FMUs step in one batch, at an uneven period too, and the one that fails is named") {
    const auto masses = [](const std::string& more, const std::string& failsAfter = "9") {
        const std::string each = R"( period="60 Hz" )" + more;
        return fmu("Mass", R"(name="a" x="1")" + each) +
               fmu("Mass", R"(name="b" failsAfter=")" + failsAfter + '"' + each) + wire("a:x", "b:other") +
               wire("b:x", "a:other");
    };
    CHECK(sample(masses(""), "b:x", 250_ms, 1_s) == sample(masses(R"(fmi.isolate="true")"), "b:x", 250_ms, 1_s));
    CHECK_ERROR(sample(masses("", "0.49"), "b:x", 1_s, 1_s), "b at 0.516666667 s: fmi2DoStep returned fmi2Error");
}

TEST_CASE("a group refuses FMUs that cannot do what its method needs") {
    const auto findings = [](const char* attributes, const std::string& body) {
        return findingsIn(modelOf(group(attributes, body)));
    };
    CHECK_CONTAINS(findings(R"(method="adaptive" period="1")", fmu("Probe", R"(name="p")")),
                   "'p' cannot restore its state");
    CHECK_CONTAINS(findings(R"(method="iterate" period="1")", fmu("Probe", R"(name="p")")),
                   "its steps cannot be iterated");
    CHECK_CONTAINS(findings(R"(period="1")", fmu("Probe", R"(period="2")")), "cannot have a period of its own");
    CHECK_CONTAINS(findings(R"(period="1")", ""), "needs FMUs inside it");
    CHECK_CONTAINS(findings("", fmu("Probe", "")), "needs 'period'");
}
