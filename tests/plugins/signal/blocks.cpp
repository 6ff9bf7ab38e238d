#include <simulate.hpp>

#include <vtb/text.hpp>

#include <cmath>
#include <numbers>
#include <numeric>

using namespace vtb;
using namespace vtb::test;

namespace {

/// The output of the block `b`, with its input `port` driven by `s`, at 0, 1, ... s.
Array response(const std::string& source, const std::string& block, std::int64_t until,
               const std::string& port = "in") {
    return sample(source + block + R"(<Connector from="s:out" to="b:)" + port + R"("/>)", "b:out", 1_s, 1_s * until);
}

constexpr const char* ramp = R"(<signal.Ramp name="s" period="1 s"/>)";
constexpr const char* one = R"(<signal.Constant name="s" value="1"/>)";

void checkFollows(const Array& values, double (*expected)(double)) {
    for (std::size_t t = 0; t < values.size(); ++t)
        CHECK(values[t] == doctest::Approx(expected(static_cast<double>(t))).epsilon(1e-11));
}

Array outputOf(const std::string& block, std::int64_t until = 0) {
    return sample(block, "b:out", 1_s, 1_s * until);
}

}  // namespace

TEST_CASE("sources") {
    CHECK(outputOf(R"(<signal.Constant name="b" value="2 km" unit="m"/>)") == Array{2000});
    CHECK(outputOf(R"(<signal.Step name="b" at="2 s" before="0 degC" after="5" unit="K"/>)", 3) ==
          Array{273.15, 273.15, 5, 5});
    CHECK(outputOf(R"(<signal.Ramp name="b" period="1" start="1" end="3" initial="5" slope="2"/>)", 4) ==
          Array{5, 5, 7, 9, 9});
    checkFollows(
        outputOf(R"(<signal.Sine name="b" period="0.5" amplitude="2" frequency="0.1" phase="90 deg" offset="1"/>)", 6),
        [](double t) { return 1 + (2 * std::cos(0.2 * std::numbers::pi * t)); });
}

TEST_CASE("a step follows parameters that change during the run") {
    Simulation simulation(runtime(), modelOf(R"(<signal.Step name="b" at="1 s"/>)"));
    simulation.post({Command::set("b:at", "3 s"), Command::set("b:before", -1.0)});
    CHECK(sample(simulation, "b:out", 1_s, 4_s) == Array{-1, -1, -1, 1, 1});
}

TEST_CASE("noise is Gaussian and depends only on the seed and its path") {
    const std::string noise = R"(<signal.Noise name="b" period="1 s" sigma="2"/>)";
    const Array values = outputOf(noise, 39'999);
    const auto moment = [&](int power) {
        return std::accumulate(values.begin(), values.end(), 0.0,
                               [&](double sum, double x) { return sum + std::pow(x / 2, power); }) /
               40'000;
    };
    // Each within four standard errors: those of the three moments are 1, sqrt(2) and sqrt(96), over sqrt(n).
    CHECK(std::abs(moment(1)) < 4 / 200.0);
    CHECK(std::abs(moment(2) - 1) < 4 * std::sqrt(2) / 200);
    CHECK(std::abs(moment(4) - 3) < 4 * std::sqrt(96) / 200);
    const std::string beside = R"(<signal.Noise name="a" period="1 s" sigma="2"/>)" + noise;
    CHECK(outputOf(beside, 5) == outputOf(noise, 5));
    CHECK(sample(beside, "a:out", 1_s, 5_s) != outputOf(noise, 5));
    CHECK(outputOf(noise + R"(<Set path=":seed" value="1"/>)", 5) != outputOf(noise, 5));
}

TEST_CASE("blocks that feed through") {
    CHECK(response(ramp, R"(<signal.Gain name="b" k="3"/>)", 2) == Array{0, 3, 6});
    CHECK(response(ramp, R"(<signal.Sum name="b" b="10"/>)", 2, "a") == Array{10, 11, 12});
    CHECK(response(ramp, R"(<signal.Limiter name="b" min="1" max="2.5"/>)", 3) == Array{1, 1, 2, 2.5});
    CHECK(response(ramp, R"(<signal.Switch name="b" a="5" b="7"/>)", 1, "condition") == Array{7, 5});
    CHECK(response(ramp, R"(<signal.Expression name="b" expression="max(y, 1) + x^2" y="3"/>)", 2, "x") ==
          Array{3, 4, 7});
    CHECK(response(ramp, R"(<signal.Lookup1D name="b" x="1 3 4" y="10 20 0"/>)", 5) == Array{10, 10, 15, 20, 0, 0});
    CHECK(response(ramp, R"(<signal.Lookup1D name="b" x="1 2" y="10 20" outside="extrapolate"/>)", 3) ==
          Array{0, 10, 20, 30});
    CHECK(response(ramp, R"(<signal.Lookup2D name="b" rows="0 2" columns="0 4" values="0 4; 20 32" b="1"/>)", 3, "a") ==
          Array{1, 12, 23, 23});
}

TEST_CASE("a comparator has every test and a hysteresis") {
    const auto verdicts = [](const std::string& attributes) {
        return response(ramp, R"(<signal.Comparator name="b" b="1" )" + attributes + "/>", 3, "a");
    };
    CHECK(verdicts("") == Array{0, 0, 1, 1});
    CHECK(verdicts(R"(test="atLeast")") == Array{0, 1, 1, 1});
    CHECK(verdicts(R"(test="below")") == Array{1, 0, 0, 0});
    CHECK(verdicts(R"(test="atMost")") == Array{1, 1, 0, 0});
    CHECK(verdicts(R"(test="equal")") == Array{0, 1, 0, 0});
    CHECK(verdicts(R"(test="unequal")") == Array{1, 0, 1, 1});
    CHECK(verdicts(R"(test="below" hysteresis="1.5")") == Array{1, 1, 1, 0});
}

TEST_CASE("numbers are joined and split") {
    const auto through = [](const std::string& form, const std::string& in, const std::string& out) {
        return sample(std::string(ramp) + R"(<signal.Join name="j" unit="km" )" + form +
                          R"(/><signal.Split name="b" unit="m" )" + form + R"(/><Connector from="s:out" to="j:)" + in +
                          R"("/><Connector from="j:out" to="b:in"/>)",
                      "b:" + out, 1_s, 2_s);
    };
    CHECK(through("", "y", "y") == Array{0, 1000, 2000});
    CHECK(through(R"(size="5")", "in4", "out4") == Array{0, 1000, 2000});
    CHECK(through(R"(size="5")", "in4", "out5") == Array{0, 0, 0});
    CHECK(sample(R"(<signal.Split name="b" type="quaternion" in="1 2 3 4"/>)", "b:x", 1_s, 0_s) == Array{2});
}

