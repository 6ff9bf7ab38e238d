#include "figure.hpp"

#include <cmath>
#include <fstream>
#include <numbers>

using nlohmann::json;

namespace {

constexpr int floatType = 5126;
constexpr int keysOfClip = 25;

Triple normalOf(const Triple* corners) {
    const auto side = [&](int corner, int axis) { return corners[corner][axis % 3] - corners[0][axis % 3]; };
    Triple normal{};
    for (int axis = 0; axis < 3; ++axis)
        normal[axis] = (side(1, axis + 1) * side(2, axis + 2)) - (side(1, axis + 2) * side(2, axis + 1));
    const float length = std::hypot(normal[0], normal[1], normal[2]);
    return {normal[0] / length, normal[1] / length, normal[2] / length};
}

}  // namespace

int Figure::addJoint(int parent, const Triple& at) {
    const auto joint = static_cast<int>(head_["nodes"].size());
    head_["nodes"].push_back({{"translation", at}});
    head_["nodes"][parent]["children"].push_back(joint);
    return joint;
}

std::size_t Figure::addAccessor(const std::vector<float>& numbers, std::size_t width) {
    std::vector<float> least(numbers.data(), numbers.data() + width);
    std::vector<float> most = least;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        least[i % width] = std::min(least[i % width], numbers[i]);
        most[i % width] = std::max(most[i % width], numbers[i]);
    }
    const std::size_t index = head_["accessors"].size();
    head_["bufferViews"].push_back(
        {{"buffer", 0}, {"byteOffset", data_.size() * sizeof(float)}, {"byteLength", numbers.size() * sizeof(float)}});
    head_["accessors"].push_back({{"bufferView", index},
                                  {"componentType", floatType},
                                  {"count", numbers.size() / width},
                                  {"type", width == 1 ? "SCALAR" : "VEC" + std::to_string(width)},
                                  {"min", least},
                                  {"max", most}});
    data_.insert(data_.end(), numbers.begin(), numbers.end());
    return index;
}

void Figure::addTriangles(int joint, const std::vector<Triple>& corners, const Triple& colour) {
    std::vector<float> positions;
    std::vector<float> normals;
    for (std::size_t i = 0; i < corners.size(); ++i) {
        const Triple normal = normalOf(&corners[i - (i % 3)]);
        positions.insert(positions.end(), corners[i].begin(), corners[i].end());
        normals.insert(normals.end(), normal.begin(), normal.end());
    }
    const auto linear = [&](int part) { return std::pow(colour[part], 2.2F); };
    const json attributes{{"POSITION", addAccessor(positions, 3)}, {"NORMAL", addAccessor(normals, 3)}};
    const int part = addJoint(joint, {});
    head_["nodes"][part]["mesh"] = head_["meshes"].size();
    head_["meshes"].push_back(
        {{"primitives", json::array({{{"attributes", attributes}, {"material", head_["materials"].size()}}})}});
    head_["materials"].push_back(
        {{"doubleSided", true},
         {"pbrMetallicRoughness", {{"baseColorFactor", {linear(0), linear(1), linear(2), 1}}, {"metallicFactor", 0}}}});
}

void Figure::addBox(int joint, const Triple& centre, const Triple& size, const Triple& colour) {
    std::vector<Triple> corners;
    for (int axis = 0; axis < 3; ++axis) {
        for (const float side : {-0.5F, 0.5F}) {
            for (const int corner : {0, 1, 3, 0, 3, 2}) {
                Triple way{};
                way[axis] = side;
                way[(axis + 1) % 3] = corner % 2 == 0 ? -side : side;
                way[(axis + 2) % 3] = corner < 2 ? -0.5F : 0.5F;
                corners.push_back(
                    {centre[0] + (way[0] * size[0]), centre[1] + (way[1] * size[1]), centre[2] + (way[2] * size[2])});
            }
        }
    }
    addTriangles(joint, corners, colour);
}

void Figure::addClip(const std::string& name, float seconds, const std::vector<Swing>& swings) {
    std::vector<float> times(keysOfClip);
    for (int key = 0; key < keysOfClip; ++key) times[key] = seconds * static_cast<float>(key) / (keysOfClip - 1);
    const std::size_t input = addAccessor(times, 1);
    json clip{{"name", name}};
    for (const Swing& swing : swings) {
        std::vector<float> turns;
        for (const float time : times) {
            const auto [aboutX, aboutZ] = swing.angles(2 * std::numbers::pi_v<float> * time / seconds);
            const float sx = std::sin(aboutX / 2);
            const float cx = std::cos(aboutX / 2);
            const float sz = std::sin(aboutZ / 2);
            const float cz = std::cos(aboutZ / 2);
            turns.insert(turns.end(), {cz * sx, sz * sx, sz * cx, cz * cx});
        }
        clip["channels"].push_back(
            {{"sampler", clip["samplers"].size()}, {"target", {{"node", swing.joint}, {"path", "rotation"}}}});
        clip["samplers"].push_back({{"input", input}, {"output", addAccessor(turns, 4)}});
    }
    head_["animations"].push_back(clip);
}

bool Figure::write(const std::string& file) const {
    const std::size_t dataBytes = data_.size() * sizeof(float);
    json head = head_;
    head["buffers"].push_back({{"byteLength", dataBytes}});
    std::string text = head.dump();
    text.append((4 - (text.size() % 4)) % 4, ' ');

    std::ofstream out(file, std::ios::binary);
    const auto word = [](std::size_t number) {
        const auto bits = static_cast<std::uint32_t>(number);
        return std::string(reinterpret_cast<const char*>(&bits), sizeof bits);
    };
    constexpr std::size_t headerBytes = 28;
    out << "glTF" << word(2) << word(headerBytes + text.size() + dataBytes) << word(text.size()) << "JSON" << text
        << word(dataBytes) << "BIN" << '\0';
    out.write(reinterpret_cast<const char*>(data_.data()), static_cast<std::streamsize>(dataBytes));
    out.close();
    return out.good();
}
