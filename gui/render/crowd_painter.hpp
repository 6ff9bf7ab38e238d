#pragma once

#include "shaders.hpp"

#include <map>

namespace vtb::render {

/// Draws each crowd in one call, and blends its animations on the graphics card. A context must be current throughout.
class CrowdPainter {
public:
    CrowdPainter();
    ~CrowdPainter();
    CrowdPainter(const CrowdPainter&) = delete;
    CrowdPainter& operator=(const CrowdPainter&) = delete;

    /// The attributes of the mesh's vertices must be set up. A clip that cannot be read adds to `problems`, once.
    void draw(const Target& target, const scene::Picture& picture, const scene::ShownCrowd& crowd, const Mesh& mesh,
              std::vector<std::string>& problems);

private:
    GLuint posesOf(const scene::Crowd& looks, const Mesh& mesh, std::vector<std::string>& problems);

    GLuint program_;
    GLuint texture_ = 0;
    std::array<GLuint, 2> columns_{};
    std::map<std::pair<std::string, std::vector<std::string>>, GLuint> poses_;  // by file and clips
};

}  // namespace vtb::render
