#include <simulate.hpp>

#include <vtb/geometry.hpp>
#include <vtb/scene/playback.hpp>

using namespace vtb;
using namespace vtb::test;
using namespace vtb::scene;

namespace {

constexpr double frame = 1.0 / 90;

struct One {
    std::int64_t id = 0;
    Vector3 at;
    std::uint8_t state = 0;
    std::int32_t partner = -1;
};

Stage stageOf(double time, const std::vector<One>& agents, std::vector<Item> items = {}) {
    Crowd crowd{.upright = true, .clips = {"idle", "walk", "talk"}, .sizes = {1}};
    for (const One& one : agents) {
        crowd.ids.push_back(one.id);
        for (const double along : {one.at.x, one.at.y, one.at.z}) crowd.positions.push_back(static_cast<float>(along));
        crowd.states.push_back(one.state);
        crowd.partners.push_back(one.partner);
    }
    return {.time = Time() + fromSeconds(time), .items = std::move(items), .crowds = {crowd}};
}

Vector3 vectorOf(const std::array<float, 3>& numbers) {
    return {numbers[0], numbers[1], numbers[2]};
}

Vector3 placeIn(const Picture& picture, std::size_t row = 0) {
    return vectorOf(picture.crowds.at(0).placements[row].position);
}

/// Where one is shown in each frame, while it follows `way` and its states, ten a second, are held back as `arrival`
/// says.
std::vector<Vector3> watch(double duration, const std::function<Vector3(double)>& way,
                           const std::function<double(double)>& arrival) {
    Playback playback;
    std::vector<Vector3> shown;
    int sent = 0;
    for (int count = 0; count * frame < duration; ++count) {
        for (; arrival(sent / 10.0) <= count * frame; ++sent)
            playback.add(stageOf(sent / 10.0, {{1, way(sent / 10.0)}}));
        shown.push_back(placeIn(playback.advance(frame, 1)));
    }
    return shown;
}

double fastestIn(std::span<const Vector3> places) {
    double fastest = 0;
    for (std::size_t i = 1; i < places.size(); ++i)
        fastest = std::max(fastest, norm(places[i] - places[i - 1]) / frame);
    return fastest;
}

Vector3 alongX(double time) {
    return {time, 0, 0};
}

/// At 30 a second. The cart goes at 1 m/s in steps of `period`, and so does the colour of it and a wheel's control.
Stage steppedStage(int count, double period) {
    const double way = std::floor((count / 30.0 / period) + 1e-9) * period;
    const NodeId wheel{1, 1};
    return {.time = Time() + fromSeconds(count / 30.0),
            .items = {{.position = alongX(way), .colour = {way, 0, 0}}, {.look = wheel, .position = alongX(way)}},
            .controls = {{.look = wheel, .sets = "valve:turns", .value = way}},
            .paths = {{1, "wheel"}}};
}

}  // namespace

TEST_CASE("between two states, places, turns, colours and the ambience are interpolated") {
    Playback playback;
    playback.add(stageOf(1, {{1, {0, 0, 0}}}, {{.position = {0, 0, 0}, .colour = {0, 0, 0}}}));
    Stage later = stageOf(2, {{1, {0, 4, 0}}}, {{.position = {8, 0, 0}, .orientation = turnAbout({0, 0, 1}, 2)}});
    later.ambience.daylight = 0;
    playback.add(later);
    const Picture& picture = playback.showAt(1.25);
    CHECK(placeIn(picture) == Vector3{0, 1, 0});
    CHECK(picture.items.at(0).position == Vector3{2, 0, 0});
    CHECK(picture.items[0].orientation.z == doctest::Approx(std::sin(0.25)));
    CHECK(picture.items[0].colour.red == 0.25);
    CHECK(picture.ambience.daylight == 0.75);
    CHECK(vectorOf(playback.showAt(2).crowds[0].placements[0].facing) == Vector3{0, 1, 0});
}

TEST_CASE("entities grow as they appear and shrink as they vanish, whatever their rows") {
    Playback playback;
    playback.add(stageOf(0, {{5, {5, 0, 0}}, {3, {3, 0, 0}}}));
    playback.add(stageOf(1, {{9, {9, 0, 0}}, {5, {7, 0, 0}}}));
    playback.add(stageOf(2, {{9, {9, 0, 0}}, {5, {7, 0, 0}}}));
    const ShownCrowd crowd = playback.showAt(0.25).crowds.at(0);
    REQUIRE(std::ranges::equal(crowd.ids, std::vector{9, 5, 3}));
    const auto xAndSize = [&](std::size_t row) {
        return std::pair(crowd.placements[row].position[0], crowd.placements[row].size);
    };
    CHECK(xAndSize(0) == std::pair(9.0F, 0.25F));
    CHECK(xAndSize(1) == std::pair(5.5F, 1.0F));
    CHECK(xAndSize(2) == std::pair(3.0F, 0.75F));
    CHECK(playback.showAt(1.5).crowds[0].ids.size() == 2);
}

