#include "gltf_file.hpp"

#include <vtb/files.hpp>
#include <vtb/text.hpp>

#include <glm/gtc/type_ptr.hpp>

#include <cstring>

namespace vtb::render {
namespace {

template <class T>
double numberAt(const unsigned char* bytes, bool isShare) {
    T number;
    std::memcpy(&number, bytes, sizeof number);
    return isShare ? std::max(-1.0, static_cast<double>(number) / std::numeric_limits<T>::max()) : number;
}

double numberAt(const unsigned char* bytes, const tinygltf::Accessor& accessor) {
    switch (accessor.componentType) {
        case TINYGLTF_COMPONENT_TYPE_BYTE: return numberAt<std::int8_t>(bytes, accessor.normalized);
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE: return numberAt<std::uint8_t>(bytes, accessor.normalized);
        case TINYGLTF_COMPONENT_TYPE_SHORT: return numberAt<std::int16_t>(bytes, accessor.normalized);
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT: return numberAt<std::uint16_t>(bytes, accessor.normalized);
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT: return numberAt<std::uint32_t>(bytes, false);
        case TINYGLTF_COMPONENT_TYPE_FLOAT: return numberAt<float>(bytes, false);
        default: throw Error("an accessor has numbers of an unknown type");
    }
}

glm::dquat turnOf(const double* xyzw) {
    return {xyzw[3], xyzw[0], xyzw[1], xyzw[2]};
}

}  // namespace

GltfFile::GltfFile(const std::string& file) {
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

std::array<double, 16> GltfFile::element(int accessor, std::size_t index) const {
    const tinygltf::Accessor& numbers = model_.accessors.at(accessor);
    const tinygltf::BufferView& view = model_.bufferViews.at(numbers.bufferView);
    const std::vector<unsigned char>& data = model_.buffers.at(view.buffer).data;
    const std::size_t width = std::clamp(tinygltf::GetComponentSizeInBytes(numbers.componentType), 1, 4);
    const std::size_t count = std::clamp(tinygltf::GetNumComponentsInType(numbers.type), 1, 16);
    const std::size_t at = view.byteOffset + numbers.byteOffset + (index * std::max(view.byteStride, width * count));
    if (index >= numbers.count || at > data.size() || width * count > data.size() - at)
        throw Error("an accessor reaches beyond its data");
    std::array<double, 16> found{};
    for (std::size_t i = 0; i < count; ++i) found[i] = numberAt(&data[at + (i * width)], numbers);
    return found;
}

const tinygltf::Animation& GltfFile::animation(const std::string& name) const {
    std::vector<std::string> names;
    for (const tinygltf::Animation& animation : model_.animations) {
        if (animation.name == name) return animation;
        names.push_back(animation.name);
    }
    throw Error("it has no animation '" + name + (names.empty() ? "', nor any other" : "', only " + join(names, ", ")));
}

double GltfFile::lengthOf(const tinygltf::Animation& animation) const {
    double length = 0;
    for (const tinygltf::AnimationSampler& sampler : animation.samplers)
        length = std::fmax(length, element(sampler.input, model_.accessors.at(sampler.input).count - 1)[0]);
    return length;
}

glm::dvec4 GltfFile::sample(const tinygltf::AnimationSampler& sampler, double seconds, bool turns) const {
    const std::size_t keys = model_.accessors.at(sampler.input).count;
    const auto timeOf = [&](std::size_t key) { return element(sampler.input, key)[0]; };
    // A spline has a tangent on each side of a value. Poses are sampled closely, so straight lines serve for it too.
    const auto valueOf = [&](std::size_t key) {
        return glm::make_vec4(
            element(sampler.output, sampler.interpolation == "CUBICSPLINE" ? (3 * key) + 1 : key).data());
    };
    std::size_t next = 0;
    while (next < keys && timeOf(next) <= seconds) ++next;
    if (next == 0 || next == keys || sampler.interpolation == "STEP") return valueOf(next == 0 ? 0 : next - 1);
    const double share = (seconds - timeOf(next - 1)) / (timeOf(next) - timeOf(next - 1));
    const glm::dvec4 from = valueOf(next - 1);
    const glm::dvec4 to = valueOf(next);
    if (!turns) return glm::mix(from, to, share);
    const glm::dquat turn = glm::slerp(turnOf(glm::value_ptr(from)), turnOf(glm::value_ptr(to)), share);
    return {turn.x, turn.y, turn.z, turn.w};
}

void GltfFile::pose(const tinygltf::Animation& animation, double seconds) {
    for (const tinygltf::AnimationChannel& channel : animation.channels) {
        if (channel.target_node < 0 || channel.target_path == "weights") continue;
        const bool turns = channel.target_path == "rotation";
        const glm::dvec4 value = sample(animation.samplers.at(channel.sampler), seconds, turns);
        tinygltf::Node& node = model_.nodes.at(channel.target_node);
        std::vector<double>& part = turns                            ? node.rotation
                                    : channel.target_path == "scale" ? node.scale
                                                                     : node.translation;
        part.assign(glm::value_ptr(value), glm::value_ptr(value) + (turns ? 4 : 3));
    }
}

glm::dmat4 GltfFile::placeOf(int node) const {
    const tinygltf::Node& given = model_.nodes.at(node);
    glm::dmat4 place = given.matrix.size() == 16 ? glm::make_mat4(given.matrix.data()) : glm::dmat4(1);
    if (given.translation.size() == 3) place = glm::translate(place, glm::make_vec3(given.translation.data()));
    if (given.rotation.size() == 4) place *= glm::mat4_cast(turnOf(given.rotation.data()));
    return given.scale.size() == 3 ? glm::scale(place, glm::make_vec3(given.scale.data())) : place;
}

}  // namespace vtb::render
