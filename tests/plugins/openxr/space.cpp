#include "plugins/openxr/drag.hpp"
#include "plugins/openxr/stance.hpp"
#include "support.hpp"

#include <numbers>

namespace vtb::openxr {
namespace {

constexpr double fullTurn = 2 * std::numbers::pi;
const scene::Control handWheel{.value = 6, .high = 6, .pivot = {1, 2, 3}, .axis = {0, 0, 1}, .angle = 6 * fullTurn};

Point onRim(double turns) {
    return {1 + (0.05 * std::cos(fullTurn * turns)), 2 + (0.05 * std::sin(fullTurn * turns)), 3.01};
}

scene::Item box(Vector3 at, Vector3 size, bool solid = false) {
    return {.form = scene::Form::Box, .size = size, .position = at, .solid = solid};
}

Stance facing(const std::vector<scene::Item>& items) {
    return Stance::facing(Bounds::of({.items = items}).value(), items);
}

}  // namespace

TEST_CASE("a drag of 270 frames is merged into a few commands, and the last is exact") {
    Drag drag(6, 0.008);
    std::vector<double> sent;
    for (int frame = 0; frame <= 270; ++frame) {
        if (const auto value = drag.move(onRim(-2.5 * frame / 270), handWheel, frame / 90.0)) sent.push_back(*value);
    }
    if (const auto value = drag.flush()) sent.push_back(*value);
    CHECK(sent.size() >= 10);
    CHECK(sent.size() <= 31);
    CHECK(sent.back() == doctest::Approx(3.5));
    CHECK_FALSE(drag.flush());
}

TEST_CASE("a wheel stops at its end and comes back at once, and takes its knob along") {
    Drag drag(6, 0.008);
    for (const double turns : {0.0, 0.25, 0.5, 0.25}) drag.move(onRim(turns), handWheel, 0);
    CHECK(drag.value() == doctest::Approx(5.75));
    const scene::Item knob = turnedTo(box(fromGlm(onRim(0)), {}), handWheel, drag.value());
    CHECK(glm::distance(toGlm(knob.position), onRim(-0.25)) < 1e-9);
}

TEST_CASE("a wheel stops at the end of a trainee's range") {
    Drag drag(6, 0.008);
    for (const double turns : {0.0, -0.25, -0.5, -0.75}) drag.move(onRim(turns), handWheel, 0, {.least = 5.5});
    CHECK(drag.value() == 5.5);
}

TEST_CASE("a town is a model on a table, and in a hall the viewer stands inside but not in a pillar") {
    const Stance town = facing({box({6e5, 5e6, 230}, {4000, 3000, 60})});
    const Point near = town.toRoom({6e5 - 2000, 5e6 - 1500, 200});
    CHECK(glm::distance(near, town.toRoom({6e5 + 2000, 5e6 + 1500, 260})) == doctest::Approx(2));
    CHECK(near.y == doctest::Approx(0.8));
    const Stance hall = facing({box({}, {20, 10, 0}), box({0, -3.4, 1}, {1, 1, 2}, true)});
    CHECK(hall.origin.y > -2.9);
    CHECK(hall.origin.y < -2);
}

TEST_CASE("the viewer travels with a scene in which nothing stands still") {
    const std::vector before{box({0, 0, 0}, {1, 1, 1}), box({1, 0, 0}, {1, 1, 1})};
    std::vector after{box({80, 0, 0}, {1, 1, 1}), box({81, 0, 0}, {1, 1, 1})};
    CHECK(driftOf(before, after).x == 80);
    after[1] = before[1];
    CHECK(driftOf(before, after).x == 0);
}

}  // namespace vtb::openxr
