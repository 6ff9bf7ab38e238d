#pragma once

#include "mesh.hpp"

#include <GL/gl.h>
#include <GL/glext.h>

namespace vtb::render {

constexpr int posesOfClip = 25;

/// Attributes 0 to 2 are a Vertex. For items, 3 to 6 are place, turn, size and tint; for crowds, a Placement and a
/// Gesture.
enum class Subject : std::uint8_t { Items, Crowds };

/// Throws if the context cannot run it.
GLuint makeProgram(Subject subject);
/// Makes it current, with the uniforms that both kinds share.
void useProgram(GLuint program, const Target& target, const scene::Picture& picture);
/// The target's background in the picture's ambience.
glm::vec3 skyOf(const Target& target, const scene::Picture& picture);
void pointAttribute(GLuint index, GLint size, GLsizei stride, std::size_t offset, GLuint divisor);

}  // namespace vtb::render
