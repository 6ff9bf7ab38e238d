#include "crowd_painter.hpp"

#include <glm/gtc/matrix_transform.hpp>

#include <algorithm>
#include <map>

namespace vtb::render {
namespace {

constexpr int gridLines = 10;
constexpr double thinnest = 1e-6;

struct Instance {
    glm::vec3 at;
    glm::vec4 turn;
    glm::vec3 size;
    glm::vec4 tint;
};

struct Shape {
    Mesh mesh;
    float radius = 0;
    GLuint buffer = 0;
    std::vector<Instance> instances;
};

glm::dvec3 sizeOf(const scene::Item& item) {
    return glm::max(toGlm(item.size), thinnest);
}

Instance instanceOf(const scene::Item& item, bool lit) {
    const glm::dvec3 colour(item.colour.red, item.colour.green, item.colour.blue);
    const Quaternion& q = item.orientation;
    return {toGlm(item.position), glm::dvec4(q.x, q.y, q.z, q.w), sizeOf(item),
            glm::dvec4(lit ? glm::mix(colour, glm::dvec3(0.3, 0.7, 1.3), 0.5) : colour, item.opacity)};
}

/// How far along the ray it meets the triangle; infinity if it does not.
double distanceTo(const Vertex* corners, const glm::dvec3& origin, const glm::dvec3& way) {
    const glm::dvec3 first = corners[0].position;
    const glm::dmat3 sides(glm::dvec3(corners[1].position) - first, glm::dvec3(corners[2].position) - first, -way);
    const glm::dvec3 hit = glm::inverse(sides) * (origin - first);
    return hit.x >= 0 && hit.y >= 0 && hit.x + hit.y <= 1 && hit.z > 0 ? hit.z : INFINITY;
}

}  // namespace

struct Renderer::State {
    Shape& shapeOf(const scene::Item& item) {
        Shape& shape = item.file.empty() ? forms.at(static_cast<std::size_t>(item.form)) : files[item.file];
        if (!shape.mesh.empty()) return shape;
        try {
            shape.mesh = item.file.empty() ? meshOf(item.form) : readGltf(item.file);
        } catch (const Error& error) {
            problems.emplace_back(error.what());
            shape.mesh = meshOf(scene::Form::Box);
        }
        for (const Vertex& vertex : shape.mesh) shape.radius = std::max(shape.radius, glm::length(vertex.position));
        return shape;
    }

    void prepare() {
        program = makeProgram(Subject::Items);
        glGenVertexArrays(1, &vertexArray);
        glGenBuffers(1, &instanceBuffer);
        for (int line = -gridLines; line <= gridLines; ++line) {
            for (const int end : {-gridLines, gridLines}) grid.mesh.push_back({glm::vec3(line, end, 0), glm::vec3(0)});
            for (const int end : {-gridLines, gridLines}) grid.mesh.push_back({glm::vec3(end, line, 0), glm::vec3(0)});
        }
    }

    static void pointAt(Shape& shape) {
        const bool isNew = shape.buffer == 0;
        if (isNew) glGenBuffers(1, &shape.buffer);
        glBindBuffer(GL_ARRAY_BUFFER, shape.buffer);
        if (isNew)
            glBufferData(GL_ARRAY_BUFFER, std::ssize(std::as_bytes(std::span(shape.mesh))), shape.mesh.data(),
                         GL_STATIC_DRAW);
        for (GLuint i = 0; i < 3; ++i) pointAttribute(i, 3, sizeof(Vertex), i * sizeof(glm::vec3), 0);
    }

    void drawCrowds(const Target& target, const scene::Picture& picture) {
        for (const scene::ShownCrowd& crowd : picture.crowds) {
            const scene::Item one{.form = crowd.looks->form, .file = crowd.looks->file};
            if (crowd.placements.empty() || !isDrawn(one)) continue;
            if (!crowds) crowds.emplace();
            pointAt(shapeOf(one));
            crowds->draw(target, picture, crowd, shapeOf(one).mesh, problems);
            ++calls;
        }
    }

    void drawShape(Shape& shape, std::span<const Instance> instances, GLenum mode = GL_TRIANGLES) {
        if (instances.empty()) return;
        pointAt(shape);
        glBindBuffer(GL_ARRAY_BUFFER, instanceBuffer);
        glBufferData(GL_ARRAY_BUFFER, std::ssize(std::as_bytes(instances)), instances.data(), GL_STREAM_DRAW);
        pointAttribute(3, 3, sizeof(Instance), offsetof(Instance, at), 1);
        pointAttribute(4, 4, sizeof(Instance), offsetof(Instance, turn), 1);
        pointAttribute(5, 3, sizeof(Instance), offsetof(Instance, size), 1);
        pointAttribute(6, 4, sizeof(Instance), offsetof(Instance, tint), 1);
        glDrawArraysInstanced(mode, 0, static_cast<GLsizei>(shape.mesh.size()), static_cast<GLsizei>(instances.size()));
        ++calls;
    }

    void begin(const Target& target, const scene::Picture& picture) {
        if (program == 0) prepare();
        glBindFramebuffer(GL_FRAMEBUFFER, target.framebuffer);
        glViewport(0, 0, target.width, target.height);
        const glm::vec3 background = skyOf(target, picture);
        glClearColor(background.x, background.y, background.z, 1);
        glDepthMask(GL_TRUE);
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        glEnable(GL_DEPTH_TEST);
        glDisable(GL_BLEND);
        glDisable(GL_CULL_FACE);
        glBindVertexArray(vertexArray);
        calls = 0;
    }

