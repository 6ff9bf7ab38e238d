#include "mesh.hpp"

#include <numbers>

namespace vtb::render {
namespace {

constexpr int sectors = 32;
constexpr int arcSteps = 8;
constexpr float pi = std::numbers::pi_v<float>;

/// A point of an outline that is turned about z: its radius and height, and those of its normal.
struct Station {
    glm::vec2 at;
    glm::vec2 normal;
};

void addQuad(Mesh& mesh, const std::array<Vertex, 4>& corners) {
    for (const int corner : {0, 1, 2, 0, 2, 3}) mesh.push_back(corners[corner]);
}

Mesh turnedOutline(const std::vector<Station>& outline) {
    const auto vertex = [](const Station& station, int sector) {
        const float angle = 2 * pi * static_cast<float>(sector) / sectors;
        const glm::vec2 way(std::cos(angle), std::sin(angle));
        return Vertex{{way * station.at.x, station.at.y}, {way * station.normal.x, station.normal.y}};
    };
    Mesh mesh;
    for (std::size_t i = 1; i < outline.size(); ++i) {
        for (int sector = 0; sector < sectors && outline[i - 1].at != outline[i].at; ++sector) {
            addQuad(mesh, {vertex(outline[i - 1], sector), vertex(outline[i - 1], sector + 1),
                           vertex(outline[i], sector + 1), vertex(outline[i], sector)});
        }
    }
    return mesh;
}

/// Two caps of that height, with a straight piece between them.
Mesh roundedRod(float cap) {
    std::vector<Station> outline;
    for (const float side : {-1.0F, 1.0F}) {
        for (int step = 0; step <= arcSteps; ++step) {
            const float angle = (static_cast<float>(step) / arcSteps + (side - 1) / 2) * pi / 2;
            outline.push_back({{std::cos(angle) / 2, (side * (0.5F - cap)) + (cap * std::sin(angle))},
                               {std::cos(angle) * 2 * cap, std::sin(angle)}});
        }
    }
    return turnedOutline(outline);
}

void addFace(Mesh& mesh, int axis, float side, float distance) {
    glm::vec3 normal(0);
    glm::vec3 u(0);
    glm::vec3 v(0);
    normal[axis] = side;
    u[(axis + 1) % 3] = side / 2;
    v[(axis + 2) % 3] = 0.5F;
    const glm::vec3 centre = normal * distance;
    addQuad(mesh,
            {{{centre - u - v, normal}, {centre + u - v, normal}, {centre + u + v, normal}, {centre - u + v, normal}}});
}

}  // namespace

Mesh meshOf(scene::Form form) {
    const Station bottom{{0, -0.5F}, {0, -1}};
    const Station rim{{0.5F, -0.5F}, {0, -1}};
    Mesh mesh;
    switch (form) {
        case scene::Form::Box:
            for (int face = 0; face < 6; ++face) addFace(mesh, face / 2, face % 2 == 0 ? 1 : -1, 0.5F);
            return mesh;
        case scene::Form::Plane: addFace(mesh, 2, 1, 0); return mesh;
        case scene::Form::Sphere: return roundedRod(0.5F);
        case scene::Form::Capsule: return roundedRod(0.25F);
        case scene::Form::Cone: return turnedOutline({bottom, rim, {rim.at, {2, 1}}, {{0, 0.5F}, {2, 1}}});
        case scene::Form::Cylinder:
            return turnedOutline(
                {bottom, rim, {rim.at, {1, 0}}, {{0.5F, 0.5F}, {1, 0}}, {{0.5F, 0.5F}, {0, 1}}, {{0, 0.5F}, {0, 1}}});
        default: return mesh;
    }
}

}  // namespace vtb::render
