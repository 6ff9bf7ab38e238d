#include "mesh.hpp"

#include <vtb/files.hpp>

#include <tiny_gltf.h>

#include <glm/gtc/type_ptr.hpp>

#include <cstring>

namespace vtb::render {
namespace {

constexpr int deepestNode = 100;
constexpr std::size_t mostVertices = 30'000'000;

class GltfReader {
public:
    explicit GltfReader(const std::string& file) {
        tinygltf::TinyGLTF loader;
        // Textures are not drawn, so a picture that cannot be decoded is no reason to refuse the file.
        loader.SetImageLoader([](tinygltf::Image*, int, std::string*, std::string*, int, int, const unsigned char*, int,
                                 void*) { return true; },
                              nullptr);
        std::string error;
        std::string warning;
        const bool read = extensionOf(file) == ".glb" ? loader.LoadBinaryFromFile(&model_, &error, &warning, file)
                                                      : loader.LoadASCIIFromFile(&model_, &error, &warning, file);
        if (!read) throw Error(error.substr(0, error.find('\n')));
    }

    Mesh read() {
        const glm::dmat4 zUp(1, 0, 0, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1);
        if (!model_.scenes.empty()) {
            for (const int node : model_.scenes.at(std::max(model_.defaultScene, 0)).nodes) addNode(node, zUp, 0);
        }
        if (mesh_.empty()) throw Error("its scene has no triangles");
        return std::move(mesh_);
    }

private:
    void addNode(int index, glm::dmat4 place, int depth) {
        if (depth > deepestNode || ++nodes_ > mostVertices) throw Error("its nodes nest without end");
        const tinygltf::Node& node = model_.nodes.at(index);
        if (node.matrix.size() == 16) place *= glm::make_mat4(node.matrix.data());
        if (node.translation.size() == 3) place = glm::translate(place, glm::make_vec3(node.translation.data()));
        if (const auto& q = node.rotation; q.size() == 4) place *= glm::mat4_cast(glm::dquat(q[3], q[0], q[1], q[2]));
        if (node.scale.size() == 3) place = glm::scale(place, glm::make_vec3(node.scale.data()));
        if (node.mesh >= 0) {
            for (const tinygltf::Primitive& primitive : model_.meshes.at(node.mesh).primitives)
                addPrimitive(primitive, place);
        }
        for (const int child : node.children) addNode(child, place, depth + 1);
    }

    const unsigned char* element(const tinygltf::Accessor& accessor, std::size_t index, std::size_t size) const {
        const tinygltf::BufferView& view = model_.bufferViews.at(accessor.bufferView);
        const std::vector<unsigned char>& data = model_.buffers.at(view.buffer).data;
        const std::size_t at = view.byteOffset + accessor.byteOffset + (index * std::max(view.byteStride, size));
        if (index >= accessor.count || at > data.size() || size > data.size() - at)
            throw Error("an accessor reaches beyond its data");
        return data.data() + at;
    }

    glm::dvec3 vectorAt(int accessor, std::size_t index) const {
        if (model_.accessors.at(accessor).componentType != TINYGLTF_COMPONENT_TYPE_FLOAT)
            throw Error("its vertices are quantised; export it without compression");
        glm::vec3 vector;
        std::memcpy(glm::value_ptr(vector), element(model_.accessors[accessor], index, sizeof vector), sizeof vector);
        return vector;
    }

    std::size_t indexAt(int accessor, std::size_t at) const {
        if (accessor < 0) return at;
        const tinygltf::Accessor& indexes = model_.accessors.at(accessor);
        const std::size_t size = std::clamp(tinygltf::GetComponentSizeInBytes(indexes.componentType), 1, 4);
        std::uint32_t index = 0;
        std::memcpy(&index, element(indexes, at, size), size);
        return index;
    }

    void addPrimitive(const tinygltf::Primitive& primitive, const glm::dmat4& place) {
        const auto positions = primitive.attributes.find("POSITION");
        const auto normals = primitive.attributes.find("NORMAL");
        if (primitive.mode != TINYGLTF_MODE_TRIANGLES || positions == primitive.attributes.end()) return;
        glm::dvec3 colour(1);
        if (primitive.material >= 0) {
            const auto& linear = model_.materials.at(primitive.material).pbrMetallicRoughness.baseColorFactor;
            colour = glm::pow(glm::dvec3(linear.at(0), linear.at(1), linear.at(2)), glm::dvec3(1 / 2.2));
        }
        const glm::dmat3 turn = glm::transpose(glm::inverse(glm::dmat3(place)));
        const std::size_t count =
            model_.accessors.at(primitive.indices >= 0 ? primitive.indices : positions->second).count;
        if (count > mostVertices - mesh_.size()) throw Error("it has more than 10 million triangles");
        for (std::size_t first = 0; first + 3 <= count; first += 3) {
            std::array<Vertex, 3> corners{};
            for (std::size_t i = 0; i < 3; ++i) {
                const std::size_t index = indexAt(primitive.indices, first + i);
                corners[i] = {place * glm::dvec4(vectorAt(positions->second, index), 1), {}, colour};
                if (normals != primitive.attributes.end()) corners[i].normal = turn * vectorAt(normals->second, index);
            }
            const glm::vec3 flat =
                glm::cross(corners[1].position - corners[0].position, corners[2].position - corners[0].position);
            for (Vertex& corner : corners) {
                if (normals == primitive.attributes.end()) corner.normal = flat;
                mesh_.push_back(corner);
            }
        }
    }

    tinygltf::Model model_;
    Mesh mesh_;
    std::size_t nodes_ = 0;
};

}  // namespace

Mesh readGltf(const std::string& file) {
    try {
        return GltfReader(file).read();
    } catch (const std::out_of_range&) {
        throw Error({file}, "it refers to a part that it does not have");
    } catch (const std::exception& error) {
        throw Error({file}, error.what());
    }
}

}  // namespace vtb::render