    std::array<Shape, static_cast<std::size_t>(scene::Form::None)> forms;
    std::map<std::string, Shape> files;
    Shape grid;
    std::vector<std::string> problems;
    GLuint program = 0;
    std::optional<CrowdPainter> crowds;
    GLuint vertexArray = 0;
    GLuint instanceBuffer = 0;
    int calls = 0;
};

Renderer::Renderer() : state_(std::make_unique<State>()) {}

Renderer::~Renderer() {
    if (state_->program == 0) return;
    for (const Shape& shape : state_->forms) glDeleteBuffers(1, &shape.buffer);
    for (const auto& [file, shape] : state_->files) glDeleteBuffers(1, &shape.buffer);
    glDeleteBuffers(1, &state_->grid.buffer);
    glDeleteBuffers(1, &state_->instanceBuffer);
    glDeleteVertexArrays(1, &state_->vertexArray);
    glDeleteProgram(state_->program);
}

int Renderer::draw(const Target& target, std::span<const scene::Item> items, std::span<const std::size_t> lit) {
    return draw(target, scene::Picture{.items = {items.begin(), items.end()}}, lit);
}

int Renderer::draw(const Target& target, const scene::Picture& picture, std::span<const std::size_t> lit) {
    State& state = *state_;
    const std::vector<scene::Item>& items = picture.items;
    state.begin(target, picture);
    state.drawCrowds(target, picture);
    useProgram(state.program, target, picture);
    std::vector<bool> isLit(items.size());
    for (const std::size_t index : lit) isLit.at(index) = true;
    const auto view = std::bit_cast<glm::mat4>(target.view);
    std::multimap<float, std::size_t> clear;  // the farthest first
    for (std::size_t i = 0; i < items.size(); ++i) {
        if (!isDrawn(items[i])) continue;
        if (items[i].opacity < 1) {
            clear.emplace((view * glm::vec4(toGlm(items[i].position), 1)).z, i);
        } else {
            state.shapeOf(items[i]).instances.push_back(instanceOf(items[i], isLit[i]));
        }
    }
    const auto flush = [&](Shape& shape) {
        state.drawShape(shape, shape.instances);
        shape.instances.clear();
    };
    for (Shape& shape : state.forms) flush(shape);
    for (auto& [file, shape] : state.files) flush(shape);

    glEnable(GL_BLEND);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
    glDepthMask(GL_FALSE);
    const Instance lines{
        glm::vec3(0), {0, 0, 0, 1}, glm::vec3(static_cast<float>(target.gridStep)), {0.5, 0.5, 0.5, 0.3}};
    if (target.gridStep > 0) state.drawShape(state.grid, {&lines, 1}, GL_LINES);
    for (const auto& [depth, i] : clear) {
        const Instance one = instanceOf(items[i], isLit[i]);
        state.drawShape(state.shapeOf(items[i]), {&one, 1});
    }
    glDepthMask(GL_TRUE);
    return state.calls;
}

std::optional<std::size_t> Renderer::pick(const Ray& ray, std::span<const scene::Item> items) {
    std::optional<std::size_t> nearest;
    std::pair<bool, double> best(true, INFINITY);
    for (std::size_t i = 0; i < items.size(); ++i) {
        if (!isDrawn(items[i])) continue;
        const Shape& shape = state_->shapeOf(items[i]);
        const glm::dquat back = glm::conjugate(toGlm(items[i].orientation));
        const glm::dvec3 origin = back * (toGlm(ray.origin) - toGlm(items[i].position)) / sizeOf(items[i]);
        const glm::dvec3 way = back * toGlm(ray.direction) / sizeOf(items[i]);
        if (glm::length(glm::cross(origin, glm::normalize(way))) > shape.radius) continue;
        for (std::size_t corner = 0; corner < shape.mesh.size(); corner += 3) {
            const std::pair hit(items[i].opacity < 1, distanceTo(&shape.mesh[corner], origin, way));
            if (std::isinf(hit.second) || hit >= best) continue;
            best = hit;
            nearest = i;
        }
    }
    return nearest;
}

Sphere Renderer::bounds(std::span<const scene::Item> items) {
    return bounds(scene::Picture{.items = {items.begin(), items.end()}});
}

Sphere Renderer::bounds(const scene::Picture& picture) {
    glm::dvec3 low(INFINITY);
    glm::dvec3 high(-INFINITY);
    for (const scene::ShownCrowd& crowd : picture.crowds) {
        for (const scene::Placement& one : crowd.placements) {
            const glm::dvec3 at(one.position[0], one.position[1], one.position[2]);
            low = glm::min(low, at - (one.size / 2.0));
            high = glm::max(high, at + (one.size / 2.0));
        }
    }
    for (const scene::Item& item : picture.items) {
        if (!isDrawn(item)) continue;
        const double reach = item.file.empty() ? 0.5 : state_->shapeOf(item).radius;
        const glm::dmat3 axes = glm::mat3_cast(toGlm(item.orientation));
        const glm::dvec3 half =
            glm::dmat3(glm::abs(axes[0]), glm::abs(axes[1]), glm::abs(axes[2])) * sizeOf(item) * reach;
        low = glm::min(low, toGlm(item.position) - half);
        high = glm::max(high, toGlm(item.position) + half);
    }
    return low.x > high.x ? Sphere() : Sphere{fromGlm((low + high) / 2.0), glm::distance(low, high) / 2};
}

std::vector<std::string> Renderer::takeProblems() {
    return std::exchange(state_->problems, {});
}

}  // namespace vtb::render
