#include "gltf_file.hpp"

#include <glm/gtc/type_ptr.hpp>

#include <map>

namespace vtb::render {
namespace {

constexpr int deepestNode = 100;
constexpr std::size_t mostVertices = 30'000'000;

/// The triangles of a file's scene, as its nodes stand.
class Flattening {
public:
    explicit Flattening(const GltfFile& file) : file_(file), model_(file.model()) {
        const glm::dmat4 zUp(1, 0, 0, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1);
        if (!model_.scenes.empty()) {
            for (const int node : model_.scenes.at(std::max(model_.defaultScene, 0)).nodes) place(node, zUp, 0);
        }
        for (const auto& [index, place] : drawn_) {
            const tinygltf::Node& node = model_.nodes[index];
            const std::vector<glm::dmat4> joints =
                node.skin >= 0 ? jointsOf(model_.skins.at(node.skin)) : std::vector<glm::dmat4>();
            for (const tinygltf::Primitive& primitive : model_.meshes.at(node.mesh).primitives)
                add(primitive, place, joints);
        }
        if (mesh_.empty()) throw Error("its scene has no triangles");
    }
    Mesh take() { return std::move(mesh_); }

private:
    void place(int index, const glm::dmat4& outer, int depth) {
        if (depth > deepestNode) throw Error("its nodes nest more than 100 deep, or in a circle");
        if (++visits_ > mostVertices) throw Error("it places more than 30 million nodes");
        const glm::dmat4 own = places_[index] = outer * file_.placeOf(index);
        if (model_.nodes[index].mesh >= 0) drawn_.emplace_back(index, own);
        for (const int child : model_.nodes[index].children) place(child, own, depth + 1);
    }

    std::vector<glm::dmat4> jointsOf(const tinygltf::Skin& skin) const {
        std::vector<glm::dmat4> joints;
        for (const int node : skin.joints) {
            const glm::dmat4 unbound =
                skin.inverseBindMatrices < 0
                    ? glm::dmat4(1)
                    : glm::make_mat4(file_.element(skin.inverseBindMatrices, joints.size()).data());
            joints.push_back(places_.at(node) * unbound);
        }
        return joints;
    }

    glm::dmat4 skinned(const tinygltf::Primitive& primitive, std::size_t vertex,
                       const std::vector<glm::dmat4>& joints) const {
        const auto which = file_.element(primitive.attributes.at("JOINTS_0"), vertex);
        const auto weights = file_.element(primitive.attributes.at("WEIGHTS_0"), vertex);
        glm::dmat4 sum(0);
        for (std::size_t i = 0; i < 4; ++i) sum += joints.at(indexFrom(which[i])) * weights[i];
        return sum;
    }

    static std::size_t indexFrom(double number) {
        return static_cast<std::size_t>(std::fmin(std::fmax(number, 0), 0x1p32));
    }

    void add(const tinygltf::Primitive& primitive, const glm::dmat4& rigid, const std::vector<glm::dmat4>& joints) {
        const auto positions = primitive.attributes.find("POSITION");
        const auto normals = primitive.attributes.find("NORMAL");
        if (primitive.mode != TINYGLTF_MODE_TRIANGLES || positions == primitive.attributes.end()) return;
        glm::dvec3 colour(1);
        if (primitive.material >= 0) {
            const auto& linear = model_.materials.at(primitive.material).pbrMetallicRoughness.baseColorFactor;
            colour = glm::pow(glm::dvec3(linear.at(0), linear.at(1), linear.at(2)), glm::dvec3(1 / 2.2));
        }
        const auto vectorAt = [&](int accessor, std::size_t index) {
            return glm::make_vec3(file_.element(accessor, index).data());
        };
        const auto turnOf = [](const glm::dmat4& place) { return glm::transpose(glm::inverse(glm::dmat3(place))); };
        const glm::dmat3 rigidTurn = turnOf(rigid);
        const std::size_t count =
            model_.accessors.at(primitive.indices >= 0 ? primitive.indices : positions->second).count;
        if (count > mostVertices - mesh_.size()) throw Error("it has more than 10 million triangles");
        for (std::size_t first = 0; first + 3 <= count; first += 3) {
            std::array<Vertex, 3> corners{};
            for (std::size_t i = 0; i < 3; ++i) {
                const std::size_t index =
                    primitive.indices < 0 ? first + i : indexFrom(file_.element(primitive.indices, first + i)[0]);
                const glm::dmat4 place = joints.empty() ? rigid : skinned(primitive, index, joints);
                corners[i] = {place * glm::dvec4(vectorAt(positions->second, index), 1), {}, colour};
                if (normals != primitive.attributes.end())
                    corners[i].normal = (joints.empty() ? rigidTurn : turnOf(place)) * vectorAt(normals->second, index);
            }
            const glm::vec3 flat =
                glm::cross(corners[1].position - corners[0].position, corners[2].position - corners[0].position);
            for (Vertex& corner : corners) {
                if (normals == primitive.attributes.end()) corner.normal = flat;
                mesh_.push_back(corner);
            }
        }
    }

    const GltfFile& file_;
    const tinygltf::Model& model_;
    std::map<int, glm::dmat4> places_;
    std::vector<std::pair<int, glm::dmat4>> drawn_;
    std::size_t visits_ = 0;
    Mesh mesh_;
};

template <class Reading>
auto reading(const std::string& file, Reading read) {
    try {
        GltfFile opened(file);
        return read(opened);
    } catch (const std::out_of_range&) {
        throw Error({file}, "it refers to a part that it does not have");
    } catch (const std::exception& error) {
        throw Error({file}, error.what());
    }
}

}  // namespace

Mesh readGltf(const std::string& file) {
    return reading(file, [](const GltfFile& opened) { return Flattening(opened).take(); });
}

Clip readClip(const std::string& file, const std::string& name, int poses) {
    return reading(file, [&](GltfFile& opened) {
        const tinygltf::Animation& animation = opened.animation(name);
        Clip clip{static_cast<float>(opened.lengthOf(animation))};
        for (int pose = 0; pose < poses; ++pose) {
            opened.pose(animation, static_cast<double>(clip.seconds) * pose / (poses - 1));
            clip.poses.push_back(Flattening(opened).take());
            if (clip.poses[0].size() > mostVertices / 100) throw Error("it has more than 100,000 triangles to animate");
        }
        return clip;
    });
}

}  // namespace vtb::render