TEST_CASE("blocks with memory") {
    CHECK(response(ramp, R"(<signal.Integrator name="b" period="1 s" initial="10"/>)", 4) == Array{10, 10, 11, 13, 16});
    CHECK(response(ramp, R"(<signal.Delay name="b" delay="1.5 s" initial="-1"/>)", 4) == Array{-1, -1, 0, 1, 2});
    CHECK(response(ramp, R"(<signal.SampleHold name="b" period="2 s"/>)", 4) == Array{0, 0, 2, 2, 4});
    CHECK(response(R"(<signal.Step name="s" at="3" before="5" after="0"/>)",
                   R"(<signal.RateLimiter name="b" period="1" rise="2" fall="4"/>)", 5) == Array{0, 2, 4, 5, 1, 0});
}

TEST_CASE("a sample sees a step of the same instant wherever that stands in the file") {
    const std::string step = R"(<signal.Step name="s" at="1 s"/>)";
    const std::string hold = R"(<signal.SampleHold name="b" period="1 s"/>)";
    CHECK(response(step, hold, 1) == Array{0, 1});
    CHECK(response(hold, step, 1) == Array{0, 1});
}

TEST_CASE("linear systems match their analytic step responses") {
    checkFollows(
        response(one, R"(<signal.TransferFunction name="b" period="0.1" numerator="3" denominator="2 1"/>)", 5),
        [](double t) { return 3 * (1 - std::exp(-t / 2)); });
    checkFollows(response(one, R"(<signal.TransferFunction name="b" period="60 Hz" denominator="1 0 1"/>)", 7),
                 [](double t) { return 1 - std::cos(t); });
    checkFollows(
        response(one, R"(<signal.TransferFunction name="b" period="1" numerator="1 1" denominator="1 2"/>)", 3),
        [](double t) { return t == 0 ? 0 : (1 + std::exp(-2 * t)) / 2; });
    checkFollows(
        response(
            one,
            R"(<signal.StateSpace name="b" period="0.25" A="0 1; 0 0" B="0 1; 1 0" C="1 0" initial="5 0" in2="2"/>)", 4,
            "in1"),
        [](double t) { return 5 + (2 * t) + (t * t / 2); });
}

TEST_CASE("a PID has its three terms") {
    // With e = t held over each second: P = 2 e, I = the sum of 0.5 e, D = 4 once e moves.
    CHECK(response(ramp, R"(<signal.Pid name="b" period="1" kp="2" ki="0.5" kd="4"/>)", 4, "setpoint") ==
          Array{0, 0, 6.5, 9.5, 13});
}

