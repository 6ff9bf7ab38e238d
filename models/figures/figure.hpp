#pragma once

#include <nlohmann/json.hpp>

#include <array>
#include <functional>
#include <string>
#include <vector>

/// In glTF's axes: x ahead, y up, z to the right.
using Triple = std::array<float, 3>;

/// Rigid parts on joints, with animations, to be written as a glTF file.
class Figure {
public:
    /// Turns a joint about x, then about z, by angles that depend on the clip's phase, which goes from 0 to 2 pi.
    struct Swing {
        int joint = 0;
        std::function<std::array<float, 2>(float phase)> angles;
    };

    /// Joint 0 is the origin.
    int addJoint(int parent, const Triple& at);
    /// Three corners to a triangle. The colour is in sRGB.
    void addTriangles(int joint, const std::vector<Triple>& corners, const Triple& colour);
    void addBox(int joint, const Triple& centre, const Triple& size, const Triple& colour);
    void addClip(const std::string& name, float seconds, const std::vector<Swing>& swings);
    /// False if that fails.
    bool write(const std::string& file) const;

private:
    std::size_t addAccessor(const std::vector<float>& numbers, std::size_t width);

    nlohmann::json head_ = nlohmann::json::parse(
        R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{}]})");
    std::vector<float> data_;
};
