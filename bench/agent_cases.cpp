// A flock's step, and the frames that a viewer makes of its states.
#include "bench.hpp"

#include <vtb/scene/playback.hpp>
#include <vtb/simulation.hpp>

#include <fmt/core.h>

namespace bench {
namespace {

constexpr vtb::Duration beat{100'000'000};
constexpr int beatsInWindow = 10;
constexpr int framesInBeat = 9;

/// The birds of models/boids.xml, in a box that gives each as much room as there.
vtb::Document flockOf(int count) {
    return vtb::Document::parse(fmt::format(R"(<Model format="1" threads="2"><entities.World name="sky" period="10 Hz">
        <entities.Component name="Position" columns="at:vector[m]"/><entities.Component name="Velocity" columns="of:vector[m/s]"/>
        <entities.Type components="Position Velocity" initial="{0}"
            values="Position.at.x = {1} * random; Position.at.y = {1} * random; Position.at.z = 3 + 9 * random;
                    Velocity.of.x = 8 * random - 4; Velocity.of.y = 8 * random - 4; Velocity.of.z = 2 * random - 1"/>
        <agents.Steering speed="4" maxSpeed="7" sight="2.5" spacing="1.4" separation="12" alignment="2" cohesion="0.8"
            margin="2.5" avoidance="16" low="0 0 3" high="{1} {1} 12"/>
        <entities.Look reads="Position" file="figures/bird.glb" clips="fly" upright="false" maxShown="{0}"
            x="Position.at.x" y="Position.at.y" z="Position.at.z"/></entities.World>
        <agents.Obstacle form="cylinder" at="20 20 7" size="3 3 14"/><agents.Obstacle form="sphere" at="8 11 8" size="4 4 4"/></Model>)",
                                            count, 30 * std::sqrt(count / 1000.0)),
                                "bench.xml");
}

/// Nanoseconds for one bird's step, with the stage that a viewer is sent, once the flocks have formed.
Measurement stepOf(int count) {
    constexpr int forming = 100;
    vtb::Runtime runtime;
    vtb::Simulation simulation(runtime, flockOf(count));
    simulation.runUntil(vtb::Time() + (beat * forming));
    const Measurement best = bestWindow([&](int window) {
        for (int i = 0; i < beatsInWindow; ++i) {
            simulation.runUntil(simulation.now() + beat);
            vtb::scene::decodeStage(encode(vtb::scene::captureStage(simulation.database())));
        }
        return count * window * beatsInWindow;
    });
    return {best.cost, 0};
}

/// Milliseconds for a frame at 90 Hz, taking in each new state included.
Measurement frameOf(int count) {
    constexpr int windows = 3;
    vtb::Runtime runtime;
    vtb::Simulation simulation(runtime, flockOf(count));
    std::vector<vtb::scene::Stage> stages;
    for (int i = 0; i < (windows + 1) * beatsInWindow; ++i) {
        simulation.runUntil(vtb::Time() + (beat * i));
        stages.push_back(vtb::scene::captureStage(simulation.database()));
    }
    vtb::scene::Playback playback;
    auto next = stages.begin();
    const Measurement best = bestWindow(
        [&](int window) {
            for (int frame = 0; frame < beatsInWindow * framesInBeat; ++frame) {
                if (frame % framesInBeat == 0) playback.add(std::move(*next++));
                playback.advance(vtb::seconds(beat) / framesInBeat, 1);
            }
            return window * beatsInWindow * framesInBeat;
        },
        windows);
    return {best.cost / 1e6, 0};
}

/// Interpolating the places alone, which is the least that a frame takes on the processor.
Measurement bareFrameOf(int count) {
    const std::vector<float> from(3 * static_cast<std::size_t>(count), 1);
    const std::vector<float> to(from.size(), 2);
    std::vector<float> shown(from.size());
    const Measurement best = bestWindow([&](int window) {
        for (int frame = 0; frame < framesInBeat; ++frame) {
            const float share = static_cast<float>(frame) / framesInBeat;
            for (std::size_t i = 0; i < from.size(); ++i) shown[i] = from[i] + (share * (to[i] - from[i]));
            asm volatile("" : : "r"(shown.data()) : "memory");
        }
        return window * framesInBeat;
    });
    return {best.cost / 1e6, 0};
}

std::vector<Case> agentCases() {
    constexpr int birds = 100'000;
    return {{"agents/step",
             "ns",
             [] { return stepOf(birds); },
             {{"10,000", [] { return stepOf(birds / 10); }}},
             "10 Hz, and 1.3x each of 10,000",
             [](const auto& peers) { return std::min(static_cast<double>(beat.ns) / birds, 1.3 * peers[0]); }},
            {"agents/frame",
             "ms",
             [] { return frameOf(birds); },
             {{"bare", [] { return bareFrameOf(birds); }}},
             "2 ms",
             [](const auto&) { return 2.0; }}};
}

const CaseList agentList(&agentCases);

}  // namespace
}  // namespace bench
