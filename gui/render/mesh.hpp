#pragma once

#include <vtb/render/glm.hpp>
#include <vtb/render/renderer.hpp>

#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>

namespace vtb::render {

struct Vertex {
    glm::vec3 position;
    glm::vec3 normal;
    glm::vec3 colour{1};  ///< In sRGB.
};

/// Three vertices to a triangle.
using Mesh = std::vector<Vertex>;

/// It fills the cube of side 1 round the origin.
Mesh meshOf(scene::Form form);
/// The default scene of a glTF file, turned from y up to z up. Throws.
Mesh readGltf(const std::string& file);

/// An animation, as meshes at even steps from its start to its end.
struct Clip {
    float seconds = 0;
    std::vector<Mesh> poses;
};

/// Throws if the file has no animation of that name.
Clip readClip(const std::string& file, const std::string& name, int poses);

}  // namespace vtb::render
