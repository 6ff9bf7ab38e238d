#include <simulate.hpp>

#include <vtb/geometry.hpp>
#include <vtb/scene/playback.hpp>

#include <algorithm>
#include <set>

using namespace vtb;
using namespace vtb::test;

namespace {

Document example(const std::string& name) {
    return openModel(runtime(), sourceFolder() + "/models/" + name + ".xml");
}

bool holds(const scene::Item& solid, const scene::Placement& one) {
    const Vector3 own = Vector3{one.position[0], one.position[1], one.position[2] + 0.1} - solid.position;
    const bool isWithin = solid.form == scene::Form::Box
                              ? std::abs(own.x) < solid.size.x / 2 && std::abs(own.y) < solid.size.y / 2
                              : std::hypot(own.x, own.y) < solid.size.x / 2;
    return isWithin && std::abs(own.z) < solid.size.z / 2;
}

}  // namespace

TEST_CASE("the evacuation, seen from a state every second, shows every clip, pairs in step, and nobody in a wall") {
    Simulation simulation(runtime(), example("evacuation"));
    scene::Playback playback;
    std::set<float> clips;
    std::ptrdiff_t inWalls = 0;
    int inStep = 0;
    for (int second = 0; second <= 40; ++second) {
        simulation.runUntil(Time() + 1_s * second);
        playback.add(scene::captureStage(simulation.database()));
        for (int frame = -9; frame <= 0 && second > 0; ++frame) {
            const scene::Picture& picture = playback.showAt(second + (frame / 10.0));
            const scene::ShownCrowd& people = picture.crowds.at(0);
            for (const scene::Item& item : picture.items)
                inWalls += item.solid ? std::ranges::count_if(people.placements,
                                                              [&](const auto& one) { return holds(item, one); })
                                      : 0;
            for (const scene::Gesture& gesture : people.gestures) clips.insert(gesture.clip);
            for (std::size_t row = 0; row < people.looks->partners.size(); ++row) {
                const int partner = people.looks->partners[row];
                if (partner < 0) continue;
                REQUIRE(people.gestures[row].since == people.gestures[partner].since);
                ++inStep;
            }
        }
    }
    CHECK(inWalls == 0);
    CHECK(inStep > 100);
    CHECK(clips == std::set<float>{0, 1, 2, 3, 4});
    const scene::Picture& last = playback.showAt(40);
    CHECK(last.ambience.alarm == 1);
    CHECK(last.ambience.daylight == 0.5);
    CHECK(last.ambience.fog == doctest::Approx(10.0 / 500));
    CHECK(last.stage->signs.size() == 2);
}

TEST_CASE("in both examples, the agents keep away from a visitor who walks among them") {
    for (const auto& [name, column, height] :
         {std::tuple("boids", "sky/Position:at", 6.0), std::tuple("evacuation", "hall/Position:at", 0.0)}) {
        const auto encounters = [&](bool present) {
            Simulation simulation(runtime(), example(name));
            simulation.post(Command::set("visitor:present", present));
            std::ptrdiff_t count = 0;
            for (int step = 0; step < 95; ++step) {
                const Vector3 body{6 * std::sin(step / 40.0), 0, height};
                simulation.post(Command::set("visitor:position", body + Vector3{0, 0, 0.7}));
                simulation.runUntil(Time() + 100_ms * step);
                const Value places = simulation.database().property(column).get();
                if (step >= 10)
                    count += std::ranges::count_if(places.as<std::vector<Vector3>>(),
                                                   [&](const Vector3& at) { return norm(at - body) < 0.7; });
            }
            return count;
        };
        INFO(name);
        CHECK(encounters(false) > 0);
        CHECK(encounters(true) == 0);
    }
}