TEST_CASE("a PID leaves its limit as soon as the error turns") {
    const Array out = response(R"(<signal.Step name="s" at="100" before="1" after="-0.25"/>)",
                               R"(<signal.Pid name="b" period="1" ki="1" min="-3" max="3"/>)", 101, "setpoint");
    CHECK(out[100] == 3);
    CHECK(out[101] == 2 - 0.25 - 0.25);
}

TEST_CASE("a state machine switches on conditions and on time") {
    const std::string machine = R"(<signal.StateMachine name="b" inputs="level" outputs="out" initial="low">
        <signal.State name="high" set="out = 10 * level"/><signal.State name="low" set="out = -1"/><signal.State name="done" set="out = 0"/>
        <signal.Transition from="low" to="high" when="level >= 2 and level &lt; 3"/>
        <signal.Transition from="high" to="low" after="1.5 s"/>
        <signal.Transition to="done" when="level > 5"/></signal.StateMachine>)";
    CHECK(response(ramp, machine, 7, "level") == Array{-1, -1, 20, 20, -1, -1, 0, 0});
    CHECK_ERROR(outputOf(R"(<signal.StateMachine name="b"><signal.State name="x"/><signal.State name="y"/>
        <signal.Transition to="x"/><signal.Transition to="y"/></signal.StateMachine>)"),
                "the loop through b lets");
}

TEST_CASE_FIXTURE(Scratch, "a table holds its values between rows") {
    write("t.csv", "Bench log\ntime [ms];T [degC];file\n500;20,5;1\n2000;;2\n2000;30;3\n");
    Simulation simulation(
        runtime(),
        modelOf(
            R"(<signal.Table name="t" file="t.csv"/><signal.Gain name="k" unit="K"/><Connector from="t:T" to="k:in"/>)",
            path("m.xml")));
    CHECK_CONTAINS(simulation.warnings().front().text(), "t.csv:4: warning: an empty cell");
    CHECK(csvOf(simulation, {.every = 1_s}) == "time,t:T [degC],t:var.file,k:out\n0,20.5,1,293.65\n1,20.5,1,293.65\n");
    CHECK(sample(R"(<signal.Table name="t" file=")" + path("t.csv") + R"("/>)", "t:var.file", 1_s, 3_s) ==
          Array{1, 1, 3, 3});
    write("back.csv", "t,a\n1,1\n0,2\n");
    CHECK_CONTAINS(findingsIn(modelOf(R"(<signal.Table file="back.csv"/>)", path("m.xml"))),
                   "back.csv:3: time goes back");
}

TEST_CASE("wrong parameters are refused by name") {
    const auto findings = [](const std::string& body) { return findingsIn(modelOf(body)); };
    CHECK_CONTAINS(findings(R"(<signal.Limiter min="2" max="1"/>)"), "min (2) is above max (1)");
    CHECK_CONTAINS(findings(R"(<signal.Noise period="1" sigma="-1"/>)"), "must be at least 0");
    CHECK_CONTAINS(findings("<signal.Delay/>"), "signal.Delay needs 'delay'");
    CHECK_CONTAINS(findings(R"(<signal.Gain unit="furlongz"/>)"), "not a known unit");
    CHECK_CONTAINS(findings(R"(<signal.Lookup1D x="1 1" y="1 2"/>)"), "each above the one before");
    CHECK_CONTAINS(findings(R"(<signal.Lookup2D rows="0 1" columns="0 1" values="1 2; 3"/>)"),
                   "a row of 'values' has 1 entries");
    CHECK_CONTAINS(findings(R"(<signal.TransferFunction period="1" numerator="1 0 0" denominator="1 1"/>)"),
                   "numerator's degree");
    CHECK_CONTAINS(findings(R"(<signal.StateSpace period="1" A="0 1; 0 0" B="1" C="1 0"/>)"),
                   "B must have 2 rows of 1 numbers");
    CHECK_CONTAINS(findings(R"(<signal.Expression expression="a *"/>)"), "is not a formula");
    CHECK_CONTAINS(
        findings(
            R"(<signal.StateMachine inputs="level"><signal.State name="s"/><signal.Transition to="s" when="levl"/></signal.StateMachine>)"),
        "did you mean 'level'?");
}

TEST_CASE("no block allocates while it steps") {
    std::string body =
        R"(<signal.Sine name="s" period="10 ms"/><signal.Join name="j" size="2"/><signal.Split name="p" size="2"/>
        <Connector from="s:out" to="j:in1"/><Connector from="j:out" to="p:in"/>
        <signal.StateMachine name="m" inputs="in"><signal.State name="up"/><signal.State name="down"/>
        <signal.Transition to="up" when="in > 0"/><signal.Transition to="down" when="in &lt; 0"/></signal.StateMachine><Connector from="s:out" to="m:in"/>)";
    for (const char* block :
         {R"(Delay delay="0.1")", R"(SampleHold period="0.1")", R"(TransferFunction period="0.1" denominator="1 2 1")",
          R"(Expression expression="in * 2")", R"(Lookup1D x="0 1" y="1 2")", R"(Integrator period="0.1")"}) {
        body += std::string("<Node><signal.") + block + R"( name="b"/><Connector from="../s:out" to="b:in"/></Node>)";
    }
    Simulation simulation(runtime(), modelOf(body));
    simulation.runUntil(Time() + 5_s);
    const std::size_t before = allocationCount();
    simulation.runUntil(Time() + 100_s);
    CHECK(allocationCount() == before);
}