TEST_CASE("between two states an agent goes round a solid, in small steps") {
    for (const Form form : {Form::Box, Form::Cylinder, Form::Sphere}) {
        const Item solid{.form = form, .size = {2, 2, 2}, .orientation = turnAbout({0, 0, 1}, 0.3), .solid = true};
        Playback playback;
        playback.add(stageOf(0, {{1, {-2, 0.2, 0}}}, {solid}));
        playback.add(stageOf(1, {{1, {2, 0, 0}}}, {solid}));
        Vector3 last = placeIn(playback.showAt(0));
        for (int step = 1; step <= 100; ++step) {
            const Vector3 at = placeIn(playback.showAt(step / 100.0));
            const Vector3 own = rotate(inverse(solid.orientation), at);
            REQUIRE((form == Form::Box ? std::max(std::abs(own.x), std::abs(own.y)) : norm(own)) >= 1);
            REQUIRE(norm(at - std::exchange(last, at)) < 0.06);
        }
        CHECK(last == Vector3{2, 0, 0});
    }
}

TEST_CASE("beyond the last state it reckons for a while, but not into a solid") {
    const Item wall{.form = Form::Box, .size = {0.2, 1, 1}, .position = {0.5, 0, 0}, .solid = true};
    Playback playback;
    for (const double time : {0.0, 0.1}) playback.add(stageOf(time, {{1, {time, 0, 0}}, {2, {time, 5, 0}}}, {wall}));
    CHECK(placeIn(playback.showAt(0.4), 1).x == doctest::Approx(0.4));
    const Picture& late = playback.showAt(9);
    CHECK(placeIn(late, 1).x == doctest::Approx(0.1 + 0.5));
    CHECK(placeIn(late).x > 0.3);
    CHECK(placeIn(late).x < 0.4);
}

TEST_CASE("states that come on time are shown at an even pace, just behind the newest") {
    const std::vector<Vector3> shown = watch(6, alongX, std::identity());
    for (std::size_t i = 360; i < shown.size(); ++i)
        REQUIRE((shown[i].x - shown[i - 1].x) / frame == doctest::Approx(1).epsilon(0.02));
    CHECK(6 - shown.back().x == doctest::Approx(0.15).epsilon(0.1));
}

TEST_CASE("a stall ends without a jump, though the agent has turned meanwhile") {
    const auto turning = [](double time) { return Vector3{std::min(time, 2.0), std::max(time - 2, 0.0), 0}; };
    const auto simulationLate = [](double time) { return time > 2 ? time + 1.5 : time; };
    const auto networkLate = [](double time) { return time > 2 ? std::max(time, 3.5) : time; };
    for (const auto& arrival : {std::function(simulationLate), std::function(networkLate)}) {
        const std::vector<Vector3> shown = watch(9, turning, arrival);
        CHECK(shown[310].x > 2.2);              // it has reckoned on, the wrong way
        CHECK(fastestIn(shown) * frame < 0.1);  // that error of 0.4 m and more is not made good at once
        CHECK(shown.back().x == 2);
        CHECK(shown.back().y == doctest::Approx(9 - (arrival(9) - 9) - 2 - 0.15).epsilon(0.02));
    }
}

TEST_CASE("a crowd moves evenly, though stages also come between its steps") {
    Playback playback;
    for (int count = 0; count <= 12; ++count) {
        const int step = count / 4;
        Stage stage = stageOf(count / 4.0, {{1, alongX(step)}});
        stage.crowds[0].since = Time() + 1_s * step;
        playback.add(stage);
    }
    for (const double time : {0.5, 1.25, 1.75, 2.5}) CHECK(placeIn(playback.showAt(time)).x == time);
}

TEST_CASE("an item moves evenly, though stages also come between its steps, and rests where it truly is") {
    for (const double period : {0.2, 0.25, 1.0}) {
        Playback playback;
        double last = 0;
        for (int count = 0; count < 900; ++count) {
            if (count % 3 == 0) playback.add(steppedStage(count / 3, period));
            const double x = playback.advance(frame, 1).items.at(0).position.x;
            if (count > 600) REQUIRE(std::abs(((x - last) / frame) - 1) < 0.15);
            last = x;
        }
        for (int count = 0; count < 30; ++count) last = playback.advance(frame, 0).items[0].position.x;
        CHECK(last == steppedStage(299, period).items[0].position.x);
    }
}

