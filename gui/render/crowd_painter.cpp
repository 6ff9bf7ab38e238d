#include "crowd_painter.hpp"

namespace vtb::render {
namespace {

template <class T>
void upload(GLenum kind, GLuint buffer, std::span<const T> data, GLenum usage) {
    glBindBuffer(kind, buffer);
    glBufferData(kind, std::ssize(std::as_bytes(data)), data.data(), usage);
}

}  // namespace

CrowdPainter::CrowdPainter() : program_(makeProgram(Subject::Crowds)) {
    glGenTextures(1, &texture_);
    glGenBuffers(2, columns_.data());
}

CrowdPainter::~CrowdPainter() {
    for (const auto& [key, buffer] : poses_) glDeleteBuffers(1, &buffer);
    glDeleteBuffers(2, columns_.data());
    glDeleteTextures(1, &texture_);
    glDeleteProgram(program_);
}

GLuint CrowdPainter::posesOf(const scene::Crowd& looks, const Mesh& mesh, std::vector<std::string>& problems) {
    const auto [place, isNew] = poses_.try_emplace({looks.file, looks.clips}, 0);
    if (!isNew) return place->second;
    std::vector<glm::vec4> texels(looks.clips.size());
    for (std::size_t i = 0; i < looks.clips.size(); ++i) {
        Clip clip;
        try {
            clip = readClip(looks.file, looks.clips[i], posesOfClip);
        } catch (const Error& error) {
            problems.emplace_back(error.what());
        }
        if (clip.poses.empty() || clip.poses[0].size() != mesh.size()) return 0;
        texels[i].x = std::max(clip.seconds, 1e-3F);
        for (const Mesh& pose : clip.poses) {
            for (const Vertex& vertex : pose)
                texels.insert(texels.end(), {{vertex.position, 0}, {glm::normalize(vertex.normal), 0}});
        }
    }
    glGenBuffers(1, &place->second);
    upload<glm::vec4>(GL_TEXTURE_BUFFER, place->second, texels, GL_STATIC_DRAW);
    return place->second;
}

void CrowdPainter::draw(const Target& target, const scene::Picture& picture, const scene::ShownCrowd& crowd,
                        const Mesh& mesh, std::vector<std::string>& problems) {
    using scene::Placement;
    const scene::Crowd& looks = *crowd.looks;
    const auto uniform = [&](const char* name) { return glGetUniformLocation(program_, name); };
    const GLuint poses = crowd.gestures.empty() ? 0 : posesOf(looks, mesh, problems);
    const glm::vec3 tint(looks.colour.red, looks.colour.green, looks.colour.blue);
    useProgram(program_, target, picture);
    glUniform3f(uniform("tint"), tint.x, tint.y, tint.z);
    glUniform1i(uniform("clips"), poses == 0 ? 0 : static_cast<GLint>(looks.clips.size()));
    glUniform1i(uniform("vertices"), static_cast<GLint>(mesh.size()));
    upload(GL_ARRAY_BUFFER, columns_[0], crowd.placements, GL_STREAM_DRAW);
    pointAttribute(3, 3, sizeof(Placement), offsetof(Placement, position), 1);
    pointAttribute(4, 3, sizeof(Placement), offsetof(Placement, facing), 1);
    pointAttribute(5, 1, sizeof(Placement), offsetof(Placement, size), 1);
    glDisableVertexAttribArray(6);
    if (poses != 0) {
        upload(GL_ARRAY_BUFFER, columns_[1], crowd.gestures, GL_STREAM_DRAW);
        pointAttribute(6, 4, sizeof(scene::Gesture), 0, 1);
        glActiveTexture(GL_TEXTURE0);
        glBindTexture(GL_TEXTURE_BUFFER, texture_);
        glTexBuffer(GL_TEXTURE_BUFFER, GL_RGBA32F, poses);
    }
    glDrawArraysInstanced(GL_TRIANGLES, 0, static_cast<GLsizei>(mesh.size()),
                          static_cast<GLsizei>(crowd.placements.size()));
}

}  // namespace vtb::render
