#include "mesh.hpp"

#include <glm/gtc/matrix_transform.hpp>

#include <algorithm>

namespace vtb::render {
namespace {

constexpr double fieldOfView = 0.7;

struct Axes {
    explicit Axes(const OrbitCamera& camera)
        : back(std::cos(camera.elevation) * std::cos(camera.azimuth),
               std::cos(camera.elevation) * std::sin(camera.azimuth), std::sin(camera.elevation)),
          right(-std::sin(camera.azimuth), std::cos(camera.azimuth), 0),
          up(glm::cross(back, right)),
          eye(toGlm(camera.centre) + (back * camera.distance)) {}

    glm::dvec3 back;
    glm::dvec3 right;
    glm::dvec3 up;
    glm::dvec3 eye;
};

}  // namespace

Matrix OrbitCamera::view() const {
    const Axes axes(*this);
    return std::bit_cast<Matrix>(glm::mat4(glm::lookAt(axes.eye, toGlm(centre), axes.up)));
}

Matrix OrbitCamera::projection(double aspect) const {
    return std::bit_cast<Matrix>(glm::mat4(glm::perspective(fieldOfView, aspect, distance / 50, distance * 500)));
}

Ray OrbitCamera::rayThrough(double x, double y, double aspect) const {
    const Axes axes(*this);
    const glm::dvec3 across = (axes.right * x * aspect + axes.up * y) * std::tan(fieldOfView / 2);
    return {fromGlm(axes.eye), fromGlm(glm::normalize(across - axes.back))};
}

void OrbitCamera::orbit(double byAzimuth, double byElevation) {
    azimuth += byAzimuth;
    elevation = std::clamp(elevation + byElevation, -1.55, 1.55);
}

void OrbitCamera::pan(double right, double up) {
    const Axes axes(*this);
    centre = fromGlm(toGlm(centre) + (axes.right * right + axes.up * up) * (2 * distance * std::tan(fieldOfView / 2)));
}

void OrbitCamera::frame(const Sphere& bounds, double aspect) {
    if (!(bounds.radius > 0)) return;
    centre = bounds.centre;
    distance = bounds.radius / std::sin(std::atan(std::tan(fieldOfView / 2) * std::min(aspect, 1.0)));
}

}  // namespace vtb::render
