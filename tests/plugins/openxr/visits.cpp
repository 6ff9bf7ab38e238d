#include "rig.hpp"

#include <vtb/files.hpp>

#include <algorithm>
#include <csignal>
#include <numbers>

namespace vtb::test {
namespace {

const std::string lab = "tests/plugins/vr/lab.xml";
// From models/water-lab.xml and the catalog.
constexpr Point wheel(-0.75, 0, 1.15);
constexpr Point lever(0.87, 0, 1.17);
constexpr Point pumpLever(0.25, 0.14, 0.18);
constexpr Point tank(-0.3, 0, 0.62);

bool isBlue(int r, int g, int b) {
    return b > 80 && r < 0.6 * b && g < 0.8 * b;
}

/// Behind the tank's wall, it is paler than the pipes and the pump.
bool isWater(int r, int g, int b) {
    return isBlue(r, g, b) && r > 0.3 * b;
}

bool isWarning(int r, int g, int b) {
    return std::abs(r - 180) < 8 && std::abs(g - 52) < 12 && std::abs(b - 46) < 12;
}

Point rim(double turns) {
    return wheel +
           Point(0.05 * std::cos(2 * std::numbers::pi * turns), 0.05 * std::sin(2 * std::numbers::pi * turns), 0.02);
}

Point headIn(WatchedRun& run) {
    const Array at = run.values("visitor:position");
    return {at.at(0), at.at(1), at.at(2)};
}

/// The visitor tells where the viewer has been placed. The scripted head starts 1.6 m above the middle of the room.
void findOrigin(Wearer& wearer, WatchedRun& run) {
    wearer.until([&] { return run.value("visitor:present") == 1; });
    wearer.origin = headIn(run) - Point(0, 0, 1.6);
}

void turnWheel(Wearer& wearer, double turns, const std::string& button = "trigger/value") {
    wearer.place("hand/right", rim(0), wheel);
    wearer.press(button, 1);
    for (int step = 1; step <= 4 * std::abs(turns); ++step)
        wearer.place("hand/right", rim(std::copysign(step / 4.0, turns)), wheel);
    wearer.press(button, 0);
}

/// From half a metre away, by its ray.
void openTap(Wearer& wearer) {
    const auto aimAtHandle = [&](double angle) {
        wearer.place("hand/right", lever + Point(0, -0.5, 0.1),
                     lever + (0.08 * Point(std::cos(angle), 0, std::sin(angle))));
    };
    aimAtHandle(0);
    wearer.press("squeeze/value", 1);
    for (const double angle : {0.3, 0.6, 0.9}) aimAtHandle(angle);
    wearer.press("squeeze/value", 0);
}

}  // namespace

TEST_CASE(
    "in the water lab a hand shuts the gate valve, and the flow and the level change there and in a second client") {
    if (!hasOpenXrTools()) return;
    WatchedRun run(lab, {"--paused"});
    Wearer wearer({"vr", run.url, "--echo"});
    findOrigin(wearer, run);
    CHECK(wearer.origin.z == doctest::Approx(0).epsilon(1e-6));
    wearer.look("entered");
    openTap(wearer);
    wearer.until([&] { return run.value("lab/sink:opening") == 1; });
    CHECK(wearer.pulses == 1);
    run.client->runTo(parseDuration("5 s"));
    wearer.place("head", {-0.5, -0.9, 1.45}, {-0.5, 0, 1});
    wearer.place("hand/right", {-0.4, -0.6, 1.1}, {-0.75, 0, 1.03});
    wearer.until([&] { return wearer.reads("flow") > 1e-4; });
    CHECK(wearer.reads("flow") == doctest::Approx(run.value("lab/valve:flow")).epsilon(1e-3).scale(0));
    wearer.look("pointing");
    const double level = run.value("lab/tank:level");

    // A hand that misses the wheel turns nothing.
    wearer.place("hand/right", {-0.75, 0, 1.5}, {0, 0, 3});
    wearer.press("trigger/value", 1);
    for (const double turns : {-0.25, -0.5}) wearer.place("hand/right", rim(turns), {0, 0, 3});
    wearer.press("trigger/value", 0);
    CHECK(wearer.pulses == 1);

    turnWheel(wearer, -1.5);
    wearer.until([&] { return std::abs(run.value("lab/valve:turns") - 4.5) < 1e-3; });
    turnWheel(wearer, -4.75);
    wearer.until([&] { return std::abs(run.value("lab/valve:flow")) + std::abs(wearer.reads("flow")) < 1e-9; });
    wearer.place("head", {-0.3, -0.45, 0.9}, {-0.3, 0, 0.72});
    wearer.say("lose /user/hand/right");
    wearer.frames();
    const auto full = wearer.look("full", isWater);

    // The tank holds 5 L in 25 cm, and gives the sink all that it gets in 15 s.
    run.client->runTo(parseDuration("20 s"));
    const double expected = level - (15 * run.value("lab/sink:flow") / 0.02);
    wearer.until([&] { return std::abs(run.value("lab/tank:level") - expected) < 0.01; });
    wearer.until([&] {
        const auto drained = wearer.look("drained", isWater);
        return drained[0] < 0.8 * full[0] && drained[1] < 0.8 * full[1];
    });
    wearer.place("head", {0, -1.6, 1.6}, {0, 0, 1.2});
    wearer.place("hand/right", {-0.1, -1.2, 1.2}, tank);
    wearer.until([&] { return std::abs(wearer.reads("level") - expected) < 0.01; });
    wearer.until([&] { return wearer.words.find("the pump runs dry") != std::string::npos; });
    CHECK(std::ranges::min(wearer.look("warned", isWarning)) > 200);
    wearer.say("quit");
    CHECK(wearer.finish() == 0);
    await([&] { return run.value("visitor:present") == 0; });
}

TEST_CASE("each eye sees a thing where its own pose and field of view put it, also far from the origin") {
    if (!hasOpenXrTools()) return;
    const Scratch scratch;
    const std::string model = scratch.write("far.xml", R"(<Model format="1" stop="1 h">
        <scene.Look form="sphere" size="0.2 0.2 0.2" at="7e6 -3e6 5e6" colour="#00f"/></Model>)");
    Wearer wearer({"run", model, "--vr"}, {"TEST_XR_SEATED=1"});
    // It floats at chest height, half a metre beyond its own edge.
    wearer.place("head", {0, -0.4, 1.3}, {0, 1, 1.3});
    wearer.until([&] { return wearer.eyes == 2 && wearer.look("far", isBlue)[0] > 0; });
    const auto column = [](double slope, double left, double right) {
        return 480 * (slope + std::tan(left)) / (std::tan(left) + std::tan(right));
    };
    CHECK(std::abs(wearer.meanColumns[0] - column(0.032, 0.8, 0.7)) < 0.5);
    CHECK(std::abs(wearer.meanColumns[1] - column(-0.032, 0.7, 0.8)) < 0.5);
    wearer.say("quit");
    CHECK(wearer.finish() == 130);
}

TEST_CASE("a teleport moves the visitor, and a flick of the stick turns them once") {
    if (!hasOpenXrTools()) return;
    WatchedRun run(lab, {});
    Wearer wearer({"vr", run.url}, {"TEST_XR_CONTROLLERS=valve/index_controller"});
    findOrigin(wearer, run);
    wearer.place("head", {0, -2, 1.7}, {1, -1, 0.5});
    wearer.place("hand/right", {0.2, -1.9, 1.2}, {1.5, -0.5, 0});
    wearer.look("teleport");
    wearer.press("trigger/value", 1);
    wearer.until([&] { return glm::distance(headIn(run), Point(1.5, -0.5, 1.7)) < 0.01; });
    wearer.press("thumbstick/x", 1);
    wearer.frames(5);
    wearer.place("head", {0, -1, 1.7}, {0, 5, 1.7});
    wearer.until([&] { return glm::distance(headIn(run), Point(2, -0.5 + std::sqrt(0.75), 1.7)) < 0.01; });
    wearer.say("frames 1000000");
    wearer.process->signal(SIGINT);
    CHECK(wearer.finish() == 130);
}

TEST_CASE("a session survives lost tracking, lost focus and being taken off, and ends when the headset is lost") {
    if (!hasOpenXrTools()) return;
    WatchedRun run(lab, {});
    Wearer wearer({"vr", run.url, "--echo"}, {"TEST_XR_CONTROLLERS=khr/simple_controller"});
    findOrigin(wearer, run);
    wearer.say("lose /user/head");
    wearer.until([&] { return wearer.eyes == 0 && run.value("visitor:present") == 0; });
    wearer.place("head", {0, -1, 1.6}, wheel);
    wearer.say("doff");
    wearer.until([&] { return wearer.eyes == 2; });

    wearer.place("hand/right", rim(0), wheel);
    wearer.press("select/click", 1);
    wearer.place("hand/right", rim(-0.25), wheel);
    wearer.say("focus 0");
    wearer.place("hand/right", rim(-0.5), wheel);
    wearer.press("select/click", 0);
    wearer.say("focus 1");
    turnWheel(wearer, -1, "select/click");
    wearer.until([&] { return std::abs(run.value("lab/valve:turns") - 4.75) < 1e-3; });

    run.program.reset();
    wearer.until([&] { return wearer.words.find("Connecting again") != std::string::npos; });
    wearer.say("unplug");
    CHECK(wearer.finish() == 3);
    CHECK_CONTAINS(wearer.process->output(), "the headset is lost");
}

TEST_CASE("a viewer is told that they may not work a wheel") {
    if (!hasOpenXrTools()) return;
    WatchedRun run(lab, {"--token", "teach", "--viewer-token", "watch"});
    Wearer wearer({"vr", run.url, "--echo", "--token", "watch"});
    // The rig is before the viewer; sweep along the wheel's height until the ray finds it.
    double x = -1;
    wearer.until([&] {
        x = x > 0 ? -1 : x + 0.04;
        wearer.place("hand/right", {x, 0, wheel.z}, {x, 1, wheel.z});
        return wearer.words.find("of 6") != std::string::npos;
    });
    wearer.press("trigger/value", 1);
    CHECK_CONTAINS(wearer.words, "You may not work lab/valve:turns");
    CHECK(wearer.pulses == 0);
    wearer.say("quit");
    CHECK(wearer.finish() == 0);
}

TEST_CASE("a hand stops the pump by its lever, and the wearer is told of a review") {
    if (!hasOpenXrTools()) return;
    WatchedRun run(lab, {"--paused"});
    Wearer wearer({"vr", run.url, "--echo"});
    findOrigin(wearer, run);
    run.client->runTo(parseDuration("1 s"));
    const auto handle = [](double angle) { return pumpLever + (0.12 * Point(std::sin(angle), 0, std::cos(angle))); };
    wearer.place("hand/right", handle(0.5), pumpLever);
    wearer.until([&] { return wearer.words.find("lab/pump:speed\t1 of 1") != std::string::npos; });
    wearer.press("squeeze/value", 1);
    for (const double angle : {0.0, -0.6}) wearer.place("hand/right", handle(angle), pumpLever);
    wearer.press("squeeze/value", 0);
    wearer.until([&] { return run.value("lab/pump:speed") == 0; });
    run.client->request(R"({"type":"rewind","time":0.5})");
    wearer.until([&] { return wearer.words.find("Paused in a review") != std::string::npos; });
    wearer.say("quit");
    CHECK(wearer.finish() == 0);
}

TEST_CASE("crowds, signs and the alarm are shown") {
    if (!hasOpenXrTools()) return;
    WatchedRun run("models/evacuation.xml", {"--paused"});
    run.client->runTo(parseDuration("12 s"));
    Wearer wearer({"vr", run.url, "--echo"});
    findOrigin(wearer, run);
    wearer.place("head", {-2, -4.5, 1.7}, {4, 0, 1.2});
    const auto isColoured = [](int r, int g, int b) { return std::max({r, g, b}) - std::min({r, g, b}) > 45; };
    CHECK(std::ranges::min(wearer.look("evacuation", isColoured)) > 1000);
    run.client->runTo(parseDuration("33 s"));
    wearer.until([&] { return wearer.words.find("Fire alarm") != std::string::npos; });
    wearer.until([&] { return wearer.look("alarm", [](int r, int g, int) { return r > 1.25 * g; })[0] > 50'000; });
    wearer.say("quit");
    CHECK(wearer.finish() == 0);
}

TEST_CASE("the run option joins a server that is asked for too, and leaves as the run ends") {
    if (!hasOpenXrTools()) return;
    Wearer wearer({"run", sourceFolder() + "/models/training.xml", "--vr", "--serve", "127.0.0.1:0", "--token", "teach",
                   "--paused", "--until", "1s"});
    wearer.until([&] { return wearer.process->output().find("http") != std::string::npos; });
    const std::string output = wearer.process->output();
    const std::size_t start = output.find("http");
    live::Client client(output.substr(start, output.find('\n', start) - start), {.token = "teach"});
    wearer.until([&] { return client.present().connected && wearer.eyes == 2 && wearer.look("own", isWater)[0] > 0; });
    wearer.say("frames 1000000");
    client.run();
    CHECK(wearer.finish() == 0);
}

TEST_CASE("what is missing is named") {
    if (!hasOpenXrTools()) return;
    const Scratch scratch;
    const std::string runtime = "XR_RUNTIME_JSON=" + buildFolder() + "/tests/test_xr_runtime.json ";
    for (const auto& [environment, words] :
         {std::pair<std::string, std::string>("XR_RUNTIME_JSON=none.json", "no OpenXR runtime answers"),
          {runtime + "TEST_XR_UNPLUGGED=1", "the test runtime finds no headset"},
          {runtime + "DISPLAY=", "is DISPLAY set?"}}) {
        const Outcome outcome = shell(scratch, environment + " vtb run " + sourceFolder() + "/" + lab + " --vr");
        CHECK(outcome.status == 2);
        CHECK_CONTAINS(outcome.err, words);
    }
    const WatchedRun run(lab, {"--token", "teach"});
    const Outcome refused = shell(scratch, runtime + "vtb vr --token wrong " + run.url);
    CHECK(refused.status == 2);
    CHECK_CONTAINS(refused.err, "token");
}

TEST_CASE("a run without a headset loads neither OpenGL nor OpenXR") {
    const Scratch scratch;
    const std::string model = sourceFolder() + "/" + lab;
    const Outcome outcome = shell(scratch, "LD_DEBUG=files vtb run " + model + " --until 1ms --serve 127.0.0.1:0");
    CHECK_CONTAINS(outcome.err, "live.so");
    for (const char* library : {"libOpenGL", "libGLX", "libX11", "libopenxr"})
        CHECK(outcome.err.find(library) == std::string::npos);
}

}  // namespace vtb::test