TEST_CASE("an integrator converts between its units") {
    CHECK(outputOf(R"(<signal.Integrator name="b" period="1" inUnit="kW" outUnit="Wh" in="3.6"/>)", 2).back() ==
          doctest::Approx(2).epsilon(1e-14));
    CHECK_CONTAINS(findingsIn(modelOf(R"(<signal.Integrator period="1" inUnit="m" outUnit="kg"/>)")),
                   "(m).s does not convert to kg");
}

TEST_CASE_FIXTURE(Scratch, "a table says what it cannot use") {
    const Document table = modelOf(R"(<signal.Table file="t.csv"/>)", path("m.xml"));
    write("t.csv", "time,note,v\n0,checked,1\n1,,2\n");
    CHECK_CONTAINS(findingsIn(table), "warning: the column 'note' holds only text");
    CHECK(sample(R"(<signal.Table name="t" file=")" + path("t.csv") + R"("/>)", "t:v", 1_s, 1_s) == Array{1, 2});
    write("t.csv", "row,Time [s],v\n1,0,5\n");
    CHECK_CONTAINS(findingsIn(table), "the first column is 'row', but it must be the time");
    write("t.csv", "time,v [kmh]\n0,1\n");
    CHECK_CONTAINS(findingsIn(modelOf(R"(<signal.Table file="t.csv"/>)", path("m.xml"))),
                   "t.csv:1: warning: 'kmh' is not a known unit");
}

TEST_CASE("a stiff system of high order follows its closed form") {
    for (const int order : {6, 8, 12}) {
        // (w / (s + w))^n, whose step response is 1 - exp(-w t) sum over k < n of (w t)^k / k!.
        constexpr double w = 1000;
        std::string denominator;
        double coefficient = 1;
        for (int k = 0; k <= order; coefficient *= w * (order - k) / (k + 1), ++k)
            denominator += formatNumber(coefficient) + " ";
        const Array got = sample(R"(<signal.TransferFunction name="b" in="1" period="10 ms" numerator=")" +
                                     formatNumber(std::pow(w, order)) + "\" denominator=\"" + denominator + "\"/>",
                                 "b:out", 10_ms, 100_ms);
        for (std::size_t i = 0; i < got.size(); ++i) {
            const double x = w * 0.01 * static_cast<double>(i);
            double sum = 0;
            for (int k = 0; k < order; ++k) sum += std::pow(x, k) / std::tgamma(k + 1);
            CHECK(std::abs(got[i] - (1 - (std::exp(-x) * sum))) < 1e-9);
        }
    }
}

TEST_CASE("a glitch within an instant does not stick in a hysteresis") {
    const std::string signal = R"(<signal.Step name="a" at="1" before="0" after="10"/>)";
    const std::string threshold = R"(<signal.Step name="b" at="1" before="1" after="10.5"/>)";
    const std::string rest = R"(<signal.Comparator name="c" hysteresis="2"/>
        <Connector from="a:out" to="c:a"/><Connector from="b:out" to="c:b"/>)";
    CHECK(sample(signal + threshold + rest, "c:out", 1_s, 2_s) == Array{0, 0, 0});
    CHECK(sample(threshold + signal + rest, "c:out", 1_s, 2_s) == Array{0, 0, 0});
}

TEST_CASE("rates take units") {
    CHECK(sample(R"(<signal.Ramp name="b" period="1" unit="degC" slope="120 K/min"/>)", "b:out", 1_s, 1_s)[1] ==
          doctest::Approx(2));
    CHECK(sample(R"(<signal.RateLimiter name="b" period="1" unit="m" in="9" rise="3.6 km/h"/>)", "b:out", 1_s,
                 1_s)[1] == doctest::Approx(1));
}

TEST_CASE_FIXTURE(Scratch, "an operand that is a constant in other letters is pointed out while it has no value") {
    model("m.xml", R"(<signal.Expression name="a" expression="2 * PI"/><signal.Expression expression="Pi" Pi="7"/>)");
    const Outcome outcome = shell(*this, "vtb run m.xml --until 1");
    CHECK_CONTAINS(outcome.err, "'PI' is an input that nothing gives a value; the constant is 'pi'");
    CHECK(outcome.err.find("'Pi'") == std::string::npos);
}
