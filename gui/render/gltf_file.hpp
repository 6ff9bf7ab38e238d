#pragma once

#include "mesh.hpp"

#include <tiny_gltf.h>

namespace vtb::render {

/// The numbers of a glTF file, and where its nodes are. Its functions throw std::out_of_range for a part that is
/// missing.
class GltfFile {
public:
    explicit GltfFile(const std::string& file);

    const tinygltf::Model& model() const { return model_; }
    /// Up to 16 numbers of one element. Normalised integers become shares.
    std::array<double, 16> element(int accessor, std::size_t index) const;

    /// Throws, naming those that there are.
    const tinygltf::Animation& animation(const std::string& name) const;
    double lengthOf(const tinygltf::Animation& animation) const;
    /// Moves the nodes to where the animation has them then.
    void pose(const tinygltf::Animation& animation, double seconds);
    /// In its parent.
    glm::dmat4 placeOf(int node) const;

private:
    glm::dvec4 sample(const tinygltf::AnimationSampler& sampler, double seconds, bool turns) const;

    tinygltf::Model model_;
};

}  // namespace vtb::render
