// Writes the person and the bird of the agent examples into a folder.
#include "figure.hpp"

#include <cmath>
#include <iostream>

namespace {

using Angles = std::array<float, 2>;

/// An angle about z that swings to and fro round a middle.
std::function<Angles(float)> pendulum(float middle, float reach) {
    return [=](float phase) { return Angles{0, middle + (reach * std::sin(phase))}; };
}

/// 1.75 m tall, with its feet at the origin.
Figure person() {
    constexpr Triple skin{0.87F, 0.69F, 0.56F};
    constexpr Triple shirt{0.93F, 0.55F, 0.15F};
    constexpr Triple trousers{0.2F, 0.27F, 0.42F};
    Figure figure;
    const int trunk = figure.addJoint(0, {0, 0.9F, 0});
    figure.addBox(trunk, {0, 0.29F, 0}, {0.2F, 0.58F, 0.36F}, shirt);
    const int head = figure.addJoint(trunk, {0, 0.6F, 0});
    figure.addBox(head, {0.01F, 0.11F, 0}, {0.19F, 0.22F, 0.17F}, skin);
    figure.addBox(head, {-0.025F, 0.175F, 0}, {0.18F, 0.15F, 0.19F}, {0.25F, 0.17F, 0.1F});
    std::array<int, 2> arms{};
    std::array<int, 2> forearms{};
    std::array<int, 2> legs{};
    std::array<int, 2> shins{};
    for (std::size_t i = 0; i < 2; ++i) {
        const float side = i == 0 ? -1 : 1;
        arms[i] = figure.addJoint(trunk, {0, 0.54F, side * 0.23F});
        figure.addBox(arms[i], {0, -0.13F, 0}, {0.1F, 0.32F, 0.09F}, shirt);
        forearms[i] = figure.addJoint(arms[i], {0, -0.29F, 0});
        figure.addBox(forearms[i], {0, -0.15F, 0}, {0.08F, 0.32F, 0.07F}, skin);
        legs[i] = figure.addJoint(0, {0, 0.9F, side * 0.09F});
        figure.addBox(legs[i], {0, -0.22F, 0}, {0.15F, 0.46F, 0.15F}, trousers);
        shins[i] = figure.addJoint(legs[i], {0, -0.45F, 0});
        figure.addBox(shins[i], {0, -0.22F, 0}, {0.12F, 0.46F, 0.12F}, trousers);
    }
    const auto gait = [&](float stride, float elbow, float lean) {
        std::vector<Figure::Swing> swings{{trunk, pendulum(-lean, 0)}};
        for (std::size_t i = 0; i < 2; ++i) {
            const float reach = i == 0 ? stride : -stride;
            swings.push_back({legs[i], pendulum(lean, reach)});
            swings.push_back({shins[i], [=](float phase) { return Angles{0, -stride - (reach * std::cos(phase))}; }});
            swings.push_back({arms[i], pendulum(0, -reach)});
            swings.push_back({forearms[i], pendulum(elbow, 0)});
        }
        return swings;
    };
    figure.addClip("idle", 4, {{trunk, pendulum(0, 0.02F)}, {head, pendulum(0, 0.05F)}});
    figure.addClip("walk", 1.1F, gait(0.4F, 0.25F, 0.03F));
    figure.addClip("run", 0.65F, gait(0.75F, 1.4F, 0.2F));
    figure.addClip("talk", 1.6F,
                   {{head, pendulum(-0.05F, 0.12F)},
                    {arms[1], pendulum(0.25F, 0.15F)},
                    {forearms[0], pendulum(1.1F, -0.3F)},
                    {forearms[1], pendulum(1.3F, 0.4F)}});
    figure.addClip("wave", 0.7F,
                   {{arms[1], [](float) { return Angles{-2.2F, 0}; }},
                    {forearms[1], [](float phase) { return Angles{-0.7F + (0.5F * std::sin(phase)), 0}; }}});
    return figure;
}

/// 1 m from tip to tip, in six triangles, since there are many.
Figure bird() {
    constexpr Triple beak{0.35F, 0, 0};
    constexpr Triple keel{0, -0.07F, 0};
    constexpr Triple left{-0.3F, 0.02F, -0.08F};
    constexpr Triple right{-0.3F, 0.02F, 0.08F};
    Figure figure;
    figure.addTriangles(0, {beak, left, right, beak, keel, left, beak, right, keel, keel, right, left},
                        {0.2F, 0.22F, 0.3F});
    std::vector<Figure::Swing> wings;
    for (const float side : {-1.0F, 1.0F}) {
        const int wing = figure.addJoint(0, {});
        figure.addTriangles(wing, {{0.16F, 0, 0}, {-0.12F, 0, 0}, {-0.1F, 0, side / 2}}, {0.33F, 0.38F, 0.52F});
        wings.push_back({wing, [=](float phase) { return Angles{0.7F * side * std::sin(phase), 0}; }});
    }
    figure.addClip("fly", 0.4F, wings);
    return figure;
}

}  // namespace

int main(int count, char** arguments) try {
    const std::string folder = count == 2 ? arguments[1] : ".";
    if (person().write(folder + "/person.glb") && bird().write(folder + "/bird.glb")) return 0;
    std::cerr << "The figures cannot be written into " << folder << '\n';
    return 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
