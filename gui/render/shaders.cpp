#include "shaders.hpp"

#include <numbers>

namespace vtb::render {
namespace {

constexpr const char* vertexHead = R"(
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 colour;
layout(location = 3) in vec3 at;
uniform mat4 view;
uniform mat4 projection;
out vec3 facing;
out vec3 seen;
out vec4 paint;
void place(vec3 inWorld) {
    seen = (view * vec4(inWorld, 1.0)).xyz;
    gl_Position = projection * vec4(seen, 1.0);
})";

constexpr const char* itemShader = R"(
layout(location = 4) in vec4 turn;
layout(location = 5) in vec3 size;
layout(location = 6) in vec4 tint;
vec3 turned(vec3 v) { return v + 2.0 * cross(turn.xyz, cross(turn.xyz, v) + turn.w * v); }
void main() {
    place(at + turned(position * size));
    facing = normal == vec3(0.0) ? normal : mat3(view) * turned(normalize(normal / size));
    paint = vec4(colour, 1.0) * tint;
})";

// `poses` holds the length of each clip, then a position and a normal for each vertex of each pose of each clip.
constexpr const char* crowdShader = R"(
layout(location = 4) in vec3 ahead;
layout(location = 5) in float size;
layout(location = 6) in vec4 gesture;
uniform vec3 tint;
uniform samplerBuffer poses;
uniform int clips;
uniform int vertices;
uniform float seconds;
mat2x3 posed(int pose) {
    int first = clips + 2 * (pose * vertices + gl_VertexID);
    return mat2x3(texelFetch(poses, first).xyz, texelFetch(poses, first + 1).xyz);
}
mat2x3 playing(int clip, float since) {
    float steps = fract(max(seconds - since, 0.0) / texelFetch(poses, clip).x) * float(POSES - 1);
    int pose = clip * POSES + min(int(steps), POSES - 2);
    return posed(pose) * (1.0 - fract(steps)) + posed(pose + 1) * fract(steps);
}
void main() {
    mat2x3 vertex = mat2x3(position, normal);
    if (clips > 0) {
        float share = clamp((seconds - gesture.y) / FADE, 0.0, 1.0);
        vertex = playing(int(gesture.x), gesture.y);
        if (share < 1.0) vertex = vertex * share + playing(int(gesture.z), gesture.w) * (1.0 - share);
    }
    vec3 x = normalize(ahead);
    vec3 y = normalize(vec3(-x.y, x.x + 1e-6, 0.0));
    mat3 axes = mat3(x, y, cross(x, y));
    place(at + size * (axes * vertex[0]));
    facing = mat3(view) * (axes * vertex[1]);
    paint = vec4(colour * tint, 1.0);
})";

constexpr const char* fragmentShader = R"(
in vec3 facing;
in vec3 seen;
in vec4 paint;
uniform vec3 lamp;
uniform vec3 sky;
uniform float fog;
out vec4 pixel;
void main() {
    float light = 1.0;
    if (facing != vec3(0.0)) {
        vec3 n = normalize(facing);
        light = 0.4 + 0.6 * max(dot(gl_FrontFacing ? n : -n, normalize(vec3(-0.35, 0.6, 0.72))), 0.0);
    }
    vec3 lit = paint.rgb * light * lamp;
    pixel = vec4(fog > 0.0 ? mix(sky, lit, exp(-fog * length(seen))) : lit, paint.a);
})";

/// The colour of the light. An alarm flashes once in a simulated second.
glm::vec3 lampOf(const scene::Picture& picture) {
    const glm::dvec3 night(0.2, 0.23, 0.35);
    const glm::dvec3 red(1.1, 0.3, 0.25);
    const double flash = picture.ambience.alarm * (0.45 + (0.35 * std::cos(2 * std::numbers::pi * picture.seconds)));
    return glm::mix(glm::mix(night, glm::dvec3(1), picture.ambience.daylight), red, flash);
}

}  // namespace

GLuint makeProgram(Subject subject) {
    const std::string head = "#version 330 core\n#define POSES " + std::to_string(posesOfClip) +
                             "\n#define FADE (float(" + std::to_string(std::lround(1000 * scene::fadeSeconds)) +
                             ") / 1000.0)\n";
    const GLuint program = glCreateProgram();
    for (const auto& [type, text] :
         {std::pair(GL_VERTEX_SHADER, head + vertexHead + (subject == Subject::Items ? itemShader : crowdShader)),
          {GL_FRAGMENT_SHADER, head + fragmentShader}}) {
        const GLuint shader = glCreateShader(type);
        const char* const source = text.c_str();
        glShaderSource(shader, 1, &source, nullptr);
        glCompileShader(shader);
        glAttachShader(program, shader);
        glDeleteShader(shader);
    }
    glLinkProgram(program);
    GLint linked = 0;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (linked != 0) return program;
    glDeleteProgram(program);
    throw Error("the 3D view needs OpenGL 3.3");
}

glm::vec3 skyOf(const Target& target, const scene::Picture& picture) {
    return glm::vec3(target.background.red, target.background.green, target.background.blue) * lampOf(picture);
}

void useProgram(GLuint program, const Target& target, const scene::Picture& picture) {
    const auto uniform = [&](const char* name) { return glGetUniformLocation(program, name); };
    const glm::vec3 lamp = lampOf(picture);
    const glm::vec3 sky = skyOf(target, picture);
    glUseProgram(program);
    glUniformMatrix4fv(uniform("view"), 1, GL_FALSE, target.view.data());
    glUniformMatrix4fv(uniform("projection"), 1, GL_FALSE, target.projection.data());
    glUniform3f(uniform("lamp"), lamp.x, lamp.y, lamp.z);
    glUniform3f(uniform("sky"), sky.x, sky.y, sky.z);
    glUniform1f(uniform("fog"), static_cast<float>(picture.ambience.fog));
    glUniform1f(uniform("seconds"), static_cast<float>(picture.seconds));
}

void pointAttribute(GLuint index, GLint size, GLsizei stride, std::size_t offset, GLuint divisor) {
    glEnableVertexAttribArray(index);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes the offset as a pointer
    glVertexAttribPointer(index, size, GL_FLOAT, GL_FALSE, stride, reinterpret_cast<const void*>(offset));
    glVertexAttribDivisor(index, divisor);
}

}  // namespace vtb::render