TEST_CASE("a step that comes in two parts, as the water lab's do, glides as one") {
    Playback playback;
    double last = 0;
    for (int count = 0; count < 150; ++count) {
        const Time time = Time() + fromSeconds(count / 30.0);
        playback.add({.time = time, .items = {{.position = alongX((count - std::max((count % 8) - 1, 0)) / 30.0)}}});
        const double x = playback.showAt((count - 0.5) / 30).items.at(0).position.x;
        if (count > 90) REQUIRE(std::abs((30 * (x - last)) - 1) < 0.1);
        last = x;
    }
}

TEST_CASE("after reckoning it returns to the true states, though they come closely") {
    Playback playback;
    playback.add(steppedStage(0, 0.2));
    playback.showAt(0.02);
    for (int count = 1; count <= 62; ++count) {
        playback.add(steppedStage(count, 0.2));
        playback.showAt((count / 30.0) - 0.01);
    }
    CHECK(playback.showAt(2.06).items.at(0).colour.red == doctest::Approx(2));
}

TEST_CASE("colours and a control's parts do not glide, and a stage that is replaced leaves a glide alone") {
    Playback playback;
    for (int count = 0; count <= 62; ++count) playback.add(steppedStage(count, 0.2));
    for (int count = 60; count <= 62; ++count) playback.add(steppedStage(count, 0.2));
    const Picture& picture = playback.showAt(61 / 30.0);
    CHECK(picture.items.at(0).position.x == doctest::Approx(2 - 0.25 + (1 / 30.0)));
    CHECK(picture.items[0].colour.red == doctest::Approx(2));
    CHECK(picture.items.at(1).position.x == doctest::Approx(2));
}

TEST_CASE("a run that rests is shown as it is, and a command takes effect at once") {
    Playback playback;
    for (const double time : {0.0, 0.1, 0.2}) playback.add(stageOf(time, {{1, alongX(time)}}));
    for (int count = 0; count < 90; ++count) playback.advance(frame, 1);
    CHECK(placeIn(playback.advance(frame, 0)).x == doctest::Approx(0.2));
    playback.add(stageOf(0.2, {{1, {7, 0, 0}}}));
    CHECK(placeIn(playback.advance(frame, 0)).x == 7);
}

TEST_CASE("a state from before the newest replaces the buffered future, and the buffer is bounded") {
    Playback playback({.mostStates = 8});
    for (int time = 0; time < 20; ++time) playback.add(stageOf(time, {{1, alongX(time)}}));
    CHECK(placeIn(playback.showAt(0)).x == 12);
    CHECK(placeIn(playback.showAt(14.5)).x == 14.5);
    playback.add(stageOf(15, {{1, {14.5, 2, 0}}}));
    CHECK(placeIn(playback.showAt(14.75)) == Vector3{14.5, 1, 0});
    playback.add(stageOf(3, {{1, {3, 3, 3}}}));
    CHECK(placeIn(playback.showAt(3)) == Vector3{3, 3, 3});
}

TEST_CASE("a state fades into its clip, and a paired one starts for both together, face to face") {
    Playback playback;
    playback.add(stageOf(0, {{1, {0, 0, 0}, 1}, {2, {0, 1, 0}, 1}, {3, {5, 5, 0}, 0}}));
    playback.add(stageOf(1, {{1, {0, 0, 0}, 2, 1}, {2, {0, 1, 0}, 1}, {3, {5, 5, 0}, 0}}));
    playback.add(stageOf(2, {{1, {0, 0, 0}, 2, 1}, {2, {0, 1, 0}, 2, 0}, {3, {5, 5, 0}, 1}}));
    CHECK(playback.showAt(0.5).crowds.at(0).gestures[0].clip == 1);
    const ShownCrowd crowd = playback.showAt(2).crowds.at(0);
    for (const std::size_t row : {0, 1}) {
        CHECK(crowd.gestures[row].clip == 2);
        CHECK(crowd.gestures[row].since == 1);
        CHECK(crowd.gestures[row].formerClip == 1);
        CHECK(vectorOf(crowd.placements[row].facing) == Vector3{0, row == 0 ? 1.0 : -1.0, 0});
    }
    CHECK(std::pair(crowd.gestures[2].formerClip, crowd.gestures[2].clip) == std::pair(0.0F, 1.0F));

    playback.add(stageOf(3, {{1, {0, 0, 0}, 0, 1}, {2, {0, 1, 0}, 2, 0}, {3, {5, 5, 0}, 1}}));
    for (const std::size_t row : {0, 1}) CHECK(playback.showAt(3).crowds[0].gestures[row].since == 2);
}
